"""What true text looks like: its words, their neighbours, and its runs of characters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.align import edit_path
from ocrd_eval.correction.counts import CountTable, combine, predecessors, ranges
from ocrd_eval.correction.text import DIGIT, SPACE, HashedText

CHARACTER_ORDER = 6
_CHARACTER_VARIETY = 8  # the weight of the shorter context, in occurrences
_LISTED_WEIGHT = 0.3
TABLES = {  # and the most keys that each may keep
    "words": 3_000_000,  # in lower case, like the next four
    "stems": 12_000_000,  # every beginning of a word
    "listed": 12_000_000,
    "bigrams": 8_000_000,
    "trigrams": 3_000_000,
    "cased": 3_000_000,
    "read": 3_000_000,  # words of the OCR
    "misread": 3_000_000,  # a word of the OCR with the true word in its place
    "marks": 2_000_000,  # a word with the punctuation before or after it
    "characters": 3_000_000,
}

Tables = dict[str, CountTable]


class Phrases(NamedTuple):
    """For each word of a text, how often true text has it alone and after its predecessors."""

    words: Array
    bigrams: Array
    trigrams: Array
    costs: Array


def _phrase_keys(text: HashedText) -> tuple[Array, Array]:
    bigrams = combine(predecessors(text.word_keys, text.first_words), text.word_keys)
    return bigrams, combine(predecessors(bigrams, text.first_words), text.word_keys)


def mark_keys(text: HashedText, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Hashes of words with the mark, if any, that precedes them, and with the two characters that follow."""
    before = starts - 1 - (text.kinds[starts - 1] == SPACE)
    before = np.where(text.kinds[before] > DIGIT, text.codes[before], 0)
    return combine(text.hash(starts, ends), before), text.hash(starts, ends + 1, folded=True)


def _stems(text: HashedText) -> Array:
    words, ends = ranges(text.words.starts + 1, text.words.ends + 1)
    return text.hash(text.words.starts[words], ends, folded=True)


def count_words(truth: HashedText) -> Tables:
    bigrams, trigrams = _phrase_keys(truth)
    keys = {"words": truth.word_keys, "stems": _stems(truth), "bigrams": bigrams, "trigrams": trigrams}
    return {name: CountTable.of(found) for name, found in (keys | {"cased": truth.cased_keys}).items()}


def count_characters(truth: HashedText) -> Tables:
    return {
        "characters": CountTable.of(np.concatenate(truth.grams(CHARACTER_ORDER))),
        "marks": CountTable.of(np.concatenate(mark_keys(truth, *truth.words))),
    }


def count_misreadings(truth: HashedText, ocr: HashedText) -> Tables:
    true_words, read_words = truth.cased_keys, ocr.cased_keys
    true_pages = np.split(true_words, truth.page_words.ends)
    read_pages = np.split(read_words, ocr.page_words.ends)
    pairs = []
    for true_page, read_page in zip(true_pages, read_pages, strict=True):
        true, read = true_page.tolist(), read_page.tolist()
        pairs += [(read[edit.src_pos], true[edit.dest_pos]) for edit in edit_path(read, true) if edit.tag == "replace"]
    return {
        "read": CountTable.of(read_words),
        "misread": CountTable.of(combine(*np.array(pairs, np.uint64).reshape(-1, 2).T)),
    }


def count_list(words: HashedText) -> Tables:
    return {"listed": CountTable.of(words.word_keys), "stems": CountTable.of(np.unique(_stems(words)))}


@dataclass(frozen=True)
class Lexicon:
    tables: Tables

    @classmethod
    def total(cls, parts: Sequence[Tables]) -> Lexicon:
        empty = CountTable.of(np.zeros(0, np.uint64))
        return cls(
            {name: CountTable.total([part.get(name, empty) for part in parts], limit) for name, limit in TABLES.items()}
        )

    def without(self, part: Tables) -> Lexicon:
        return Lexicon(self.tables | {name: self.tables[name].without(counts) for name, counts in part.items()})

    def __getitem__(self, name: str) -> CountTable:
        return self.tables[name]

    def frequency(self, keys: Array) -> Array:
        """Counts of words, in which a word list's entry is a fraction of an occurrence."""
        return self["words"][keys] + _LISTED_WEIGHT * (self["listed"][keys] > 0)

    def cost(self, frequencies: Array) -> Array:
        """Negative log probability of words by themselves."""
        return np.log((self["words"].sum + 1) / (frequencies + 0.01))

    def phrases(self, text: HashedText) -> Phrases:
        bigram_keys, trigram_keys = _phrase_keys(text)
        words = self.frequency(text.word_keys)
        bigrams, trigrams = self["bigrams"][bigram_keys], self["trigrams"][trigram_keys]
        chances = np.exp(-self.cost(words))
        for counts, shorter in (bigrams, words), (trigrams, bigrams):
            histories = predecessors(shorter, text.first_words).astype(float)
            # Stands in for the number of distinct successors, which could not be left out in training.
            variety = 2 + 3 * histories**0.8
            chances = (counts * (histories > 0) + variety * chances) / (histories + variety)
        return Phrases(words, bigrams, trigrams, -np.log(chances))

    def character_costs(self, text: HashedText) -> Array:
        """Negative log probability of each character after those before it."""
        table = self["characters"]
        shorter, *longer = table[np.array(text.grams(CHARACTER_ORDER))].astype(np.float32)
        chances = (shorter + 0.1) / (table.sum / CHARACTER_ORDER + 10)
        for counts in longer:
            histories = predecessors(shorter, text.pages.starts)
            chances = (counts * (histories > 0) + _CHARACTER_VARIETY * chances) / (histories + _CHARACTER_VARIETY)
            shorter = counts
        return -np.log(chances)
