"""The characters of a Tesseract model, and adding new ones."""

from __future__ import annotations

import re
import struct
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ocrd_eval.engines.bidi import reorder
from ocrd_eval.engines.tesseract.alphabet import read_unicharset

RESERVED_IDS = 3  # the space and two placeholders
STAND_INS = 0xF0000
# The unicharset holds ICU's number for each class of direction.
DIRECTIONS = ["L", "R", "EN", "ES", "ET", "AN", "CS", "B", "S", "WS", "ON", "", "", "AL", "", "", "", "NSM", "BN"]
PROPERTIES = {"Ll": 3, "Lu": 5, "Nd": 8, "Co": 1, "L": 1, "P": 16}  # bits: letter, small, capital, digit, punctuation


@dataclass(frozen=True)
class Unicharset:
    entries: tuple[str, ...]  # the lines of the unicharset, by id
    codes: tuple[tuple[int, ...], ...]  # the network's outputs that spell each id

    @cached_property
    def ids(self) -> dict[str, int]:
        return {text: index for index, text in enumerate(read_unicharset(self.unicharset())) if text}

    @property
    def outputs(self) -> int:
        return 1 + max(map(max, self.codes))

    def spelling(self, character: str) -> tuple[int, ...]:
        return self.codes[self.ids[character]]

    def split(self, text: str) -> list[str]:
        """Cut a text into characters of this alphabet, and code points that it lacks, from left to right."""
        pieces = self._pieces.findall(text)
        return [pieces[index] for index, _ in reorder(pieces)]

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        clusters = sorted((text for text in self.ids if len(text) > 1), key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, clusters), "."]))

    def missing(self, texts: Iterable[str]) -> list[str]:
        return sorted({piece for text in texts for piece in self.split(text)} - self.ids.keys())

    def extended(self, characters: list[str]) -> Unicharset:
        entries = (_entry(character, index) for index, character in enumerate(characters, len(self.entries)))
        codes = ((code,) for code in range(self.outputs, self.outputs + len(characters)))
        return Unicharset((*self.entries, *entries), (*self.codes, *codes))

    def disguised(self) -> Unicharset:
        """The same ids under neutral names. lstmtraining would split the ligatures fi and fl, and delete tatweels."""
        entries = (_entry(chr(STAND_INS + index), index) for index in range(RESERVED_IDS, len(self.entries)))
        return Unicharset((*self.entries[:RESERVED_IDS], *entries), self.codes)

    def disguise(self, characters: Iterable[str]) -> str:
        ids = (self.ids[character] for character in characters)
        return "".join(chr(STAND_INS + index) if index else " " for index in ids)

    def unicharset(self) -> bytes:
        return "\n".join([str(len(self.entries)), *self.entries, ""]).encode()

    def recoder(self) -> bytes:
        records = (struct.pack(f"<bI{len(codes)}i", 1, len(codes), *codes) for codes in self.codes)
        return struct.pack("<I", len(self.codes)) + b"".join(records)


def _entry(character: str, index: int) -> str:
    category, direction = unicodedata.category(character), unicodedata.bidirectional(character) or "L"
    properties = PROPERTIES.get(category, PROPERTIES.get(category[0], 0))
    number = DIRECTIONS.index(direction if direction in DIRECTIONS else "ON")
    return f"{character} {properties:x} 0,255,0,255,0,0,0,0,0,0 Common {index} {number} {index} {character}"
