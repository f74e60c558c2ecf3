"""Words that the print breaks at a line's end, and that a transcription joins."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes

LEAST_SIMILARITY = 0.75  # of what was read to the word, alone and among its neighbours


def broken_as_read(rows: list[list[str]], readings: list[str], fold: Callable[[str], str]) -> list[list[str]]:
    """The words of each row, with such words in two parts, the first ending in the hyphen that was read."""
    places = [(row, index) for row, words in enumerate(rows) for index in range(len(words))]
    folded = ["", *(fold(rows[row][index]) for row, index in places), ""]
    among_neighbours = [" ".join(folded[index : index + 3]) for index in range(len(places))]
    neighbours = pairwise(reading.split() for reading in readings)
    breaks = [(upper, lower) for upper, lower in neighbours if upper and lower and fold(upper[-1]).endswith("-")]
    if 2 * sum(word.endswith("-") for word in folded) > len(breaks):  # the transcription keeps them itself
        return rows
    broken, scorer = {}, Levenshtein.normalized_similarity
    for upper, lower in breaks:
        head, hyphen, tail = upper[-1][:-1], upper[-1][-1], lower[0]
        read = fold(" ".join([*upper[-2:-1], head + tail, *lower[1:2]]))
        if found := process.extractOne(read, among_neighbours, scorer=scorer, score_cutoff=LEAST_SIMILARITY):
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
    return best[0] if len(best) == 1 and least <= (1 - LEAST_SIMILARITY) * len(word) else 0
