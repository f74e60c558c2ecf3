"""Gray or binarized? A checkpoint does not say which it learned from, and it misreads half of the other kind.

The centring takes all but the lightest pixels for ink, which shrinks the text of a gray line to half the size.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from ocrd_eval.engines.base import Symbol

Look = Callable[[np.ndarray], np.ndarray]

SAMPLE_LINES = 3
SAMPLE_WIDTH = 25  # line heights
LEAST_SYMBOLS = 40
SURE = 0.96  # a mean confidence that the wrong kind of line does not reach
MARGIN = 0.07


def unchanged(image: np.ndarray) -> np.ndarray:
    return image


def binarized(image: np.ndarray) -> np.ndarray:
    return cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]


def grayed(image: np.ndarray) -> np.ndarray:
    """With the tones of a scan, whose paper lies a little below its lightest pixel."""
    gray = cv2.convertScaleAbs(image, alpha=0.72, beta=40)
    gray[0, 0] = 236
    return gray


def best_look(read: Callable[[np.ndarray], list[Symbol]], images: Sequence[np.ndarray]) -> Look:
    """Leave the lines as they are, unless the network is clearly surer of the longest ones in another look."""
    longest = sorted(images, key=lambda image: image.shape[1] / len(image))[-SAMPLE_LINES:]
    sample = [image[:, : SAMPLE_WIDTH * len(image)] for image in longest]

    def confidences(look: Look) -> list[float]:
        return [symbol.confidence for image in sample for symbol in read(look(image))]

    own = confidences(unchanged)
    best, bar = unchanged, sum(own) / max(1, len(own)) + MARGIN
    if bar - MARGIN < SURE:
        for look in binarized, grayed:
            other = confidences(look)
            if len(other) >= LEAST_SYMBOLS and np.mean(other) > bar:
                best, bar = look, float(np.mean(other))
    return best
