"""The page as its own language model: how well each candidate fits between its neighbours."""

from __future__ import annotations

from collections.abc import Callable
from unicodedata import category

import numpy as np

from ocrd_eval.align import decode
from ocrd_eval.voting.conventions import (
    BLANK,
    CODE_BITS,
    LINE_END,
    NOTHING,
    Translation,
    characters,
    codes,
    occurrences,
    packed,
    triples,
)

MARGIN = 3  # blanks around the text, so that every candidate has neighbours
OFTEN = 20  # more occurrences say no more
UNSEEN = 0.3  # added to the count of every character
SMOOTHING = 8  # occurrences of a context from which it counts more than the shorter one
CAPITAL, LETTER, DIGIT = "Aa0"
LANGUAGE_REACH = 5  # characters on either side that a language model is shown

Language = Callable[[str, str], float]  # in nats, how much likelier than usual the second text is after the first


def _shape(cluster: str) -> str:
    kind = category(cluster[0])
    if kind == "Lu":
        return CAPITAL
    if kind[0] in "LM" or kind == "Co":
        return LETTER
    return DIGIT if kind[0] == "N" else cluster[0]


_SHAPES = Translation(_shape)


def shapes(signs: np.ndarray) -> np.ndarray:
    """All capitals become one sign, and so do all other letters and all digits."""
    return codes(characters(signs).translate(_SHAPES)).reshape(signs.shape)


class Context:
    """`plurality` has the commonest code of every column. Each candidate is a code and the column it stands for."""

    def __init__(self, plurality: np.ndarray, columns: np.ndarray, candidates: np.ndarray) -> None:
        filled, firm = plurality != NOTHING, np.ones(len(plurality), bool)
        firm[columns] = False
        self.text = np.pad(np.where(plurality == LINE_END, BLANK, plurality)[filled], MARGIN, constant_values=BLANK)
        self.firm = np.pad(firm[filled], MARGIN)
        self.candidates, self.incumbents = candidates, plurality[columns]
        after = filled.cumsum()[columns] + MARGIN
        before = after - 1 - filled[columns]
        self.neighbours = before, after
        left, right = self.text[[before - 1, before]], self.text[[after, after + 1, after + 2]]
        is_gap = candidates == NOTHING
        # By place and candidate: five characters, which make three triples. The last of a gap's does not span it.
        self.windows = np.where(is_gap, np.vstack([left, right]), np.vstack([left, candidates, right[:-1]]))
        self.spanning = np.array([np.ones_like(is_gap), np.ones_like(is_gap), ~is_gap])

    def usual(self) -> np.ndarray:
        """How often the triples that a candidate would make occur where all voters agree."""
        agreed = triples(self.text)[self.firm[:-2] & self.firm[1:-1] & self.firm[2:]]
        counts = np.minimum(OFTEN, occurrences(triples(self.windows), agreed))
        return np.average(np.log1p(counts), axis=0, weights=self.spanning)

    def likely(self) -> np.ndarray:
        return self._likelihood(self.text, self.windows, self.candidates == self.incumbents)

    def likely_shape(self) -> np.ndarray:
        """A page is too short for the statistics of letters, but shows where capitals, blanks and commas go."""
        is_counted = shapes(self.candidates) == shapes(self.incumbents)
        return self._likelihood(shapes(self.text), shapes(self.windows), is_counted)

    def fluency(self, language: Language | None) -> np.ndarray:
        if not language:
            return np.zeros(len(self.candidates))
        text, gains = characters(self.text), []
        for before, after, code in zip(*self.neighbours, self.candidates.tolist(), strict=True):
            left, right = text[max(0, before + 1 - LANGUAGE_REACH) : before + 1], text[after : after + LANGUAGE_REACH]
            gains.append(language(decode(left), decode(chr(code) * (code != NOTHING) + right)))
        return np.array(gains)

    def is_punctuation(self) -> np.ndarray:
        return ~np.isin(shapes(self.candidates), [NOTHING, BLANK, *map(ord, (CAPITAL, LETTER, DIGIT))])

    def _likelihood(self, text: np.ndarray, windows: np.ndarray, is_counted: np.ndarray) -> np.ndarray:
        """The log chance of each window, by interpolated trigrams. No candidate is counted in its own favour."""
        known = np.sort(triples(text))

        def count(*signs: np.ndarray) -> np.ndarray:
            """Of the known triples that begin with these."""
            first, free_bits = packed(*signs), CODE_BITS * (3 - len(signs))
            found = np.searchsorted(known, (first + 1) << free_bits) - np.searchsorted(known, first << free_bits)
            return np.maximum(0, found - is_counted)

        a, b, c = windows[:-2], windows[1:-1], windows[2:]
        chances = (count(c) + UNSEEN) / len(text)
        chances = (count(b, c) + SMOOTHING * chances) / (count(b) + SMOOTHING)
        chances = (count(a, b, c) + SMOOTHING * chances) / (count(a, b) + SMOOTHING)
        return (np.log(chances) * self.spanning).mean(axis=0)
