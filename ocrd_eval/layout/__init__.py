"""Finding regions, lines and their order. A network sees them, and geometry puts them together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import shapely

from ocrd_eval.document import Page, Region
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.arranging import Arrangement
from ocrd_eval.layout.given import complete, lacks_cells, lacks_lines
from ocrd_eval.layout.outlines import area_of, around
from ocrd_eval.layout.review import review
from ocrd_eval.layout.survey import Survey, survey_page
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
    survey = survey_page(view, area_of(view), guess=read is not None)
    right_to_left = None
    if read:
        read(replace(page, regions=_unordered(survey, view)))
        review(survey)
        right_to_left = (
            sum(len(trace.line.text) * (1 if trace.line.right_to_left else -1) for trace in survey.all_traces) > 0
        )
    found = Arrangement(page, view.orientation, right_to_left)
    found.add(survey)
    given = shapely.union_all([valid_shape(zone.polygon) for zone in page.zones])
    zones = [zone for zone in found.zones if zone.kind == "Table" or not given.intersects(valid_shape(zone.polygon))]
    return replace(
        page, regions=found.regions, zones=page.zones + zones, orientation=view.orientation or page.orientation
    )


def _unordered(survey: Survey, view: View) -> list[Region]:
    """All lines, in as few regions as their orientations allow."""
    lines = [trace.line for trace in survey.traces + survey.initials]
    region = Region(
        points=around([line.polygon for line in lines], survey.area) if lines else "",
        lines=lines,
        orientation=survey.view.orientation,
    )
    return [region, *(each for _, turned in survey.sideways for each in _unordered(turned, view))]
