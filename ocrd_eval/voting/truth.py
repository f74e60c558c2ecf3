"""Ground truth laid along the columns of a page, for learning and for the best that a vote could reach."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ocrd_eval.align import edit_path
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.columns import LONGEST_DISPUTE, with_reading
from ocrd_eval.voting.conventions import LINE_END, NOTHING, characters
from ocrd_eval.voting.election import Election, VotedText
from ocrd_eval.voting.rows import Row, joined_rows
from ocrd_eval.voting.table import ABSENT

UNKNOWN = -1
OFFERED_GAP = 0.01  # the cost of a gap that some voter has: it is as good as a matching letter


class ColumnTruth:
    def __init__(self, election: Election, truth: Ballot) -> None:
        self.election, table = election, election.table
        self.codes = np.where(election.winners == LINE_END, LINE_END, UNKNOWN)  # what each column should hold
        self.lacks = np.zeros(len(self.codes), bool)  # whether a character before it has no column
        rows = [Row(row.owner, row.entry, row.text) for row in table.rows]
        joined_rows(rows, truth, voter=0)
        for row, (start, end) in zip(rows, pairwise(table.row_starts), strict=True):
            if row.spans and end > start:
                self._lay(start, end - 1, " ".join([truth.text[first:last] for first, last in row.spans[0]]))

    def best_text(self) -> str:
        """What a vote would give that always chose a true candidate where there is one."""
        table = self.election.table
        offered = (table.said == self.codes).any(axis=0)
        winners = np.where(offered, self.codes, self.election.winners)
        winners[(self.codes == UNKNOWN) & ~table.present.all(axis=0)] = NOTHING
        return VotedText(self.election.spell(winners)).text

    def right_words(self, election: Election) -> tuple[np.ndarray, np.ndarray]:
        """Of the verdict's words, which lie in a line of the truth, and which are right."""
        verdict = election.verdict
        first, last = verdict.words[:, 0], verdict.words[:, 1] - 1
        wrong = np.append(0, (self.codes != election.winners).cumsum())
        lacking = np.append(0, self.lacks.cumsum())
        start, end = verdict.starts[first], verdict.ends[last]
        right = (wrong[end] == wrong[start]) & (lacking[end] == lacking[np.minimum(start + 1, verdict.columns[first])])
        return self.codes[verdict.columns[first]] != UNKNOWN, right

    def _lay(self, start: int, end: int, text: str) -> None:
        """Columns on which the voters and the truth all agree are fixed, and those between are aligned."""
        said = self.election.table.said[:, start:end]
        said = said[said[:, 0] != ABSENT]
        winners = self.election.winners[start:end]
        filled, firm = np.flatnonzero(winners).tolist(), (said == said[0]).all(axis=0).tolist()
        fixed = [
            (filled[block.a + step], block.b + step)
            for block in edit_path(characters(winners[filled]), text).as_matching_blocks()
            for step in range(block.size)
            if firm[filled[block.a + step]]
        ]
        self.codes[start:end] = said[0]
        column = at = 0
        for next_column, next_at in [*fixed, (end - start, len(text))]:
            if next_column > column or next_at > at:
                self._fit(start + column, [characters(own) for own in said.T[column:next_column]], text[at:next_at])
            column, at = next_column + 1, next_at + 1

    def _fit(self, start: int, columns: list[str], text: str) -> None:
        if min(len(columns), len(text)) > 4 * LONGEST_DISPUTE:
            self._fit(start, columns[: len(columns) // 2], text[: len(text) // 2])
            self._fit(start + len(columns) // 2, columns[len(columns) // 2 :], text[len(text) // 2 :])
            return
        for column in with_reading(columns, text, count=0, known_gap=OFFERED_GAP):
            if len(column) == 1:
                self.lacks[start] = True
            else:
                self.codes[start] = ord(column[-1])
                start += 1
