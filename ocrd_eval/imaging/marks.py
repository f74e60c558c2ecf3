"""Marks are the connected blots of ink. An array of them has a row for each: left, top, right, bottom."""

import numpy as np

from ocrd_eval.document import Box

LEFT, TOP, RIGHT, BOTTOM = range(4)
ACROSS, DOWN = [LEFT, RIGHT], [TOP, BOTTOM]


def widths_of(marks: np.ndarray) -> np.ndarray:
    return marks[:, RIGHT] - marks[:, LEFT]


def heights_of(marks: np.ndarray) -> np.ndarray:
    return marks[:, BOTTOM] - marks[:, TOP]


def centres_of(marks: np.ndarray) -> np.ndarray:
    """Rows of x and y."""
    return (marks[:, :2] + marks[:, 2:]) / 2


def box_of(marks: np.ndarray) -> Box:
    return Box(*marks[:, :2].min(axis=0).tolist(), *marks[:, 2:].max(axis=0).tolist())
