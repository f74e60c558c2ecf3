"""Known words that a token may be a misreading of: a beam search through the lexicon, for all tokens at once."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, best_of_each, ranges
from ocrd_eval.correction.error_model import LONGEST_CONFUSION, Rewrites
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.text import BASE, DIGIT, HashedText

LONGEST_TOKEN = 28
_BEAM = 12
_CANDIDATES = 6
_MARGIN = 6.5  # how much less likely than the token itself a candidate may be, in nats, before context is known
_UNKNOWN_MARGIN = 9.0
_ALLOWANCE, _UNKNOWN_ALLOWANCE = 10.0, 18.0  # the most that a candidate's confusions may cost
_BARE_MARKS = 7.0  # the cost of a token without letters
_FLUKE = 2000  # occasions, in which one observation of a confusion is chance
_WORST = 64.0  # above any usable cost
_MOST_CONFUSIONS = 3
_CONFUSION_BITS, _SIZE_BITS, _RULE_BITS = (
    21,
    2,
    14,
)  # a path's confusions share an integer: offset, size and rule of each


class _Paths(NamedTuple):
    tokens: Array
    offsets: Array  # how much of the token is read
    keys: Array  # of the letters so far
    costs: Array  # of the confusions so far
    lookaheads: Array  # cost of all words that begin so
    confusions: Array

    @classmethod
    def beginning(cls, tokens: int) -> _Paths:
        return cls(np.arange(tokens), *(np.zeros(tokens, kind) for kind in (int, np.uint64, float, float, np.int64)))

    def pick(self, which: Array) -> _Paths:
        return _Paths(*[column[which] for column in self])

    @classmethod
    def joined(cls, parts: list[_Paths]) -> _Paths:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _letter_steps(text: HashedText) -> tuple[Array, Array]:
    """What each character multiplies a word's key by, and adds. Punctuation leaves it as it is."""
    letters = text.kinds <= DIGIT
    return np.where(letters, np.uint64(BASE), np.uint64(1)), (text.folded_codes * letters).astype(np.uint64)


def _letter_keys(text: HashedText) -> tuple[Array, Array]:
    """The same for each page as a whole."""
    factors, terms = _letter_steps(text)
    products, keys = np.ones(len(text.pages.starts), np.uint64), np.zeros(len(text.pages.starts), np.uint64)
    for offset in range(text.pages.sizes.max(initial=0)):
        positions = np.minimum(text.pages.starts + offset, text.pages.ends)
        products *= factors[positions]
        keys = keys * factors[positions] + terms[positions]
    return products, keys


class _Rules(NamedTuple):
    """An engine's confusions, ordered by what was read and then by cost."""

    targets: list[str]
    costs: Array
    factors: Array  # what each target does to a word's key
    terms: Array
    ladder: Array  # sorted, so that one search finds the last rule for some characters that a path can afford
    firsts: CountTable  # the first rule for some characters, counted from 1, as an unknown key gives 0


@lru_cache(maxsize=1)
def _rules(channel: Rewrites) -> _Rules:
    usable = np.flatnonzero((channel.made > 1) | (channel.seen < channel.made * _FLUKE))
    usable = usable[np.argsort(-channel.made[usable], kind="stable")[: 1 << _RULE_BITS]]
    order = usable[np.lexsort((channel.costs[usable], channel.keys[usable]))]
    keys, costs = channel.keys[order], np.clip(channel.costs[order], 0, _WORST - 1)
    targets = [channel.targets[index] for index in order.tolist()]
    sources, firsts = np.unique(keys, return_index=True)
    ladder = keys.searchsorted(keys) * _WORST + costs
    return _Rules(targets, costs, *_letter_keys(HashedText(targets)), ladder, CountTable.of(sources, firsts + 1))


class LexiconSearch:
    def __init__(self, channel: Rewrites, language: Lexicon) -> None:
        self.rules, self.language = _rules(channel), language

    def candidates(self, tokens: list[str]) -> tuple[Array, list[str], Array]:
        """Index of the token (in order), the candidate, and the cost of misreading it so."""
        text = HashedText(tokens)
        keys = _letter_keys(text)[1]
        frequencies = self.language.frequency(keys)
        known = (frequencies > 0) | (keys == 0)
        bounds = np.where(keys == 0, _BARE_MARKS, self.language.cost(frequencies))
        bounds += np.where(known, _MARGIN, _UNKNOWN_MARGIN)
        paths = self._walk(text, bounds, np.where(known, _ALLOWANCE, _UNKNOWN_ALLOWANCE))
        frequencies = self.language.frequency(paths.keys)
        totals = paths.costs + self.language.cost(frequencies)
        found = np.flatnonzero((frequencies > 0) & (paths.confusions > 0) & (totals <= bounds[paths.tokens]))
        found = found[best_of_each(paths.tokens[found], totals[found], _CANDIDATES)]
        np.minimum.at(bounds, paths.tokens[found], totals[found] + _UNKNOWN_MARGIN)
        paths = paths.pick(found[totals[found] <= bounds[paths.tokens[found]]])
        rows = zip(paths.tokens.tolist(), paths.confusions.tolist(), strict=True)
        return paths.tokens, [self._spell(tokens[token], confusions) for token, confusions in rows], paths.costs

    def _walk(self, text: HashedText, bounds: Array, allowances: Array) -> _Paths:
        """The paths that reach the end of their token. `bounds` limit all their costs, `allowances` the edits'."""
        factors, terms = _letter_steps(text)
        first_rules = self._first_rules(text)
        paths = _Paths.beginning(len(bounds))
        sizes = text.pages.sizes
        finished = []
        for offset in range(sizes.max(initial=0)):
            is_due = paths.offsets == offset
            due, ahead = is_due.nonzero()[0], paths.pick((~is_due).nonzero()[0])
            paths = paths.pick(due[best_of_each(paths.tokens[due], paths.costs[due] + paths.lookaheads[due], _BEAM)])
            positions = text.pages.starts[paths.tokens] + offset
            copied = paths._replace(offsets=paths.offsets + 1, keys=paths.keys * factors[positions] + terms[positions])
            budgets = np.minimum(bounds[paths.tokens] - paths.lookaheads, allowances[paths.tokens]) - paths.costs
            budgets[paths.confusions >> (_MOST_CONFUSIONS - 1) * _CONFUSION_BITS > 0] = -1
            paths = _Paths.joined([copied, self._confused(paths, first_rules[positions], budgets)])
            paths = paths._replace(lookaheads=self._lookaheads(paths.keys))
            alive = paths.costs + paths.lookaheads <= bounds[paths.tokens]
            done = paths.offsets == sizes[paths.tokens]
            finished.append(paths.pick((alive & done).nonzero()[0]))
            paths = _Paths.joined([ahead, paths.pick((alive & ~done).nonzero()[0])])
        return _Paths.joined([*finished, paths])

    def _lookaheads(self, keys: Array) -> Array:
        counts = self.language["stems"][keys]
        return np.where(keys == 0, 0, np.where(counts > 0, self.language.cost(counts), np.inf))

    def _first_rules(self, text: HashedText) -> Array:
        """For each position, and for 1, 2 ... characters from there: the first rule for them, or -1."""
        starts = np.arange(len(text))[:, None]
        return self.rules.firsts[text.hash(starts, starts + np.arange(1, LONGEST_CONFUSION + 1))] - 1

    def _confused(self, paths: _Paths, first_rules: Array, budgets: Array) -> _Paths:
        """Each path continued by each confusion that it can afford and that may lead to a word."""
        owners, columns = ((first_rules >= 0) & (budgets > 0)[:, None]).nonzero()
        firsts, sizes = first_rules[owners, columns], columns + 1
        stops = self.rules.ladder.searchsorted(firsts * _WORST + np.minimum(budgets[owners], _WORST - 1))
        options, rules = ranges(firsts, stops)
        keys = paths.keys[owners][options] * self.rules.factors[rules] + self.rules.terms[rules]
        hopeful = (self.language["stems"].may_have(keys) | (keys == 0)).nonzero()[0]
        options, rules = options[hopeful], rules[hopeful]
        paths, sizes = paths.pick(owners[options]), sizes[options]
        return paths._replace(
            offsets=paths.offsets + sizes,
            keys=keys[hopeful],
            costs=paths.costs + self.rules.costs[rules],
            confusions=paths.confusions << _CONFUSION_BITS
            | (paths.offsets << _SIZE_BITS | sizes) << _RULE_BITS
            | rules,
        )

    def _spell(self, token: str, confusions: int) -> str:
        while confusions:  # the last confusion comes first, so the offsets of the others hold
            confusions, confusion = divmod(confusions, 1 << _CONFUSION_BITS)
            place, rule = divmod(confusion, 1 << _RULE_BITS)
            offset, size = divmod(place, 1 << _SIZE_BITS)
            token = token[:offset] + self.rules.targets[rule] + token[offset + size :]
        return token
