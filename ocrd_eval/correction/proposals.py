"""Edits that are worth a ranker's look. Nothing here decides: a convention holds only if the pairs bear it out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ocrd_eval.correction import error_model
from ocrd_eval.correction.counts import best_of_each, combine, ranges
from ocrd_eval.correction.edits import (
    DROP_LINE,
    DROP_TOKEN,
    GAP,
    JOIN,
    KEEP,
    KNOWN_WORD,
    LETTERS,
    OWN_WORD,
    SPLIT,
    Edits,
)
from ocrd_eval.correction.error_model import Observations, Rewrites
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.layout import known_letters
from ocrd_eval.correction.search import LONGEST_TOKEN, LexiconSearch
from ocrd_eval.correction.text import DIGIT, LINE_END, PAGE_END, SPACE, UPPER, HashedText, Spans
from ocrd_eval.correction.truth import TruthAlignment

_EDGE_LINES = 3
_KNOWN_SHARE = 0.4  # of a line's characters; with less in known words, it may be noise
_SHORT_TOKEN, _SHORT_LINE, _LONGEST_DROPPED_LINE = 4, 12, 120  # characters
_LEAST_GAP_CHANCE, _LEAST_LETTER_CHANCE = 0.008, 0.025  # rarer rewrites are not proposed


def propose_drops(text: HashedText, language: Lexicon, _: Rewrites) -> Edits:
    """Lines at the page's edge or with few known words, and short or unknown tokens."""
    known = known_letters(text, language.frequency(text.word_keys))
    lines, tokens = text.lines, text.tokens
    at_page_edge = np.minimum(*text.lines_around) < _EDGE_LINES
    odd = at_page_edge | (lines.sum(known) < lines.sizes * _KNOWN_SHARE) | (lines.sizes < _SHORT_LINE)
    odd &= lines.sizes <= _LONGEST_DROPPED_LINE
    line_of = lines.ends.searchsorted(tokens.starts)
    at_line_edge = (text.kinds[tokens.starts - 1] >= LINE_END) | (text.kinds[tokens.ends] >= LINE_END)
    unlettered = tokens.sum(text.kinds <= UPPER) == 0
    weak = (tokens.sum(known) == 0) & (tokens.sizes <= LONGEST_TOKEN)
    stray = weak & (odd[line_of] | unlettered | (at_line_edge & (tokens.sizes < _SHORT_TOKEN)))
    return Edits.union(
        [
            Edits.of(text, DROP_LINE, lines.pick(odd), [""] * odd.sum()),
            Edits.of(text, DROP_TOKEN, tokens.pick(stray), [""] * stray.sum()),
        ]
    )


def propose_gaps(text: HashedText, language: Lexicon, rewrites: Rewrites) -> Edits:
    """Other punctuation and spacing between words."""
    gaps = text.gaps.pick((text.kinds[text.gaps.starts - 1] <= DIGIT) | (text.kinds[text.gaps.ends] <= DIGIT))
    owners, targets, costs = rewrites.options(error_model.gap_keys(text, gaps), _LEAST_GAP_CHANCE)
    return Edits.of(text, GAP, gaps.pick(owners), targets, costs)


def propose_joins(text: HashedText, language: Lexicon, _: Rewrites) -> Edits:
    """No gap at all between two words that make a known one, or that a line's end parts with some mark."""
    words, keys = text.words, text.word_keys
    gaps = Spans(words.ends[:-1], words.starts[1:])
    together = language.frequency(text.hash_joined(words.pick(slice(-1)), words.pick(slice(1, None))))
    apart = language["bigrams"][combine(keys[:-1], keys[1:])]
    frequencies = language.frequency(keys)
    fragment = np.minimum(frequencies[:-1], frequencies[1:]) == 0
    broken = gaps.sum(text.kinds >= LINE_END) > 0
    likely = (together > 0.1 * apart) | (fragment & (broken | (gaps.sum(text.kinds >= SPACE) == 0)))
    likely &= (gaps.sum(text.kinds == PAGE_END) == 0) & (gaps.sizes < error_model.LONGEST_GAP)
    return Edits.of(text, JOIN, gaps.pick(likely), [""] * likely.sum())


def propose_letters(text: HashedText, language: Lexicon, rewrites: Rewrites) -> Edits:
    """Habitual confusions, whether or not undoing them gives a known word."""
    parts = []
    for size in range(1, error_model.LONGEST_CONFUSION + 1):
        spans = error_model.letter_spans(text, size)
        for keys in reversed(error_model.letter_keys(text, spans)):
            owners, targets, costs = rewrites.options(keys, _LEAST_LETTER_CHANCE)
            parts.append(Edits.of(text, LETTERS, spans.pick(owners), targets, costs))
    return Edits.union(parts)


def propose_known_words(text: HashedText, language: Lexicon, channel: Rewrites) -> Edits:
    """Words of the lexicon that a token may stand for."""
    tokens = text.tokens.pick(text.tokens.sizes <= LONGEST_TOKEN)
    numbers: dict[str, int] = {}
    types = np.array([numbers.setdefault(token, len(numbers)) for token in text.strings(*tokens)], int)
    owners, targets, costs = LexiconSearch(channel, language).candidates(list(numbers))
    which, found = ranges(owners.searchsorted(types), owners.searchsorted(types, "right"))
    return Edits.of(text, KNOWN_WORD, tokens.pick(which), [targets[index] for index in found.tolist()], costs[found])


def propose_splits(text: HashedText, language: Lexicon, _: Rewrites) -> Edits:
    """A blank between two known words that have run together."""
    words = text.words
    owners, cuts = ranges(words.starts + 1, np.where(words.sizes <= LONGEST_TOKEN, words.ends, 0))
    left, right = text.hash(words.starts[owners], cuts, folded=True), text.hash(cuts, words.ends[owners], folded=True)
    whole = language.frequency(text.word_keys)[owners]
    rarer = np.minimum(language.frequency(left), language.frequency(right))
    likely = np.flatnonzero((language["bigrams"][combine(left, right)] > 0.3 * whole) | ((whole == 0) & (rarer > 2)))
    likely = likely[best_of_each(owners[likely], -np.log1p(rarer[likely]), 2)]
    spans, cuts = words.pick(owners[likely]), cuts[likely]
    halves = zip(text.strings(spans.starts, cuts), text.strings(cuts, spans.ends), strict=True)
    return Edits.of(text, SPLIT, spans, list(map(" ".join, halves)))


def propose_own_words(text: HashedText, language: Lexicon, _: Rewrites) -> Edits:
    """For an unknown word, a similar one that its document repeats, such as a name."""
    frequencies = language.frequency(text.word_keys)
    rare = np.flatnonzero((frequencies < 3) & (text.words.sizes > 3) & (text.words.sizes <= LONGEST_TOKEN))
    documents = text.documents[text.word_pages[rare]]
    found, targets = [], []
    for members in np.split(rare, np.flatnonzero(np.diff(documents)) + 1):
        strings = text.words.pick(members)
        words = text.strings(*strings)
        counts = Counter(words)
        repeated = [word for word, count in counts.items() if count > 1]
        distances = cdist(words, repeated, scorer=Levenshtein.distance, score_cutoff=2, dtype=np.uint8)
        near = (distances > 0) & (distances <= 1 + (strings.sizes[:, None] > 6)) & (frequencies[members, None] == 0)
        for row, column in np.argwhere(near).tolist():
            if counts[repeated[column]] > counts[words[row]]:
                found.append(members[row])
                targets.append(repeated[column])
    return Edits.of(text, OWN_WORD, text.words.pick(np.array(found, int)), targets)


def propose_keeping(text: HashedText, language: Lexicon, _: Rewrites) -> Edits:
    """Each token as it is: the chance that this is right tells doubtful ones from the rest."""
    return Edits.of(text, KEEP, text.tokens, text.strings(*text.tokens))


class StagePlan(NamedTuple):
    """What a stage learns about the OCR's habits, and the edits that it considers."""

    see: Callable[[TruthAlignment], Observations]
    proposers: tuple[Callable[[HashedText, Lexicon, Rewrites], Edits], ...]

    def propose(self, text: HashedText, language: Lexicon, rewrites: Rewrites) -> Edits:
        return Edits.union([proposer(text, language, rewrites) for proposer in self.proposers])


PLANS = {
    "noise": StagePlan(error_model.see_gaps, (propose_drops,)),
    "gaps": StagePlan(error_model.see_gaps, (propose_gaps, propose_joins)),
    "words": StagePlan(error_model.see_channel, (propose_known_words, propose_splits, propose_own_words)),
    "letters": StagePlan(error_model.see_letters, (propose_letters,)),
    "doubts": StagePlan(error_model.see_gaps, (propose_keeping,)),
}
