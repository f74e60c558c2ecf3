"""Which part of a page's transcription stands in which of the lines that were found.

A wrong pair teaches a model wrong things and a missing one costs little, so doubtful lines stay without text.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.imaging.load import Gray
from ocrd_eval.normalization import load_profile
from ocrd_eval.training.judging import FOLDING
from ocrd_eval.training.word_gaps import match_by_shape

LEAST_FOR_LINE = 0.6  # similarity of a reading to a line of the transcription
LEAST_FOR_STRETCH = 0.75  # and to a part of one, whose ends are guessed as well
LEAST_FOR_BROKEN_WORD = 0.75  # and to a word that is broken at a line's end, alone and among its neighbours
OVERHANGS = range(2, 7)  # characters; one is a misread mark, and more show in the similarity
SHORTEST_STRETCH = 12  # characters; less is found anywhere
_SIMILARITY = Levenshtein.normalized_similarity


class FoundLine(NamedTuple):
    reading: str
    image: Gray


class Matching(NamedTuple):
    texts: list[str]  # for each found line; empty where there is none
    by_shape: bool = False


class _Offer(NamedTuple):
    similarity: float
    line: int
    words: range


class _Folded:
    """A transcription in the form that readings are compared with. A span is a range of its words."""

    def __init__(self, words: list[str], rows: list[list[str]]) -> None:
        self.words, self.text = words, " ".join(words)
        self.ends = list(accumulate(len(word) + 1 for word in words))
        self.rows = [range(*ends) for ends in pairwise(accumulate(map(len, rows), initial=0))]
        self.row_texts = list(map(self.text_of, self.rows))

    def text_of(self, span: range) -> str:
        return " ".join(self.words[span.start : span.stop])

    def rows_like(self, reading: str) -> Iterator[range]:
        for _, _, row in process.extract_iter(reading, self.row_texts, scorer=_SIMILARITY, score_cutoff=LEAST_FOR_LINE):
            yield self.rows[row]

    def stretches_like(self, reading: str) -> Iterator[range]:
        """The runs of words around the place that is most like the reading."""
        if len(reading) >= SHORTEST_STRETCH and (place := fuzz.partial_ratio_alignment(reading, self.text)):
            first, last = bisect(self.ends, place.dest_start), bisect(self.ends, place.dest_end)
            for start in range(max(0, first - 1), first + 2):
                stops = range(max(start + 1, last), min(len(self.words), last + 2) + 1)
                yield from (range(start, stop) for stop in stops)


def match_lines(found: Sequence[FoundLine], transcription: str) -> Matching:
    """By what a model read or, if it cannot read the script, by the lengths of the words."""
    rows = [row for row in transcription.splitlines() if row.strip()]
    read = _by_reading([line.reading for line in found], rows)
    if 2 * sum(map(bool, read)) < min(len(found), len(rows)):
        ordered = match_by_shape([line.image for line in found], rows)
        agreeing = all(a == b for a, b in zip(read, ordered, strict=True) if a and b)
        if agreeing and sum(map(bool, ordered)) > sum(map(bool, read)):
            return Matching([a or b for a, b in zip(read, ordered, strict=True)], by_shape=True)
    return Matching(read)


def _by_reading(readings: list[str], rows: list[str]) -> list[str]:
    fold = load_profile(FOLDING).apply
    split_rows = _broken_as_read([row.split() for row in rows], readings, fold)
    words = [word for row in split_rows for word in row]
    folded = _Folded([fold(word) for word in words], split_rows)
    offers = [offer for line, reading in enumerate(readings) for offer in _offers(line, fold(reading), folded)]
    texts, taken = [""] * len(readings), set[int]()
    for _, line, span in sorted(offers, key=lambda offer: -offer.similarity):
        if not texts[line] and taken.isdisjoint(span):
            texts[line] = " ".join(words[span.start : span.stop])
            taken.update(span)
    return texts


def _offers(line: int, reading: str, folded: _Folded) -> list[_Offer]:
    """Whole rows of the transcription that the reading may be, or else stretches of running text."""
    for spans, least in (
        (folded.rows_like(reading), LEAST_FOR_LINE),
        (folded.stretches_like(reading), LEAST_FOR_STRETCH),
    ):
        offers = []
        for span in spans:
            text = folded.text_of(span)
            similarity = _SIMILARITY(reading, text, score_cutoff=least)
            broken_word = reading.endswith("-") and not text.endswith("-")
            if similarity and not broken_word and not _overhangs(reading, text) and not _overhangs(text, reading):
                offers.append(_Offer(similarity, line, span))
        if offers:
            return offers
    return []


def _overhangs(text: str, other: str) -> bool:
    """Whether it begins or ends with something that the other lacks, such as a marginal note or half a word."""
    errors = Levenshtein.distance(text, other)
    shortened = (part for cut in OVERHANGS for part in (text[cut:], text[:-cut]))
    return any(Levenshtein.distance(part, other) <= errors - 2 for part in shortened)


def _broken_as_read(rows: list[list[str]], readings: list[str], fold: Callable[[str], str]) -> list[list[str]]:
    """The words of each row. One that the print breaks and the transcription joins is in two parts, as it was read."""
    places = [(row, index) for row, words in enumerate(rows) for index in range(len(words))]
    folded = ["", *(fold(rows[row][index]) for row, index in places), ""]
    among_neighbours = [" ".join(folded[index : index + 3]) for index in range(len(places))]
    neighbours = pairwise(reading.split() for reading in readings)
    breaks = [(upper, lower) for upper, lower in neighbours if upper and lower and fold(upper[-1]).endswith("-")]
    if 2 * sum(word.endswith("-") for word in folded) > len(breaks):  # the transcription keeps them itself
        return rows
    broken = {}
    for upper, lower in breaks:
        head, hyphen, tail = upper[-1][:-1], upper[-1][-1], lower[0]
        read = fold(" ".join([*upper[-2:-1], head + tail, *lower[1:2]]))
        if found := process.extractOne(read, among_neighbours, scorer=_SIMILARITY, score_cutoff=LEAST_FOR_BROKEN_WORD):
            row, index = places[found[2]]
            word = rows[row][index]
            if cut := _cut(word, fold(head), fold(tail), fold):
                broken[row, index] = [word[:cut] + hyphen, word[cut:]]
    return [
        [part for index, word in enumerate(words) for part in broken.get((row, index), [word])]
        for row, words in enumerate(rows)
    ]


def _cut(word: str, head: str, tail: str, fold: Callable[[str], str]) -> int:
    """Where a word parts into what was read on two lines; 0 if that is in doubt."""
    errors = {
        cut: Levenshtein.distance(fold(word[:cut]), head) + Levenshtein.distance(fold(word[cut:]), tail)
        for cut in accumulate(map(len, graphemes(word)[:-1]))
        if fold(word[cut:])[:1].isalpha()
    }
    least = min(errors.values(), default=0)
    best = [cut for cut in errors if errors[cut] == least]
    return best[0] if len(best) == 1 and least <= (1 - LEAST_FOR_BROKEN_WORD) * len(word) else 0
