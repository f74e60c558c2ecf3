"""Marks are the connected blots of ink. An array of them has a row for each: left, top, right, bottom."""

import cv2
import numpy as np

from ocrd_eval.document import Box

LEFT, TOP, RIGHT, BOTTOM = range(4)
ACROSS, DOWN = [LEFT, RIGHT], [TOP, BOTTOM]
LEADER_DOTS = 6  # in a row; an ellipsis has fewer


def find_marks(mask: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels of a mask of zeros and ones, and the box and area of each from 1 on.

    They are measured by their runs. OpenCV goes pixel by pixel, which takes five times as long as finding them.
    """
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    rows = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    flat = rows.ravel()
    starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
    y, x = np.divmod(starts, rows.shape[1])
    owners = labels[y, x].astype(int) - 1
    sides = np.repeat([[rows.size], [rows.size], [0], [0]], count - 1, axis=1)
    np.minimum.at(sides[LEFT], owners, x)
    np.minimum.at(sides[TOP], owners, y)
    np.maximum.at(sides[RIGHT], owners, x + ends - starts)
    np.maximum.at(sides[BOTTOM], owners, y + 1)
    return labels, sides.T, np.bincount(owners, ends - starts, count - 1).astype(int)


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
    marks = find_marks(line < 128)[1]
    marks = marks[np.argsort(marks[:, LEFT])]
    lefts, widths, heights = marks[:, LEFT], widths_of(marks), heights_of(marks)
    dots = np.flatnonzero(np.maximum(widths, heights) < 0.4 * heights.max(initial=0))
    rows = [row for row in np.split(dots, np.flatnonzero(np.diff(dots) > 1) + 1) if len(row) >= LEADER_DOTS]
    wiped, kept = line.copy(), np.ones(line.shape[1], bool)
    for row in rows:
        start, end = lefts[row[0]], lefts[row[-1]] + widths[row[-1]] + 1
        wiped[:, start:end], kept[start + len(line) // 8 : end - len(line) // 8] = 255, False
    return wiped[:, kept], np.flatnonzero(kept)
