"""Tesseract models on ONNX Runtime."""

from __future__ import annotations

from functools import partial

import cv2
import numpy as np

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.session import Network
from ocrd_eval.engines.tesseract.convert import build, plan_of
from ocrd_eval.engines.tesseract.decoder import Decoder
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.engines.tesseract.traineddata import Slot

SOFTNESS = 0.5  # pixels of blur: the models learned from softer strokes than a good scan has


class OnnxModel:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool, cache: bool = True) -> None:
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
        values = cv2.GaussianBlur(image.astype(np.float32), (3, 3), SOFTNESS) / 127.5 - 1
        beside, above = self._plan.window
        values = cv2.copyMakeBorder(values, above, above, 0, 0, cv2.BORDER_REPLICATE)
        # In training, noise around zero stands beside the image, and the network knows the line's ends by it.
        return cv2.copyMakeBorder(values, 0, 0, beside, beside, cv2.BORDER_CONSTANT, value=(0,))[None, None]
