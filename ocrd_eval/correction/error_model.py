"""The mistakes that an OCR engine is in the habit of making, as rewrites of letters and of gaps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine, ranges
from ocrd_eval.correction.text import DIGIT, LINE_END, LOWER, SPACE, HashedText, Spans, hash_strings
from ocrd_eval.correction.truth import TruthAlignment

LONGEST_CONFUSION = 3
LONGEST_GAP = 8
_MOST_REWRITES = 30_000


class Observations(NamedTuple):
    """Rewrites that some pages needed, and the occasions on which they might have."""

    keys: Array  # what was to be rewritten
    targets: list[str]
    occasions: Array  # the key in `seen` that the rewrite's count is a share of
    seen: CountTable

    @property
    def identities(self) -> Array:
        return combine(self.keys, hash_strings(self.targets))


@dataclass(frozen=True, eq=False)
class Rewrites:
    """Sorted by key."""

    keys: Array
    targets: list[str]
    occasions: Array
    made: Array
    seen: Array

    @classmethod
    def total(cls, parts: Sequence[Observations]) -> Rewrites:
        keys, occasions = np.concatenate([(part.keys, part.occasions) for part in parts], axis=1)
        targets = [target for part in parts for target in part.targets]
        _, firsts, made = np.unique(combine(keys, hash_strings(targets)), return_index=True, return_counts=True)
        common = np.argsort(-made, kind="stable")[:_MOST_REWRITES]
        common = common[np.argsort(keys[firsts[common]], kind="stable")]
        chosen = firsts[common]
        seen = np.sum([part.seen[occasions[chosen]] for part in parts], axis=0)
        return cls(keys[chosen], [targets[index] for index in chosen], occasions[chosen], made[common], seen)

    def without(self, part: Observations) -> Rewrites:
        made = CountTable.of(part.identities)[combine(self.keys, hash_strings(self.targets))]
        return replace(self, made=self.made - made, seen=self.seen - part.seen[self.occasions])

    @cached_property
    def costs(self) -> Array:
        """Negative log of the share of occasions. A single observation counts for little, and none for nothing."""
        return -np.log(np.maximum(self.made - 0.5, 1e-30) / (self.seen + 1))

    def options(self, keys: Array, least: float) -> tuple[Array, list[str], Array]:
        """The rewrites of keys that have a chance of at least `least`: index of the key, target, cost."""
        likely, known, is_known = _likely(self, least)
        hits = is_known[keys].nonzero()[0]
        owners, found = ranges(known.searchsorted(keys[hits]), known.searchsorted(keys[hits], "right"))
        return hits[owners], [self.targets[index] for index in likely[found].tolist()], self.costs[likely[found]]


@lru_cache(maxsize=4)
def _likely(rewrites: Rewrites, least: float) -> tuple[Array, Array, CountTable]:
    likely = np.flatnonzero(rewrites.costs <= -np.log(least))
    return likely, rewrites.keys[likely], CountTable.of(rewrites.keys[likely])


def gap_keys(text: HashedText, gaps: Spans) -> Array:
    """A gap, whether a line ends in it, and whether a word or the page's edge stands on either side."""
    return combine(
        text.hash(*gaps),
        gaps.sum(text.kinds >= LINE_END) > 0,
        text.kinds[gaps.starts - 1] > DIGIT,
        text.kinds[gaps.ends],
    )


def see_gaps(alignment: TruthAlignment) -> Observations:
    text, truth = alignment.text, alignment.truth
    keys = gap_keys(text, text.gaps)
    true = Spans(alignment.places[text.gaps.starts - 1] + 1, alignment.places[text.gaps.ends])
    usable = (true.starts > 0) & (true.ends >= 0) & (true.sizes <= LONGEST_GAP) & (true.sum(truth.kinds <= DIGIT) == 0)
    wrong = np.flatnonzero(usable & (truth.hash(*true) != text.hash(*text.gaps)))
    targets = [alignment.true[start:end] for start, end in zip(*true.pick(wrong), strict=True)]
    return Observations(keys[wrong], targets, keys[wrong], CountTable.of(keys))


def _confusions(alignment: TruthAlignment, wanted: Array | bool = True) -> tuple[Spans, Spans]:
    """Short differences inside tokens: where they are in the text, and in the truth."""
    read, true = alignment.differences, alignment.true_differences
    short = (np.maximum(read.sizes, true.sizes) <= LONGEST_CONFUSION) & (read.sizes + true.sizes > 0)
    inside = (read.sum(alignment.text.kinds >= SPACE) == 0) & (true.sum(alignment.truth.kinds >= SPACE) == 0)
    read, true = read.pick(short & inside & wanted), true.pick(short & inside & wanted)
    # What is missing is tied to the character before it, or at a token's start to the one after.
    back = (read.sizes == 0) & (alignment.text.kinds[read.starts - 1] < SPACE)
    forth = (read.sizes == 0) & ~back & (alignment.text.kinds[read.starts] < SPACE)
    read, true = Spans(read.starts - back, read.ends + forth), Spans(true.starts - back, true.ends + forth)
    return read.pick(read.sizes > 0), true.pick(read.sizes > 0)


def see_letters(alignment: TruthAlignment) -> Observations:
    """Confusions by themselves and between their neighbours, as a share of how often the text has those characters."""
    text = alignment.text
    read, true = _confusions(alignment)
    keys = np.concatenate(letter_keys(text, read))
    seen = [key for size in range(1, LONGEST_CONFUSION + 1) for key in letter_keys(text, letter_spans(text, size))]
    return Observations(keys, alignment.truth.strings(*true) * 2, keys, CountTable.of(np.concatenate(seen)))


def letter_spans(text: HashedText, size: int) -> Spans:
    starts = ranges(text.tokens.starts, text.tokens.ends - size + 1)[1]
    return Spans(starts, starts + size)


def letter_keys(text: HashedText, spans: Spans) -> tuple[Array, Array]:
    return text.hash(*spans), text.hash(spans.starts - 1, spans.ends + 1) + np.uint64(1 << 40)


def see_channel(alignment: TruthAlignment) -> Observations:
    """Confusions that involve a letter, as a share of how often the truth has what was misread."""
    text, truth = alignment.text, alignment.truth
    read, true = alignment.differences, alignment.true_differences
    read, true = _confusions(alignment, read.sum(text.kinds <= DIGIT) + true.sum(truth.kinds <= DIGIT) > 0)
    keys = text.hash(*read)
    # The lexicon says nothing of capitals and marks, so confusions that restore one count against what was read.
    occasions = np.where(true.sum(truth.kinds != LOWER) > 0, combine(keys, 1), truth.hash(*true))
    # Zero is the hash of nothing, and what was missing is longer by the character that it is tied to.
    seen = [np.zeros(len(truth), np.uint64), *truth.grams(LONGEST_CONFUSION + 1)]
    seen += [combine(grams, 1) for grams in text.grams(LONGEST_CONFUSION)]
    return Observations(keys, truth.strings(*true), occasions, CountTable.of(np.concatenate(seen)))
