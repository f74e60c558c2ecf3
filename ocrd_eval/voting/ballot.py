"""One voter's reading of a page, flattened to a string with arrays beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from ocrd_eval.align import edit_path
from ocrd_eval.align.clusters import on_forgetting
from ocrd_eval.document import Line, Page, Reading, Region, Word
from ocrd_eval.formats.levels import best_text, text_lines
from ocrd_eval.voting.conventions import LINE_END, NOTHING, codes, fold, separates, unfold

UNSTATED_CHANCE = 0.25  # of an alternative without a confidence
MOST_EQUAL = 20  # more confidences that are all the same are a mere filler
LEAST_CONFIDENCE = 0.01
_BLANK = re.compile(r"[\s\0]")


class Token(Protocol):
    """The finest thing that has a confidence: an engine's symbol, a glyph, a word or a line."""

    @property
    def text(self) -> str: ...
    @property
    def confidence(self) -> float | None: ...
    @property
    def alternatives(self) -> Sequence[Reading]: ...


class Entry(NamedTuple):
    """A line of a ballot. Its tokens, and its words if it has any, spell its text without the blanks."""

    text: str
    tokens: Sequence[Token]
    line: Line
    region: Region | None = None
    words: Sequence[Word] = ()


class Ballot:
    def __init__(self, entries: Sequence[Entry], name: str = "", page: Page | None = None) -> None:
        self.entries, self.name, self.page = entries, name, page or Page()
        written = "".join([" ".join(entry.text.replace("\0", "").split()) + "\n" for entry in entries])
        self.text, self.spellings, self._offsets = unfold(written)
        self.codes = codes(self.text)
        self.blanks = separates(self.codes)
        self.ends: list[int] = np.flatnonzero(self.codes == LINE_END).tolist()
        self.starts = [0, *(end + 1 for end in self.ends)][:-1]
        self.tokens = [token for entry in entries for token in entry.tokens]
        self.token_at = self._owners(self.tokens)

    @classmethod
    def of(cls, page: Page, name: str = "") -> Ballot:
        """Lines without text are kept, as other voters may have read them."""
        loose: dict[int, list[Line]] = {}
        for text, region, line in text_lines(page):
            if line is None:
                loose.setdefault(id(region), []).append(Line(text=text, confidence=region.confidence))
        entries = [_entry(line, region) for region in page.regions for line in loose.get(id(region), region.lines)]
        return cls(entries, name, page)

    @property
    def is_empty(self) -> bool:
        return bool(self.blanks.all())

    @cached_property
    def words(self) -> list[Word]:
        return [word for entry in self.entries for word in entry.words or [Word(text=entry.text)]]

    @cached_property
    def word_at(self) -> np.ndarray:
        return self._owners(self.words)

    @cached_property
    def confidences(self) -> np.ndarray:
        """For each character that of its token; NaN for blanks, and where there is none."""
        stated = np.array([token.confidence for token in self.tokens], float)
        known = stated[~np.isnan(stated)]
        if len(known) and known.max() > 1:  # some engines write percentages
            stated /= 100
        if len(known) and (not known.any() or len(known) > MOST_EQUAL and known.min() == known.max()):
            stated[:] = np.nan
        return np.append(stated.clip(0, 1), np.nan)[self.token_at]

    @cached_property
    def doubts(self) -> np.ndarray:
        """The chance that each character is wrong. A word's confidence is shared out, a line's is a mean."""
        sizes = np.bincount(self.token_at + 1, minlength=len(self.tokens) + 1)[1:]
        sizes[[not isinstance(token, Word) for token in self.tokens]] = 1
        return 1 - self.confidences.clip(LEAST_CONFIDENCE) ** (1 / np.append(sizes, 1)[self.token_at])

    @cached_property
    def doubt(self) -> float | None:
        known = self.doubts[~np.isnan(self.doubts)]
        return float(known.mean()) if len(known) else None

    def is_sure_of(self, start: int, end: int) -> bool:
        """Whether it doubts this stretch no more than its whole page."""
        doubts = self.doubts[start:end][~np.isnan(self.doubts[start:end])]
        return len(doubts) > 0 and bool(doubts.mean() <= (self.doubt or 0))

    @cached_property
    def has_alternatives(self) -> np.ndarray:
        return np.array([*(bool(token.alternatives) for token in self.tokens), False])[self.token_at]

    def alternatives(self, position: int) -> Iterator[tuple[int, float]]:
        """What else might stand there, each with its chance."""
        token = self.tokens[self.token_at[position]]
        own = fold(token.text)
        offset = position - self._first_positions[self.token_at[position]] if len(own) > 1 else 0
        for text, chance in token.alternatives:
            for at, code in _changes(own, text):
                if at == offset:
                    yield code, UNSTATED_CHANCE if chance is None else chance

    @cached_property
    def _first_positions(self) -> np.ndarray:
        return np.searchsorted(np.maximum.accumulate(self.token_at), np.arange(len(self.tokens)))

    def _owners(self, parts: Sequence[Token]) -> np.ndarray:
        """The index of the part that each character is in; -1 for blanks."""
        texts = [part.text for part in parts]
        ends = np.cumsum(list(map(len, map(_solid, texts) if _BLANK.search("".join(texts)) else texts)))
        return np.where(self.blanks, -1, np.searchsorted(ends[:-1], self._offsets, "right"))


@lru_cache(maxsize=1 << 12)
def _changes(own: str, alternative: str) -> list[tuple[int, int]]:
    other = fold(alternative)
    edits = [edit for edit in edit_path(own, other) if edit.tag != "insert"]
    return [(edit.src_pos, NOTHING if edit.tag == "delete" else ord(other[edit.dest_pos])) for edit in edits]


on_forgetting(_changes.cache_clear)


def _entry(line: Line, region: Region) -> Entry:
    text = best_text(line)
    words = [word if word.text else _with_text(word) for word in line.words]
    if _solid("".join([word.text for word in words])) != _solid(text):
        words = []
    tokens = [token for word in words for token in (_tokens(word) if word.glyphs else (word,))]
    if not tokens or not any(map(_says_something, tokens)):
        tokens = [Line(text=text, confidence=line.confidence, alternatives=line.alternatives)]
    return Entry(text, tokens, line, region, words)


def _with_text(word: Word) -> Word:
    return Word(word.id, best_text(word), word.points, word.confidence, glyphs=word.glyphs)


def _tokens(word: Word) -> Sequence[Token]:
    usable = any(map(_says_something, word.glyphs)) and word.joined_parts() == word.text
    return word.glyphs if usable else [word]


def _says_something(token: Token) -> bool:
    return token.confidence is not None or bool(token.alternatives)


def _solid(text: str) -> str:
    return text if text.isalpha() else "".join(text.replace("\0", "").split())
