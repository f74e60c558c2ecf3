"""A line of print as the boxes of its marks, in the pixels of a level image."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocrd_eval.document import Box
from ocrd_eval.imaging.marks import BOTTOM, LEFT, RIGHT, TOP, box_of, centres_of, heights_of

RUN = 11  # letters whose median gives the middle of a row
OVERLAP = 1.5  # steps to either side from which an outline takes its height, so that it clips no mark


@dataclass(eq=False)
class MarkRow:
    marks: np.ndarray  # from left to right
    initial: bool = False  # a drop capital

    def __post_init__(self) -> None:
        self.marks = self.marks[np.argsort(self.marks[:, LEFT], kind="stable")]

    @cached_property
    def box(self) -> Box:
        return box_of(self.marks)

    @cached_property
    def size(self) -> float:
        return usual_height(self.marks)

    @cached_property
    def gaps(self) -> np.ndarray:
        """The left and right end of the blank after each mark but the last."""
        return np.column_stack([np.maximum.accumulate(self.marks[:-1, RIGHT]), self.marks[1:, LEFT]])

    @cached_property
    def _spine(self) -> tuple[np.ndarray, np.ndarray]:
        letters = self.marks[heights_of(self.marks) >= 0.6 * self.size]
        x, y = centres_of(letters).T
        length = min(len(x), RUN)
        runs = np.linspace(0, len(x) - length, len(x) // 6 + 1).astype(int)[:, None] + np.arange(length)
        return x[runs].mean(axis=1), np.median(y[runs], axis=1)

    def middle(self, x: np.ndarray | float) -> np.ndarray:
        """The height of its middle at these places, following a bent page."""
        return np.interp(x, *self._spine)

    def split(self, at: np.ndarray) -> list[MarkRow]:
        """The pieces between the gaps for which `at` holds."""
        return [MarkRow(marks) for marks in np.split(self.marks, np.flatnonzero(at) + 1)] if at.any() else [self]

    def outline(self) -> np.ndarray:
        """A polygon close around the marks, so that it leaves out those of the lines above and below."""
        xs = np.linspace(self.box.left, self.box.right, max(2, round((self.box.right - self.box.left) / self.size)))
        reach = (xs[1] - xs[0]) * OVERLAP
        near = (self.marks[:, LEFT] <= xs[:, None] + reach) & (self.marks[:, RIGHT] >= xs[:, None] - reach)
        middle = self.middle(xs)
        tops = np.minimum(np.where(near, self.marks[:, TOP], np.inf).min(axis=1), middle - self.size / 2)
        bottoms = np.maximum(np.where(near, self.marks[:, BOTTOM], 0).max(axis=1), middle + self.size / 2)
        edges = [np.column_stack([xs, ys.clip(self.box.top, self.box.bottom)]) for ys in (tops, bottoms)]
        upper, lower = (cv2.approxPolyDP(edge.astype(np.float32), 0.7, False)[:, 0] for edge in edges)
        return np.vstack([upper, lower[::-1]])


def usual_height(marks: np.ndarray) -> float:
    """The height of a usual letter among these marks. Dots weigh little."""
    heights = np.sort(heights_of(marks))
    weights = np.cumsum(heights)
    return max(1.0, float(heights[np.searchsorted(weights, 0.45 * weights[-1])]))
