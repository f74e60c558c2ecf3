"""Telling a gutter from a wide blank. The network judges by a few lines, and here the whole column has its say."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ocrd_eval.layout.network import KINDS, MARK_STEP, Maps
from ocrd_eval.layout.tracing import RULE, Trace, are_level, boxes_of, joined, neighbours

# Lengths are in line heights. A narrow gap parts lines only where the network saw an end, a wide one only at a gutter.
NARROW_GAP, WIDE_GAP = 1.0, 4.0
NEAR, FAR = 2.7, 9  # how far up and down other lines bear on a gap
RIVER = 6.5  # blanks that stand below each other for no longer, between whole lines, do so by chance
LABEL = 2  # the number of an entry in a list is no wider, and no further from it
SPEAKER = 5  # the width of a name
HEADING = 1.5  # times the height of the text; a larger line may well span columns
COLUMN = 7  # the least width of a column of running text
GUTTER_LINES = 4  # so many lines must leave a gutter free before one that crosses it is cut
APART = [KINDS.index(kind) for kind in ("page-number", "marginalia", "catch-word", "signature-mark", "cell")]


class Gap(NamedTuple):
    before: Trace
    after: Trace


def mended(traces: list[Trace], maps: Maps) -> list[Trace]:
    """Joins the lines that broke at a blank, a dash or a faint word, and cuts those that cross a gutter."""
    boxes = boxes_of(traces)
    chains = {trace: [trace] for trace in traces}
    gutters = []
    for gap in _gaps(traces):
        if len(chains[gap.after]) == 1 and _continues(gap, boxes, maps):
            chains[gap.after] = [*chains.pop(gap.before), gap.after]
        elif max(gap.before.width, gap.after.width) > COLUMN * gap.before.height:
            gutters.append(
                (
                    gap.before.right,
                    gap.after.left,
                    gap.before.y_at(gap.before.right),
                    max(gap.before.height, gap.after.height),
                )
            )
    traces = [joined(chain) for chain in chains.values()]
    boxes = boxes_of(traces)
    free = np.array(gutters).reshape(-1, 4)
    return [part for trace in traces for part in _cut_at_gutters(trace, free, boxes, maps.view.image)]


def _gaps(traces: list[Trace]) -> list[Gap]:
    """From left to right, each line with the next one on its level."""
    traces = sorted(traces, key=lambda trace: trace.left)
    boxes = boxes_of(traces)
    heights = boxes[:, 3] - boxes[:, 1]
    reaches = boxes + np.outer(heights, [0, -0.5, WIDE_GAP, 0.5])
    reaches[:, 0] = boxes[:, 2] - heights
    later: dict[Trace, Trace] = {}
    for one, other in sorted(neighbours(boxes, reaches).tolist()):
        if other > one and traces[other].right > traces[one].right and are_level(traces[one], traces[other]):
            later.setdefault(traces[one], traces[other])
    return [Gap(*pair) for pair in later.items()]


def _continues(gap: Gap, boxes: np.ndarray, maps: Maps) -> bool:
    before, after = gap
    start, end, height = before.right, after.left, max(before.height, after.height)
    row = round(before.y_at(start) / MARK_STEP)
    between = np.s_[
        max(0, row - 1) : row + 2, max(0, round(min(start, end) / MARK_STEP) - 1) : round(end / MARK_STEP) + 2
    ]
    if min(before.height, after.height) < 0.6 * height or maps.rules_down[between].max(initial=0) > RULE:
        return False
    if end - start < NARROW_GAP * height and maps.ends[between].max(initial=0) < 0.3:
        return True
    if min(before.kinds[APART[-1]], after.kinds[APART[-1]]) > 0.5:
        return False
    if _is_speaker(gap, boxes):
        return True
    offsets = ((boxes[:, 1] + boxes[:, 3]) / 2 - before.y_at(start)) / height
    others = (np.abs(offsets) > 0.6) & (np.abs(offsets) < FAR)
    offsets, (left, _, right, _) = offsets[others], boxes[others].T
    crossing = (left < start - height / 2) & (right > end + height / 2)
    above, below = (np.min(side[crossing & (side > 0)], initial=np.inf) for side in (-offsets, offsets))
    if above + below < RIVER and end - start < 2 * height:
        return True
    is_label = before.width < LABEL * height and after.width > COLUMN * height and end - start < LABEL * height
    beside = (np.abs(offsets) < NEAR) & (left < start) & (right > before.left) & (right < end)
    if is_label and before.height > 0.7 * after.height and np.all((right - left)[beside] < LABEL * height):
        return True
    if np.abs(before.kinds - after.kinds)[APART].max() > 0.5:
        return False
    parted = np.minimum(np.abs(right - start), np.abs(left - end)) < height / 2
    near = np.abs(offsets) < NEAR
    return bool(np.sum(crossing & near) > np.sum(parted & near))


def _is_speaker(gap: Gap, boxes: np.ndarray) -> bool:
    """In a play, names hang before the verse like marginal notes. But other, ragged lines begin where they do."""
    before, after = gap
    height = after.height
    is_level = abs(before.y_at(before.right) - after.y_at(after.left)) < height / 6
    if not (is_level and before.width < SPEAKER * height and before.height > 0.85 * height > after.left - before.right):
        return False
    whole = (np.abs(boxes[:, 0] - before.left) < height / 2) & (boxes[:, 2] > after.left + 2 * height)
    ends = boxes[whole | (np.abs(boxes[:, 0] - after.left) < height / 2), 2]
    return bool(whole.sum() > 1 and np.mean(ends > ends.max() - height / 2) < 1 / 3)


def _cut_at_gutters(trace: Trace, gutters: np.ndarray, boxes: np.ndarray, image: np.ndarray) -> list[Trace]:
    """`gutters` has the start, end, level and line height of each gap between columns. A cut needs a blank."""
    height = trace.height
    near = (np.abs(gutters[:, 2] - trace.middle) < FAR * height) & (height < HEADING * gutters[:, 3])
    inside = gutters[near & (gutters[:, 0] > trace.left + height) & (gutters[:, 1] < trace.right - height)]
    if len(inside) < GUTTER_LINES:
        return [trace]
    middles = inside[:, :2].mean(axis=1)
    shared = (inside[:, :1] - 2 < middles) & (middles < inside[:, 1:2] + 2)
    own = inside[shared[:, shared.sum(axis=0).argmax()]]
    if len(own) < GUTTER_LINES:
        return [trace]
    start, end = np.median(own[:, :2], axis=0)
    x, y = (start + end) / 2, trace.y_at((start + end) / 2)
    offsets = ((boxes[:, 1] + boxes[:, 3]) / 2 - y) / height
    crossing = offsets[(boxes[:, 0] < x - height) & (boxes[:, 2] > x + height) & (np.abs(offsets) > 0.6)]
    sides = [
        (np.sum(side * (own[:, 2] - y) > 0), np.sum((side * crossing > 0) & (side * crossing < FAR)))
        for side in (-1, 1)
    ]
    if any(crossed > free / 2 for free, crossed in sides):
        return [trace]
    left = round(start - height / 3)
    band = image[max(0, round(y - height / 5)) : round(y + height / 5) + 1, left : round(end + height / 3)]
    darkest = band.min(axis=0, initial=255)
    blank = np.flatnonzero(darkest > (int(darkest.min()) + 2 * int(darkest.max())) / 3)
    widest = max(np.split(blank, np.flatnonzero(np.diff(blank) > 1) + 1), key=len)
    if len(widest) < max(2, 0.5 * min(end - start, height)):
        return [trace]
    parts = trace.between(trace.left, left + widest[0]), trace.between(left + widest[-1] + 1, trace.right)
    return [piece for part in parts for piece in _cut_at_gutters(part, gutters, boxes, image)]
