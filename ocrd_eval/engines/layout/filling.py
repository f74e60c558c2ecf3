"""Which marks make up a row. Tesseract says where rows run, but loses dots and takes in specks and catchwords."""

import cv2
import numpy as np

from ocrd_eval.engines.layout.rows import Row, usual_height

LEAST_LETTER = 5  # pixels
CORE, REACH = 0.25, 1.2  # from a row's middle, in letter heights: what all letters touch, and what none pass


def filled(courses: list[Row], marks: np.ndarray, size: float) -> list[Row]:
    """Rows of the marks along the given courses, and further rows of the letters that lie on none."""
    rows, strays = _assigned(courses, marks, size)
    further, strays = _chained(strays, size)
    if len(strays) and (small := usual_height(strays)) >= LEAST_LETTER:  # on a title page, say
        further += [row for row in chained(strays, small) if is_small_print(row)]
    return [_without_far_specks(row) for row in rows + further]


def is_small_print(row: Row) -> bool:
    """Whether there are too many letters for dots and accents, however small they are beside the page's others."""
    return row.size >= LEAST_LETTER and np.sum(row.marks[:, 3] - row.marks[:, 1] >= 0.8 * row.size) >= 6


def _without_far_specks(row: Row) -> Row:
    """Drops what has no letter in it and stands well off either end."""
    far = np.flatnonzero(row.gaps[:, 1] - row.gaps[:, 0] > 1.2 * row.size) + 1
    solid = np.flatnonzero((row.marks[:, 2:] - row.marks[:, :2]).max(axis=1) >= 0.6 * row.size)
    start, end = far[far <= solid[0]].max(initial=0), far[far > solid[-1]].min(initial=len(row.marks))
    return row if end - start == len(row.marks) else Row(row.marks[start:end])


def chained(marks: np.ndarray, size: float) -> list[Row]:
    """Rows of the letters that stand side by side, with their dots."""
    return _chained(marks, size)[0]


def _chained(marks: np.ndarray, size: float) -> tuple[list[Row], np.ndarray]:
    heights, widths = marks[:, 3] - marks[:, 1], marks[:, 2] - marks[:, 0]
    tall_enough = heights >= np.where(widths > size, 0.35, 0.55) * size  # a joined Arabic word may be flat
    letters = marks[tall_enough & (heights < 8 * widths)]
    if not len(letters):
        return [], marks
    bands = np.zeros(letters[:, [3, 2]].max(axis=0), np.uint8)
    for left, top, right, bottom in letters.tolist():
        height, middle = bottom - top, (top + bottom) // 2
        half = round(min(height, 1.5 * size) / 6) if height < 2.5 * size else height // 6
        bands[middle - half : middle + half + 1, max(0, left - height) : right + height] = 1
    x, y = ((letters[:, :2] + letters[:, 2:]) // 2).T
    chains = cv2.connectedComponents(bands)[1][y, x]
    return _assigned([Row(letters[chains == chain]) for chain in np.unique(chains)], marks, size)


def _assigned(courses: list[Row], marks: np.ndarray, size: float) -> tuple[list[Row], np.ndarray]:
    """A mark belongs to each row whose core it touches, or else to the nearest one within reach."""
    marks = marks[np.argsort(marks[:, 1] + marks[:, 3])]
    x, y = ((marks[:, :2] + marks[:, 2:]) / 2).T
    owners, nearest, claims = np.full(len(marks), -1), np.full(len(marks), REACH), np.zeros(len(marks), int)
    courses = sorted(courses, key=lambda row: row.box.left - row.box.right)
    touching = []
    for number, row in enumerate(courses):
        near = np.arange(*np.searchsorted(y, [row.box.top - row.size, row.box.bottom + row.size]))
        near = near[(marks[near, 2] > row.box.left - row.size) & (marks[near, 0] < row.box.right + row.size)]
        above, below = ((marks[near, side] - row.middle(x[near])) / row.size for side in (1, 3))
        core = (above < CORE) & (below > -CORE) & (below - above > 0.4)
        # Only letters of two lines that touch each other are in two rows.
        free = core & (claims[near] == 0)
        own = near[free | (core & (below - above > 1.8))]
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
        Row(np.vstack([_trimmed(marks[own], row, claims[own] > 1), marks[owners == number]]))
        for number, (row, own) in enumerate(zip(courses, touching, strict=True))
        if len(own)
    ]
    return rows, marks[(claims == 0) & (owners < 0)]


def _trimmed(marks: np.ndarray, row: Row, shared: np.ndarray) -> np.ndarray:
    middle = row.middle((marks[:, 0] + marks[:, 2]) / 2)[:, None]
    reach = np.where(shared, 0.8, 1.6)[:, None] * row.size
    marks[:, [1, 3]] = marks[:, [1, 3]].clip(middle - reach, middle + reach).round()
    return marks
