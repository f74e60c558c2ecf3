"""Known words that a token may be a misreading of: a beam search through the lexicon, for all tokens at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correct.counts import best_of_each, ranges
from ocrd_eval.correct.habits import LONGEST_SLIP, Rewrites
from ocrd_eval.correct.language import Language
from ocrd_eval.correct.text import BASE, DIGIT, Spans, Text

LONGEST_TOKEN = 28
_BEAM = 12
_CANDIDATES = 4
_MARGIN = 6.5  # how much less likely than the token itself a candidate may be, in nats, before context is known
_UNKNOWN_MARGIN = 9.0
_BARE_MARKS = 7.0  # the cost of a token without letters
_WORST = 64.0  # above any usable cost
_SLIP_BITS, _RULE_BITS = 21, 16  # a path keeps up to three slips, each a position and a rule


class _Paths(NamedTuple):
    tokens: Array
    keys: Array  # of the letters so far
    costs: Array  # of the slips so far
    outlooks: Array  # cost of all words that begin so
    slips: Array

    def pick(self, which: Array) -> _Paths:
        return _Paths(*(column[which] for column in self))

    @classmethod
    def joined(cls, parts: list[_Paths]) -> _Paths:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _letter_steps(text: Text) -> tuple[Array, Array]:
    """What each character multiplies a word's key by, and adds. Punctuation leaves it as it is."""
    letters = text.kinds <= DIGIT
    return np.where(letters, np.uint64(BASE), np.uint64(1)), (text.folded_codes * letters).astype(np.uint64)


def _letter_keys(text: Text) -> tuple[Array, Array]:
    """The same for each page as a whole."""
    factors, terms = _letter_steps(text)
    products, keys = np.ones(len(text.pages.starts), np.uint64), np.zeros(len(text.pages.starts), np.uint64)
    for offset in range(text.pages.sizes.max(initial=0)):
        positions = np.minimum(text.pages.starts + offset, text.pages.ends)
        products *= factors[positions]
        keys = keys * factors[positions] + terms[positions]
    return products, keys


class Search:
    def __init__(self, channel: Rewrites, language: Language) -> None:
        self.language = language
        usable = np.flatnonzero(
            (channel.made > 1) | (channel.made * 2000 > channel.seen)
        )  # once in much text is chance
        order = usable[np.lexsort((channel.costs[usable], channel.keys[usable]))]
        self.keys, self.costs = channel.keys[order], np.clip(channel.costs[order], 0, _WORST - 1)
        self.targets = [channel.targets[index] for index in order.tolist()]
        self.factors, self.terms = _letter_keys(Text(self.targets))
        # Sorted, so that one search finds the last rule for some characters that a path can still afford.
        self.ladder = self.keys.searchsorted(self.keys) * _WORST + self.costs

    def candidates(self, tokens: list[str]) -> tuple[Array, list[str], Array]:
        """Index of the token (in order), the candidate, and the cost of misreading it so."""
        text = Text(tokens)
        keys = _letter_keys(text)[1]
        frequencies = self.language.frequency(keys)
        bounds = self.language.cost(frequencies) + np.where(frequencies > 0, _MARGIN, _UNKNOWN_MARGIN)
        bounds[keys == 0] = _BARE_MARKS + _MARGIN
        paths, sizes = self._walk(text, bounds)
        frequencies = self.language.frequency(paths.keys)
        totals = paths.costs + self.language.cost(frequencies)
        found = np.flatnonzero((frequencies > 0) & (paths.slips > 0) & (totals <= bounds[paths.tokens]))
        found = found[best_of_each(paths.tokens[found], totals[found], _CANDIDATES + 2)]
        np.minimum.at(bounds, paths.tokens[found], totals[found] + _UNKNOWN_MARGIN)
        paths = paths.pick(found[totals[found] <= bounds[paths.tokens[found]]])
        rows = zip(paths.tokens.tolist(), paths.slips.tolist(), strict=True)
        return paths.tokens, [self._spell(tokens[token], slips, sizes) for token, slips in rows], paths.costs

    def _walk(self, text: Text, bounds: Array) -> tuple[_Paths, list[int]]:
        """The paths that reach the end of their token, and how many characters each rule was seen to replace."""
        count = len(bounds)
        factors, terms = _letter_steps(text)
        sizes = np.zeros(len(self.keys), int)
        zeros = np.zeros(count)
        start = _Paths(np.arange(count), zeros.astype(np.uint64), zeros, zeros, zeros.astype(np.int64))
        waiting: dict[int, list[_Paths]] = {0: [start]}
        finished = []
        for offset in range(text.pages.sizes.max(initial=0) + 1):
            paths = _Paths.joined(waiting.pop(offset))
            paths = paths._replace(outlooks=self._outlooks(paths.keys))
            paths = paths.pick(np.flatnonzero(paths.costs + paths.outlooks <= bounds[paths.tokens]))
            done = text.pages.sizes[paths.tokens] == offset
            finished.append(paths.pick(done))
            paths = paths.pick(~done)
            paths = paths.pick(best_of_each(paths.tokens, paths.costs + paths.outlooks, _BEAM))
            rest = text.pages.pick(paths.tokens)
            rest = Spans(rest.starts + offset, rest.ends)
            copied = paths._replace(keys=paths.keys * factors[rest.starts] + terms[rest.starts])
            waiting.setdefault(offset + 1, []).append(copied)
            budgets = np.where(paths.slips >> 2 * _SLIP_BITS, -1, bounds[paths.tokens] - paths.costs - paths.outlooks)
            for size in range(1, LONGEST_SLIP + 1):
                owners, rules = self._affordable(text.hash(rest.starts, rest.starts + size), budgets)
                sizes[rules] = size
                waiting.setdefault(offset + size, []).append(self._slipped(paths.pick(owners), rules, offset))
        return _Paths.joined(finished), sizes.tolist()

    def _outlooks(self, keys: Array) -> Array:
        counts = self.language["stems"][keys]
        outlooks = np.where(keys == 0, 0, np.inf)
        found = np.flatnonzero(counts)
        outlooks[found] = self.language.cost(counts[found])
        return outlooks

    def _affordable(self, keys: Array, budgets: Array) -> tuple[Array, Array]:
        firsts = self.keys.searchsorted(keys)
        known = np.flatnonzero(np.append(self.keys, np.uint64(0))[firsts] == keys)
        firsts = firsts[known]
        owners, rules = ranges(
            firsts, self.ladder.searchsorted(firsts * _WORST + np.minimum(budgets[known], _WORST - 1))
        )
        return known[owners], rules

    def _slipped(self, paths: _Paths, rules: Array, offset: int) -> _Paths:
        return paths._replace(
            keys=paths.keys * self.factors[rules] + self.terms[rules],
            costs=paths.costs + self.costs[rules],
            slips=paths.slips << _SLIP_BITS | offset << _RULE_BITS | rules + 1,
        )

    def _spell(self, token: str, slips: int, sizes: list[int]) -> str:
        while slips:  # the last slip comes first, so the offsets of the others hold
            slips, slip = divmod(slips, 1 << _SLIP_BITS)
            offset, rule = divmod(slip - 1, 1 << _RULE_BITS)
            token = token[:offset] + self.targets[rule] + token[offset + sizes[rule] :]
        return token
