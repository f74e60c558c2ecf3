"""Finding regions and lines. Polygons are in page coordinates, valid, and inside their parents."""

from __future__ import annotations

import numpy as np
import shapely

from ocrd_eval.document import Box, Line, Region, format_points
from ocrd_eval.engines.layout.mending import rows_of_block, rows_of_page
from ocrd_eval.engines.layout.order import Placed, arrange
from ocrd_eval.engines.layout.review import legible
from ocrd_eval.engines.layout.rows import Row
from ocrd_eval.imaging.ink import find_ink, sketch
from ocrd_eval.imaging.orientation import measure_skew, straightened
from ocrd_eval.imaging.view import View, box_around, rotated

NOTABLE_SKEW = 0.3  # degrees


def find_regions(view: View) -> list[Region]:
    """The text regions of a page, with their lines, in reading order."""
    ink = sketch(view)
    skew = measure_skew(ink)
    ink = straightened(ink, skew if abs(skew) >= NOTABLE_SKEW else 0)
    area = _area(view)
    found = [(_line(row, ink.view, area), row.initial) for row in rows_of_page(ink)]
    return _regions([pair for pair in found if pair[0].points], ink.view.orientation, view, mirrored=False)


def reviewed(regions: list[Region], view: View) -> list[Region]:
    """The result of `find_regions` once its lines are read: without noise, and in the order of their script."""
    found = [(line, region.kind == "drop-capital") for region in regions for line in region.lines]
    found = [pair for pair, keep in zip(found, legible([line for line, _ in found]), strict=True) if keep]
    if not found:
        return []
    mirrored = sum(len(line.text) * (1 if line.right_to_left else -1) for line, _ in found) > 0
    orientation = view.orientation if regions[0].orientation is None else regions[0].orientation
    return _regions(found, orientation, view, mirrored)


def find_lines(view: View, region: Region) -> list[Line]:
    """The lines of a region from top to bottom. `view` is the page's."""
    if len(region.polygon) < 3:
        return []
    view = view.of(region).inside(region.polygon)
    if min(view.image.shape) < 4:
        return []
    ink = sketch(view)
    area = shapely.make_valid(shapely.Polygon(region.polygon))
    lines = [line for row in rows_of_block(ink) if (line := _line(row, ink.view, area)).points]
    for number, line in enumerate(lines, 1):
        line.id = f"{region.id}_line{number:04}"
    return lines


def _regions(found: list[tuple[Line, bool]], orientation: float, view: View, mirrored: bool) -> list[Region]:
    mirror = np.array([-1 if mirrored else 1, 1])
    placed = [Placed(line, box_around(rotated(line.polygon, orientation) * mirror), big) for line, big in found]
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
    return shapely.make_valid(shapely.Polygon(view.limit if len(view.limit) else view.corners))


def _line(row: Row, view: View, area: shapely.Geometry) -> Line:
    return Line(points=_points(shapely.Polygon(view.to_page(row.outline())), area))


def _points(shape: shapely.Geometry, area: shapely.Geometry) -> str:
    """The largest part of a shape within an area, as a valid polygon of four or more whole-numbered points."""
    parts = shapely.get_parts(shapely.intersection(shapely.make_valid(shape).buffer(0), area.buffer(0), grid_size=1))
    largest = max(parts, key=lambda part: part.area, default=None)
    if largest is None or not largest.area or len(largest.exterior.coords) < 5:
        return ""
    return format_points(largest.exterior.coords[:-1])
