"""What the network sees besides lines: rules, and areas such as pictures and tables."""

from __future__ import annotations

import cv2
import numpy as np
import shapely

from ocrd_eval.document import Box
from ocrd_eval.imaging.ink import Ink
from ocrd_eval.imaging.marks import find_marks, heights_of, widths_of
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.network import AREAS, CLASS_STEP, MARK_STEP, Maps
from ocrd_eval.layout.tracing import RULE

LEAST_RULE = 2.5  # line heights; a dash is shorter
RULE_GAP = 1.5  # line heights of a broken rule that are bridged
LEAST_PICTURE = 4  # line heights on its shorter side; what is smaller is an ornament
SIDEWAYS_GAP = 9  # cells of the map, the length of a word
MOST_ZONES = 1000  # of a kind on a page
# The least side of each area, in line heights.
LEAST_SIDES = {"picture": 1.2, "table": 2, "sideways": 0.7, "drop-capital": 0.9, "annotation": 1.2}


def find_areas(maps: Maps, name: str, height: float) -> list[np.ndarray]:
    """The boxes of all areas of a kind."""
    chances = maps.areas[AREAS.index(name)]
    if name == "sideways":  # a lone line shows only in patches, and a second look will drop a wrong guess
        area = cv2.morphologyEx((chances > 0.15).view(np.uint8), cv2.MORPH_CLOSE, np.ones((SIDEWAYS_GAP, 1), np.uint8))
    else:
        area = chances > 0.4
    labels, boxes, _ = find_marks(area, connectivity=4)
    sure = np.bincount(labels[chances > 0.6], minlength=len(boxes) + 1)[1:] > 0
    wanted = sure & (np.minimum(widths_of(boxes), heights_of(boxes)) * CLASS_STEP >= LEAST_SIDES[name] * height)
    return list(boxes[wanted][:MOST_ZONES] * float(CLASS_STEP))


def dark_pictures(ink: Ink, view: View, height: float) -> list[np.ndarray]:
    """Boxes on `view` around what is too dark to be paper and lies inside the page."""
    margin = max(ink.view.box) / 30
    boxes = _boxes_around(ink.surround)
    inside = np.hstack([boxes[:, :2], ink.view.box[2:] - boxes[:, 2:]]).min(axis=1) > margin
    return _large(boxes[inside], ink, view, height)


def halftones(ink: Ink, view: View, height: float) -> list[np.ndarray]:
    """Boxes on `view` around screened pictures. Dot leaders have more blank between their rows."""
    if not ink.screened.any():
        return []
    side = max(3, round(ink.size / 2))
    dots = cv2.morphologyEx(ink.mask(ink.screened), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return _large(_boxes_around(dots), ink, view, height)


def _boxes_around(mask: np.ndarray) -> np.ndarray:
    return find_marks(mask[::2, ::2].copy())[1] * 2


def _large(boxes: np.ndarray, ink: Ink, view: View, height: float) -> list[np.ndarray]:
    zoom = np.hypot(*view.transform[0, :2]) / np.hypot(*ink.view.transform[0, :2])
    large = boxes[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) * zoom > LEAST_PICTURE * height]
    outlines = (view.from_page(ink.view.to_page(Box(*box).polygon)) for box in large)
    return [np.concatenate([corners.min(axis=0), corners.max(axis=0)]) for corners in outlines]


def united(boxes: list[np.ndarray]) -> list[np.ndarray]:
    """One box for those that overlap."""
    shapes = shapely.union_all([shapely.box(*box) for box in boxes])
    return list(shapely.bounds(shapely.get_parts(shapes)))


def find_rules(chances: np.ndarray, height: float) -> list[np.ndarray]:
    """Rules that run across the map, each as points from left to right."""
    reach = round(RULE_GAP * height / MARK_STEP) | 1
    mask = (chances > RULE).astype(np.uint8)
    labels, boxes, _ = find_marks(cv2.dilate(mask, np.ones((1, reach), np.uint8)))
    rules = []
    for label in 1 + np.flatnonzero(widths_of(boxes) - reach > LEAST_RULE * height / MARK_STEP)[:MOST_ZONES]:
        left, top, right, bottom = boxes[label - 1]
        window = np.s_[top:bottom, left:right]
        ys, xs = np.nonzero((labels[window] == label) & (mask[window] > 0))
        _, knots = np.unique(xs // (4 * reach), return_inverse=True)
        x, y = (np.bincount(knots, values) / np.bincount(knots) + 0.5 for values in (xs, ys))
        points = np.vstack([(xs.min(), y[0]), np.column_stack([x, y]), (xs.max() + 1, y[-1])])
        rules.append((points + (left, top)) * MARK_STEP)
    return rules


def holds(box: np.ndarray, x: float, y: float) -> bool:
    return bool(box[0] <= x <= box[2] and box[1] <= y <= box[3])
