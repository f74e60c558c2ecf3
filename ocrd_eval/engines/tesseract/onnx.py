"""Tesseract models on ONNX Runtime."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.bidi import to_logical
from ocrd_eval.engines.session import Network
from ocrd_eval.engines.tesseract.convert import build, plan_of
from ocrd_eval.engines.tesseract.decoder import VARIABLES, Decoder
from ocrd_eval.engines.tesseract.layers import Unsupported
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.engines.tesseract.traineddata import Slot

SOFTNESS = 0.5  # pixels of blur: the models learned from softer strokes than a good scan has


class OnnxReader:
    """One model, or several that compete for each word."""

    def __init__(self, models: Sequence[Model], variables: dict[str, str], dictionaries: bool, cache: bool) -> None:
        if others := sorted(variables.keys() - VARIABLES):
            raise Unsupported(f"the variable {others[0]} needs libtesseract")
        self._models = [OnnxModel(model, variables, dictionaries, cache) for model in models]
        self.runtime = self._models[0].network.runtime

    def read(self, image: np.ndarray) -> list[Symbol]:
        readings = [model.read(image) for model in self._models]
        symbols = readings[0]
        if len(readings) > 1:
            symbols = []
            for rivals in _stretches(readings, reach=len(image) / 4):
                weights = [model.decoder.weigh(rival) for model, rival in zip(self._models, rivals, strict=True)]
                symbols += rivals[weights.index(max(weights))]
        return to_logical(symbols, mirror=False)


def _stretches(readings: list[list[Symbol]], reach: float) -> Iterator[list[list[Symbol]]]:
    """Cut readings of one line after the spaces that all of them have, give or take `reach` pixels."""
    starts = [0] * len(readings)
    for space in (symbol for symbol in readings[0] if symbol.text == " "):
        ends = [
            _after_space(reading, start, space.left, reach) for reading, start in zip(readings, starts, strict=True)
        ]
        if all(ends):
            yield [reading[start:end] for reading, start, end in zip(readings, starts, ends, strict=True)]
            starts = ends
    yield [reading[start:] for reading, start in zip(readings, starts, strict=True)]


def _after_space(reading: list[Symbol], start: int, x: float, reach: float) -> int:
    near = (
        end
        for end, symbol in enumerate(reading[start:], start + 1)
        if symbol.text == " " and abs(symbol.left - x) <= reach
    )
    return next(near, 0)


class OnnxModel:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool, cache: bool) -> None:
        self._plan = plan_of(model.recognizer.root)
        self.network = Network(model.hash(Slot.NETWORK) if cache else None, partial(build, self._plan))
        self.decoder = Decoder(model, model.variables | variables, dictionaries)

    def read(self, image: np.ndarray) -> list[Symbol]:
        """Symbols from left to right."""
        height, width = image.shape
        scaled = round(width * self._plan.height / height)
        if scaled < self._plan.step:
            return []
        probabilities = self.network(self._input(image, scaled))
        return self.decoder.decode(probabilities, step=self._plan.step * width / scaled)

    def _input(self, image: np.ndarray, width: int) -> np.ndarray:
        interpolation = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
        image = cv2.resize(image, (width, self._plan.height), interpolation=interpolation)
        return cv2.GaussianBlur(image * np.float32(1 / 127.5) - 1, (3, 3), SOFTNESS)[None, None]
