"""Where the page ends. Text is given up only where something shows that it belongs to no page or to another."""

import cv2
import numpy as np

from ocrd_eval.document import Box
from ocrd_eval.imaging.ink import Ink
from ocrd_eval.imaging.marks import ACROSS, DOWN, LEFT, RIGHT

LABEL_LETTERS = 100  # as many as a colour bar or a ruler may bear
FACING_SHARE = 0.35  # of the image's width; a wider neighbour is the other half of a double page


def find_border(ink: Ink) -> Box:
    """The page's box in upright ink, without the scanner's background, colour bars and a strip of the facing page."""
    whole = ink.view.box
    text = np.unique(ink.pairs)
    middle = np.percentile(ink.centres[text], [10, 90], axis=0) if len(text) > 20 else np.outer([0.3, 0.7], whole[2:])
    columns, rows = (slice(int(low), int(high) + 1) for low, high in middle.T)
    paper = np.percentile(ink.view.image[rows, columns][::3, ::3], 90)
    foreign = _plain_but_not_paper(ink.view.image, paper)

    start, end = _between_gutters(ink, rows, paper)
    letters = ink.boxes[ink.letters & (ink.centres[:, 0] >= start) & (ink.centres[:, 0] <= end)]
    left, right = _extent(foreign[rows].mean(axis=0), ink.surround.mean(axis=0), letters[:, ACROSS], columns)
    left, right = max(left, start), min(right, end)
    if right - left < whole.right / 10:
        return whole
    letters = letters[(letters[:, LEFT] >= left) & (letters[:, RIGHT] <= right)]
    dark = ink.surround[:, left:right].mean(axis=1)
    top, bottom = _extent(foreign[:, columns].mean(axis=1), dark, letters[:, DOWN], rows)
    return Box(left, top, right, bottom) if bottom - top >= whole.bottom / 10 else whole


def _plain_but_not_paper(image: np.ndarray, paper: float) -> np.ndarray:
    """Backgrounds and colour patches, as opposed to pictures."""
    plain = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 16
    return plain & (image < 0.75 * paper)


def _extent(foreign: np.ndarray, dark: np.ndarray, letters: np.ndarray, middle: slice) -> tuple[int, int]:
    """Along one axis, the first places outward from the middle where the page has ended."""
    places = np.arange(len(foreign))
    before = np.searchsorted(np.sort(letters[:, 0]), places, "right")
    after = len(letters) - np.searchsorted(np.sort(letters[:, 1]), places)
    spare = np.where(dark > 0.9, min(LABEL_LETTERS, len(letters) // 3), 0)
    ended = (foreign > 0.5) | (dark > 0.9)
    centre = (middle.start + middle.stop) / 2
    starts = places[ended & (before <= spare) & (places < centre)]
    ends = places[ended & (after <= spare) & (places > centre)]
    return int(starts.max(initial=-1)) + 1, int(ends.min(initial=len(places)))


def _between_gutters(ink: Ink, rows: slice, paper: float) -> tuple[int, int]:
    """A facing page lies behind a shadow without text, and the edge of the scan cuts through its lines."""
    width, size = ink.view.box.right, round(ink.size)
    if not len(ink.pairs):
        return 0, width
    lefts, _, rights, _ = ink.boxes[ink.letters].T
    covering = np.cumsum(np.bincount(lefts, minlength=width + 1) - np.bincount(rights, minlength=width + 1))[:width]
    shade = np.median(cv2.erode(ink.view.image[rows][::4], np.ones((1, size + 1), np.uint8)), axis=0)
    shadow = (shade < 0.85 * paper) & (_sums(covering > 1, size // 2) == 0)
    # A sliver of a few letters needs no shadow to give it away.
    cut_off = _letters_at_edge(ink)
    sliver = _sums(np.bincount(cut_off, minlength=width), 4 * size) >= 8
    gutters = np.flatnonzero(shadow | (sliver & (_sums(covering > 1, size // 4) == 0)))

    before = np.searchsorted(cut_off, gutters)
    at_left, at_right = np.sum(cut_off < FACING_SHARE * width), np.sum(cut_off > (1 - FACING_SHARE) * width)
    if min(at_left, at_right) > max(at_left, at_right) / 3:  # a clipping, trimmed to its text on both sides
        return 0, width
    starts = gutters[(before >= max(4, 0.8 * at_left)) & (gutters < FACING_SHARE * width)]
    ends = gutters[(len(cut_off) - before >= max(4, 0.8 * at_right)) & (gutters > (1 - FACING_SHARE) * width)]
    return int(starts[0]) if len(starts) else 0, int(ends[-1]) if len(ends) else width


def _letters_at_edge(ink: Ink) -> np.ndarray:
    """From left to right, the places of the letters at the very end of the scan."""
    marks = np.flatnonzero((np.abs(ink.heights / ink.size - 1) < 0.5) & (ink.widths > ink.size / 4))
    x, y = ink.centres[marks].astype(int).T
    reach = round(ink.size / 2)  # a letter that touches a dark background becomes part of its edge
    beside = ink.boxes[marks][:, ACROSS] + [-reach, reach]
    outside = (beside < 0) | (beside >= ink.view.box.right)
    dark = ink.surround[y[:, None], beside.clip(0, ink.view.box.right - 1)] > 0
    return np.sort(x[(outside | dark).any(axis=1)])


def _sums(values: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(values, np.ones(2 * reach + 1))[reach : reach + len(values)]
