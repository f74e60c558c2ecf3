"""From the elements of a page to the regions and zones, in reading order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np
import shapely

from ocrd_eval.document import Line, Page, Region, Zone, parse_points
from ocrd_eval.layout.blocks import LayoutBlock, find_runs, paragraphs, seems_right_to_left, slant_of
from ocrd_eval.layout.elements import PageElements
from ocrd_eval.layout.gaps import HEADING
from ocrd_eval.layout.order import ReadingOrder
from ocrd_eval.layout.outlines import around, fitted_around, on_page, points_of
from ocrd_eval.layout.tables import find_cells, tabulated, with_further_rows
from ocrd_eval.layout.tracing import Trace, boxes_of, usual_height
from ocrd_eval.layout.zones import LEAST_PICTURE, holds

RULE_WIDTH = 4  # pixels of the network
TEXT_IN_PICTURE = 0.4  # a picture that lines cover more of is none


class RegionBuilder:
    """Collects new regions and zones for a page, under ids that it does not have yet."""

    def __init__(self, page: Page, orientation: float, right_to_left: bool | None = None) -> None:
        self.regions: list[Region] = []
        self.zones: list[Zone] = []
        self._orientation, self._right_to_left = orientation, right_to_left
        self._taken = {segment.id for segment in (*page.regions, *page.zones)}
        self._numbers: dict[str, Iterator[int]] = {}

    def add(self, elements: PageElements) -> None:
        tables, traces = _tables(elements)
        rules = [
            rule for rule in elements.rules_across if not any(holds(table.box, *rule.mean(axis=0)) for table in tables)
        ]
        runs = find_runs(traces, rules)
        right_to_left = seems_right_to_left(runs) if self._right_to_left is None else self._right_to_left
        flows = [list(paragraphs(run, right_to_left)) for run in runs]
        blocks = [block for flow in flows for block in flow] + tables
        blocks += [LayoutBlock.of([initial], "drop-capital") for initial in elements.initials]
        turned = {LayoutBlock(box, "sideways"): passage for box, passage in elements.sideways}
        pictures = [LayoutBlock(box, "picture") for box in elements.pictures if _is_picture(box, elements)]
        large = [
            picture for picture in pictures if min(picture.box[2:] - picture.box[:2]) > LEAST_PICTURE * elements.height
        ]
        order = ReadingOrder(elements.height, slant_of(runs), right_to_left)
        for block in order.of([*blocks, *turned, *large], flows, rules):
            if block in turned:
                self.add(turned[block])
            elif block.kind == "table":
                table = self.add_zone("Table", elements.points(block.box))
                self.add_cells(table, block.traces, elements, right_to_left)
                table.points = around([table.polygon, *(trace.line.polygon for trace in block.traces)], elements.area)
            elif block.traces:
                self.add_region(block, elements)
        for picture in pictures:
            self.add_zone("Image" if picture in large else "Graphic", elements.points(picture.box))
        for box in filter(lambda box: _is_picture(box, elements), elements.annotations):
            self.add_zone("Graphic", elements.points(box))
        for rule in rules + [
            rule for rule in elements.rules_down if not any(holds(table.box, *rule.mean(axis=0)) for table in tables)
        ]:
            band = shapely.LineString(rule).simplify(1).buffer(RULE_WIDTH / 2, cap_style="flat", join_style="mitre")
            self.add_zone(
                "Separator", points_of(on_page(shapely.get_coordinates(band.exterior), elements.view, elements.area))
            )
        for line in elements.noise:
            self.add_zone("Noise", line.points)

    def add_cells(self, table: Zone, traces: list[Trace], elements: PageElements, right_to_left: bool) -> None:
        for cell in find_cells(traces, elements.rules_across, table.id, right_to_left):
            self.add_region(cell, elements)

    def add_region(self, block: LayoutBlock, elements: PageElements) -> None:
        lines = [trace.line for trace in block.traces]
        points = fitted_around(lines, elements.area)
        region = Region(self._name("region"), points=points, lines=lines, kind=block.kind, cell=block.cell)
        if (
            block.kind == "paragraph"
            and not block.cell
            and usual_height(block.traces) > HEADING * elements.height
            and len(lines) < 4
        ):
            region.kind = "heading"
        if elements.view.orientation != self._orientation:
            region.orientation = round((elements.view.orientation + 180) % 360 - 180, 2)
        name_lines(region)
        self.regions.append(region)

    def add_zone(self, kind: str, points: str) -> Zone:
        zone = Zone(self._name(kind.lower()), points=points, kind=kind)
        self.zones += [zone] if len(parse_points(points)) > 2 else []
        return zone

    def _name(self, stem: str) -> str:
        names = (f"{stem}{number:04}" for number in self._numbers.setdefault(stem, count(1)))
        return next(name for name in names if name not in self._taken)


def name_lines(region: Region) -> None:
    for number, line in enumerate(region.lines, 1):
        _rename(line, f"{region.id}_line{number:04}")


def _rename(line: Line, name: str) -> None:
    old = line.id
    for segment in line.walk():
        segment.id = name + segment.id.removeprefix(old)


def _tables(elements: PageElements) -> tuple[list[LayoutBlock], list[Trace]]:
    """The tables, and the lines that lie in none."""
    tables, traces = [], elements.traces
    for box in elements.tables:
        reach = box + np.array([-1, -0.3, 1, 0.3]) * elements.height
        inside = [trace for trace in traces if holds(reach, *trace.centre)]
        if inside := tabulated(inside):
            inside = with_further_rows(inside, traces)
            tables.append(LayoutBlock.of(inside, "table"))
            traces = [trace for trace in traces if trace not in inside]
    return tables, traces


def _is_picture(box: np.ndarray, elements: PageElements) -> bool:
    lines = boxes_of(elements.traces)
    text = (np.minimum(lines[:, 2:], box[2:]) - np.maximum(lines[:, :2], box[:2])).clip(0).prod(axis=1).sum()
    return bool(text < TEXT_IN_PICTURE * np.prod(box[2:] - box[:2]))
