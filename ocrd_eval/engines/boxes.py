"""Where glyphs and words are. A network marks a sliver of each letter; the ink around it gives the rest."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import cv2
import numpy as np
import shapely

from ocrd_eval.document import Box, format_points, parse_points

if TYPE_CHECKING:
    from ocrd_eval.engines.base import Symbol
    from ocrd_eval.imaging.lines import LineView

FAR = 1e9


def glyph_boxes(glyphs: Sequence[Symbol], view: LineView) -> np.ndarray:
    """Left, top, right and bottom of each glyph's ink, in the line image as it was before straightening."""
    height, width = view.image.shape
    ink = cv2.threshold(view.image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    amounts = cv2.reduce(ink, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)
    centres = np.clip([(glyph.left + glyph.right) / 2 for glyph in glyphs], 0, width - 1).astype(int)
    order = centres.argsort(kind="stable")
    starts = _borders(cv2.GaussianBlur(amounts, (0, 1), height / 20)[0], centres[order].tolist())
    columns, upright = np.arange(width), cv2.transpose(ink)
    top, bottom = upright.argmax(axis=1), height - cv2.flip(upright, 1).argmax(axis=1)
    column_boxes = np.column_stack([columns, top + view.lift, columns + 1, bottom + view.lift])
    column_boxes[amounts[0] == 0] = FAR, FAR, -FAR, -FAR
    boxes = np.empty((len(glyphs), 4))
    boxes[order] = union(column_boxes, starts)
    for index in np.flatnonzero(boxes[:, 0] == FAR):  # no ink there
        boxes[index] = centres[index], 0.4 * height, centres[index] + 1, 0.6 * height
    return boxes


def _borders(amounts: np.ndarray, centres: list[int]) -> list[int]:
    """The first column of each glyph: where there is least ink since the one before."""
    return [0, *(left + int(amounts[left : right + 1].argmin()) for left, right in pairwise(centres))]


def union(boxes: np.ndarray, starts: Sequence[int]) -> np.ndarray:
    """One box around each run of boxes."""
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])


def outlines(boxes: np.ndarray, view: LineView, parents: Sequence[str], owners: Sequence[int]) -> list[str]:
    """PAGE's points for boxes of the line image: valid, in whole pixels, and cut to `parents[owners[n]]`."""
    boxes = np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], boxes[:, :2] + 2)])
    corners = view.to_page(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))
    shapes = shapely.polygons(np.maximum(0, corners).round())
    areas = np.array([_area(points) for points in parents])[list(owners)]
    shapely.prepare(areas)
    for index in np.flatnonzero(~(shapely.is_valid(shapes) & shapely.covers(areas, shapes))):
        shapes[index] = _inside(shapes[index], areas[index])
    points, indices = shapely.get_coordinates(shapes, return_index=True)
    rings = np.split(points, np.flatnonzero(np.diff(indices)) + 1)
    return [format_points(ring[: max(4, len(ring) - 1)].tolist()) for ring in rings]  # PAGE wants four points


def _area(points: str) -> shapely.Geometry:
    polygon = parse_points(points)
    area = shapely.polygons(np.maximum(0, polygon)) if len(polygon) > 2 else shapely.Polygon()
    if not area.is_valid:
        area = shapely.make_valid(area).buffer(0)
    return area if area.area else shapely.box(*np.maximum(0, Box.around(polygon)) + [0, 0, 1, 1])


def _inside(shape: shapely.Geometry, area: shapely.Geometry) -> shapely.Polygon:
    part = _largest(shapely.intersection(shape if shape.is_valid else shape.envelope, area))
    if part is not None:
        rounded = shapely.polygons(shapely.get_coordinates(part.exterior).round())
        part = rounded if rounded.is_valid else _largest(shapely.set_precision(part, 1))
    if part is None:  # the box lies beside its parent: one pixel where that is nearest
        x, y = np.floor(shapely.get_coordinates(shapely.shortest_line(area, shape.centroid))[0])
        return shapely.box(x, y, x + 1, y + 1)
    return shapely.polygons(part.exterior)


def _largest(geometry: shapely.Geometry) -> shapely.Polygon | None:
    part = (
        geometry
        if geometry.geom_type == "Polygon"
        else max(shapely.get_parts(geometry), key=shapely.area, default=None)
    )
    return part if part is not None and part.area else None
