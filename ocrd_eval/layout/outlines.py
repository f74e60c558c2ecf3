"""Polygons and baselines on the page. They are valid, whole-numbered, and inside their parents."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ocrd_eval.document import Line, format_points
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.network import MARK_STEP, Maps
from ocrd_eval.layout.tracing import CORE, RULE, Trace
from ocrd_eval.shapes import largest_part, valid_shape

# Margins in line heights, since the network knows a line's edges to a pixel or two.
SIDE_MARGIN, TOP_MARGIN, BOTTOM_MARGIN = 0.3, 0.06, 0.04
SMOOTH = 0.5  # pixels by which a curve may be straightened


def outlined(trace: Trace, maps: Maps, area: shapely.Geometry) -> Line:
    """Without points if it lies outside of the area."""
    wider = trace.between(trace.left - _margin(trace, maps, -1), trace.right + _margin(trace, maps, 1))
    curve = cv2.approxPolyDP(wider.curve.astype(np.float32), SMOOTH, False)[:, 0]
    up, down, base = trace.measures + np.array([TOP_MARGIN, BOTTOM_MARGIN, 0]) * trace.height
    shape = on_page(np.vstack([curve - (0, up), (curve + (0, down))[::-1]]), maps.view, area)
    if shape.is_empty:
        return Line()
    curve[[0, -1], 0] = trace.left, trace.right
    baseline = shapely.linestrings(maps.view.to_page(curve + (0, min(base, down - 1))).round())
    if not shape.covers(baseline):
        parts = shapely.get_parts(shapely.intersection(baseline, shape.buffer(-1)))
        baseline = max(parts, key=shapely.length, default=shapely.LineString())
    return Line(
        points=points_of(shape),
        baseline=format_points(shapely.get_coordinates(baseline).tolist()) if baseline.length else "",
    )


def _margin(trace: Trace, maps: Maps, side: int) -> float:
    """It stops before a rule, and halfway to the next line."""
    x, y = trace.curve[0 if side < 0 else -1] / MARK_STEP
    row = np.clip(round(y - 0.5), 0, len(maps.cores) - 1)
    reach = SIDE_MARGIN * trace.height / MARK_STEP
    columns = (x + side * (np.arange(round(2 * reach)) + 1.5)).astype(int).clip(0, maps.cores.shape[1] - 1)
    rules, cores = (
        np.flatnonzero(maps.rules_down[row, columns] > RULE),
        np.flatnonzero((maps.cores[row, columns] > CORE) & (maps.ends[row, columns] < 0.5)),
    )
    return MARK_STEP * float(min(reach, rules.min(initial=999) + 0.75, (cores.min(initial=999) + 1) / 2))


def on_page(polygon: np.ndarray, view: View, area: shapely.Geometry) -> shapely.Polygon:
    return within(valid_shape(view.to_page(polygon).round().tolist()), area)


def within(shape: shapely.Geometry, area: shapely.Geometry) -> shapely.Polygon:
    """The largest part of a shape in an area, if it has four corners or more."""
    if not area.covers(shape) or shape.geom_type != "Polygon":
        shape = largest_part(shapely.intersection(shape, area, grid_size=1))
    return shape if shape.area and len(shape.exterior.coords) > 4 else shapely.Polygon()


def around(outlines: Sequence[Sequence[tuple[int, int]]], area: shapely.Geometry) -> str:
    return points_of(within(shapely.multipoints(np.vstack(outlines)).convex_hull, area))


def fitted_around(lines: Sequence[Line], area: shapely.Geometry) -> str:
    """The outline of a region. It gives way where its text runs around a picture."""
    outlines = [line.polygon for line in lines]
    widths = np.array([np.ptp(outline, axis=0).max() for outline in outlines])
    if np.sum(widths < 0.8 * widths.max()) > 2:
        shapes = [shapely.Polygon(outline) for outline in outlines]
        reach = 2 * float(np.median(shapely.area(shapes) / widths))
        closed = shapely.union_all(shapely.buffer(shapely.envelope(shapes), reach, join_style="mitre"))
        closed = closed.buffer(-reach, join_style="mitre")
        if closed.geom_type == "Polygon":
            outline = shapely.Polygon(closed.exterior).intersection(shapely.MultiPolygon(shapes).convex_hull)
            outline = within(shapely.set_precision(outline.simplify(2).buffer(3, join_style="mitre"), 1), area)
            if outline.covers(shapes).all():
                return points_of(outline)
    return around(outlines, area)


def points_of(shape: shapely.Polygon) -> str:
    return format_points(shapely.get_coordinates(shape.exterior)[:-1].tolist())


def corners_of(box: np.ndarray) -> np.ndarray:
    return np.asarray(box)[[[0, 1], [2, 1], [2, 3], [0, 3]],]


def area_of(view: View) -> shapely.Geometry:
    area = valid_shape(view.limit or view.corners.round().tolist())
    shapely.prepare(area)
    return area
