"""Separates texts that share a row: marginal notes, page numbers and catchwords."""

import numpy as np

from ocrd_eval.imaging.marks import ACROSS, LEFT, RIGHT, TOP, heights_of
from ocrd_eval.layout.filling import chained
from ocrd_eval.layout.rows import MarkRow, usual_height

WIDE_GAP = 2.5  # letter heights
LONG_ROW = 12  # letter heights
LABEL = 3  # marks in the number of a list item


def separated(rows: list[MarkRow], size: float) -> list[MarkRow]:
    for side in (LEFT, RIGHT):
        rows = _small_print_apart(rows, size, side)
    boxes = np.array([row.box for row in rows])
    pieces = []
    for row in rows:
        around = _around(row, rows, boxes)
        pieces += row.split(_breaks(row, around) | _central_gutter(row, around, size))
    return pieces


def _small_print_apart(rows: list[MarkRow], size: float, side: int) -> list[MarkRow]:
    """Notes may all but touch the text. They show by smaller letters beyond its straight left or right edge."""
    edge = _straight_edge(rows, size, side)
    if edge is None:
        return rows
    kept, notes, outward = [], [], 1 if side == RIGHT else -1
    for row in rows:
        beyond = outward * (row.marks[:, ACROSS] - np.polyval(edge, row.box.top)) / size
        outer = beyond.mean(axis=1) > 0
        straddles = np.any((beyond.min(axis=1) < -0.4) & (beyond.max(axis=1) > 0.5))
        if straddles or beyond.max() < 1.5 or (outer.mean() < 0.5 and usual_height(row.marks[~outer]) < 0.8 * size):
            kept.append(row)
        else:
            notes.append(row.marks[outer])
            kept += [] if outer.all() else [MarkRow(row.marks[~outer])]
    marks = np.vstack([np.empty((0, 4), int), *notes])
    if len(marks) < 10 or not kept or np.ptp(marks[:, LEFT]) > 20 * size:
        return rows
    ratio = _mean_letter(marks) / _mean_letter(np.vstack([row.marks for row in kept]))
    if ratio > 0.9 - 0.4 / np.sqrt(len(marks)):  # a few letters may be small by chance
        return rows
    return kept + chained(marks, usual_height(marks))[0]


def _mean_letter(marks: np.ndarray) -> float:
    heights = heights_of(marks)
    return float(np.average(heights, weights=heights))


def _straight_edge(rows: list[MarkRow], size: float, side: int) -> np.ndarray | None:
    """The line, as x for each y, at which many long rows end."""
    boxes = np.array([row.box for row in rows if row.box.right - row.box.left > LONG_ROW * size]).reshape(-1, 4)
    ends, tops = boxes[:, side], boxes[:, TOP]
    if len(ends) < 8:
        return None
    counts = np.searchsorted(np.sort(ends), ends + 0.5 * size) - np.searchsorted(np.sort(ends), ends - 0.5 * size)
    if counts.max() < max(6, 0.35 * len(ends)):
        return None
    aligned = np.abs(ends - ends[counts.argmax()]) <= 0.6 * size
    return np.polyfit(tops[aligned], ends[aligned], 1)


def _around(row: MarkRow, rows: list[MarkRow], boxes: np.ndarray) -> list[MarkRow]:
    """The other rows of its column, some lines up and down."""
    left, top, right, _ = row.box
    near = (boxes[:, LEFT] < right) & (boxes[:, RIGHT] > left) & (np.abs(boxes[:, TOP] - top) < 16 * row.size)
    return [rows[number] for number in np.flatnonzero(near) if rows[number] is not row]


def _central_gutter(row: MarkRow, around: list[MarkRow], size: float) -> np.ndarray:
    """Tesseract misses two columns of only a few lines, as footnotes often are. Their rows share a gap mid-way."""
    middle = (row.box.left + row.box.right) / 2

    def central(other: MarkRow) -> np.ndarray:
        return (other.gaps[:, 0] < middle - 0.4 * row.size) & (other.gaps[:, 1] > middle + 0.4 * row.size)

    gutter = central(row) & (row.size < 0.9 * size) & (row.box.right - row.box.left > 3 * LONG_ROW * row.size)
    adjacent = (other for other in around if abs(other.box.top - row.box.top) < 3 * row.size)
    return gutter & (gutter.any() and any(central(other).any() for other in adjacent))


def _breaks(row: MarkRow, around: list[MarkRow]) -> np.ndarray:
    """For each gap of a row, whether different texts stand on its two sides."""
    starts, ends = row.gaps.T
    wide = ends - starts > WIDE_GAP * row.size
    lefts, tops, rights, _ = np.array([other.box for other in around if len(other.marks) > 5]).reshape(-1, 4).T
    if np.all(tops > row.box.top) or np.all(tops < row.box.top):
        # A page number and a running head, or a signature mark and a catchword.
        return wide & (np.minimum(starts - row.box.left, row.box.right - ends) < LONG_ROW * row.size)
    ending, starting = (
        (np.abs(a[:, None] - b) < 0.6 * row.size).sum(axis=1) for a, b in ((starts, rights), (ends, lefts))
    )
    starting[:LABEL] *= wide[:LABEL]  # the number of a list item is no marginal note
    aligned = np.maximum(ending, starting)
    breaks = (ends - starts > 0.4 * row.size) & (aligned >= 3)
    for gap in np.flatnonzero(breaks):
        middle = (starts[gap] + ends[gap]) / 2
        crossing = sum(np.any((other.marks[:, LEFT] < middle) & (other.marks[:, RIGHT] > middle)) for other in around)
        breaks[gap] = crossing <= aligned[gap] / 6
    return breaks | (wide & _outlying(row, lefts, rights))


def _outlying(row: MarkRow, lefts: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """The gaps before a few marks that lie beyond nearly all other rows, as the dirt in a gutter does."""
    before = np.arange(1, len(row.marks))
    left, right = np.sort(lefts)[len(lefts) // 4], np.sort(rights)[-1 - len(rights) // 4]
    return ((before <= LABEL) & (row.gaps[:, 0] < left)) | ((before[::-1] <= LABEL) & (row.gaps[:, 1] > right))
