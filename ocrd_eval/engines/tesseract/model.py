"""A Tesseract model file, checked as a whole before either runtime sees it."""

from __future__ import annotations

from hashlib import sha256
from pathlib import Path

from ocrd_eval.engines.tesseract.alphabet import read_recoder, read_unicharset
from ocrd_eval.engines.tesseract.language import Dawg
from ocrd_eval.engines.tesseract.layers import Recognizer, read_network
from ocrd_eval.engines.tesseract.traineddata import Slot, read_components
from ocrd_eval.engines.validation import Unsupported
from ocrd_eval.formats.stored import blaming

RECODED = 64  # a flag of the recognizer
# What a model's version text says of its training.
RENDERED = "synth"  # Tesseract's own models
OURS = "ocrd-eval"
TIGHT = "tight"  # one of ours that learned from lines without margins


class Model:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._recognizer: Recognizer | Unsupported = Unsupported("it has no LSTM network")
        self.characters: list[str] = []
        with blaming(f"{path} is truncated, damaged or not a Tesseract model", "Download or copy it again."):
            self.components = read_components(path)
            try:
                if Slot.NETWORK in self.components:
                    self._read()
            except Unsupported as reason:
                self._recognizer = reason
        self.variables = _config(self._text(Slot.CONFIG))
        version = self._text(Slot.VERSION)
        self.trained_by_us = OURS in version
        self.learned_from_rendered_text = RENDERED in version
        # Other people train on the line images that they have, and those end where the letters end.
        self.reads_tight_lines = TIGHT in version if self.trained_by_us else not self.learned_from_rendered_text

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
        self.characters = read_unicharset(self._needed(Slot.UNICHARSET))
        self.words = Dawg(self.components[Slot.WORDS]) if Slot.WORDS in self.components else None
        recognizer = read_network(self.components[Slot.NETWORK])
        if recognizer.flags & RECODED:
            self.spellings = read_recoder(self._needed(Slot.RECODER))
        else:
            self.spellings = [(code,) for code in range(len(self.characters))]
        codes = {recognizer.blank, *(code for spelling in self.spellings for code in spelling)}
        if len(self.spellings) != len(self.characters) or min(codes) < 0 or max(codes) >= recognizer.root.outputs:
            raise ValueError("the alphabet does not fit the network")
        self._recognizer = recognizer

    def _needed(self, slot: Slot) -> memoryview:
        if slot not in self.components:
            raise ValueError(f"it has no {slot.name.lower()}")
        return self.components[slot]

    def _text(self, slot: int) -> str:
        return bytes(self.components.get(slot, b"")).decode(errors="replace")


def _config(text: str) -> dict[str, str]:
    entries = (line.strip().split(maxsplit=1) for line in text.splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) == 2}
