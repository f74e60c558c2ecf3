"""From the ink of a page or block to its rows."""

import numpy as np

from ocrd_eval.imaging.ink import Ink
from ocrd_eval.layout.analysis import analyse
from ocrd_eval.layout.filling import filled, is_small_print
from ocrd_eval.layout.joining import joined
from ocrd_eval.layout.margins import separated
from ocrd_eval.layout.rows import MarkRow


def rows_of_page(ink: Ink) -> list[MarkRow]:
    if not ink.size:
        return []
    initials, taken = _initials(ink)
    return _whole(separated(_rows(ink, ink.clear & ~taken, columns=True), ink.size), ink.size) + initials


def rows_of_block(ink: Ink) -> list[MarkRow]:
    rows = _whole(_rows(ink, ink.clear, columns=False), ink.size) if ink.size else []
    return sorted(rows, key=lambda row: row.box.top + row.box.bottom)


def _whole(pieces: list[MarkRow], size: float) -> list[MarkRow]:
    return joined([piece for piece in pieces if piece.size >= 0.4 * size or is_small_print(piece)], size)


def _rows(ink: Ink, usable: np.ndarray, columns: bool) -> list[MarkRow]:
    """Tesseract sees rules and pictures, which tell it of the columns, but no row gets them."""
    courses = analyse(ink.mask(usable), ink.size, columns)
    rule = ink.heights > np.maximum(3 * ink.size, 8 * ink.widths)
    rule |= ink.widths > np.maximum(6 * ink.size, 14 * ink.heights)
    speck = ink.areas < (0.12 * min(ink.size, 25)) ** 2
    picture = ink.heights > 12 * ink.size
    return filled(courses, ink.boxes[usable & ~rule & ~speck & ~picture], ink.size)


def _initials(ink: Ink) -> tuple[list[MarkRow], np.ndarray]:
    """Large marks with several lines on one side and none on the other, and all the marks that lie in them."""
    size, (x, y) = ink.size, ink.centres.T
    shaped = (ink.widths > 0.4 * ink.heights) & (ink.widths < 2 * ink.heights) & (ink.heights < 25 * size)
    shaped &= ink.areas > 0.1 * ink.widths * ink.heights  # unlike a frame or the corner of the page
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
            initials.append(MarkRow(ink.boxes[[mark]], initial=True))
            taken |= inside
    return initials, taken
