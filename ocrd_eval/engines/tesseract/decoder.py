"""From the output of a Tesseract network to characters."""

from __future__ import annotations

import numpy as np

from ocrd_eval.engines import ctc
from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.tesseract.model import Model

SPACE = 0


class Decoder:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool) -> None:
        self.blank = model.recognizer.blank
        self.alphabet = [""] * model.recognizer.root.outputs
        for text, spelling in zip(model.characters, model.spellings, strict=True):
            if len(spelling) == 1:
                self.alphabet[spelling[0]] = text
        self.priors = np.ones(len(self.alphabet), np.float32)
        self.priors[SPACE] = 1 if model.trained_by_us else 100

    def decode(self, probabilities: np.ndarray, step: float) -> list[Symbol]:
        probabilities = probabilities * self.priors
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return [symbol for symbol in ctc.decode(probabilities, self.alphabet, self.blank, step=step) if symbol.text]
