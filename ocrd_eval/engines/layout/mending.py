"""Mends what Tesseract's analysis gets wrong on old prints: initials, lost marks, and texts that share a row."""

import cv2
import numpy as np

from ocrd_eval.engines.layout.analysis import analyse
from ocrd_eval.engines.layout.rows import Row
from ocrd_eval.imaging.ink import Ink


def rows_of_page(ink: Ink) -> list[Row]:
    if not ink.size:
        return []
    initials, taken = _initials(ink)
    rows = _completed(analyse(ink.mask(ink.clear & ~taken), ink.size, columns=True), ink, ink.clear & ~taken)
    boxes = np.array([row.box for row in rows])
    pieces = [piece for row in rows for piece in row.split(_breaks(row, _around(row, rows, boxes)))]
    return [row for row in pieces if row.size >= 0.45 * ink.size] + initials


def rows_of_block(ink: Ink) -> list[Row]:
    if not ink.size:
        return []
    rows = _completed(analyse(ink.mask(ink.clear), ink.size, columns=False), ink, ink.clear)
    return sorted((row for row in rows if row.size >= 0.45 * ink.size), key=lambda row: row.box.top + row.box.bottom)


def _initials(ink: Ink) -> tuple[list[Row], np.ndarray]:
    """Large marks with several lines on one side and none on the other, and all the marks that lie in them."""
    size, (x, y) = ink.size, ink.centres.T
    shaped = (ink.widths > 0.4 * ink.heights) & (ink.widths < 2 * ink.heights) & (ink.heights < 25 * size)
    large = np.flatnonzero(ink.clear & shaped & (ink.heights > 2.6 * size) & (ink.areas > 2 * size**2))
    initials, taken = [], np.zeros(len(x), bool)
    for mark in large[np.argsort(-ink.areas[large])]:
        left, top, right, bottom = ink.boxes[mark]
        level = (y > top) & (y < bottom)
        inside = level & (x > left) & (x < right)
        beside = [y[level & ink.letters & (x > start) & (x < start + 4 * size)] for start in (left - 4 * size, right)]
        fewer, more = sorted(beside, key=len)
        framed_text = ink.areas[inside & ink.letters].sum() > ink.areas[mark]
        if not taken[mark] and not framed_text and len(more) > 2 + 4 * len(fewer) and np.ptp(more) > 1.3 * size:
            initials.append(Row(ink.boxes[[mark]], initial=True))
            taken |= inside
    return initials, taken


def _completed(rows: list[Row], ink: Ink, usable: np.ndarray) -> list[Row]:
    """Gives the rows the dots and accents that Tesseract took for noise, and makes rows of the letters it left."""
    covered = np.zeros(ink.labels.shape, bool)
    for row in rows:
        for left, top, right, bottom in row.marks.tolist():
            covered[top:bottom, left:right] = True
    x, y = ink.centres.astype(int).T
    sized = (ink.areas >= (0.15 * ink.size) ** 2) & (ink.heights < 6 * ink.size) & (ink.widths < 12 * ink.size)
    rows, strays = _adopting(rows, ink.boxes[usable & sized & ~covered[y, x]])
    heights, widths = strays[:, 3] - strays[:, 1], strays[:, 2] - strays[:, 0]
    letters = (heights >= 0.55 * ink.size) & (heights < 8 * widths)
    return rows + _adopting(_chained(strays[letters], covered.shape), strays[~letters])[0]


def _adopting(rows: list[Row], strays: np.ndarray) -> tuple[list[Row], np.ndarray]:
    """Puts each stray mark into the nearest row that it fits, and returns those that fit none."""
    strays = strays[np.argsort(strays[:, 1] + strays[:, 3])]
    x, y = ((strays[:, :2] + strays[:, 2:]) / 2).T
    owners, nearest = np.full(len(strays), -1), np.ones(len(strays))
    for number, row in enumerate(rows):
        near = np.arange(*np.searchsorted(y, [row.box.top - row.size, row.box.bottom + row.size]))
        near = near[(strays[near, 2] > row.box.left - row.size) & (strays[near, 0] < row.box.right + row.size)]
        farthest = np.abs(strays[near][:, [1, 3]] - row.middle(x[near])[:, None]).max(axis=1) / (1.25 * row.size)
        closer = farthest < nearest[near]
        owners[near[closer]], nearest[near[closer]] = number, farthest[closer]
    return [Row(np.vstack([row.marks, strays[owners == n]])) for n, row in enumerate(rows)], strays[owners < 0]


def _chained(letters: np.ndarray, shape: tuple[int, ...]) -> list[Row]:
    """Rows of the letters that stand side by side."""
    bands = np.zeros(shape, np.uint8)
    for left, top, right, bottom in letters.tolist():
        height = bottom - top
        bands[top + height // 3 : bottom - height // 3, max(0, left - height) : right + height] = 1
    x, y = ((letters[:, :2] + letters[:, 2:]) // 2).T
    chains = cv2.connectedComponents(bands)[1][y, x]
    return [Row(letters[chains == chain]) for chain in np.unique(chains)]


def _around(row: Row, rows: list[Row], boxes: np.ndarray) -> list[Row]:
    """The other rows of its column, some lines up and down."""
    left, top, right, bottom = row.box
    near = (boxes[:, 0] < right) & (boxes[:, 2] > left) & (np.abs(boxes[:, 1] - top) < 16 * row.size)
    return [rows[number] for number in np.flatnonzero(near) if rows[number] is not row]


def _breaks(row: Row, around: list[Row]) -> np.ndarray:
    """For each gap of a row, whether different texts stand on its two sides."""
    widths = (row.gaps[:, 1] - row.gaps[:, 0]) / row.size
    long = [other.box for other in around if len(other.marks) > 5]
    if all(box.top > row.box.top for box in long) or all(box.top < row.box.top for box in long):
        return widths > 2.5  # page number and running head, or signature mark and catchword
    breaks = np.zeros(len(widths), bool)
    lefts, _, rights, _ = np.array(long).T
    for gap in np.flatnonzero(widths > 0.4):
        start, end = row.gaps[gap]
        ending, starting = np.sum(np.abs(rights - start) < 0.6 * row.size), np.sum(np.abs(lefts - end) < 0.6 * row.size)
        starting = starting if gap >= 3 else 0  # the number of a list item is no marginal note
        if (aligned := max(ending, starting)) >= 3:
            middle = (start + end) / 2
            crossing = sum(np.any((other.marks[:, 0] < middle) & (other.marks[:, 2] > middle)) for other in around)
            breaks[gap] = crossing <= aligned / 6
    return breaks
