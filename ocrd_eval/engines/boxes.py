"""Where glyphs and words are. A network marks a sliver of each letter; the ink around it gives the rest."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import cv2
import numpy as np
import shapely

from ocrd_eval.document import Box, parse_points
from ocrd_eval.shapes import largest_part, valid_shape

if TYPE_CHECKING:
    from ocrd_eval.imaging.lines import LineView

STRICTNESS = 60  # how much ink counts against distance
LEEWAY = 0.15  # of the line's height, as are the next
NARROWEST = 0.06  # word or glyph
WIDEST_GAP = 0.5  # a wider one speaks no more for a border
CROSSING = 0.1  # a border through ink costs as if there were so much more of it

Extent = tuple[float, float]  # left and right, as an engine gives them


class InkColumns:
    """The columns of a line image that have ink. A span is a range of them."""

    def __init__(self, view: LineView) -> None:
        self._height = height = len(view.image)
        inked = cv2.threshold(view.image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        amounts = cv2.reduce(inked, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0]
        columns = np.flatnonzero(amounts) if amounts.any() else np.arange(len(amounts))
        top, bottom = _first_rows(inked) + view.lift, height - _first_rows(inked[::-1]) + view.lift
        self._boxes = np.column_stack([columns, top[columns], columns + 1, bottom[columns]])
        self.whole = range(len(columns))
        # A border in front of each column: where it would lie, and what speaks against it.
        gaps, amounts = np.diff(columns, prepend=columns[0] - 1) - 1, amounts[columns]
        self._places = columns - gaps / 2
        crossed = np.minimum(amounts, np.roll(amounts, 1))
        self._costs = STRICTNESS * np.where(gaps, -np.minimum(gaps / height, WIDEST_GAP), CROSSING + crossed / height)

    def divide(self, span: range, extents: Sequence[Extent]) -> list[range]:
        """Share a span among words or glyphs: borders go through gaps or thin ink, near where the engine saw them."""
        if len(span) < len(extents) or len(extents) == 1:
            return [span] * len(extents)
        order = sorted(range(len(extents)), key=lambda index: sum(extents[index]))
        sides = np.array([(extents[one][1], extents[other][0]) for one, other in pairwise(order)])
        leeway = LEEWAY * self._height + np.abs(np.diff(sides)) / 4
        distances = (self._places[span.start : span.stop] - sides.mean(axis=1, keepdims=True)) / leeway
        narrowest = max(1, min(round(NARROWEST * self._height), len(span) // len(extents)))
        borders = _cheapest_borders(self._costs[span.start : span.stop] + distances**2, narrowest)
        shares = dict(zip(order, (span[start:end] for start, end in pairwise([0, *borders, len(span)])), strict=True))
        return [shares[index] for index in range(len(extents))]

    def boxes(self, spans: Sequence[range]) -> np.ndarray:
        """Left, top, right and bottom of each span, in the line image as it was before straightening."""
        edges = [edge for span in spans for edge in (span.start, span.stop)]
        columns = np.vstack([self._boxes, self._boxes[-1:]])  # so that the last edge is an index too
        return np.hstack([np.minimum.reduceat(columns[:, :2], edges), np.maximum.reduceat(columns[:, 2:], edges)])[::2]


def _first_rows(inked: np.ndarray) -> np.ndarray:
    """For each column, the first row with ink. NumPy finds it fastest along a row of booleans."""
    return cv2.transpose(inked).view(bool).argmax(axis=1)


def _cheapest_borders(costs: np.ndarray, apart: int) -> list[int]:
    """A column for each row of costs, each at least `apart` after the one before and from both ends."""
    costs[:, :apart] = np.inf
    for earlier, row in pairwise(costs):
        row[apart:] += np.minimum.accumulate(earlier[:-apart])
    borders = [costs.shape[1]]
    for row in costs[::-1]:
        borders.append(int(row[: borders[-1] - apart + 1].argmin()))
    return borders[:0:-1]


def outlines(boxes: np.ndarray, view: LineView, parents: Sequence[str], owners: Sequence[int]) -> list[str]:
    """PAGE's points for boxes of the line image: valid, in whole pixels, and cut to `parents[owners[n]]`."""
    boxes = np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], boxes[:, :2] + 2)])
    corners = view.to_page(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))
    shapes = shapely.polygons(np.maximum(0, corners).round())
    areas = np.array([_area(points) for points in parents])[list(owners)]
    shapely.prepare(areas)
    astray = ~(shapely.is_valid(shapes) & shapely.covers(areas, shapes))
    if astray.any():
        shapes[astray] = _inside(shapes[astray], areas[astray])
    points = [f"{x},{y}" for x, y in shapely.get_coordinates(shapes).astype(int).tolist()]
    edges = accumulate(shapely.get_num_coordinates(shapes).tolist(), initial=0)
    return [" ".join(points[start : max(start + 4, end - 1)]) for start, end in pairwise(edges)]  # PAGE wants four


def _area(points: str) -> shapely.Geometry:
    polygon = parse_points(points)
    area = valid_shape(np.maximum(0, polygon).tolist())
    return area if area.area else shapely.box(*np.maximum(0, Box.around(polygon)) + [0, 0, 1, 1])


def _inside(shapes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    parts = shapely.intersection(np.where(shapely.is_valid(shapes), shapes, shapely.envelope(shapes)), areas)
    rounded = shapely.transform(parts, np.round)
    plain = (shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & (shapely.get_num_interior_rings(parts) == 0)
    for index in np.flatnonzero(~(plain & shapely.is_valid(rounded) & (shapely.area(rounded) > 0))):
        rounded[index] = _repaired(parts[index], shapes[index], areas[index])
    return rounded


def _repaired(part: shapely.Geometry, shape: shapely.Geometry, area: shapely.Geometry) -> shapely.Polygon:
    """For a part that is in pieces, empty, or spoiled by rounding."""
    if snapped := largest_part(shapely.set_precision(largest_part(part), 1)):
        return shapely.polygons(snapped.exterior)
    x, y = np.floor(shapely.get_coordinates(shapely.shortest_line(area, shape.centroid))[0])
    return shapely.box(x, y, x + 1, y + 1)
