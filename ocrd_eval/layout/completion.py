"""Lines for regions that have none, and cells for tables that have none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from ocrd_eval.document import Line, Page, Region, Zone, parse_points
from ocrd_eval.imaging.ink import legible, sketch
from ocrd_eval.imaging.lines import LEAST_SIDE
from ocrd_eval.imaging.marks import box_of
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.elements import PageElements, find_elements
from ocrd_eval.layout.outlines import area_of, on_page, outlined, points_of
from ocrd_eval.layout.regions import RegionBuilder, name_lines
from ocrd_eval.layout.tracing import Trace, in_rows, joined
from ocrd_eval.shapes import valid_shape

OWN_SHARE = 0.3  # of a line or of a region's width: with less, the line only reaches in from outside
SAME_LINE = 0.4  # of a found line's area under given lines; the outlines of neighbours overlap by less


def lacks_lines(region: Region) -> bool:
    return len(region.polygon) > 2 and not region.lines


def lacks_cells(zone: Zone, page: Page) -> bool:
    if zone.kind != "Table" or len(zone.polygon) < 3:
        return False
    shape = valid_shape(zone.polygon)
    inside = (shape.contains(valid_shape(region.polygon).centroid) for region in page.regions)
    return not any(region.cell and region.cell.table == zone.id for region in page.regions) and not any(inside)


def complete(page: Page, view: View) -> Page:
    """The whole page is analysed once, since the network tells more from a line's surroundings."""
    elements = find_elements(view, area_of(view))
    regions, is_new = [replace(region) for region in page.regions], _not_among(page.lines)
    for region in filter(lacks_lines, regions):
        holes = [part.polygon for part in regions if part.parent == region.id and len(part.polygon) > 2]
        shape = valid_shape(region.polygon).difference(shapely.union_all([valid_shape(hole) for hole in holes]))
        level = not region.images and abs((region.orientation or view.orientation) - elements.view.orientation) < 3
        lines = _lines(elements, shape, region) if level and region.kind != "drop-capital" else []
        lines = lines or _lines_alone(view.of(region).inside(region.polygon, holes), shape, region)
        region.lines = list(filter(is_new, lines))
        name_lines(region)
    cells = RegionBuilder(page, view.orientation)
    for table in (zone for zone in page.zones if lacks_cells(zone, page)):
        shape, start = valid_shape(table.polygon), len(cells.regions)
        for seen in (elements, *(turned for _, turned in elements.sideways)):
            if traces := [trace for trace in _outlined(_inside(seen, shape), seen, shape) if is_new(trace.line)]:
                cells.add_cells(table, traces, replace(seen, area=shape), right_to_left=False)
        place = _place_of(shape, regions)
        regions[place:place] = cells.regions[start:]
    return replace(page, regions=regions)


def _not_among(given: Sequence[Line]) -> Callable[[Line], bool]:
    """eScriptorium keeps lines that are linked to no region in a block of their own, on top of the empty regions."""
    outlines = shapely.union_all([valid_shape(line.polygon) for line in given if line.points])
    bare = (parse_points(line.baseline) for line in given if not line.points)
    baselines = shapely.MultiLineString([points for points in bare if len(points) > 1])

    def is_new(line: Line) -> bool:
        shape = valid_shape(line.polygon)
        left, top, right, bottom = shape.bounds
        on_baseline = shape.intersection(baselines).length > SAME_LINE * max(right - left, bottom - top)
        return not on_baseline and shape.intersection(outlines).area <= SAME_LINE * shape.area

    return is_new


def _lines(elements: PageElements, shape: shapely.Geometry, region: Region) -> list[Line]:
    """A region is one column, so what is level in it is one line. Its drop capital comes first."""
    outline = valid_shape(region.polygon)
    rows = [joined(row) for row in in_rows(_inside(elements, shape))]
    lines = [trace.line for trace in _outlined(rows, elements, outline)]
    initials = [valid_shape(trace.line.polygon) for trace in elements.initials]
    own = [initial for initial in initials if lines and initial.intersection(shape).area > 0.8 * initial.area]
    turned = [line for _, passage in elements.sideways for line in _lines(passage, shape, region)]
    first = [
        Line(points=points_of(on_page(shapely.get_coordinates(initial), View(elements.view.image), outline)))
        for initial in own[:1]
    ]
    return [line for line in first + lines + turned if line.points]


def _lines_alone(view: View, shape: shapely.Geometry, region: Region) -> list[Line]:
    """From a view of nothing but the region. If that shows no line either, its ink is taken for one."""
    if min(view.image.shape) < LEAST_SIDE or shape.is_empty:
        return []
    framed = view.turned(view.orientation, view.corners, margin=min(view.image.shape) // 4 + 8)
    if region.kind != "drop-capital" and (
        lines := _lines(find_elements(framed, valid_shape(region.polygon)), shape, region)
    ):
        return lines
    ink = sketch(legible(framed))
    if not ink.letters.any():
        return []
    box = np.array(box_of(ink.boxes[ink.letters]).polygon) + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 2
    points = points_of(on_page(box, ink.view, valid_shape(region.polygon)))
    return [Line(points=points)] if points else []


def _inside(elements: PageElements, shape: shapely.Geometry) -> list[Trace]:
    """The parts of lines that lie in a shape of the page."""
    if shape.is_empty:
        return []
    shape = shapely.transform(shape, elements.view.from_page)
    left, top, right, bottom = shape.bounds
    parts = []
    for trace in elements.traces:
        if trace.left < right and trace.right > left and top - trace.height < trace.middle < bottom + trace.height:
            part = shapely.intersection(shapely.linestrings(trace.curve), shape)
            if part.length > OWN_SHARE * min(trace.width, right - left):
                parts.append(trace.between(part.bounds[0], part.bounds[2]))
    return parts


def _outlined(traces: list[Trace], elements: PageElements, area: shapely.Geometry) -> list[Trace]:
    for trace in traces:
        trace.line = outlined(trace, elements.maps, area)
    return [trace for trace in traces if trace.line.points]


def _place_of(table: shapely.Geometry, regions: list[Region]) -> int:
    """After the last region that stands above it."""
    left, top, right, _ = table.bounds
    boxes = enumerate((region.box for region in regions), 1)
    return max(
        (number for number, box in boxes if box and box.top < top and box.left < right and box.right > left), default=0
    )
