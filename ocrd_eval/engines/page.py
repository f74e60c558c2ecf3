"""Recognizing a whole page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ocrd_eval.document import Line, Page, Region
from ocrd_eval.engines.words import fill_line
from ocrd_eval.imaging.lines import cut_page

if TYPE_CHECKING:
    from ocrd_eval.engines.base import Engine
    from ocrd_eval.imaging.view import View


def recognize_page(page: Page, view: View, engine: Engine, level: str = "word") -> Page:
    """A new page with the given regions and lines, or found ones where there are none, and nothing but our text."""

    def fill(segmented: Page) -> None:
        lines = list(cut_page(segmented, view, engine.cut))
        reader = engine.suited_to([line_view.image for _, line_view in lines])
        for line, line_view in lines:
            fill_line(line, reader.read(line_view.image) if line_view.image.size else [], line_view, level)

    return transcribe(page, view, fill, level)


def transcribe(page: Page, view: View, fill: Callable[[Page], None], level: str) -> Page:
    """All of recognition but the reading: `fill` gives the lines of the segmented page their text."""
    bare = not page.regions
    page = _segmented(without_text(page), view)
    fill(page)
    if bare:
        from ocrd_eval.layout import reviewed

        page.regions = reviewed(page.regions, view)
    for region in page.regions:
        _sum_up(region, level)
    return page


def without_text(page: Page) -> Page:
    """A copy with the regions and lines alone. Words go too, since their boxes tell where the spaces are."""

    def bare_line(line: Line) -> Line:
        return replace(line, text="", confidence=None, alternatives=(), words=[])

    regions = [
        replace(region, text="", confidence=None, alternatives=(), lines=[bare_line(line) for line in region.lines])
        for region in page.regions
    ]
    return replace(page, regions=regions)


def _segmented(page: Page, view: View) -> Page:
    unlined = [region for region in page.regions if region.points and not region.lines]
    if unlined or not page.regions:
        from ocrd_eval import layout

        for region in unlined:
            region.lines = layout.find_lines(view, region, [part for part in page.regions if part.parent == region.id])
        if not page.regions:
            page.regions = layout.find_regions(view)
            page.orientation = view.orientation or page.orientation
    return page


def _sum_up(region: Region, level: str) -> None:
    read = [line for line in region.lines if line.text]
    region.text = region.joined_parts()
    if read:
        length = sum(len(line.text) for line in read)
        region.confidence = sum(len(line.text) * (line.confidence or 0) for line in read) / length
        region.right_to_left = 2 * sum(len(line.text) for line in read if line.right_to_left) > length
    if level == "region":
        for line in read:
            line.text, line.confidence = "", None
