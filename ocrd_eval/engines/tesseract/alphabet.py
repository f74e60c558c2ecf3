"""A Tesseract model's characters, and the codes by which its network spells them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ocrd_eval.engines.tesseract.traineddata import Cursor
from ocrd_eval.engines.validation import check_size

PLACEHOLDERS = {"NULL": " ", "Joined": "", "|Broken|0|1": ""}
MOST_CODES = 9  # as in libtesseract


def read_unicharset(data: bytes | memoryview) -> list[str]:
    """The text of each id. Id 0 is the space, and the placeholders are empty."""
    count, *entries = bytes(data).decode().split("\n")
    if len(entries) <= int(count):
        raise ValueError("the unicharset ends early")
    names = [entry.split(" ", 1)[0] for entry in entries[: int(count)]]
    if names[:1] != ["NULL"]:
        raise ValueError("the unicharset does not start with the space")
    return [PLACEHOLDERS.get(name, name) for name in names]


def read_recoder(data: bytes | memoryview) -> list[tuple[int, ...]]:
    """The codes of each id."""
    cursor = Cursor(data)
    return [_spelling(cursor) for _ in range(cursor.count())]


def _spelling(cursor: Cursor) -> tuple[int, ...]:
    _normalized, length = cursor.values("bI")
    return cursor.values(f"{check_size('number of codes for a character', length, 1, MOST_CODES)}i")


class Alphabet:
    """The network's outputs. Most are a character; Chinese, Korean and some Indic models take several for one."""

    def __init__(self, characters: Sequence[str], spellings: Sequence[tuple[int, ...]], outputs: int) -> None:
        """Empty characters are never written."""
        self.by_codes: dict[tuple[int, ...], str] = {}
        self.texts = [""] * outputs
        self.ids = [-1] * outputs
        for number, (text, codes) in enumerate(zip(characters, spellings, strict=True)):
            if text and codes not in self.by_codes:
                self.by_codes[codes] = text
                if len(codes) == 1:
                    self.texts[codes[0]], self.ids[codes[0]] = text, number
        long = [codes for codes in self.by_codes if len(codes) > 1]
        self.beginnings = {codes[:length] for codes in long for length in range(1, len(codes) + 1)}
        self.longest = max(map(len, self.by_codes))

    def spelled(self, codes: Sequence[int]) -> Iterator[tuple[str, int, int]]:
        """The characters that codes make, each with the index of its first code and the end of its codes."""
        start = 0
        while start < len(codes):
            ends = range(min(len(codes), start + self.longest), start, -1)
            end = next((end for end in ends if tuple(codes[start:end]) in self.by_codes), None)
            if end:
                yield self.by_codes[tuple(codes[start:end])], start, end
            start = end or start + 1
