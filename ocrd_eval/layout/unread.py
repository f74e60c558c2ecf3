"""Ink that looks like text and lies in no line. It is found without the network, and so is a check on it."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ocrd_eval.imaging.ink import Ink

WORD_GAP = 1.5  # letter heights that are bridged within a row of letters
WORD = 5  # marks in a row, from which on they can be told from dirt
THINNEST, THICKEST = 0.15, 0.85  # the share of its box that a letter fills


def text_marks(ink: Ink) -> np.ndarray:
    """Whether each mark has the size and the weight of a letter."""
    filled = ink.areas / (ink.widths * ink.heights)
    return ink.letters & (filled > THINNEST) & ((filled < THICKEST) | (ink.widths < ink.heights / 2))


def covered_marks(ink: Ink, polygons: Iterable[ArrayLike]) -> np.ndarray:
    """Whether each mark has its middle in one of these polygons of the page."""
    mask = np.zeros(ink.labels.shape, np.uint8)
    for polygon in polygons:
        if np.size(polygon):
            cv2.fillPoly(mask, [ink.view.from_page(polygon).round().astype(np.int32)], (1,))
    x, y = ink.centres.astype(int).T
    return mask[y, x] > 0


def letter_rows(ink: Ink, chosen: np.ndarray) -> list[np.ndarray]:
    """The chosen marks as rows of those that stand side by side, the longest first."""
    marks = np.flatnonzero(chosen)
    if not len(marks):
        return []
    bands = np.zeros(ink.labels.shape, np.uint8)
    reach, half = round(WORD_GAP * ink.size / 2), max(1, round(ink.size / 6))
    x, y = ink.centres[marks].astype(int).T
    for (left, _, right, _), middle in zip(ink.boxes[marks].tolist(), y.tolist(), strict=True):
        bands[max(0, middle - half) : middle + half + 1, max(0, left - reach) : right + reach] = 1
    owners = cv2.connectedComponents(bands)[1][y, x]
    rows = np.split(marks[np.argsort(owners, kind="stable")], np.cumsum(np.bincount(owners)[1:-1]))
    return sorted((row for row in rows if len(row)), key=len, reverse=True)


def reads_like_text(ink: Ink, row: np.ndarray) -> bool:
    """Most letters stand on the level of the one before them, unlike specks and hatching."""
    bottoms = ink.boxes[row[np.argsort(ink.centres[row, 0])], 3]
    return len(row) >= WORD and bool(np.median(np.abs(np.diff(bottoms))) <= 0.15 * ink.size)
