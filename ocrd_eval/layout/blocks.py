"""Lines to paragraphs, headings, notes and the like."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import shapely

from ocrd_eval.document import TableCell
from ocrd_eval.layout.network import KINDS
from ocrd_eval.layout.tracing import Trace, boxes_of, neighbours, usual_height

LEADING = 2.4  # line heights from one line's middle to the next, at most
OTHER_SIZE = 1.35  # lines that differ by this factor are of different types


@dataclass(eq=False)
class LayoutBlock:
    """What takes one place in the reading order. A picture has no traces, and a table only cells."""

    box: np.ndarray
    kind: str
    traces: list[Trace] = field(default_factory=list)
    cell: TableCell | None = None

    @classmethod
    def of(cls, traces: list[Trace], kind: str = "") -> LayoutBlock:
        boxes = boxes_of(traces)
        chances = np.array([trace.width for trace in traces]) @ [trace.kinds[: KINDS.index("cell")] for trace in traces]
        return cls(
            np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]),
            kind or KINDS[chances.argmax()],
            traces,
        )

    @property
    def width(self) -> float:
        return float(self.box[2] - self.box[0])


def find_runs(traces: Sequence[Trace], rules: Sequence[np.ndarray]) -> list[list[Trace]]:
    """Lines that follow each other down a column, with nothing else close below the one or above the other."""
    traces = sorted(traces, key=lambda trace: trace.middle)
    boxes = boxes_of(traces)
    reaches = boxes + np.outer(boxes[:, 3] - boxes[:, 1], [0, 0.5, 0, LEADING - 0.5])
    steps = {}
    for one, other in neighbours(boxes, reaches).tolist():
        upper, lower = traces[one], traces[other]
        left, right = max(upper.left, lower.left), min(upper.right, lower.right)
        step = lower.y_at((left + right) / 2) - upper.y_at((left + right) / 2)
        height = min(upper.height, lower.height)
        if right - left > min(height, upper.width / 2, lower.width / 2) and 0.45 * height < step < LEADING * height:
            steps[one, other] = step
    below, above = np.full((2, len(traces)), np.inf)
    for (one, other), step in steps.items():
        below[one], above[other] = min(below[one], step), min(above[other], step)
    links = [(one, other) for (one, other), step in steps.items() if step < 1.4 * min(below[one], above[other])]
    downs, ups = Counter(one for one, _ in links), Counter(other for _, other in links)
    walls = shapely.STRtree([shapely.LineString(rule) for rule in rules])
    runs = {number: [trace] for number, trace in enumerate(traces)}
    for one, other in sorted(links):
        upper, lower = traces[one], traces[other]
        x = (max(upper.left, lower.left) + min(upper.right, lower.right)) / 2
        way = shapely.LineString([(x, upper.y_at(x)), (x, lower.y_at(x))])
        if downs[one] == ups[other] == 1 and one < other and not len(walls.query(way, "intersects")):
            runs[other] = runs.pop(one)
            runs[other].append(lower)
    return list(runs.values())


def paragraphs(run: list[Trace], right_to_left: bool) -> Iterator[LayoutBlock]:
    pitch = float(np.median(np.diff([trace.middle for trace in run]))) if len(run) > 1 else 0
    edges = np.array([(trace.left, trace.right) for trace in run]) / usual_height(run)
    edges = -edges[:, ::-1] if right_to_left else edges
    start = 0
    for number in range(1, len(run)):
        last, line = run[number - 1 : number + 1]
        if _differ(last, line, pitch) or _begins(edges, number):
            yield LayoutBlock.of(run[start:number])
            start = number
    yield LayoutBlock.of(run[start:])


def _differ(last: Trace, line: Trace, pitch: float) -> bool:
    small, large = sorted((last.height, line.height))
    flush = min(abs(last.left - line.left), abs(last.right - line.right)) < small / 2 and large < 1.15 * small
    runs_on = flush and last.width > 0.8 * max(line.width, 15 * small) and line.kinds[KINDS.index("paragraph")] > 0.5
    other_kind = not runs_on and np.minimum(last.kinds, line.kinds)[: len(KINDS)].sum() < 0.45
    return bool(other_kind or large > OTHER_SIZE * small or line.middle - last.middle > pitch + 0.45 * small)


def _begins(edges: np.ndarray, number: int) -> bool:
    """Whether a line of justified text is indented, or follows a short one. `edges` are in line heights."""
    starts, ends = edges.T
    near = ends[max(0, number - 4) : number + 3]
    flush = np.abs(near[:, None] - near) < 0.35
    margins = near[flush.sum(axis=1) >= min(3, len(near) - 1)]
    if len(near) < 3 or not len(margins) or np.sum(np.abs(near - margins.max()) < 0.35) < 0.4 * len(near):
        return False
    follows_short = ends[number - 1] < margins.max() - 2 and np.abs(margins - ends[number - 1]).min() > 0.35
    others = np.delete(starts[number - 1 : number + 2], 1)
    return bool(
        follows_short
        or (len(others) > 1 and starts[number] > others.max() + 0.5 and ends[number] > margins.max() - 0.5)
    )


def seems_right_to_left(runs: Sequence[list[Trace]]) -> bool:
    """By the side on which the last lines of paragraphs fall short."""
    short = np.zeros(2)
    for run in runs:
        for full, line in pairwise(run[:-1]):  # a last line may be a signature or a catchword
            blanks = np.array([line.left - full.left, full.right - line.right]) / line.height
            short += (blanks > 4) & (np.abs(blanks[::-1]) < 0.4)
    return bool(short[0] > 2 * short[1] + 1)


def slant_of(runs: Sequence[list[Trace]]) -> float:
    """By how much the edges of the columns move to the right for each pixel down."""
    slopes = [
        (lower_edge - upper_edge) / (lower.middle - upper.middle)
        for run in runs
        for upper, lower in zip(run, run[8:], strict=False)
        for upper_edge, lower_edge in ((upper.left, lower.left), (upper.right, lower.right))
        if abs(lower_edge - upper_edge) < upper.height / 2
    ]
    # Edges are known to two pixels, so that the median would mostly be zero.
    return float(np.mean(slopes)) if len(slopes) > 20 else 0.0
