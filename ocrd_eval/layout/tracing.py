"""From the network's maps to the courses of lines, in the pixels of a level view."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
import shapely

from ocrd_eval.document import Line
from ocrd_eval.layout.network import CLASS_STEP, MARK_STEP, MEASURE_STEP, Maps

CORE, END, RULE = 0.45, 0.5, 0.5  # chances from which a pixel is one
SURE = 0.8  # a core of this mean chance is a line, however it reads
LEAST_CONTRAST = 24  # grays; beside very large type, the network may see a line on blank paper
KNOT_STEP = 3  # line heights between the points of a curve
LEAST_AREA = 0.035  # of a core, in squared line heights; that of a lone "1" has three times as much
MOST_LINES = 20_000  # on a page; a broadsheet of small advertisements has 5,000
TOUCHING = 0.55  # line heights; a core that is thicker somewhere has run into the next line's


@dataclass(eq=False)
class Trace:
    """The course of a line."""

    curve: np.ndarray  # through the middle of the small letters, from left to right
    measures: np.ndarray  # pixels from there to the top, the bottom and the baseline
    kinds: np.ndarray  # as in Maps
    strength: float = 1  # the mean chance of its core
    line: Line = field(default_factory=Line)
    in_picture: bool = False

    @cached_property
    def height(self) -> float:
        return float(self.measures[0] + self.measures[1])

    @cached_property
    def left(self) -> float:
        return float(self.curve[0, 0])

    @cached_property
    def right(self) -> float:
        return float(self.curve[-1, 0])

    @cached_property
    def middle(self) -> float:
        return float(self.curve[:, 1].mean())

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.middle

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.left, self.middle - self.measures[0], self.right, self.middle + self.measures[1]

    def y_at(self, x: float) -> float:
        return float(np.interp(x, self.curve[:, 0], self.curve[:, 1]))

    def between(self, left: float, right: float) -> Trace:
        """A part of it, or a longer one."""
        inner = self.curve[(self.curve[:, 0] > left) & (self.curve[:, 0] < right)]
        curve = np.vstack([(left, self.y_at(left)), inner, (right, self.y_at(right))])
        return replace(self, curve=curve, line=Line())


def boxes_of(traces: Sequence[Trace]) -> np.ndarray:
    return np.array([trace.box for trace in traces]).reshape(-1, 4)


def usual_height(traces: Sequence[Trace], share: float = 0.5) -> float:
    """The height that this share of the text does not pass."""
    heights, widths = np.array(sorted((trace.height, trace.width) for trace in traces)).T
    letters = np.cumsum(widths / heights)
    return float(heights[np.searchsorted(letters, share * letters[-1])])


def neighbours(boxes: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """Rows of two indices: a reach, and another's box that it touches."""
    pairs = shapely.STRtree(shapely.box(*boxes.T)).query(shapely.box(*reaches.T)).T
    return pairs[pairs[:, 0] != pairs[:, 1]]


def trace_lines(maps: Maps) -> list[Trace]:
    free = (maps.ends < END) & (maps.rules_down < RULE)
    return [trace for trace in _traced(maps, *_components((maps.cores > CORE) & free)) if _is_inked(trace, maps)]


def _is_inked(trace: Trace, maps: Maps) -> bool:
    left, top, right, bottom = (max(0, round(edge)) for edge in trace.box)
    gray = maps.view.image[top:bottom, left:right]
    return bool(gray.size) and np.ptp(gray) >= LEAST_CONTRAST


def _components(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The pixels of the mask, and for each connected part their indices."""
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1]
    ys, xs = np.nonzero(mask)
    owners = labels[ys, xs]
    parts = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners)[1:-1]))
    return ys, xs, sorted((part for part in parts if len(part) > 2), key=len, reverse=True)[:MOST_LINES]


def _traced(
    maps: Maps, ys: np.ndarray, xs: np.ndarray, parts: list[np.ndarray], least: float = CORE
) -> Iterator[Trace]:
    for part in parts:
        y, x = ys[part], xs[part]
        chances = maps.cores[y, x]
        coarse = MEASURE_STEP // MARK_STEP
        measures = np.exp(maps.measures[:, y // coarse, x // coarse] @ chances / chances.sum())
        height = (measures[0] + measures[1]) / MARK_STEP
        if len(part) < LEAST_AREA * height**2:
            continue
        left, right = x.min(), x.max() + 1
        knots = (x - left) * max(1, round((right - left) / height / KNOT_STEP)) // (right - left)
        weights = np.bincount(knots, chances)
        knot_x, knot_y = (np.bincount(knots, chances * values) / weights + 0.5 for values in (x, y))
        if least < 0.9 and np.mean(np.abs(y + 0.5 - np.interp(x, knot_x, knot_y)) > TOUCHING * height * 0.75) > 0.02:
            surer = np.zeros((np.ptp(y) + 1, right - left), bool)
            surer[y - y.min(), x - left] = chances > least + 0.15
            inner_y, inner_x, pieces = _components(surer)
            yield from _traced(maps, inner_y + y.min(), inner_x + left, pieces, least + 0.15)
            continue
        if len(knot_x) > 2:
            knot_y[1:-1] = np.convolve(knot_y, [0.25, 0.5, 0.25], "valid")
        slopes = np.diff(knot_y)[[0, -1]] / np.diff(knot_x)[[0, -1]] if len(knot_x) > 1 else (0, 0)
        first = left, knot_y[0] + slopes[0] * (left - knot_x[0])
        last = right, knot_y[-1] + slopes[1] * (right - knot_x[-1])
        curve = np.vstack([first, np.column_stack([knot_x, knot_y]), last]) * MARK_STEP
        coarse = CLASS_STEP // MARK_STEP
        kinds = maps.kinds[:, y[::3] // coarse, x[::3] // coarse].mean(axis=1)
        yield Trace(curve, measures, kinds, float(chances.mean()))


def joined(pieces: Sequence[Trace]) -> Trace:
    """One line of pieces that stand side by side, from left to right."""
    if len(pieces) == 1:
        return pieces[0]
    curve = np.vstack([piece.curve for piece in pieces])
    curve = curve[np.concatenate([[True], curve[1:, 0] > np.maximum.accumulate(curve[:-1, 0])])]
    shares = np.array([piece.width for piece in pieces]) / sum(piece.width for piece in pieces)
    measures, kinds = shares @ [piece.measures for piece in pieces], shares @ [piece.kinds for piece in pieces]
    return Trace(curve, measures, kinds, float(shares @ [piece.strength for piece in pieces]))


def are_level(one: Trace, other: Trace) -> bool:
    x = (max(one.left, other.left) + min(one.right, other.right)) / 2
    return abs(one.y_at(x) - other.y_at(x)) < 0.42 * max(one.height, other.height)


def in_rows(traces: Sequence[Trace]) -> list[list[Trace]]:
    """From top to bottom, the traces that are level with each other, from left to right."""
    rows: list[list[Trace]] = []
    for trace in sorted(traces, key=lambda trace: trace.middle):
        nearest = (
            min(rows[-1], key=lambda other: max(other.left - trace.right, trace.left - other.right)) if rows else None
        )
        if nearest and are_level(nearest, trace):
            rows[-1].append(trace)
        else:
            rows.append([trace])
    return [sorted(row, key=lambda trace: trace.left) for row in rows]
