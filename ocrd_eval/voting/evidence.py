"""What speaks for each candidate of a disputed column."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ocrd_eval.voting.context import Context, Language
from ocrd_eval.voting.conventions import BLANK, NOTHING, known_mean, logit, occurrences, packed
from ocrd_eval.voting.table import VoteTable

# How far a voter can be believed in a column. The weighted sum of these is the logarithm of its weight.
TRUST = (
    "base",
    "crowd",  # the number of voters
    "entanglement",  # how often they err in the same places
    "strays",  # how often this one stands alone
    "apart",  # how far it is from the one most like it
    "plausible",  # how well its candidates fit the page
    "lacks_signs",  # how often it misses signs that others use and it never does: it may not know this script
    "doubt",  # its mean confidence against theirs
    "doubt_nearby",  # the same around this column, so also where it has a gap or a blank
    "surer",  # and its confidence here against theirs
)
# What a voter has for a candidate, where writing it counts 1.
SUPPORT = (
    "alternative",
    "lacks_old_sign",  # it always writes one other sign for it, as a modern model f for ſ
    "favourite",  # it writes this sign more often than the others do, who may hardly know it
)
# What a candidate has for it whoever wrote it.
PRIOR = (
    "usual",  # the rest of the page has it between the same neighbours
    "likely",  # by the page's own statistics of characters
    "likely_shape",  # and by those of capitals, letters, digits and punctuation
    "nothing",  # it is a gap
    "blank",
    "punctuation",
    "language",  # by a language model, where one is at hand
)
ENTANGLED = 0.1  # the share of disputes with three candidates from which errors are plainly not independent
LEAST_PRIOR = 0.1  # enough to break ties
AVERAGE_CANDIDATES = 20
REGULAR_USE = 3  # fewer uses of a sign may be misreadings
FEW_SIGNS = 0.01  # a share of the page; lacking far less makes no difference
SLIGHT = 0.005  # doubts far below it are all alike
NEARBY = np.arange(-2, 3)


class Evidence(NamedTuple):
    """Candidates stand in the order of their columns, and in a column in that of their first voters."""

    dispute: np.ndarray  # for each candidate, its number among the disputed columns
    codes: np.ndarray
    said: np.ndarray  # by voter and candidate: what the voter has in that column
    trust: np.ndarray  # by voter, dispute and TRUST
    support: np.ndarray  # by voter, candidate and SUPPORT
    prior: np.ndarray  # by candidate and PRIOR

    @classmethod
    def none(cls, voters: int) -> Evidence:
        trust, support = np.empty((voters, 0, len(TRUST))), np.empty((voters, 0, len(SUPPORT)))
        numbers = np.empty(0, int)
        return cls(numbers, numbers, np.empty((voters, 0), int), trust, support, np.empty((0, len(PRIOR))))


def gather(table: VoteTable, language: Language | None = None) -> Evidence:
    if not len(table.disputed):  # as in most files of one line, for which the statistics is most of the work
        return Evidence.none(len(table.ballots))
    statistics = _Statistics(table)
    of_voters = [*statistics.agreement(), statistics.plausible(), statistics.lacks_signs(), *statistics.confidence()]
    trust = np.stack(np.broadcast_arrays(*of_voters), axis=-1)
    for_rivals = [statistics.alternatives() * statistics.dissents, statistics.lacks_old_sign() * statistics.dissents]
    support = np.stack([*for_rivals, statistics.favourite()], axis=-1)
    prior = np.stack([*statistics.priors(), statistics.context.fluency(language)], axis=-1) * statistics.leeway
    return Evidence(statistics.dispute, statistics.codes, statistics.said[:, statistics.dispute], trust, support, prior)


def _centred(values: np.ndarray) -> np.ndarray:
    """Less their mean over the voters, and 0 where they are unknown."""
    return np.where(np.isnan(values), 0, values - known_mean(values, 0))


def _padded_share(count: np.ndarray, total: np.ndarray, padding: int) -> np.ndarray:
    """Near a half on a short text, where all voters should weigh much the same."""
    return (count + padding) / (total + 2 * padding)


class _Statistics:
    def __init__(self, table: VoteTable) -> None:
        self.table, self.columns = table, table.disputed
        self.said, self.present = table.said[:, self.columns], table.present[:, self.columns]
        self.voters = np.arange(len(self.said))[:, None]
        self.same = (self.said[:, None] == self.said) & self.present  # by voter, voter and dispute
        self.dispute, self.proposer = np.nonzero((self.present & (self.same.argmax(axis=0) == self.voters)).T)
        self.codes = self.said[self.proposer, self.dispute]
        self.says = self.said[:, self.dispute] == self.codes  # by voter and candidate
        self.dissents = self.present[:, self.dispute] & ~self.says
        self.backers = self.same.sum(axis=0)  # by voter and dispute: how many have what it has
        self.signs = table.spellings[self.proposer, self.columns[self.dispute]]  # the candidates as they were written
        self.written = packed(self.voters, table.spellings)
        self.uses = occurrences(packed(self.voters, self.signs), self.written)  # by voter and candidate, on the page
        plurality = table.said.min(axis=0)
        plurality[self.columns] = self.said[self.backers.argmax(axis=0), np.arange(len(self.columns))]
        self.context = Context(plurality, self.columns[self.dispute], self.codes)
        self.likely = self.context.likely()

    @cached_property
    def entanglement(self) -> float:
        """From 0 where voters err in different places, and a plain majority is right, to 1 where they err together."""
        if len(self.said) < 3:
            return 1
        three_ways = np.count_nonzero(np.bincount(self.dispute) > 2)
        return min(1, three_ways / (ENTANGLED * len(self.columns) + 2))

    @property
    def leeway(self) -> float:
        """How far evidence other than the votes may count."""
        return max(LEAST_PRIOR, self.entanglement)

    def agreement(self) -> list[np.ndarray]:
        both = self.present[:, None] & self.present
        rates = _padded_share((both & ~self.same).sum(axis=2), both.sum(axis=2), padding=5)
        others = self.voters != self.voters.T
        nearest = np.where(others, rates, 1).min(axis=1, keepdims=True)
        crowd = self.present.sum(axis=0)
        alone = (1 - (self.backers - 1) / np.maximum(1, crowd - 1)) ** 2 * self.present
        strays = _padded_share(alone.sum(axis=1), self.present.sum(axis=1), padding=3)[:, None]
        shared = np.array(self.entanglement)
        return [np.ones(1), np.log(crowd), shared, *(shared * _centred(np.log(each)) for each in (strays, nearest))]

    def plausible(self) -> np.ndarray:
        """Every voter also gets some candidates of average likelihood, so that a few of its own say little."""
        is_sign = self.codes != NOTHING
        excess = self.likely - self.likely @ is_sign / max(1, is_sign.sum())
        own = self.says & is_sign
        return _centred(own @ excess / (own.sum(axis=1) + AVERAGE_CANDIDATES))[:, None] * self.entanglement

    def lacks_signs(self) -> np.ndarray:
        """Only where it reads something else: writing s for ſ is a convention, and no fault."""
        unknown = (self.uses == 0) & (self.uses.max(axis=0) >= REGULAR_USE) & (self.codes > BLANK)
        share = (unknown & self.dissents).sum(axis=1, keepdims=True) / len(self.table.row_of)
        return _centred(np.log(share + FEW_SIGNS)) * self.entanglement

    def confidence(self) -> list[np.ndarray]:
        """A voter without confidences counts as average."""
        table = self.table
        on_page = np.array([[ballot.doubt] for ballot in table.ballots], float)
        around = table.doubts.take(self.columns + NEARBY[:, None], axis=1, mode="clip")
        nearby = known_mean(around.swapaxes(0, 1), np.nan)
        here = table.cells([ballot.confidences for ballot in table.ballots], np.nan)[:, self.columns]
        return [_centred(np.log(on_page + SLIGHT)), _centred(np.log(nearby + SLIGHT)), _centred(logit(here))]

    def alternatives(self) -> np.ndarray:
        chances = np.zeros(self.says.shape)
        keys = zip(self.dispute.tolist(), self.codes.tolist(), strict=True)
        candidates = {key: number for number, key in enumerate(keys)}
        for voter, ballot in enumerate(self.table.ballots):
            at = self.table.positions[voter, self.columns]
            offering = np.flatnonzero(np.append(ballot.has_alternatives, False)[at])
            for dispute, position in zip(offering.tolist(), at[offering].tolist(), strict=True):
                for code, chance in ballot.alternatives(position):
                    if (dispute, code) in candidates:
                        chances[voter, candidates[dispute, code]] += chance
        return np.sqrt(chances.clip(0, 1))

    def lacks_old_sign(self) -> np.ndarray:
        """From 0 to 1: how regularly the voter has this for the candidate's spelling, and never that spelling."""
        instead = self.said[:, self.dispute]
        swaps = packed(self.voters, self.signs, instead)
        repeated = occurrences(swaps, swaps) - 1
        told_apart = occurrences(packed(self.proposer, instead), self.written)  # the proposer knows both signs
        regularity = repeated / (occurrences(self.signs, self.signs) + 2 * self.uses + told_apart / 2 + 1)
        return np.minimum(1, 1.5 * regularity) * (self.codes > BLANK) * (self.signs != self.codes)

    def favourite(self) -> np.ndarray:
        """How much more often than the others a voter writes the sign that it has here."""
        uses = np.log(self.uses + 2)
        return _centred(uses) * self.says * (self.codes != NOTHING) * self.leeway

    def priors(self) -> list[np.ndarray]:
        fits = [self.context.usual(), self.likely, self.context.likely_shape()]
        return [*fits, self.codes == NOTHING, self.codes == BLANK, self.context.is_punctuation()]
