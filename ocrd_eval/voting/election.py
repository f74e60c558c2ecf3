"""Deciding every column of a page, how sure that is, and how the winners are spelled."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from ocrd_eval.align import decode
from ocrd_eval.voting.context import Language
from ocrd_eval.voting.conventions import BLANK, FOLDED, LINE_END, NOTHING, characters, known_mean, logit, separates
from ocrd_eval.voting.evidence import gather
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.weights import Weights, default_weights

USUAL_DISCORD = 0.03  # the share of a page's columns that is expected to go wrong
UNREST_REACH = np.array([0.5, 1, 1, 0, 1, 1, 0.5])  # how much a close decision unsettles the columns around it
HABITUAL = 2  # uses on a page that make a spelling a voter's convention, and not a misreading
CONSONANTS = [*map(ord, "bcdfghklmnprstz")]


class Election:
    def __init__(self, table: VoteTable, weights: Weights | None = None, language: Language | None = None) -> None:
        self.table, self.weights = table, weights or default_weights()
        self.language = language
        self.names = [ballot.name for ballot in table.ballots]
        self.evidence = evidence = gather(table, language)
        self.starts = np.flatnonzero(np.diff(evidence.dispute, prepend=-1))  # the first candidate of each dispute
        scores = self.weights.scores(evidence, self.names)
        best = np.lexsort((-scores.round(9), evidence.dispute))[self.starts]
        odds = np.exp(scores - scores[best][evidence.dispute])
        self.margins = 1 / np.bincount(evidence.dispute, odds)  # each winner's share of the belief
        self.winners = table.said.min(axis=0)
        self.winners[table.disputed] = evidence.codes[best]
        self.winners[~self.kept_rows[table.row_of] & (self.winners != LINE_END)] = NOTHING
        if language:
            self._keep_capital_j()

    def _keep_capital_j(self) -> None:
        """Early type has one capital for I and J. `print` writes J, and the language would make "Ich" of some "Jch"."""
        said = self.table.said[self.reliability.argmax()]
        columns = np.flatnonzero((said[:-1] == ord("J")) & np.isin(self.winners[1:], CONSONANTS))
        if len(columns) >= HABITUAL:
            self.winners[columns[self.winners[columns] == ord("I")]] = ord("J")

    @cached_property
    def reliability(self) -> np.ndarray:
        """Each voter's share of the weight on this page."""
        trust = self.weights.trust(self.evidence, self.names)
        total = trust.sum(axis=1) if trust.size else np.ones(len(trust))
        return total / total.sum()

    @cached_property
    def kept_rows(self) -> np.ndarray:
        """A line that most voters lack is noise, unless one who has it is as sure of it as of the rest."""
        table = self.table
        voting = [voter for voter, ballot in enumerate(table.ballots) if not ballot.is_empty]
        kept = np.ones(len(table.rows), bool)
        for number, row in enumerate(table.rows):
            if 2 * len(row.spans) < len(voting) and self.reliability[list(row.spans)].sum() < 0.5:
                kept[number] = any(table.ballots[voter].is_sure_of(*spans[0]) for voter, spans in row.spans.items())
        return kept

    @cached_property
    def calibration_features(self) -> np.ndarray:
        """By column and CALIBRATION."""
        table, width = self.table, len(self.winners)
        disputed, margin, unrest = np.zeros((3, width))
        disputed[table.disputed], margin[table.disputed] = 1, logit(self.margins)
        unrest[table.disputed] = np.sqrt(1 - self.margins)
        unrest = np.convolve(np.pad(unrest, 4), UNREST_REACH, "same")[4:-4]
        backing = np.where(table.said == self.winners, logit(1 - table.doubts), np.nan)
        no_confidence = (self.winners > BLANK) & np.isnan(backing).all(axis=0)
        discord = np.log(((1 - self.margins).sum() + 0.5) / (width + 50) / USUAL_DISCORD)
        crowd = np.log(table.present.sum(axis=0))
        features = [1, crowd, discord, disputed, margin, unrest, self.winners == BLANK, no_confidence]
        return np.stack(np.broadcast_arrays(*features, known_mean(backing, 0)), axis=-1)

    @cached_property
    def chances(self) -> np.ndarray:
        """That each column is right."""
        return 1 / (1 + np.exp(-(self.calibration_features @ self.weights.calibration).clip(-30, 30)))

    @cached_property
    def verdict(self) -> VotedText:
        return VotedText(self.spell(self.winners))

    def spell(self, winners: np.ndarray) -> np.ndarray:
        return spelled(self.table, winners, self.reliability)

    @cached_property
    def confidences(self) -> np.ndarray:
        """For each character of the verdict. Their product over a word is the chance that all of it is right."""
        total = np.concatenate([[0], np.log(self.chances).cumsum()])
        return np.exp(total[self.verdict.ends] - total[self.verdict.starts])


class VotedText:
    """The text of the winners: single blanks between words, and a line end for each row that any voter read."""

    def __init__(self, signs: np.ndarray) -> None:
        columns = np.flatnonzero(signs)
        for neighbour in (1, -1):  # first blanks at the start of a line and doubled ones, then those at its end
            columns = columns[(signs[columns] != BLANK) | ~separates(np.roll(signs[columns], neighbour))]
        self.columns, self.codes = columns, signs[columns]
        between = separates(self.codes)
        opens, closes = ~between & np.roll(between, 1), ~between & np.roll(between, -1)
        # A character answers for the gaps after it, and at the edge of a word for the blank too.
        self.starts = np.where(opens, np.append(0, columns)[:-1], columns)
        self.ends = np.where(between, columns + 1, np.append(columns, 0)[1:] + closes)
        self.words = np.column_stack([np.flatnonzero(opens), np.flatnonzero(closes) + 1])

    @cached_property
    def encoded(self) -> str:
        return characters(self.codes)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, decode(self.encoded).split("\n")))


def spelled(table: VoteTable, winners: np.ndarray, reliability: np.ndarray) -> np.ndarray:
    """A voter that never writes ſ has no say against one that does, since ſ can be folded later but not restored."""
    agreeing = (table.said == winners) & (winners != NOTHING)
    special = table.spellings != table.said
    backers: dict[tuple[int, int], list[int]] = defaultdict(list)
    voters, columns = np.nonzero(special & agreeing)
    signs = table.spellings[voters, columns].tolist()
    for voter, column, sign in zip(voters.tolist(), columns.tolist(), signs, strict=True):
        backers[column, sign].append(voter)
    uses = [Counter(own[marked].tolist()) for own, marked in zip(table.spellings, special, strict=True)]
    weights, agrees, text = reliability.tolist(), agreeing.T.tolist() if backers else [], characters(winners)
    accepted = []
    for (column, sign), those in backers.items():
        against = [voter for voter, agreed in enumerate(agrees[column]) if agreed and voter not in those]
        if against and any(uses[voter][sign] >= HABITUAL for voter in those):
            against = [voter for voter in against if uses[voter][sign] >= HABITUAL]
        support = sum([weights[voter] for voter in those])
        if support >= sum([weights[voter] for voter in against]) - 1e-9:
            accepted.append((-len(FOLDED[sign]), -support, those[0], column, sign))
    return _written(winners, text, [each[-2:] for each in sorted(accepted)])


def _written(winners: np.ndarray, text: str, spellings: list[tuple[int, int]]) -> np.ndarray:
    """Each spelling that the winners still spell out, and whose columns no earlier one has taken."""
    signs, taken = winners.copy(), bytearray(len(text))
    for column, sign in spellings:
        letters, end = FOLDED[sign], column + len(FOLDED[sign])
        while len(found := text[column:end].replace("\0", "")) < len(letters) and end < len(text):
            end += 1
        if found == letters and not taken.count(1, column, end):
            taken[column:end] = b"\1" * (end - column)
            signs[column:end] = NOTHING
            signs[column] = sign
    return signs
