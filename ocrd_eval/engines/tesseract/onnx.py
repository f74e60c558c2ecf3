"""Tesseract models on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from ocrd_eval.engines.base import HAN, Symbol, is_mostly
from ocrd_eval.engines.bidi import to_logical
from ocrd_eval.engines.session import Network
from ocrd_eval.engines.tesseract.convert import build, plan_of
from ocrd_eval.engines.tesseract.decoder import VARIABLES, TesseractDecoder
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.engines.tesseract.traineddata import Slot
from ocrd_eval.engines.validation import Unsupported
from ocrd_eval.imaging.lines import tightened

SOFTNESS = 0.5  # pixels of blur: rendered text has softer strokes than a good scan
HAN_SOFTNESS = 0.65  # in pixels of the scan: enlarged grain looks like further strokes
CLEAR_LEAD = 1.1  # the ratio of two weights below which they count as a tie

Weigh = Callable[[Sequence[Symbol]], float]


class OnnxReader:
    """One model, or several that compete for each word."""

    def __init__(self, models: Sequence[Model], variables: dict[str, str], dictionaries: bool, cache: bool) -> None:
        if others := sorted(variables.keys() - VARIABLES):
            raise Unsupported(f"the variable {others[0]} needs libtesseract")
        self._models = [OnnxModel(model, variables, dictionaries, cache) for model in models]
        self.runtime = self._models[0].network.runtime

    def read(self, image: np.ndarray) -> list[Symbol]:
        readings = [model.read(image) for model in self._models]
        judges = [model.decoder.weigh for model in self._models]
        symbols = best_words(readings, judges, reach=len(image) / 4) if len(readings) > 1 else readings[0]
        return to_logical(symbols, mirror=False)


class OnnxModel:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool, cache: bool) -> None:
        self._plan = plan_of(model.recognizer.root)
        self.network = Network(model.hash(Slot.NETWORK) if cache else None, partial(build, self._plan))
        self.decoder = TesseractDecoder(model, model.variables | variables, dictionaries)
        self._scan_softness = HAN_SOFTNESS if is_mostly(HAN, model.characters) else 0
        self._tight = model.reads_tight_lines

    def read(self, image: np.ndarray) -> list[Symbol]:
        """Symbols from left to right."""
        image = tightened(image) if self._tight else image
        height, width = image.shape
        scaled = round(width * self._plan.height / height)
        if scaled < self._plan.step:
            return []
        probabilities = self.network(self._input(image, scaled))
        return self.decoder.decode(probabilities, step=self._plan.step * width / scaled)

    def _input(self, image: np.ndarray, width: int) -> np.ndarray:
        scale = width / image.shape[1]
        interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        image = cv2.resize(image, (width, self._plan.height), interpolation=interpolation)
        image = image * np.float32(1 / 127.5) - 1
        if not self._tight:
            sigma = max(SOFTNESS, self._scan_softness * scale)
            side = 2 * round(2 * sigma) + 1
            image = cv2.GaussianBlur(image, (side, side), sigma)
        return image[None, None]


def best_words(readings: Sequence[list[Symbol]], judges: Sequence[Weigh], reach: float) -> list[Symbol]:
    """Each reading is weighed by its own judge. Spaces count as the same within `reach` pixels.

    A model is as sure of "á" as another is of "ä", if each knows only its own. Such a tie goes to the model that is
    clearly beaten least often in the line, and then to the first.
    """
    words = list(_words(readings, reach))
    weights = np.array([[weigh(rival) for weigh, rival in zip(judges, rivals, strict=True)] for rivals in words])
    defeats = (CLEAR_LEAD * weights < weights.max(axis=1, keepdims=True)).sum(axis=0)
    weights[:, defeats.argmin()] *= CLEAR_LEAD
    return [symbol for rivals, best in zip(words, weights.argmax(axis=1), strict=True) for symbol in rivals[best]]


def _words(readings: Sequence[list[Symbol]], reach: float) -> Iterator[list[list[Symbol]]]:
    """Cut the readings after the spaces that all of them have."""
    rests = list(readings)
    for space in (symbol for symbol in readings[0] if symbol.text == " "):
        ends = [_after_space(rest, space.left, reach) for rest in rests]
        if all(ends):
            yield [rest[:end] for rest, end in zip(rests, ends, strict=True)]
            rests = [rest[end:] for rest, end in zip(rests, ends, strict=True)]
    yield rests


def _after_space(symbols: list[Symbol], x: float, reach: float) -> int:
    """0 if there is no space near x."""
    return next((end for end, s in enumerate(symbols, 1) if s.text == " " and abs(s.left - x) <= reach), 0)
