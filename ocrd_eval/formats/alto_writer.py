"""Writing ALTO. Blocks and words stand in reading order."""

from itertools import groupby, pairwise
from pathlib import PureWindowsPath
from statistics import fmean

from lxml import etree

from ocrd_eval.document import Box, Line, Page, ProcessingStep, Region, Segment, Word, Zone, parse_points
from ocrd_eval.errors import InputError
from ocrd_eval.formats.broken_words import ends_in_hyphen, whole_words
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.formats.vocabulary import language_code, zone_kind
from ocrd_eval.formats.word_boxes import with_word_boxes
from ocrd_eval.formats.xml import Element
from ocrd_eval.tool import version as our_version

VERSIONS = ("2.0", "2.1", "3.1", "4.2", "4.4")
DEFAULT_VERSION = "4.2"

_XSI = "http://www.w3.org/2001/XMLSchema-instance"


def check_version(version: str) -> None:
    if version not in VERSIONS:
        raise InputError(f"ALTO {version} cannot be written; choose one of {', '.join(VERSIONS)}")


def to_alto(page: Page, version: str = DEFAULT_VERSION, number: int = 1, label: str = "") -> bytes:
    """`number` is the page's place in its book, and `label` the number that is printed on it."""
    check_version(version)
    root = _AltoWriter(with_word_boxes(page), version).write(number, label)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


class _AltoWriter:
    """Each feature is written from the version on that has it."""

    def __init__(self, page: Page, version: str) -> None:
        self.page, self.version = page, version
        self.namespace = f"http://www.loc.gov/standards/alto/ns-v{version[0]}#"
        self.names = Names(segment.id for segment in (*page.zones, *page.walk()))
        self.whole_words = whole_words(page)
        kinds = dict.fromkeys(region.kind for region in page.regions if region.kind and version >= "2.1")
        self.tags = {kind: self.names.new(f"type_{kind}") for kind in kinds}
        self.text_blocks: list[Element] = []

    def add(self, parent: Element, name: str, attributes: dict[str, str] | None = None, **optional: str) -> Element:
        """An optional attribute that is empty is left out."""
        attributes = attributes or {}
        attributes.update((key, value) for key, value in optional.items() if value)
        return etree.SubElement(parent, f"{{{self.namespace}}}{name}", attributes)

    def write(self, number: int, label: str) -> Element:
        page, major = self.page, self.version[0]
        root = etree.Element(f"{{{self.namespace}}}alto", nsmap={None: self.namespace, "xsi": _XSI})
        schema = f"http://www.loc.gov/standards/alto/v{major}/alto-{self.version.replace('.', '-')}.xsd"
        root.set(f"{{{_XSI}}}schemaLocation", f"{self.namespace} {schema}")
        if self.version >= "3.1":
            root.set("SCHEMAVERSION", self.version)
        self.describe(self.add(root, "Description"))
        if self.tags:
            tags = self.add(root, "Tags")
            for kind, name in self.tags.items():
                self.add(tags, "LayoutTag", ID=name, LABEL=xml_safe(kind))
        layout = self.add(root, "Layout")
        size = {"WIDTH": str(page.width), "HEIGHT": str(page.height)}
        sheet = self.add(layout, "Page", {"ID": self.names.new(f"page{number}"), **size}, PHYSICAL_IMG_NR=str(number))
        if label:
            sheet.set("PRINTED_IMG_NR", xml_safe(label))
        if sure := [word.confidence for line in page.lines for word in line.words if word.confidence is not None]:
            sheet.set("PC", _share(fmean(sure)))
        # Viewers look nowhere else, so the margins' text is in it too.
        outlines = [page.border or Box(0, 0, page.width, page.height).points, *(each.points for each in page.regions)]
        self.fill(self.add(sheet, "PrintSpace", _extent(Box.around(parse_points(" ".join(outlines))))))
        if self.version >= "4.4":
            self.add_order(layout)
            if language := language_code(page.language):
                sheet.set("LANG", language)
        return root

    def describe(self, description: Element) -> None:
        """No folder is named, since the file is going to be published."""
        self.add(description, "MeasurementUnit").text = self.page.unit
        if image := PureWindowsPath(self.page.image_filename).name:
            self.add(self.add(description, "sourceImageInformation"), "fileName").text = xml_safe(image)
        for step in (*self.page.history, ProcessingStep("conversion to ALTO", "ocrd-eval", our_version())):
            name = self.names.new("processing")
            if self.version >= "4":
                element = self.add(description, "Processing", ID=name)
            else:
                element = self.add(self.add(description, "OCRProcessing", ID=name), "ocrProcessingStep")
            self.add(element, "processingStepDescription").text = step.kind
            if step.model:
                self.add(element, "processingStepSettings").text = f"model: {PureWindowsPath(step.model).name}"
            software = self.add(element, "processingSoftware")
            self.add(software, "softwareName").text = step.software
            if step.version:
                self.add(software, "softwareVersion").text = step.version

    def add_order(self, layout: Element) -> None:
        if self.text_blocks:
            layout.addprevious(order := self.add(layout, "ReadingOrder"))
            group = self.add(order, "OrderedGroup", ID=self.names.new("order"))
            for block in self.text_blocks:
                self.add(group, "ElementRef", ID=self.names.new(f"order_{block.get('ID')}"), REF=block.get("ID"))

    def fill(self, space: Element) -> None:
        zones = {zone.id: zone for zone in self.page.zones}
        for table, run in groupby(self.page.regions, lambda region: region.cell and region.cell.table):
            regions, parent = list(run), space
            if table:
                around = Box.around(corner for region in regions for corner in region.polygon).points
                whole = zones.pop(table, None) or Zone(self.names.new("table"), points=around)
                parent = self.block(space, "ComposedBlock", whole, TYPE="table")
            for region in regions:
                self.region(parent, region)
        for zone in zones.values():
            self.zone(space, zone)
        for block, following in pairwise(self.text_blocks):
            block.set("IDNEXT", following.get("ID"))

    def zone(self, parent: Element, zone: Zone) -> None:
        if zone.kind == "Separator":
            self.block(parent, "GraphicalElement", zone)
        elif zone.kind != "Noise":
            self.block(
                parent, "ComposedBlock" if zone.kind == "Table" else "Illustration", zone, TYPE=zone.kind.lower()
            )

    def block(self, parent: Element, name: str, segment: Segment, shaped: bool = True, **optional: str) -> Element:
        box = _box(segment)
        element = self.add(parent, name, {"ID": segment.id, **_extent(box)}, **optional)
        if shaped and segment.points != box.points:
            self.add(self.add(element, "Shape"), "Polygon", POINTS=segment.points)
        return element

    def region(self, parent: Element, region: Region) -> None:
        if not region.lines and not region.cell and (kind := zone_kind(region.kind)):
            self.zone(parent, Zone(region.id, points=region.points, kind=kind))
            return
        if self.version < "2.1" and region.kind not in ("", "paragraph"):  # the only place for a type
            around = Zone(self.names.new(f"{region.id}_type"), points=_box(region).points)
            parent = self.block(parent, "ComposedBlock", around, TYPE=xml_safe(region.kind))
        block = self.block(parent, "TextBlock", region, TAGREFS=self.tags.get(region.kind, ""))
        if language := language_code(region.language or self.page.language):
            block.set("LANG" if self.version >= "2.1" else "language", language)
        if orientation := self.page.orientation if region.orientation is None else region.orientation:
            block.set("ROTATION", f"{orientation:g}")
        self.text_blocks.append(block)
        for line in region.lines:
            self.line(block, line)

    def line(self, block: Element, line: Line) -> None:
        element = self.block(block, "TextLine", line, shaped=self.version >= "3.1")
        if line.baseline:
            level = str(round(fmean(y for _, y in parse_points(line.baseline))))
            element.set("BASELINE", line.baseline if self.version >= "4.2" else level)
        if line.right_to_left and self.version >= "4.4":
            element.set("BASEDIRECTION", "rtl")
        boxes, last = list(map(_box, line.words)), line.words[-1]
        for word, (box, following) in zip(line.words, pairwise(boxes), strict=False):
            self.word(element, word, box, word.text)
            left, right = min(box.right, following.right), max(box.left, following.left)
            self.add(element, "SP", {"HPOS": str(left), "VPOS": str(box.top), "WIDTH": str(max(0, right - left))})
        broken = ends_in_hyphen(last.text)
        self.word(element, last, boxes[-1], last.text[:-1] if broken else last.text)
        if broken:
            self.add(element, "HYP", CONTENT=last.text[-1])

    def word(self, line: Element, word: Word, box: Box, text: str) -> None:
        attributes = {"ID": word.id, **_extent(box), "CONTENT": text}
        if word.confidence is not None:
            attributes["WC"] = _share(word.confidence)
        if word.id in self.whole_words:
            attributes["SUBS_TYPE"], attributes["SUBS_CONTENT"] = self.whole_words[word.id]
        element = self.add(line, "String", attributes)
        for reading in word.alternatives:
            self.add(element, "ALTERNATIVE").text = xml_safe(reading.text)
        # ALTO's glyph is one code point.
        if word.glyphs and self.version >= "4" and [glyph.text for glyph in word.glyphs] == list(word.text):
            for glyph in word.glyphs[: len(text)]:
                place = _extent(glyph.box or box)
                sure = "" if glyph.confidence is None else _share(glyph.confidence)
                self.add(element, "Glyph", {"ID": glyph.id, **place, "CONTENT": glyph.text}, GC=sure)


def _box(segment: Segment) -> Box:
    return segment.box or Box(0, 0, 0, 0)


def _extent(box: Box) -> dict[str, str]:
    left, top, right, bottom = box
    return {"HPOS": str(left), "VPOS": str(top), "WIDTH": str(right - left), "HEIGHT": str(bottom - top)}


def _share(confidence: float) -> str:
    return f"{min(1, max(0, confidence)):.3f}"
