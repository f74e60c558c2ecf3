"""A Tesseract model file, checked as a whole before either runtime sees it."""

from __future__ import annotations

import struct
from hashlib import sha256
from pathlib import Path

from ocrd_eval.engines.tesseract.alphabet import read_recoder, read_unicharset
from ocrd_eval.engines.tesseract.dawg import Dawg
from ocrd_eval.engines.tesseract.layers import Recognizer, Unsupported, read_network
from ocrd_eval.engines.tesseract.traineddata import Damaged, Slot, read_components

RECODED = 64  # a flag of the recognizer


class Model:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.components = read_components(path)
        self._recognizer: Recognizer | Unsupported = Unsupported("it has no LSTM network")
        self.characters: list[str] = []
        try:
            self.variables = _config(self._text(Slot.CONFIG))
            self.trained_by_us = "ocrd-eval" in self._text(Slot.VERSION)
            if Slot.NETWORK in self.components:
                self._read()
        except Unsupported as reason:
            self._recognizer = reason
        except (ValueError, KeyError, struct.error, RecursionError) as error:
            raise Damaged(path) from error

    @property
    def recognizer(self) -> Recognizer:
        if isinstance(self._recognizer, Unsupported):
            raise self._recognizer
        return self._recognizer

    def hash(self, *slots: int) -> str:
        """Of some components, or of all."""
        total = sha256()
        for slot in slots or self.components:
            total.update(self.components[slot])
        return total.hexdigest()[:16]

    def _read(self) -> None:
        self.characters = read_unicharset(self.components[Slot.UNICHARSET])
        self.words = Dawg(self.components[Slot.WORDS]) if Slot.WORDS in self.components else None
        recognizer = read_network(self.components[Slot.NETWORK])
        if recognizer.flags & RECODED:
            self.spellings = read_recoder(self.components[Slot.RECODER])
        else:
            self.spellings = [(code,) for code in range(len(self.characters))]
        codes = {recognizer.blank, *(code for spelling in self.spellings for code in spelling)}
        if len(self.spellings) != len(self.characters) or not codes <= set(range(recognizer.root.outputs)):
            raise ValueError("the alphabet does not fit the network")
        self._recognizer = recognizer

    def _text(self, slot: int) -> str:
        return bytes(self.components.get(slot, b"")).decode(errors="replace")


def _config(text: str) -> dict[str, str]:
    entries = (line.strip().split(maxsplit=1) for line in text.splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) == 2}
