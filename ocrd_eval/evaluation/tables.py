"""Tables of any format against each other: their TEDS, and the cells that are right."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import fsum
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz import fuzz

from ocrd_eval.document import Level, Page, Region, TableCell
from ocrd_eval.evaluation.alignment import character_encoder
from ocrd_eval.evaluation.counts import Record
from ocrd_eval.evaluation.page_counts import TableCounts
from ocrd_eval.evaluation.reflow import without_line_ends
from ocrd_eval.formats import page_text
from ocrd_eval.normalization import Profile

if TYPE_CHECKING:
    from ocrd_eval.evaluation.tree_distance import Node
    from ocrd_eval.formats.xml import Element

LARGEST_GRID = 100_000  # places; a wrong index or span must not fill the memory with empty cells


@dataclass(eq=False)
class TableMeasures(Record):
    """TEDS is the mean over the true tables, of which one that was not found has 0."""

    true: int
    found: int
    teds: float | None
    teds_structure: float | None
    teds_with_tags: float | None
    cells: int
    correct_cells: int
    correct_share: float | None


class _GridCell(NamedTuple):
    column: int
    row_span: int
    column_span: int
    text: str


class _Grid(NamedTuple):
    rows: list[list[_GridCell]]
    element: Element | None  # if it is written as HTML

    @property
    def text(self) -> str:
        return "|".join(cell.text for row in self.rows for cell in row)


def table_measures(total: TableCounts) -> TableMeasures:
    return TableMeasures(*(getattr(total, name) for name in TableMeasures.__match_args__))


def count_tables(gt: Page, ocr: Page, levels: tuple[Level, Level], profile: Profile) -> TableCounts | None:
    truths, reads = (list(_grids(page, level, profile)) for page, level in zip((gt, ocr), levels, strict=True))
    if not truths and not reads:
        return None
    from ocrd_eval.evaluation.tree_distance import teds

    pairs = _paired(truths, reads)
    whole, bare = ([teds(*(_tree(grid, texts) for grid in pair)) for pair in pairs] for texts in (True, False))
    written = [(a.element, b.element) for a, b in pairs if a.element is not None and b.element is not None]
    tagged = [value for pair in written if (value := teds(*map(_html_tree, pair))) is not None]
    return TableCounts(
        true=len(truths),
        found=len(reads),
        paired=len(pairs),
        cells=sum(len(row) for grid in truths for row in grid.rows),
        correct_cells=sum(_correct_cells(*pair) for pair in pairs),
        too_large=whole.count(None),
        teds_sum=fsum(filter(None, whole)),
        structure_sum=fsum(filter(None, bare)),
        in_html=len(tagged),
        html_sum=fsum(tagged),
    )


def _grids(page: Page, level: Level, profile: Profile) -> Iterator[_Grid]:
    tables: dict[str, dict[TableCell, list[Region]]] = {}
    for region in [*page.regions, *_unnumbered_cells(page)]:
        if region.cell:
            tables.setdefault(region.cell.table, {}).setdefault(region.cell, []).append(region)
    elements = {zone.id: getattr(zone, "element", None) for zone in page.zones}
    for name, cells in tables.items():
        encode, texts = character_encoder(profile.unit), {}
        for cell, regions in cells.items():
            inner = [region for region in page.regions if region.parent == regions[0].id and not region.cell]
            texts[cell] = encode(without_line_ends(profile.apply(page_text(Page([*regions, *inner]), level))))
        if any(region.points for regions in cells.values() for region in regions):
            texts |= dict.fromkeys(_holes(list(cells)), "")
        rows: dict[int, list[_GridCell]] = {}
        left = min(cell.column for cell in texts)
        for cell in sorted(texts):
            rows.setdefault(cell.row, []).append(_GridCell(cell.column - left, *cell[3:], texts[cell]))
        yield _Grid(list(rows.values()), elements.get(name))


def _unnumbered_cells(page: Page) -> Iterator[Region]:
    """PAGE need not say where in its table a region stands."""
    numbered = {region.cell.table for region in page.regions if region.cell}
    for zone in page.zones:
        if zone.kind == "Table" and zone.id not in numbered and (table := zone.box):
            from ocrd_eval.formats.alto import place_cells

            inside = [
                replace(region)
                for region in page.regions
                if not region.cell and not region.parent and (box := region.box)
                if 2 * table.left <= box.left + box.right <= 2 * table.right
                and 2 * table.top <= box.top + box.bottom <= 2 * table.bottom
            ]
            place_cells(inside, zone.id)
            yield from inside


def _holes(cells: list[TableCell]) -> list[TableCell]:
    """Formats with coordinates leave an empty cell out, and the others cannot."""
    rows, columns = {cell.row for cell in cells}, {cell.column for cell in cells}
    if len(rows) * len(columns) + sum(abs(cell.row_span * cell.column_span) for cell in cells) > LARGEST_GRID:
        return []
    taken = {
        (cell.row + down, cell.column + across)
        for cell in cells
        for down in range(cell.row_span if cell.column_span > 0 else 0)
        for across in range(cell.column_span)
    }
    return [TableCell(cells[0].table, row, column) for row in rows for column in columns if (row, column) not in taken]


def _paired(truths: list[_Grid], reads: list[_Grid]) -> list[tuple[_Grid, _Grid]]:
    """The most alike first, and of equals those at the same place on the page."""
    texts = [grid.text for grid in reads]
    candidates = sorted(
        (-fuzz.ratio(truth, read), abs(first - second), first, second)
        for first, truth in enumerate(grid.text for grid in truths)
        for second, read in enumerate(texts)
    )
    partners: dict[int, int] = {}
    for _, _, first, second in candidates:
        if first not in partners and second not in partners.values():
            partners[first] = second
    return [(truths[first], reads[second]) for first, second in partners.items()]


def _correct_cells(truth: _Grid, read: _Grid) -> int:
    """With the same text, column and spans. Rows are aligned, so a lost row does not make all later ones wrong."""
    others = [set(row) for row in read.rows]
    best = [0] * (len(others) + 1)
    for row in map(set, truth.rows):
        above, best = best, [0]
        for at, other in enumerate(others):
            best.append(max(best[-1], above[at + 1], above[at] + len(row & other)))
    return best[-1]


def _tree(grid: _Grid, texts: bool) -> Node:
    from ocrd_eval.evaluation.tree_distance import Node

    rows = [[Node((cell.row_span, cell.column_span), cell.text * texts) for cell in row] for row in grid.rows]
    return Node("table", "", [Node("tr", "", cells) for cells in rows])


def _html_tree(table: Element) -> Node:
    """As the authors of TEDS build it. The tags within a cell are part of its content, and count towards the size."""
    from lxml.etree import iterwalk

    from ocrd_eval.evaluation.tree_distance import Node

    def tokens(element: Element) -> Iterator[str]:
        for event, inner in iterwalk(element, events=("start", "end", "comment", "pi")):
            if inner is not element and event in ("start", "end"):
                yield f"<{inner.tag}>" if event == "start" else f"</{inner.tag}>"
            if inner is not element or event == "start":
                yield from (inner.text if event == "start" else inner.tail) or ""

    def node(element: Element) -> Node:
        if element.tag == "td":
            spans = (element.get(name, "1").strip() for name in ("rowspan", "colspan"))
            return Node(tuple(spans), list(tokens(element)), size=len(element.xpath("descendant-or-self::*")))
        return Node(element.tag, "", [node(child) for child in element.iterchildren("*")])

    return node(table)
