"""Reading ALTO, versions 1 to 4."""

import re

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats.order import in_reading_order
from ocrd_eval.formats.quick_xml import MarkupReader, Node, together
from ocrd_eval.formats.values import number

EXTENT = ("HPOS", "VPOS", "WIDTH", "HEIGHT")

_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")

_BLOCK = together("@ID", "@LANG", "@TAGREFS", "@BASEDIRECTION")
_LINE = together("@ID", "@BASEDIRECTION", "@BASELINE", "p:HYP/@CONTENT")
_WORD = together("@ID", "@CONTENT", "@WC", "boolean(*)")
_GLYPH = together("@ID", "@CONTENT", "@GC")
_OUTLINE = together("p:Shape/p:Polygon/@POINTS", *(f"@{name}" for name in EXTENT))


class AltoReader(MarkupReader):
    ROOT = "alto"
    PREFIXED = ("*", "p:Layout//*")

    def read(self, root: Node) -> Page:
        listed = " ".join(self.texts(root, "p:ReadingOrder//p:ElementRef/@REF")).split()
        blocks = self.all(root, "p:Layout//p:TextBlock")
        if listed:
            blocks = in_reading_order(blocks, listed, lambda block: self.texts(block, "ancestor-or-self::*/@ID")[::-1])
        labels = {self.text(tag, "@ID"): self.text(tag, "@LABEL") for tag in self.all(root, "p:Tags/*")}
        page = Page([self.region(block, labels) for block in blocks])
        page.image_filename = self.text(root, "p:Description/p:sourceImageInformation/p:fileName").strip()
        if self.text(root, "p:Description/p:MeasurementUnit").strip() in ("", "pixel"):
            sizes = (number(self.text(root, f"p:Layout/p:Page/@{name}")) for name in ("WIDTH", "HEIGHT"))
            page.width, page.height = (int(size or 0) for size in sizes)
        else:
            _forget_positions(page)
        return page

    def region(self, block: Node, labels: dict[str, str]) -> Region:
        name, language, tags, direction = self.fields(block, _BLOCK)
        region = Region(name, language=language, right_to_left=direction == "rtl")
        region.kind = next((labels[tag] for tag in tags.split() if tag in labels), "")
        region.points = self.outline(block) if self.outlines != "none" else ""
        region.lines = [self.line(line, region) for line in self.all(block, "p:TextLine")]
        region.text = region.joined_parts()
        return region

    def line(self, element: Node, region: Region) -> Line:
        name, direction, baseline, hyphen = self.fields(element, _LINE)
        line = Line(name)
        if self.outlines != "none":
            line.points, line.baseline = self.outline(element), baseline and _pairs(baseline)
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
        if polygon:
            return _pairs(polygon)
        extent = [round(value) for value in map(number, values) if value is not None]
        if len(extent) < len(EXTENT):
            return ""
        left, top, width, height = extent
        return Box(left, top, left + width, top + height).points


def _pairs(points: str) -> str:
    """ALTO leaves open whether commas or blanks part the numbers. A lone number, an old BASELINE, gives nothing."""
    numbers = [float(value) for value in _NUMBER.findall(points)]
    return format_points(zip(numbers[::2], numbers[1::2], strict=False))


def _forget_positions(page: Page) -> None:
    """Millimetres and inches cannot be matched with pixels, since ALTO does not record the resolution."""
    for segment in page.walk():
        segment.points = ""
    for line in page.lines:
        line.baseline = ""
