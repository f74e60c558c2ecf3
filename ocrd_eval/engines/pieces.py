"""Very long lines are read in pieces. That bounds memory, and libtesseract refuses them whole."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from ocrd_eval.engines.base import UNSPACED, Symbol, text_of
from ocrd_eval.engines.bidi import is_right_to_left

LONGEST_PIECE = 80  # line heights


def read_in_pieces(read: Callable[[np.ndarray], list[Symbol]], image: np.ndarray) -> list[Symbol]:
    """`read` gives symbols in logical order. It sees a line of ordinary length whole."""
    if image.shape[1] <= LONGEST_PIECE * len(image):
        return read(image)
    pieces = [
        [symbol._replace(left=symbol.left + left, right=symbol.right + left) for symbol in read(image[:, left:right])]
        for left, right in pairwise(_breaks(image))
    ]
    if is_right_to_left("".join(map(text_of, pieces))):
        pieces.reverse()
    symbols: list[Symbol] = []
    for piece in filter(None, pieces):
        if symbols and not UNSPACED.search(symbols[-1].text + piece[0].text):
            symbols.append(Symbol(" ", piece[0].left, piece[0].left, 1.0))
        symbols += piece
    return symbols


def _breaks(image: np.ndarray) -> list[int]:
    """In the widest gaps, which lie between words."""
    height, width = image.shape
    light = cv2.GaussianBlur(image.min(axis=0, keepdims=True).astype(np.float32), (0, 1), max(1, height / 5))[0]
    breaks, reach = [0], LONGEST_PIECE * height // 2
    while width - breaks[-1] > 2 * reach:
        start = breaks[-1] + reach // 2
        breaks.append(start + int(light[start : start + reach].argmax()))
    return [*breaks, width]
