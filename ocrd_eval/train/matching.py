"""Which part of a page's transcription stands in which of the lines that were found.

A wrong pair teaches a model wrong things and a missing one costs little, so doubtful lines stay without text.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.imaging.lines import INK
from ocrd_eval.imaging.load import Gray
from ocrd_eval.normalize import load_profile

FOLDING = "ocrd-level1+case+diacritics+dashes+quotes"
LEAST_FOR_LINE = 0.6  # similarity of a reading to a line of the transcription
LEAST_FOR_STRETCH = 0.75  # and to a part of one, whose ends are guessed as well
SHORTEST_STRETCH = 12  # characters; less is found anywhere
GAP_TOLERANCE = 1.2  # characters between a space and its gap, on average
FEWEST_SPACES = 3
SHORTEST_RUN = 3
LEAST_PAIRED = 0.4  # of a page's lines, or their shapes prove nothing
SPECK = 0.02  # of a line's height


class Found(NamedTuple):
    reading: str
    image: Gray


class Matching(NamedTuple):
    texts: list[str]  # for each found line; empty where there is none
    by_shape: bool = False


class _Offer(NamedTuple):
    similarity: float
    line: int
    words: range


def match_lines(found: Sequence[Found], transcription: str) -> Matching:
    """By what a model read or, if it cannot read the script, by the lengths of the words."""
    rows = [row for row in transcription.splitlines() if row.strip()]
    read = _by_reading([line.reading for line in found], rows)
    if 2 * sum(map(bool, read)) < min(len(found), len(rows)):
        ordered = _by_shape([line.image for line in found], rows)
        agreeing = all(a == b for a, b in zip(read, ordered, strict=True) if a and b)
        if agreeing and sum(map(bool, ordered)) > sum(map(bool, read)):
            return Matching([a or b for a, b in zip(read, ordered, strict=True)], by_shape=True)
    return Matching(read)


def _by_reading(readings: list[str], rows: list[str]) -> list[str]:
    fold = load_profile(FOLDING).apply
    words = [word for row in rows for word in row.split()]
    folded = [fold(word) for word in words]
    row_spans = [range(*ends) for ends in pairwise(accumulate((len(row.split()) for row in rows), initial=0))]
    offers = [
        offer for line, reading in enumerate(readings) for offer in _offers(line, fold(reading), folded, row_spans)
    ]
    texts, taken = [""] * len(readings), set[int]()
    for _, line, span in sorted(offers, key=lambda offer: -offer.similarity):
        if not texts[line] and taken.isdisjoint(span):
            texts[line] = " ".join(words[span.start : span.stop])
            taken.update(span)
    return texts


def _offers(line: int, reading: str, words: list[str], rows: list[range]) -> list[_Offer]:
    """Whole rows of the transcription that the reading may be, or else stretches of running text."""
    for spans, least in ((rows, LEAST_FOR_LINE), (_stretches(reading, words), LEAST_FOR_STRETCH)):
        offers = []
        for span in spans:
            text = " ".join(words[span.start : span.stop])
            similarity = Levenshtein.normalized_similarity(reading, text, score_cutoff=least)
            broken_word = reading.endswith("-") and not text.endswith("-")
            if similarity and not broken_word and not _overhangs(reading, text) and not _overhangs(text, reading):
                offers.append(_Offer(similarity, line, span))
        if offers:
            return offers
    return []


def _stretches(reading: str, words: list[str]) -> Iterator[range]:
    """The runs of words around the place that is most like the reading."""
    if len(reading) >= SHORTEST_STRETCH and (place := fuzz.partial_ratio_alignment(reading, " ".join(words))):
        ends = list(accumulate(len(word) + 1 for word in words))
        first, last = bisect(ends, place.dest_start), bisect(ends, place.dest_end)
        for start in range(max(0, first - 1), first + 2):
            yield from (range(start, stop) for stop in range(max(start + 1, last), min(len(words), last + 2) + 1))


def _overhangs(text: str, other: str) -> bool:
    """Whether it begins or ends with something that the other lacks, such as a marginal note or half a word."""
    errors = Levenshtein.distance(text, other)
    shortened = (part for cut in range(2, 7) for part in (text[cut:], text[:-cut]))
    return any(Levenshtein.distance(part, other) <= errors - 2 for part in shortened)


def _by_shape(images: list[Gray], rows: list[str]) -> list[str]:
    """Lines and rows in the same order, paired so that the gaps in the ink fall where the text has its spaces."""
    fits = np.array([[_fit(gaps, row) for row in rows] for gaps in map(_gaps, images)])
    best = np.zeros((len(images) + 1, len(rows) + 1))
    for line, row in np.ndindex(fits.shape):
        best[line + 1, row + 1] = max(best[line, row] + fits[line, row], best[line, row + 1], best[line + 1, row])
    pairs = []
    line, row = fits.shape
    while line and row:
        if best[line, row] == best[line - 1, row]:
            line -= 1
        elif best[line, row] == best[line, row - 1]:
            row -= 1
        else:
            line, row = line - 1, row - 1
            pairs.append((line, row))
    runs = Counter(line - row for line, row in pairs)  # chance pairs single lines, but seldom several in step
    texts = {line: rows[row] for line, row in pairs if runs[line - row] >= SHORTEST_RUN}
    is_sound = len(texts) >= LEAST_PAIRED * max(fits.shape)
    return [texts.get(line, "") if is_sound else "" for line in range(len(images))]


def _gaps(image: Gray) -> np.ndarray:
    """Where the gaps in a line's ink are, as shares of its length; the widest first."""
    inked = np.flatnonzero((image < INK).sum(axis=0) > image.shape[0] * SPECK)
    if len(inked) < 2:
        return np.empty(0)
    steps = np.diff(inked)
    widest = np.argsort(-steps, kind="stable")[: np.count_nonzero(steps > 1)]
    return (inked[widest] + steps[widest] / 2 - inked[0]) / (inked[-1] - inked[0])


def _fit(gaps: np.ndarray, row: str) -> float:
    """Above 0 if the widest gaps lie near the row's spaces."""
    letters = graphemes(row)
    spaces = np.array([at + 0.5 for at, letter in enumerate(letters) if letter == " "])
    if not FEWEST_SPACES <= len(spaces) <= len(gaps):
        return 0
    places = gaps[: len(spaces)]
    directions = Counter(map(bidirectional, row))
    if directions["R"] + directions["AL"] > directions["L"]:
        places = 1 - places
    distances = np.abs(places[:, None] * len(letters) - spaces)
    return GAP_TOLERANCE - float(distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2
