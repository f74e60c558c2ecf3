"""Recognizing a whole page."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from ocrd_eval.document import Line, Page, Region
from ocrd_eval.engines.words import fill_line
from ocrd_eval.imaging.lines import cut_page
from ocrd_eval.imaging.marks import without_leaders

if TYPE_CHECKING:
    from ocrd_eval.engines.base import Engine, Symbol
    from ocrd_eval.imaging.view import View

WELL_READ = 0.97  # the mean confidence of a line


def recognize_page(page: Page, view: View, engine: Engine, level: str = "word") -> Page:
    """A new page with the given regions and lines, or found ones where there are none, and nothing but our text."""

    def fill(segmented: Page) -> None:
        lines = list(cut_page(segmented, view, engine.cut))
        reader = engine.suited_to([line_view.image for _, line_view in lines])
        for line, line_view in lines:
            fill_line(line, _read(reader, line_view.image), line_view, level)

    return transcribe(page, view, fill, level)


def _read(reader: Engine, image: np.ndarray) -> list[Symbol]:
    """Dot leaders make many models misread the words beside them too. Such a line is read again without them."""

    def confidence(symbols: list[Symbol]) -> float:
        return fmean([symbol.confidence for symbol in symbols if symbol.text.strip()] or [0])

    symbols = reader.read(image) if image.size else []
    if not symbols or confidence(symbols) >= WELL_READ:
        return symbols
    shorter, columns = without_leaders(image)
    if len(columns) == image.shape[1]:
        return symbols
    again = []
    for symbol in reader.read(shorter):
        left, right = np.interp([symbol.left, symbol.right], np.arange(len(columns)), columns).tolist()
        again.append(symbol._replace(left=left, right=right))
    return max(symbols, again, key=confidence)


def transcribe(page: Page, view: View, fill: Callable[[Page], None], level: str) -> Page:
    """All of recognition but the reading: `fill` gives the lines of the segmented page their text."""
    from ocrd_eval.layout import segment_page

    page = segment_page(without_text(page), view, fill)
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
