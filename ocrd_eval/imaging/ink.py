"""Telling print from paper, and measuring it. Sizes follow the letters, never the resolution that a file claims."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ocrd_eval.imaging.load import Gray
from ocrd_eval.imaging.marks import RIGHT, centres_of, find_marks, heights_of, widths_of
from ocrd_eval.imaging.view import View, gray_below

PALEST_INK = 215  # on paper of 255; anything paler is grain or shows through from the back
DARKEST_PAPER = 0.4  # of the paper's usual brightness
GOOD_PAPER, GOOD_CONTRAST = 180, 0.5  # a gray, and the share of it that the darkest print takes away
MOST_GAIN = 3.5  # more would make print of the paper's grain
FAINT, FAINT_GAIN = "faint", 2  # the feature of a view so pale that its print may be the back showing through
SKETCH_SIDE = 1501  # pixels; the first try is smaller than this
CELL = 32  # pixels; the squares in which dots are counted
SMALL_LETTER, GOOD_LETTER = 10, 13  # heights in pixels; smaller letters run into each other, larger ones cost time


@dataclass(frozen=True)
class Ink:
    """The connected marks on a view. Row n of each array is the mark with label n + 1."""

    view: View
    even: Gray  # the image as on evenly white paper
    level: int  # ink is what is no brighter in `even`
    labels: np.ndarray
    boxes: np.ndarray
    areas: np.ndarray
    clear: np.ndarray  # whether it is as dark as print, and apart from the scanner's background
    screened: np.ndarray  # whether it lies among the dots of a halftone
    surround: Gray  # 1 where it is too dark to be paper

    @cached_property
    def widths(self) -> np.ndarray:
        return widths_of(self.boxes)

    @cached_property
    def heights(self) -> np.ndarray:
        return heights_of(self.boxes)

    @cached_property
    def centres(self) -> np.ndarray:
        return centres_of(self.boxes)

    @cached_property
    def size(self) -> float:
        """The height of a usual letter, or 0 without any. Specks weigh little, and pictures no more than a letter."""
        short, long = np.minimum(self.widths, self.heights), np.maximum(self.widths, self.heights)
        shaped = self.clear & (short >= 2) & (self.heights >= 4) & (long < 10 * short)
        heights = self.heights[shaped & ~_is_dot(self.boxes, self.areas)]
        if not len(heights):
            return 0.0
        heights = np.sort(heights)
        weights = np.cumsum(np.minimum(heights, np.percentile(heights, 90)))
        return float(heights[np.searchsorted(weights, weights[-1] / 2)])

    @cached_property
    def letters(self) -> np.ndarray:
        """Whether a mark has the size of a letter, or of a few that touch."""
        tall_enough = self.heights >= 0.55 * self.size
        return self.clear & tall_enough & (self.heights <= 3 * self.size) & (self.widths <= 12 * self.size)

    @cached_property
    def pairs(self) -> np.ndarray:
        """Letters that stand side by side, as rows of a left and a right index."""
        left = np.flatnonzero(self.letters)
        xs = self.boxes[left, RIGHT, None] + np.arange(max(1, round(self.size)))
        ys = self.centres[left, 1:].astype(int)
        seen = self.labels[ys, xs.clip(max=self.labels.shape[1] - 1)] * (xs < self.labels.shape[1])
        right = seen[np.arange(len(left)), (seen > 0).argmax(axis=1)] - 1
        return np.column_stack([left, right])[(right >= 0) & self.letters[right]]

    def boxes_on(self, view: View) -> np.ndarray:
        """For a view of the same page at another scale, and turned by little."""
        return view.from_page(self.view.to_page(self.boxes.reshape(-1, 2))).reshape(-1, 4)

    def mask(self, chosen: np.ndarray) -> Gray:
        mask = self.labels > 0
        mask[mask] = chosen[self.labels[mask] - 1]  # most pixels are paper, and need no looking up
        return mask.view(np.uint8)


def find_ink(view: View) -> Ink:
    even, surround = _evened(view.image)
    level, core = _ink_levels(even, surround)
    labels, boxes, areas = find_marks(even <= level)
    clear = np.zeros(len(boxes) + 1, bool)
    clear[labels[even <= core]] = True
    clear[labels[surround > 0]] = False
    screened = _in_halftone(boxes, areas)
    return Ink(view, even, level, labels, boxes, areas, clear[1:] & ~screened, screened, surround)


def _is_dot(boxes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    short, long = np.sort([widths_of(boxes), heights_of(boxes)], axis=0)
    return (areas >= 4) & (areas >= 0.6 * short * long) & (long <= 1.5 * short) & (long <= 8)


def _in_halftone(boxes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Marks where there is hardly anything but dots, and many of them: a screened picture."""
    x, y = (centres_of(boxes) // CELL).astype(int).T
    dots, others = np.zeros((2, y.max(initial=0) + 1, x.max(initial=0) + 1), int)
    is_dot = _is_dot(boxes, areas)
    np.add.at(dots, (y, x), is_dot)
    np.add.at(others, (y, x), ~is_dot & (areas >= 4))
    screened = ((dots >= 8) & (dots > 4 * others)).view(np.uint8)
    return cv2.morphologyEx(np.pad(screened, 2), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))[y + 2, x + 2] > 0


def _dark_on_light(view: View) -> View:
    """Inverts a negative, as microfilm gives: what stands out from its dark surroundings is light."""
    step = max(1, max(view.box) // 300)
    sample = np.ascontiguousarray(view.image[::step, ::step])
    if gray_below(sample, 0.5) > 127:
        return view
    contrast = (sample.astype(np.float32) - cv2.medianBlur(sample, 9)) ** 3
    negative = contrast[contrast > 0].sum() > -4 * contrast[contrast < 0].sum()
    return replace(view, image=255 - view.image) if negative else view


def legible(view: View) -> View:
    """Dark on light, with pale print made darker and dim paper brighter."""
    view = _dark_on_light(view)
    step = 1 + max(view.box) // 700
    sample = np.ascontiguousarray(view.image[::step, ::step])
    even, surround = _evened(sample)
    if surround.all():
        return view
    paper = max(1, gray_below(sample, 0.75, 1 - surround))
    contrast = 1 - gray_below(even, 0.001, 1 - surround) / 255
    gain = np.clip(GOOD_CONTRAST / max(contrast, 0.01), 1, MOST_GAIN)
    levels = max(paper, GOOD_PAPER) * (1 - gain * (1 - np.arange(256) / paper))
    if gain == 1 and paper >= GOOD_PAPER:
        return view
    features = (*view.features, FAINT) if gain > FAINT_GAIN else view.features
    return replace(view, image=cv2.LUT(view.image, levels.clip(0, 255).astype(np.uint8)), features=features)


def sketch(view: View) -> Ink:
    """The ink on a reduced copy that still shows single letters."""
    view = _dark_on_light(view)
    step = 1 + max(view.box) // SKETCH_SIDE
    ink = find_ink(view.reduced(step))
    if ink.size >= 2 * GOOD_LETTER and len(ink.pairs) > 100:
        return find_ink(view.reduced(int(step * ink.size / GOOD_LETTER)))
    while step > 1 and 0 < ink.size < SMALL_LETTER:
        step = max(1, int(step * ink.size / GOOD_LETTER))
        ink = find_ink(view.reduced(step))
    return ink


def legible_ink(view: View) -> tuple[View, Ink]:
    """The legible view and its sketch. They are kept with the view, as layout and estimate both ask for them."""
    if not view.found:
        view.found.append((shown := legible(replace(view)), sketch(shown)))
    return view.found[0]


def binarized(view: View) -> Gray:
    even, surround = _evened(_dark_on_light(view).image)
    level, _ = _ink_levels(even, surround)
    return cv2.threshold(even, level, 255, cv2.THRESH_BINARY)[1]


def _evened(image: Gray) -> tuple[Gray, Gray]:
    """Divides by the paper's own brightness, which takes out stains, shadows and the scanner's background."""
    step = max(3, max(image.shape) // 320)  # what is dark for 9 steps across is no stroke of a letter
    paper = cv2.morphologyEx(cv2.blur(image, (3, 3))[::step, ::step], cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    darkest = DARKEST_PAPER * gray_below(paper, 0.85)
    paper = cv2.resize(paper, image.shape[::-1], interpolation=cv2.INTER_LINEAR)
    surround = (paper < darkest).view(np.uint8)
    even = cv2.divide(image, paper, scale=255)
    return cv2.max(even, surround * np.uint8(255)), cv2.dilate(surround, np.ones((3, 3), np.uint8))


def _ink_levels(even: Gray, surround: Gray) -> tuple[int, int]:
    """Where ink begins, and how dark a printed mark gets somewhere."""
    sample = even[::2, ::2][surround[::2, ::2] == 0]
    if not sample.size:
        return 0, 0
    level = min(PALEST_INK, int(cv2.threshold(sample, 0, 255, cv2.THRESH_OTSU)[0]))
    dark = sample[sample <= level]
    level = max(level, 127) if dark.size and not dark.any() else level  # an image that is bilevel already
    return level, round((level + dark.mean()) / 2) if dark.size else 0
