"""Pages from markup in which text flows, as in HTML and TEI: blocks become regions, and breaks end lines."""

import re
from collections.abc import Sequence
from typing import ClassVar

from lxml import etree

from ocrd_eval.document import Line, Page, Region, TableCell
from ocrd_eval.formats.grid import cells_in_rows
from ocrd_eval.formats.plain import words_of
from ocrd_eval.formats.xml import Element, local_name

_SOURCE_BLANKS = re.compile("[ \t\r\n]+")


class FlowReader:
    """A format says which elements are blocks, and may act on others in `enter`."""

    BLOCKS: ClassVar[dict[str, str]]  # each with its region's type in PAGE's words; none means that of its parent

    def __init__(self) -> None:
        self.pages = [Page()]
        self.keeps_line_ends = 0  # above 0, a line end in the source is one of the text
        self.marker = ""  # such as a list item's number, which goes before the next text
        self._pieces: list[str] = []
        self._places: list[tuple[str, TableCell | None]] = [("", None)]
        self._cells: dict[Element, TableCell] = {}
        self._tables = self._regions = 0

    def enter(self, element: Element, name: str) -> bool:
        """False if the element's content is not text of the page."""
        raise NotImplementedError

    def leave(self, element: Element, name: str) -> None:
        pass

    def read(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            name = local_name(element)
            if event == "start":
                if name in self.BLOCKS:
                    self.end_region()
                    kind, cell = self._places[-1]
                    self._places.append((self.kind_of(element, name) or kind, self._cells.get(element, cell)))
                if self.enter(element, name):
                    self.write(element.text)
                else:
                    walk.skip_subtree()
                continue
            if name in self.BLOCKS:
                self.end_region(even_if_empty=element in self._cells)
                self._places.pop()
            self.leave(element, name)
            if element is not root:
                self.write(element.tail)
        self.end_region()

    def kind_of(self, element: Element, name: str) -> str:
        return self.BLOCKS[name]

    def write(self, text: str | None) -> None:
        if text and self.marker and text.strip():
            text, self.marker = f"{self.marker} {text.lstrip()}", ""
        if text:
            self._pieces.append(text if self.keeps_line_ends else _SOURCE_BLANKS.sub(" ", text))

    def end_line(self) -> None:
        self._pieces.append("\n")

    def end_region(self, even_if_empty: bool = False) -> None:
        texts = [_SOURCE_BLANKS.sub(" ", line).strip(" ") for line in "".join(self._pieces).split("\n")]
        lines = [Line(text=text) for text in texts if text]
        self._pieces = []
        (kind, cell), regions = self._places[-1], self.pages[-1].regions
        if cell and regions and regions[-1].cell == cell:
            regions[-1].lines += lines
        elif lines or even_if_empty:
            self._regions += 1
            regions.append(Region(f"region{self._regions}", lines=lines, kind=kind, cell=cell))

    def lay_out_table(self, rows: Sequence[Sequence[Element]], row_span: str, column_span: str) -> str:
        """Gives the table's id. The attributes named hold a cell's spans. A table in a cell is that cell's text."""
        if self._places[-1][1]:
            return ""
        self._tables += 1
        spans = [[(cell.get(row_span), cell.get(column_span)) for cell in row] for row in rows]
        places = cells_in_rows(f"table{self._tables}", spans)
        self._cells |= zip((cell for row in rows for cell in row), places, strict=True)
        return f"table{self._tables}"

    def finished(self, words: bool) -> list[Page]:
        for region in (region for page in self.pages for region in page.regions):
            region.text = region.joined_parts()
            for number, line in enumerate(region.lines, 1):
                line.id = f"{region.id}_line{number}"
                line.words = words_of(line.text) if words else []
        return self.pages
