"""Which marks make up a row. Tesseract says where rows run, but loses dots and takes in specks and catchwords."""

import cv2
import numpy as np

from ocrd_eval.imaging.marks import BOTTOM, DOWN, LEFT, RIGHT, centres_of, heights_of, widths_of
from ocrd_eval.layout.rows import MarkRow, usual_height

LEAST_LETTER = 5  # pixels
CORE, REACH = 0.25, 1.2  # from a row's middle, in letter heights: what all letters touch, and what none pass
FLATTEST, TWO_LINES = 0.4, 1.8  # in letter heights: no letter is lower; a taller mark may be two that touch


def filled(courses: list[MarkRow], marks: np.ndarray, size: float) -> list[MarkRow]:
    """Rows of the marks along the given courses, and further rows of the letters that lie on none."""
    rows, strays = _assigned(courses, marks, size)
    further, strays = chained(strays, size)
    if len(strays) and (small := usual_height(strays)) >= LEAST_LETTER:  # on a title page, say
        further += [row for row in chained(strays, small)[0] if is_small_print(row)]
    return [_without_far_specks(row) for row in rows + further]


def is_small_print(row: MarkRow) -> bool:
    """Whether there are too many letters for dots and accents, however small they are beside the page's others."""
    return row.size >= LEAST_LETTER and int(np.sum(heights_of(row.marks) >= 0.8 * row.size)) >= 6


def _without_far_specks(row: MarkRow) -> MarkRow:
    """Drops what has no letter in it and stands well off either end."""
    far = np.flatnonzero(row.gaps[:, 1] - row.gaps[:, 0] > 1.2 * row.size) + 1
    solid = np.flatnonzero(np.maximum(widths_of(row.marks), heights_of(row.marks)) >= 0.6 * row.size)
    start, end = far[far <= solid[0]].max(initial=0), far[far > solid[-1]].min(initial=len(row.marks))
    return row if end - start == len(row.marks) else MarkRow(row.marks[start:end])


def chained(marks: np.ndarray, size: float) -> tuple[list[MarkRow], np.ndarray]:
    """Rows of the letters that stand side by side, with their dots, and the marks left over."""
    heights, widths = heights_of(marks), widths_of(marks)
    tall_enough = heights >= np.where(widths > size, 0.35, 0.55) * size  # a joined Arabic word may be flat
    letters = marks[tall_enough & (heights < 8 * widths)]
    if not len(letters):
        return [], marks
    bands = np.zeros(letters[:, [BOTTOM, RIGHT]].max(axis=0), np.uint8)
    for left, top, right, bottom in letters.tolist():
        height, middle = bottom - top, (top + bottom) // 2
        half = round(min(height, 1.5 * size) / 6) if height < 2.5 * size else height // 6
        bands[middle - half : middle + half + 1, max(0, left - height) : right + height] = 1
    x, y = centres_of(letters).astype(int).T
    chains = cv2.connectedComponents(bands)[1][y, x]
    return _assigned([MarkRow(letters[chains == chain]) for chain in np.unique(chains)], marks, size)


def _assigned(courses: list[MarkRow], marks: np.ndarray, size: float) -> tuple[list[MarkRow], np.ndarray]:
    """A mark belongs to each row whose core it touches, or else to the nearest one within reach."""
    marks = marks[np.argsort(centres_of(marks)[:, 1])]
    x, y = centres_of(marks).T
    owners, nearest, claims = np.full(len(marks), -1), np.full(len(marks), REACH), np.zeros(len(marks), int)
    courses = sorted(courses, key=lambda row: row.box.left - row.box.right)  # the longest first
    touching = []
    for number, row in enumerate(courses):
        near = _near(row, marks, y)
        above, below = ((marks[near, side] - row.middle(x[near])) / row.size for side in DOWN)
        core = (above < CORE) & (below > -CORE) & (below - above > FLATTEST)
        # Only letters of two lines that touch each other are in two rows.
        free = core & (claims[near] == 0)
        own = near[free | (core & (below - above > TWO_LINES))]
        if 2 * free.sum() <= core.sum():  # a second course along the same line
            own = own[:0]
        touching.append(own)
        claims[own] += 1
        distance = np.maximum(-above, below)
        adopts = len(own) >= (3 if row.size > 2 * size else 1)  # a large blot must not take letters for its dots
        closer = (distance < nearest[near]) & adopts
        owners[near[closer]], nearest[near[closer]] = number, distance[closer]
    owners[claims > 0] = -1
    rows = [
        MarkRow(np.vstack([_trimmed(marks[own], row, claims[own] > 1), marks[owners == number]]))
        for number, (row, own) in enumerate(zip(courses, touching, strict=True))
        if len(own)
    ]
    return rows, marks[(claims == 0) & (owners < 0)]


def _near(row: MarkRow, marks: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """The indices of the marks within a letter's height of the row's box. `middles` are their y, and must rise."""
    left, top, right, bottom = row.box
    level = np.arange(*np.searchsorted(middles, [top - row.size, bottom + row.size]))
    return level[(marks[level, RIGHT] > left - row.size) & (marks[level, LEFT] < right + row.size)]


def _trimmed(marks: np.ndarray, row: MarkRow, shared: np.ndarray) -> np.ndarray:
    """The marks cut to a band along the row, which is narrower for those that it shares with another."""
    middle = row.middle(centres_of(marks)[:, 0])[:, None]
    reach = np.where(shared, 0.8, 1.6)[:, None] * row.size
    marks[:, DOWN] = marks[:, DOWN].clip(middle - reach, middle + reach).round()
    return marks
