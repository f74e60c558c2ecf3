"""Pairing lines with rows of text when nobody can read them: by where the gaps between words fall."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ocrd_eval.align import graphemes
from ocrd_eval.engines.bidi import is_right_to_left
from ocrd_eval.imaging.lines import INK
from ocrd_eval.imaging.load import Gray

GAP_TOLERANCE = 1.2  # characters between a space and its gap, on average
FEWEST_SPACES = 3  # fewer fit any line
SHORTEST_RUN = 3  # lines that must pair in step
LEAST_PAIRED = 0.4  # of a page's lines, or their shapes prove nothing
SPECK = 0.02  # of a line's height


def match_by_shape(images: list[Gray], rows: list[str]) -> list[str]:
    """A row or nothing for each line. Both are in the same order."""
    found = list(map(_gaps, images))
    gaps = np.full((len(images), max(map(len, found), default=0)), np.nan)
    for padded, of_line in zip(gaps, found, strict=True):
        padded[: len(of_line)] = of_line
    pairs = _in_order(np.array([_fits(gaps, row) for row in rows]).reshape(len(rows), len(images)).T)
    runs = Counter(line - row for line, row in pairs)  # chance pairs single lines, but seldom several in step
    texts = {line: rows[row] for line, row in pairs if runs[line - row] >= SHORTEST_RUN}
    is_sound = len(texts) >= LEAST_PAIRED * max(len(images), len(rows))
    return [texts.get(line, "") if is_sound else "" for line in range(len(images))]


def _in_order(fits: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of line and row with the greatest sum of fits, of which no two cross."""
    best = np.zeros(np.add(fits.shape, 1))
    for line, of_line in enumerate(fits):
        best[line + 1, 1:] = np.maximum.accumulate(np.maximum(best[line, :-1] + of_line, best[line, 1:]))
    pairs = []
    line, row = fits.shape
    while line and row:
        if best[line, row] == best[line - 1, row]:
            line -= 1
        elif best[line, row] == best[line, row - 1]:
            row -= 1
        else:
            line, row = line - 1, row - 1
            pairs.append((line, row))
    return pairs


def _gaps(image: Gray) -> np.ndarray:
    """Where the gaps in a line's ink are, as shares of its length; the widest first."""
    inked = np.flatnonzero((image < INK).sum(axis=0) > image.shape[0] * SPECK)
    if len(inked) < 2:
        return np.empty(0)
    steps = np.diff(inked)
    widest = np.argsort(-steps, kind="stable")[: np.count_nonzero(steps > 1)]
    return (inked[widest] + steps[widest] / 2 - inked[0]) / (inked[-1] - inked[0])


def _fits(gaps: np.ndarray, row: str) -> np.ndarray:
    """For each line: above 0 if its widest gaps lie near the row's spaces."""
    letters = graphemes(row)
    spaces = np.array([at + 0.5 for at, letter in enumerate(letters) if letter == " "])
    if not FEWEST_SPACES <= len(spaces) <= gaps.shape[1]:
        return np.zeros(len(gaps))
    places = gaps[:, : len(spaces)]
    if is_right_to_left(row):
        places = 1 - places
    distances = np.abs(places[:, :, None] * len(letters) - spaces)
    misfit = (distances.min(axis=1).mean(axis=1) + distances.min(axis=2).mean(axis=1)) / 2
    return np.nan_to_num(GAP_TOLERANCE - misfit)  # NaN for a line with too few gaps
