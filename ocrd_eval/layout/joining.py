"""Puts the pieces of a line together again, and the number of a list item before its text."""

import numpy as np

from ocrd_eval.imaging.marks import BOTTOM, LEFT, TOP
from ocrd_eval.layout.margins import LABEL, WIDE_GAP
from ocrd_eval.layout.rows import MarkRow


def joined(rows: list[MarkRow], size: float) -> list[MarkRow]:
    rows = sorted(rows, key=lambda row: row.box.left)
    boxes = np.array([row.box for row in rows]).reshape(-1, 4)
    whole: dict[int, MarkRow] = dict(enumerate(rows))
    for number in range(len(rows)):
        row = whole[number]
        gaps = boxes[:, LEFT] - row.box.right
        level = (boxes[:, TOP] < row.box.bottom) & (boxes[:, BOTTOM] > row.box.top)
        beside = np.flatnonzero(level & (gaps > -2 * size) & (gaps < WIDE_GAP * max(size, row.size)))
        for later in beside[beside > number].tolist():
            if _continues(row, rows[later], boxes):
                whole[later] = MarkRow(np.vstack([whole.pop(number).marks, whole[later].marks]))
                break
    # A mended line may show that the gaps in the next are no gutters either.
    return rows if len(whole) == len(rows) else joined(list(whole.values()), size)


def _ends_a_line(row: MarkRow, boxes: np.ndarray) -> bool:
    """Whether another row runs up to it. Then its few marks are no label of the next column's line."""
    start, y = row.box.left, row.middle(row.box.left)
    lefts, tops, rights, bottoms = boxes.T
    return bool(np.any((tops < y) & (bottoms > y) & (lefts < start - row.size) & (rights > start - row.size / 2)))


def _continues(row: MarkRow, later: MarkRow, boxes: np.ndarray) -> bool:
    """A gap is no gutter if the lines above and below run across it."""
    start, end, size = row.box.right, later.box.left, max(row.size, later.size)
    y = row.middle(start)
    if abs(y - later.middle(end)) > 0.6 * size or min(row.size, later.size) < 0.4 * size:
        return False
    if len(row.marks) <= LABEL < len(later.marks) and row.size > 0.85 * size and not _ends_a_line(row, boxes):
        return True
    lefts, tops, rights, bottoms = boxes.T
    adjacent = (tops < y + 3 * size) & (bottoms > y - 3 * size) & ((tops > y) | (bottoms < y))
    crossing = (lefts < start) & (rights > end)
    parted = (np.abs(rights - start) < 0.7 * size) | (np.abs(lefts - end) < 0.7 * size)
    narrow = end - start < 0.4 * size and min(row.size, later.size) > 0.8 * size
    return bool(np.any(adjacent & crossing) and (narrow or not np.any(adjacent & parted & ~crossing)))
