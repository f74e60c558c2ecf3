"""Reading ALTO, versions 1 to 4."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, TableCell, Word, Zone
from ocrd_eval.formats.levels import in_reading_order
from ocrd_eval.formats.quick_xml import SEPARATOR, MarkupReader, Node, together
from ocrd_eval.formats.values import number, valid_outline, valid_points
from ocrd_eval.formats.vocabulary import REGION_KINDS, region_kind, zone_kind

EXTENT = ("HPOS", "VPOS", "WIDTH", "HEIGHT")

_CELL_OVERLAP = 0.25  # of a cell's side: neighbours that overlap by less are still in different rows or columns

_PAGE = together("@WIDTH", "@HEIGHT", "@LANG", "@ROTATION")
_BLOCK = together("@ID", "@LANG | @language", "@TAGREFS", "@BASEDIRECTION", "@ROTATION", "../@TYPE")
_ZONE = together("name()", "@ID", "@TYPE", "@TAGREFS")
_LINE = together("@ID", "@BASEDIRECTION", "@BASELINE", "p:HYP/@CONTENT")
_JOINED = (  # a String or HYP, with what stands between it and the one before
    f"concat(substring('{SEPARATOR}', 1, not(preceding-sibling::p:String[1])), "
    "substring(' ', 1, boolean(self::p:String)), @CONTENT)"
)
_WORD = together("@ID", "@CONTENT", "@WC", "boolean(*)")
_GLYPH = together("@ID", "@CONTENT", "@GC")
_OUTLINE = together("p:Shape/p:Polygon/@POINTS", *(f"@{name}" for name in EXTENT))


class AltoReader(MarkupReader):
    ROOT = "alto"
    PREFIXED = ("*", "p:Layout//*")

    def read(self, root: Node) -> list[Page]:
        self.listed = " ".join(self.texts(root, "p:ReadingOrder//p:ElementRef/@REF")).split()
        self.labels = {self.text(tag, "@ID"): self.text(tag, "@LABEL") for tag in self.all(root, "p:Tags/*")}
        unit = self.text(root, "p:Description/p:MeasurementUnit").strip().lower() or "pixel"
        elements = self.all(root, "p:Layout/p:Page") or self.all(root, "p:Layout")
        pages = [self.page(element, unit) for element in elements] or [Page()]
        if len(pages) == 1:  # the one name cannot be that of several images
            pages[0].image_filename = self.text(root, "p:Description/p:sourceImageInformation/p:fileName").strip()
        return pages

    def page(self, element: Node, unit: str) -> Page:
        blocks = self.all(element, ".//p:TextBlock")
        if self.listed:
            blocks = in_reading_order(blocks, self.listed, lambda at: self.texts(at, "ancestor-or-self::*/@ID")[::-1])
        width, height, language, rotation = self.fields(element, _PAGE)
        page = Page(list(map(self.region, blocks)), language=language, orientation=number(rotation), unit=unit)
        page.width, page.height = round(number(width) or 0), round(number(height) or 0)
        if self.outlines != "none":
            self.add_zones(element, page)
        if unit != "pixel" and not (page.width and page.height):
            _forget_positions(page)
        return page

    def add_zones(self, element: Node, page: Page) -> None:
        regions = {region.id: region for region in page.regions}
        for block in self.all(element, ".//p:Illustration | .//p:GraphicalElement | .//p:ComposedBlock"):
            tag, name, label, tags = self.fields(block, _ZONE)
            usual = {"Illustration": "Image", "GraphicalElement": "Separator"}.get(tag.rpartition(":")[2], "")
            if kind := zone_kind(label) or zone_kind(self.label(tags)) or usual:
                page.zones.append(Zone(name, points=self.outline(block), kind=kind))
            if kind == "Table":
                place_cells([regions[cell] for cell in self.texts(block, ".//p:TextBlock/@ID")], name)
        for region in page.regions:  # eScriptorium has a TextBlock for everything
            kind = zone_kind(region.kind)
            if kind and not region.lines and not region.cell:
                page.zones.append(Zone(region.id, points=region.points, kind=kind))
            elif kind == "Table" and not region.cell:
                page.zones.append(Zone(f"{region.id}_table", points=region.points, kind=kind))
                region.cell = TableCell(page.zones[-1].id, 0, 0)
        page.regions = [each for each in page.regions if each.lines or each.cell or not zone_kind(each.kind)]

    def label(self, tags: str) -> str:
        return next((self.labels[tag] for tag in tags.split() if tag in self.labels), "")

    def region(self, block: Node) -> Region:
        name, language, tags, direction, rotation, outer_type = self.fields(block, _BLOCK)
        region = Region(name, language=language, right_to_left=direction == "rtl", orientation=number(rotation))
        region.kind = region_kind(self.label(tags)) or (outer_type if outer_type in REGION_KINDS else "")
        region.points = self.outline(block) if self.outlines != "none" else ""
        if self.words or self.outlines != "none":
            region.lines = [self.line(line, region) for line in self.all(block, "p:TextLine")]
        elif parts := self.all(block, "p:TextLine/*[@CONTENT]"):  # only the text is wanted, so all lines come as one
            texts = "".join(map(self.queries[_JOINED].evaluate_string, parts)).split(SEPARATOR)
            region.lines = [Line("", "\n".join(filter(None, map(str.strip, texts))))]
        region.text = region.joined_parts()
        return region

    def line(self, element: Node, region: Region) -> Line:
        name, direction, baseline, hyphen = self.fields(element, _LINE)
        line = Line(name)
        if self.outlines != "none":
            line.points, line.baseline = self.outline(element), valid_points(baseline)
            line.right_to_left = direction == "rtl" if direction else region.right_to_left
        if self.words:
            line.words = [self.word(word) for word in self.all(element, "p:String")]
            if hyphen:
                self.append_hyphen(self.all(element, "p:HYP")[0], line.words)
            line.text = line.joined_parts()
        else:
            line.text = (" ".join(self.texts(element, "p:String/@CONTENT")) + hyphen).strip()
        return line

    def append_hyphen(self, element: Node, words: list[Word]) -> None:
        hyphen = self.text(element, "@CONTENT")
        if not words:
            words.append(Word())
        words[-1].text += hyphen
        if words[-1].glyphs:
            words[-1].glyphs.append(Glyph(text=hyphen, points=self.outline(element)))

    def word(self, element: Node) -> Word:
        name, text, confidence, has_parts = self.fields(element, _WORD)
        word = Word(name, text, self.outline(element) if self.outlines == "all" else "", number(confidence))
        if has_parts == "true":
            word.alternatives = [Reading(other) for other in self.texts(element, "p:ALTERNATIVE")]
            word.glyphs = [self.glyph(glyph) for glyph in self.all(element, "p:Glyph")]
        return word

    def glyph(self, element: Node) -> Glyph:
        name, text, confidence = self.fields(element, _GLYPH)
        others = [
            Reading(self.text(other, "@CONTENT"), number(self.text(other, "@VC")))
            for other in self.all(element, "p:Variant")
        ]
        return Glyph(name, text, self.outline(element) if self.outlines == "all" else "", number(confidence), others)

    def outline(self, element: Node) -> str:
        polygon, *values = self.fields(element, _OUTLINE)
        if points := valid_outline(polygon):
            return points
        extent = [round(value) for value in map(number, values) if value is not None]
        if len(extent) < len(EXTENT) or not any(extent[2:]):
            return ""
        left, top, width, height = extent
        return Box(left, top, left + width, top + height).points


def place_cells(cells: list[Region], table: str) -> None:
    """ALTO has no rows and columns, so they follow from the positions."""
    boxes = [cell.box or Box(0, 0, 0, 0) for cell in cells]
    rows, columns = (_bands([(box[axis], box[axis + 2]) for box in boxes]) for axis in (1, 0))
    for cell, (row, row_span), (column, column_span) in zip(cells, rows, columns, strict=True):
        cell.cell = TableCell(table, row, column, row_span, column_span)


def _bands(extents: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """For each stretch of an axis, the first row or column that it lies in, and how many it covers."""
    inner = [(start, end - _CELL_OVERLAP * (end - start)) for start, end in extents]
    starts: list[int] = []
    band_end = -1.0
    for start, end in sorted(inner):
        if start > band_end:
            starts.append(start)
            band_end = end
        band_end = min(band_end, end)
    firsts = [bisect_right(starts, start) - 1 for start, _ in inner]
    return [(first, max(1, bisect_left(starts, end) - first)) for first, (_, end) in zip(firsts, inner, strict=True)]


def _forget_positions(page: Page) -> None:
    """Only the page's size tells how millimetres or inches map to pixels: ALTO does not record the resolution."""
    page.zones = []
    for segment in page.walk():
        segment.points = ""
    for line in page.lines:
        line.baseline = ""
