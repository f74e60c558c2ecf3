"""What speaks for each candidate of a disputed column. Nothing here knows a language or an engine."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ocrd_eval.vote.ballot import BLANK, LINE_END, NOTHING
from ocrd_eval.vote.table import Table

# How far a voter can be believed in a column. The weighted sum of these is the logarithm of its weight.
TRUST = (
    "base",
    "crowd",  # the number of voters
    "entanglement",  # how often they err in the same places
    "strays",  # how often this one stands alone
    "apart",  # how far it is from the one most like it
    "doubt",  # its mean confidence against theirs
    "surer",  # and its confidence here against theirs
)
# What a voter has for a candidate that it did not write, where writing it counts 1.
SUPPORT = (
    "alternative",
    "lacks_old_sign",  # it always writes one other sign for it, as a modern model f for ſ
)
# What a candidate has for it whoever wrote it.
PRIOR = (
    "usual",  # the rest of the page has it between the same neighbours
    "nothing",  # it is a gap
    "blank",
)
ENTANGLED = 0.1  # the share of disputes with three candidates from which errors are plainly not independent
LEAST_PRIOR = 0.1  # enough to break ties
OFTEN = 20  # more occurrences say no more


class Evidence(NamedTuple):
    """Candidates stand in the order of their columns, and in a column in that of their first voters."""

    dispute: np.ndarray  # for each candidate, its number among the disputed columns
    codes: np.ndarray
    said: np.ndarray  # by voter and candidate: what the voter has in that column
    trust: np.ndarray  # by voter, dispute and TRUST
    support: np.ndarray  # by voter, candidate and SUPPORT
    prior: np.ndarray  # by candidate and PRIOR


def gather(table: Table) -> Evidence:
    survey = _Survey(table)
    trust = np.stack(np.broadcast_arrays(*survey.agreement(), *survey.confidence()), axis=-1)
    support = np.stack([survey.alternatives(), survey.lacks()], axis=-1)
    support *= (survey.present[:, survey.dispute] & ~survey.says)[..., None]
    prior = np.stack([survey.usual(), survey.codes == NOTHING, survey.codes == BLANK], axis=-1)
    prior *= max(LEAST_PRIOR, survey.entanglement)
    return Evidence(survey.dispute, survey.codes, survey.said[:, survey.dispute], trust, support, prior)


def logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(0.002, 0.998)
    return np.log(chances / (1 - chances))


def _centred(values: np.ndarray) -> np.ndarray:
    """Less their mean over the voters, and 0 where they are unknown."""
    known = ~np.isnan(values)
    return np.where(known, values - np.where(known, values, 0).sum(axis=0) / np.maximum(1, known.sum(axis=0)), 0)


def _occurrences(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    among = np.sort(among, axis=None)
    return np.searchsorted(among, keys, "right") - np.searchsorted(among, keys)


def _key(*parts: np.ndarray) -> np.ndarray:
    """Up to three code points as one number."""
    key = parts[0].astype(np.int64)
    for part in parts[1:]:
        key = key << 21 | part
    return key


class _Survey:
    def __init__(self, table: Table) -> None:
        self.table, self.columns = table, table.disputed
        self.said, self.present = table.said[:, self.columns], table.present[:, self.columns]
        self.voters = np.arange(len(self.said))[:, None]
        self.same = (self.said[:, None] == self.said) & self.present  # by voter, voter and dispute
        self.dispute, self.proposer = np.nonzero((self.present & (self.same.argmax(axis=0) == self.voters)).T)
        self.codes = self.said[self.proposer, self.dispute]
        self.says = self.said[:, self.dispute] == self.codes

    @cached_property
    def entanglement(self) -> float:
        """From 0 where voters err in different places, and a plain majority is right, to 1 where they err together."""
        if len(self.said) < 3:
            return 1
        three_ways = np.count_nonzero(np.bincount(self.dispute) > 2)
        return min(1, three_ways / (ENTANGLED * len(self.columns) + 2))

    def agreement(self) -> list[np.ndarray]:
        """Counts are padded, so that on a short text all voters weigh much the same."""
        both = self.present[:, None] & self.present
        rates = ((both & ~self.same).sum(axis=2) + 5) / (both.sum(axis=2) + 10)
        others = self.voters != self.voters.T
        nearest = np.where(others, rates, 1).min(axis=1, keepdims=True)
        crowd = self.present.sum(axis=0)
        alone = (1 - (self.same.sum(axis=0) - 1) / np.maximum(1, crowd - 1)) ** 2 * self.present
        strays = (alone.sum(axis=1, keepdims=True) + 3) / (self.present.sum(axis=1, keepdims=True) + 6)
        shared = np.array(self.entanglement)
        return [np.ones(1), np.log(crowd), shared, *(shared * _centred(np.log(each)) for each in (strays, nearest))]

    def confidence(self) -> list[np.ndarray]:
        """A voter without confidences counts as average."""
        ballots, positions = self.table.ballots, self.table.positions[:, self.columns]
        doubts = np.array([[ballot.doubt] for ballot in ballots], float)
        here = np.array([np.append(each.confidences, np.nan)[at] for each, at in zip(ballots, positions, strict=True)])
        return [_centred(np.log(doubts + 0.005)), _centred(logit(here))]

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

    def lacks(self) -> np.ndarray:
        """From 0 to 1: how regularly the voter has this for the candidate's spelling, and never that spelling."""
        written = self.table.spellings
        signs = written[self.proposer, self.columns[self.dispute]]
        swaps = _key(self.voters, signs, self.said[:, self.dispute])
        uses = _occurrences(_key(self.voters, signs), _key(self.voters, written))
        told_apart = _occurrences(_key(self.proposer, self.said[:, self.dispute]), _key(self.voters, written))
        lacks = (_occurrences(swaps, swaps) - 1) / (_occurrences(signs, signs) + 2 * uses + told_apart / 2 + 1)
        lacks = np.minimum(1, 1.5 * lacks) * (self.codes > BLANK)
        return lacks * (signs != self.codes)

    def usual(self) -> np.ndarray:
        """How often the triples of characters that a candidate would make occur where all voters agree."""
        text = self.table.said.min(axis=0)
        text[self.columns] = self.said[self.same.sum(axis=0).argmax(axis=0), np.arange(len(self.columns))]
        text[text == LINE_END] = BLANK
        kept, firm = text != NOTHING, np.ones(len(text), bool)
        firm[self.columns] = False
        text, firm = np.pad(text[kept], 2, constant_values=BLANK), np.pad(firm[kept], 2)
        triples = _key(text[:-2], text[1:-1], text[2:])[firm[:-2] & firm[1:-1] & firm[2:]]
        column = self.columns[self.dispute]
        after = kept.cumsum()[column] + 2
        before = after - 1 - kept[column]
        a, b, sign, c, d = text[before - 1], text[before], self.codes, text[after], text[after + 1]
        made = np.array([_key(a, b, sign), _key(b, sign, c), _key(sign, c, d), _key(a, b, c), _key(b, c, d)])
        found = np.log1p(np.minimum(OFTEN, _occurrences(made, triples)))
        return np.where(sign == NOTHING, found[3:].mean(axis=0), found[:3].mean(axis=0))
