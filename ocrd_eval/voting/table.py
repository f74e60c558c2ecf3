"""All voters of a page aligned: a column for each character that any of them read."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, combinations

import numpy as np

from ocrd_eval.align import distance
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.columns import aligned
from ocrd_eval.voting.conventions import BLANK, NOTHING, codes
from ocrd_eval.voting.rows import Row, match_rows

ABSENT = 0x10FFFF  # the voter lacks the whole line; Unicode gives this code to no character


class VoteTable:
    """Voters are put in an order that follows from their content, so that of the inputs cannot matter."""

    def __init__(self, ballots: Sequence[Ballot]) -> None:
        self.ballots = [ballots[index] for index in _central_first(ballots)]
        self.frame = max(range(len(ballots)), key=lambda voter: _layout_rank(self.ballots[voter]))
        self.rows = match_rows(self.ballots, self.frame)
        lines = [self._aligned(row) for row in self.rows]
        widths = [len(texts[0]) for texts in lines]
        self.row_starts = list(accumulate(widths, initial=0))
        self.row_of = np.repeat(np.arange(len(lines)), widths)
        self.said = codes("".join([texts[voter] for voter in range(len(ballots)) for texts in lines]))
        self.said = self.said.reshape(len(ballots), -1)
        self.present = self.said != ABSENT
        self.positions = np.full(self.said.shape, -1)  # in each voter's ballot
        for voter, cells in enumerate(self.present & (self.said != NOTHING)):
            self.positions[voter, cells] = self._positions(voter)

    def _aligned(self, row: Row) -> list[str]:
        voters = sorted(row.spans)
        texts = [" ".join([self.ballots[voter].text[start:end] for start, end in row.spans[voter]]) for voter in voters]
        padded = dict(zip(voters, aligned(texts), strict=True)) if voters else {}
        absent = chr(ABSENT) * (len(padded[voters[0]]) + 1 if voters else 0)
        return [padded[voter] + "\n" if voter in padded else absent for voter in range(len(self.ballots))]

    def _positions(self, voter: int) -> np.ndarray:
        """Each span is followed by a blank or a line end, which stands at no position."""
        starts, ends = np.array([span for row in self.rows for span in row.spans.get(voter, ())], int).reshape(-1, 2).T
        stops = np.cumsum(ends - starts + 1)
        positions = np.repeat(ends + 1 - stops, ends - starts + 1) + np.arange(stops[-1] if len(stops) else 0)
        positions[stops - 1] = -1
        return positions

    def cells(self, values: Sequence[np.ndarray], elsewhere: float) -> np.ndarray:
        """Values for the characters of each ballot, by voter and column."""
        return np.array([np.append(own, elsewhere)[at] for own, at in zip(values, self.positions, strict=True)])

    def columns_of(self, row: int) -> slice:
        return slice(*self.row_starts[row : row + 2])

    @cached_property
    def spellings(self) -> np.ndarray:
        """Like `said`, but as the voters wrote it. A ligature stands in the column of its first letter."""
        written = self.cells([ballot.spellings for ballot in self.ballots], NOTHING)
        return np.where((written == NOTHING) | (self.said <= BLANK), self.said, written)

    @cached_property
    def doubts(self) -> np.ndarray:
        """By voter and column; NaN where the voter has no character or no confidence."""
        return self.cells([ballot.doubts for ballot in self.ballots], np.nan)

    @cached_property
    def disputed(self) -> np.ndarray:
        """The columns in which the voters differ."""
        return np.flatnonzero(self.said.min(axis=0) != np.where(self.present, self.said, 0).max(axis=0))


def _central_first(ballots: Sequence[Ballot]) -> list[int]:
    remoteness = [0] * len(ballots)
    for one, other in combinations(range(len(ballots)), 2) if len(ballots) > 2 else ():
        errors = distance(ballots[one].text, ballots[other].text)
        remoteness[one] += errors
        remoteness[other] += errors

    def key(index: int) -> tuple:
        ballot = ballots[index]
        # Codes of clusters depend on what the process has seen before, so ties go by the text as it was written.
        texts = [(entry.text, entry.line.points) for entry in ballot.entries]
        doubt = 1 if ballot.doubt is None else ballot.doubt
        return remoteness[index], doubt, -len(ballot.text), texts, ballot.confidences.tobytes(), ballot.name

    return sorted(range(len(ballots)), key=key)


def _layout_rank(ballot: Ballot) -> tuple[bool, bool, bool]:
    has_words = any(word.points for entry in ballot.entries for word in entry.words)
    return not ballot.is_empty, any(entry.line.points for entry in ballot.entries), has_words
