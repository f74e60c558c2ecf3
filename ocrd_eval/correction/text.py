"""Pages as one array of characters, in which any span can be hashed at once.

A *token* stands between blanks. A *word* is a run of letters and digits, and a *gap* is what lies between two words.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import padded, predecessors

LOWER, UPPER, DIGIT, MARK, QUOTE, SPACE, LINE_END, BLANK_LINE, PAGE_END = range(1, 10)
SEPARATORS = " \n\v\f"  # one character for each kind from SPACE on

_BLANK = ord(" ")
BASE = 0x100000001B3F5A6D
_KINDS = np.zeros(0x110000, np.uint8)  # both filled in as characters turn up
_FOLDED = np.zeros(0x110000, np.uint32)


class Spans(NamedTuple):
    starts: Array
    ends: Array

    @classmethod
    def where(cls, inside: Array) -> Spans:
        """The runs of true values. The first and last value must be false."""
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
        return cls(edges[0::2], edges[1::2])

    @property
    def sizes(self) -> Array:
        return self.ends - self.starts

    def pick(self, which: Array | slice) -> Spans:
        return Spans(self.starts[which], self.ends[which])

    def sum(self, values: Array) -> Array:
        running = np.zeros(len(values) + 1, float if values.dtype.kind == "f" else int)
        values.cumsum(dtype=running.dtype, out=running[1:])
        return running[self.ends] - running[self.starts]


def tidy(page: str) -> str:
    """A page in the form that `Text` takes: composed, and with one separator between tokens."""
    lines = "\n".join(" ".join(line.split()) for line in page.splitlines())
    return unicodedata.normalize("NFC", "\v".join(filter(None, (block.strip() for block in lines.split("\n\n")))))


def _kind(character: str) -> int:
    if character in SEPARATORS:
        return SPACE + SEPARATORS.index(character)
    category = unicodedata.category(character)
    if category[0] in "LM" or category == "Co":
        return UPPER if character.isupper() else LOWER
    return DIGIT if category[0] == "N" else QUOTE if category in ("Ps", "Pe", "Pi", "Pf") else MARK


def _kinds(codes: Array) -> Array:
    kinds = _KINDS.take(codes)
    if kinds.all():
        return kinds
    for code in np.unique(codes[kinds == 0]).tolist():
        _FOLDED[code], _KINDS[code] = ord(chr(code).lower()[0]), _kind(chr(code))
    return _KINDS.take(codes)


@cache
def _powers(bits: int) -> tuple[Array, Array]:
    """BASE and its inverse to the powers 1, 2, ... 2**bits, modulo 2**64."""
    forward, backward = (np.cumprod(np.full(1 << bits, base, np.uint64)) for base in (BASE, pow(BASE, -1, 2**64)))
    return forward, backward


class HashedText:
    def __init__(self, pages: Sequence[str], documents: Array | None = None) -> None:
        self.string = "\f".join(["", *pages, ""])
        codes = np.frombuffer(self.string.encode("utf-32-le", "surrogatepass"), np.uint32)
        self.kinds = _kinds(codes)
        self.codes = np.where(self.kinds >= SPACE, np.uint32(_BLANK), codes)  # hashes know one separator only
        ends = np.flatnonzero(self.kinds == PAGE_END)[: len(pages) + 1]
        self.pages = Spans(ends[:-1] + 1, ends[1:])
        self.documents = np.zeros(len(pages), int) if documents is None else documents  # of each page
        self.revisions = np.zeros(len(pages))  # edits that earlier stages have made to each page
        self._powers, self._inverse_powers = _powers(len(codes).bit_length())

    def __len__(self) -> int:
        return len(self.string)

    @cached_property
    def folded_codes(self) -> Array:
        return _FOLDED.take(self.codes)

    @cached_property
    def tokens(self) -> Spans:
        return Spans.where(self.kinds < SPACE)

    @cached_property
    def words(self) -> Spans:
        return Spans.where(self.kinds <= DIGIT)

    @cached_property
    def lines(self) -> Spans:
        return Spans.where(self.kinds < LINE_END)

    @cached_property
    def lines_around(self) -> tuple[Array, Array]:
        """For each line, how many lines of its page are above it, and how many below."""
        pages = self.page_at(self.lines.starts)
        numbers = np.arange(len(pages))
        return numbers - pages.searchsorted(pages), pages.searchsorted(pages, "right") - 1 - numbers

    @cached_property
    def gaps(self) -> Spans:
        """With those before a page's first word and after its last, which may be empty."""
        starts = np.sort(np.concatenate([self.pages.starts, self.words.ends]))
        return Spans(starts, np.sort(np.concatenate([self.words.starts, self.pages.ends])))

    @cached_property
    def page_words(self) -> Spans:
        """The range of each page's words."""
        return Spans(*map(self.words.starts.searchsorted, self.pages))

    @cached_property
    def first_words(self) -> Array:
        """Of the pages that have any."""
        return self.page_words.starts[self.page_words.sizes > 0]

    @cached_property
    def word_pages(self) -> Array:
        return self.page_at(self.words.starts)

    @cached_property
    def word_keys(self) -> Array:
        return self.hash(*self.words, folded=True)

    @cached_property
    def cased_keys(self) -> Array:
        return self.hash(*self.words)

    def cased_keys_at(self, indices: Array, present: Array) -> Array:
        """The keys of some words, and 0 where there is none."""
        return padded(self.cased_keys, np.uint64(0))[np.where(present, indices, -1)]

    @property
    def page_strings(self) -> list[str]:
        return self.strings(*self.pages)

    def page_at(self, positions: Array) -> Array:
        return self.pages.ends.searchsorted(positions)

    def strings(self, starts: Array, ends: Array) -> list[str]:
        string = self.string
        return [string[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def hash(self, starts: Array, ends: Array, folded: bool = False) -> Array:
        """Polynomial hashes: appending a character to a span multiplies by BASE and adds its code."""
        sums = self._folded_sums if folded else self._sums
        span = sums.take(ends, mode="clip") - sums.take(starts, mode="clip")
        return span * self._powers.take(ends - 1, mode="clip")

    def hash_joined(self, first: Spans, second: Spans) -> Array:
        """The keys of words that are made of two spans."""
        return self.hash(*first, folded=True) * self._powers[second.sizes - 1] + self.hash(*second, folded=True)

    @cached_property
    def _sums(self) -> Array:
        return self._running_hash(self.codes)

    @cached_property
    def _folded_sums(self) -> Array:
        return self._running_hash(self.folded_codes)

    def _running_hash(self, codes: Array) -> Array:
        sums = np.zeros(len(codes) + 1, np.uint64)
        (codes * self._inverse_powers[: len(codes)]).cumsum(out=sums[1:])
        return sums

    def grams(self, longest: int) -> list[Array]:
        """For n up to `longest`, the hash of the n characters that end at each position. Blanks precede a page."""
        grams = [self.codes.astype(np.uint64)]
        blanks = _BLANK
        for _ in range(1, longest):
            grams.append(predecessors(grams[-1], self.pages.starts, blanks) * np.uint64(BASE) + grams[0])
            blanks = (blanks * BASE + _BLANK) % 2**64
        return grams


def hash_strings(strings: Sequence[str]) -> Array:
    text = HashedText(strings)
    return text.hash(*text.pages)
