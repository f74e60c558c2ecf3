"""Marks are the connected blots of ink. An array of them has a row for each: left, top, right, bottom."""

import cv2
import numpy as np

from ocrd_eval.document import Box

LEFT, TOP, RIGHT, BOTTOM = range(4)
ACROSS, DOWN = [LEFT, RIGHT], [TOP, BOTTOM]
LEADER_DOTS = 6  # in a row; an ellipsis has fewer


def widths_of(marks: np.ndarray) -> np.ndarray:
    return marks[:, RIGHT] - marks[:, LEFT]


def heights_of(marks: np.ndarray) -> np.ndarray:
    return marks[:, BOTTOM] - marks[:, TOP]


def centres_of(marks: np.ndarray) -> np.ndarray:
    """Rows of x and y."""
    return (marks[:, :2] + marks[:, 2:]) / 2


def box_of(marks: np.ndarray) -> Box:
    return Box(*marks[:, :2].min(axis=0).tolist(), *marks[:, 2:].max(axis=0).tolist())


def without_leaders(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A line image with a blank for each row of dot leaders, and the columns of the line that it consists of."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((line < 128).view(np.uint8))
    lefts, _, widths, heights, _ = stats[1:][np.argsort(stats[1:, 0])].T
    dots = np.flatnonzero(np.maximum(widths, heights) < 0.4 * heights.max(initial=0))
    rows = [row for row in np.split(dots, np.flatnonzero(np.diff(dots) > 1) + 1) if len(row) >= LEADER_DOTS]
    wiped, kept = line.copy(), np.ones(line.shape[1], bool)
    for row in rows:
        start, end = lefts[row[0]], lefts[row[-1]] + widths[row[-1]] + 1
        wiped[:, start:end], kept[start + len(line) // 8 : end - len(line) // 8] = 255, False
    return wiped[:, kept], np.flatnonzero(kept)
