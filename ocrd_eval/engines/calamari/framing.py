"""Bringing the letters of any line to about one size, which is how `print` and the models made from it see them."""

from __future__ import annotations

import cv2
import numpy as np

EMPTY_MARGIN = 0.12  # of a cut line's height, above and below
INK = 128
ASCENT, DESCENT = 1.0, 0.8  # in heights of the small letters; what lies beyond belongs to other lines
LEAST_CORE = 0.2  # of the height; a thinner band of strokes is a row of dots, and not the small letters
DENSE = 0.45  # of the most strokes in a row; the rows of the small letters have more
LEAST_BAND = 0.12  # of the height, for each of two lines in one box and for the gap between them
LEAST_STROKES = 16  # fewer do not show where the small letters are
PITCH = 0.225  # of the height, from stroke to stroke; closer letters would not get enough frames
MOST_STRETCH = 1.6


def trimmed(line: np.ndarray) -> np.ndarray:
    """A line as it is cut from a page, less its margins, and with bright ink."""
    margin = round(EMPTY_MARGIN * len(line))
    return cv2.bitwise_not(line[margin : len(line) - margin])


def framed(line: np.ndarray, height: int) -> np.ndarray:
    """A trimmed line without the rows of its neighbours, `height` high, and wider if its type is narrow."""
    ink = line >= INK
    strokes = np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1)
    stretch = 1.0
    if strokes.max() >= LEAST_STROKES:
        start = _below_line_above(strokes)
        line, strokes = line[start:], strokes[start:]
        top, bottom = _core(strokes)
        if (core := bottom - top) >= LEAST_CORE * len(line):
            line = line[max(0, round(top - ASCENT * core)) : round(bottom + DESCENT * core)]
            pitch = line.shape[1] / strokes[top:bottom].mean() / len(line)
            stretch = min(MOST_STRETCH, max(1.0, PITCH / pitch))
    size = max(1, round(stretch * line.shape[1] * height / len(line))), height
    return cv2.resize(line, size, interpolation=cv2.INTER_AREA if len(line) > height else cv2.INTER_LINEAR)


def _below_line_above(strokes: np.ndarray) -> int:
    """The first row, or the one at which a whole line ends that a loose box has caught without its ascenders."""
    dense, least = np.flatnonzero(strokes > DENSE * strokes.max()), LEAST_BAND * len(strokes)
    gaps = dense[1:] - dense[:-1]
    if dense[0] > least or gaps.max(initial=0) < least:
        return 0
    last = int(gaps.argmax())
    valley = dense[last] + int(strokes[dense[last] : dense[last + 1]].argmin())
    return valley if min(last + 1, len(gaps) - last) > least and 3 * strokes[valley] < strokes.max() else 0


def _core(strokes: np.ndarray) -> tuple[int, int]:
    """The band of rows with most strokes: the run whose sum above DENSE is largest."""
    sums = np.concatenate([[0], np.cumsum(strokes - DENSE * strokes.max())])
    bottom = int((sums - np.minimum.accumulate(sums)).argmax())
    return int(sums[:bottom].argmin()), bottom
