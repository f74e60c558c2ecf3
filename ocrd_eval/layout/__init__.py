"""Finding regions and lines. Polygons are in page coordinates, valid, and inside their parents."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from ocrd_eval.document import Line, Region, format_points
from ocrd_eval.imaging.ink import Ink, find_ink, sketch
from ocrd_eval.imaging.lines import LEAST_SIDE
from ocrd_eval.imaging.orientation import measure_skew
from ocrd_eval.imaging.view import View, box_around, rotated
from ocrd_eval.layout.bend import measure_bend
from ocrd_eval.layout.finding import rows_of_block, rows_of_page
from ocrd_eval.layout.order import Placed, arrange
from ocrd_eval.layout.review import without_noise
from ocrd_eval.layout.rows import MarkRow
from ocrd_eval.shapes import largest_part, valid_shape

NOTABLE_SKEW = 0.3  # degrees


def find_regions(view: View) -> list[Region]:
    """The text regions of a page, with their lines, in reading order. Those of a skewed page carry its orientation."""
    ink = _level_ink(view)
    orientation = ink.view.orientation
    return _regions(_placed(_lines(ink, rows_of_page, _area(view)), orientation), orientation, view)


def reviewed(regions: list[Region], view: View) -> list[Region]:
    """The result of `find_regions` once its lines are read: without noise, and in the order of their script."""
    if not regions:
        return []
    found = [(line, region.kind == "drop-capital") for region in regions for line in region.lines]
    mirrored = sum(len(line.text) * (1 if line.right_to_left else -1) for line, _ in found) > 0
    orientation = view.orientation if regions[0].orientation is None else regions[0].orientation
    return _regions(without_noise(_placed(found, orientation, mirrored)), orientation, view)


def find_lines(view: View, region: Region, nested: Sequence[Region] = ()) -> list[Line]:
    """The lines of a region from top to bottom, without the text of those nested in it. `view` is the page's."""
    if len(region.polygon) < 3:
        return []
    view = view.of(region).inside(region.polygon, [part.polygon for part in nested if part.points])
    if min(view.image.shape) < LEAST_SIDE:
        return []
    lines = [line for line, _ in _lines(_level_ink(view), rows_of_block, valid_shape(region.polygon))]
    for number, line in enumerate(lines, 1):
        line.id = f"{region.id}_line{number:04}"
    return lines


def _level_ink(view: View) -> Ink:
    ink = sketch(view)
    skew = measure_skew(ink)
    return find_ink(ink.view.turned(view.orientation + skew, view.corners)) if abs(skew) >= NOTABLE_SKEW else ink


def _placed(found: list[tuple[Line, bool]], orientation: float, mirrored: bool = False) -> list[Placed]:
    mirror = np.array([-1 if mirrored else 1, 1])
    return [Placed(line, box_around(rotated(line.polygon, orientation) * mirror), initial) for line, initial in found]


def _regions(placed: list[Placed], orientation: float, view: View) -> list[Region]:
    regions, area = [], _area(view)
    for number, block in enumerate(arrange(placed), 1):
        lines = [each.line for each in block.lines]
        hull = shapely.multipoints([point for line in lines for point in line.polygon]).convex_hull
        region = Region(f"region{number:04}", points=_points(hull, area), lines=lines, kind=block.kind)
        region.orientation = None if orientation == view.orientation else round(orientation, 2)
        for place, line in enumerate(lines, 1):
            _rename(line, f"{region.id}_line{place:04}")
        regions.append(region)
    return regions


def _rename(line: Line, name: str) -> None:
    old = line.id
    for segment in line.walk():
        segment.id = name + segment.id.removeprefix(old)


def _area(view: View) -> shapely.Geometry:
    return valid_shape(view.limit or view.corners.tolist())


def _lines(ink: Ink, find_rows: Callable[[Ink], list[MarkRow]], area: shapely.Geometry) -> list[tuple[Line, bool]]:
    """The lines, and for each whether it is a drop capital."""
    bend = measure_bend(ink)
    found = []
    for row in find_rows(bend.flattened(ink) if bend else ink):
        outline = row.outline()
        if bend:
            outline = bend.restored(shapely.get_coordinates(shapely.Polygon(outline).segmentize(4 * ink.size)))
        if points := _points(valid_shape(ink.view.to_page(outline).round().tolist()), area):
            found.append((Line(points=points), row.initial))
    return found


def _points(shape: shapely.Geometry, area: shapely.Geometry) -> str:
    """The largest part of a shape within an area, as a valid polygon of four or more whole-numbered points."""
    if not area.covers(shape) or shape.geom_type != "Polygon":
        shape = largest_part(shapely.intersection(shape, area, grid_size=1))
    corners = shapely.get_coordinates(shape.exterior)[:-1].tolist() if shape.area else []
    return format_points(corners) if len(corners) >= 4 else ""
