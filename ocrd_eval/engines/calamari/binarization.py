"""Gray or binarized? A checkpoint does not say which it learned from, and it misreads half of the other kind.

The centring takes all but the lightest pixels for ink, which shrinks the text of a gray line to half the size.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean

import cv2
import numpy as np

from ocrd_eval.engines.base import Symbol

Conversion = Callable[[np.ndarray], np.ndarray]

SAMPLE_LINES = 3
SAMPLE_WIDTH = 25  # line heights
LEAST_SYMBOLS = 40
SURE = 0.96  # a mean confidence that the wrong kind of line does not reach
MARGIN = 0.07
INK, CONTRAST, LIGHTEST = 40, 0.72, 236  # of a usual gray scan


def unchanged(image: np.ndarray) -> np.ndarray:
    return image


def binarized(image: np.ndarray) -> np.ndarray:
    return cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]


def grayed(image: np.ndarray) -> np.ndarray:
    """With the tones of a scan, whose paper lies a little below its lightest pixel."""
    gray = cv2.convertScaleAbs(image, alpha=CONTRAST, beta=INK)
    gray[0, 0] = LIGHTEST
    return gray


def best_conversion(read: Callable[[np.ndarray], list[Symbol]], images: Sequence[np.ndarray]) -> Conversion:
    """Leave the lines as they are, unless the network is clearly surer of the longest ones after a conversion."""
    longest = sorted(images, key=lambda image: image.shape[1] / len(image))[-SAMPLE_LINES:]
    sample = [image[:, : SAMPLE_WIDTH * len(image)] for image in longest]

    def confidences(conversion: Conversion) -> list[float]:
        return [symbol.confidence for image in sample for symbol in read(conversion(image))]

    own = confidences(unchanged)
    best, as_is = unchanged, sum(own) / max(1, len(own))
    if as_is >= SURE:
        return best
    to_beat = as_is + MARGIN
    for conversion in binarized, grayed:
        other = confidences(conversion)
        if len(other) >= LEAST_SYMBOLS and fmean(other) > to_beat:
            best, to_beat = conversion, fmean(other)
    return best
