"""Finding regions, lines and their order. A network sees them, and geometry puts them together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import shapely

from ocrd_eval.document import Page, Region
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.completion import complete, lacks_cells, lacks_lines
from ocrd_eval.layout.elements import PageElements, find_elements
from ocrd_eval.layout.filtering import drop_noise
from ocrd_eval.layout.outlines import area_of, around
from ocrd_eval.layout.regions import RegionBuilder
from ocrd_eval.shapes import valid_shape


def segment_page(page: Page, view: View, read: Callable[[Page], None] | None = None) -> Page:
    """The page with whatever it lacks of regions, cells and lines.

    `read` gives the lines of a page their text. On a page without regions, the text then tells noise from print, and
    in which direction the columns run.
    """
    has_empty_table = any(lacks_cells(zone, page) for zone in page.zones)
    if page.regions or has_empty_table:
        if has_empty_table or any(map(lacks_lines, page.regions)):
            page = complete(page, view)
        if read:
            read(page)
        return page
    elements = find_elements(view, area_of(view), guess=read is not None)
    right_to_left = None
    if read:
        read(replace(page, regions=_unordered(elements)))
        drop_noise(elements)
        right_to_left = (
            sum(len(trace.line.text) * (1 if trace.line.right_to_left else -1) for trace in elements.all_traces) > 0
        )
    found = RegionBuilder(page, view.orientation, right_to_left)
    found.add(elements)
    given = shapely.union_all([valid_shape(zone.polygon) for zone in page.zones])
    zones = [zone for zone in found.zones if zone.kind == "Table" or not given.intersects(valid_shape(zone.polygon))]
    return replace(
        page, regions=found.regions, zones=page.zones + zones, orientation=view.orientation or page.orientation
    )


def _unordered(elements: PageElements) -> list[Region]:
    """All lines, in as few regions as their orientations allow."""
    lines = [trace.line for trace in elements.traces + elements.initials]
    region = Region(
        points=around([line.polygon for line in lines], elements.area) if lines else "",
        lines=lines,
        orientation=elements.view.orientation,
    )
    passages = (each for _, turned in elements.sideways for each in (turned, turned.overturned) if each)
    return [region, *(each for passage in passages for each in _unordered(passage))]
