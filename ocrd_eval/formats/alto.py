"""Reading ALTO, versions 1 to 4."""

import re

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats.order import in_reading_order
from ocrd_eval.formats.quick_xml import Node, Reader
from ocrd_eval.formats.values import number

EXTENT = ("HPOS", "VPOS", "WIDTH", "HEIGHT")

_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")


class AltoReader(Reader):
    ROOT = "alto"
    PREFIXED = ("*", "p:Layout//*")

    def read(self, root: Node) -> Page:
        listed = (name for node in self.all(root, "p:ReadingOrder//p:ElementRef") for name in _get(node, "REF").split())
        blocks = in_reading_order(self.all(root, "p:Layout//p:TextBlock"), listed, _lineage)
        labels = {_get(tag, "ID"): _get(tag, "LABEL") for tag in self.all(root, "p:Tags/*")}
        page = Page([self.region(block, labels) for block in blocks])
        page.image_filename = self.text(root, "p:Description/p:sourceImageInformation/p:fileName").strip()
        if self.text(root, "p:Description/p:MeasurementUnit").strip() in ("", "pixel"):
            sizes = (number(self.text(root, f"p:Layout/p:Page/@{name}")) for name in ("WIDTH", "HEIGHT"))
            page.width, page.height = (int(size or 0) for size in sizes)
        else:
            _forget_positions(page)
        return page

    def region(self, block: Node, labels: dict[str, str]) -> Region:
        region = Region(_get(block, "ID"), points=self.outline(block), language=_get(block, "LANG"))
        region.kind = next((labels[name] for name in _get(block, "TAGREFS").split() if name in labels), "")
        region.right_to_left = _get(block, "BASEDIRECTION") == "rtl"
        region.lines = [self.line(line, region) for line in self.all(block, "p:TextLine")]
        region.text = region.joined_parts()
        return region

    def line(self, element: Node, region: Region) -> Line:
        line = Line(_get(element, "ID"), points=self.outline(element))
        if self.layout:
            direction = _get(element, "BASEDIRECTION")
            line.right_to_left = direction == "rtl" if direction else region.right_to_left
            line.baseline = _pairs(_get(element, "BASELINE"))
        hyphen = element.child(f"{self.prefix}HYP")
        if self.words:
            line.words = [self.word(word) for word in self.all(element, "p:String")]
            if hyphen:
                self.append_hyphen(hyphen, line.words)
            line.text = line.joined_parts()
        else:
            line.text = (" ".join(self.attributes(element, "p:String/@CONTENT")) + _get(hyphen, "CONTENT")).strip()
        return line

    def append_hyphen(self, hyphen: Node, words: list[Word]) -> None:
        if not words:
            words.append(Word())
        words[-1].text += _get(hyphen, "CONTENT")
        if words[-1].glyphs:
            words[-1].glyphs.append(Glyph(text=_get(hyphen, "CONTENT"), points=self.outline(hyphen)))

    def word(self, element: Node) -> Word:
        word = Word(_get(element, "ID"), _get(element, "CONTENT"), self.outline(element), number(_get(element, "WC")))
        if element.first_child():
            word.alternatives = [Reading(other.child_value()) for other in self.all(element, "p:ALTERNATIVE")]
            word.glyphs = [self.glyph(glyph) for glyph in self.all(element, "p:Glyph")]
        return word

    def glyph(self, element: Node) -> Glyph:
        others = [
            Reading(_get(other, "CONTENT"), number(_get(other, "VC"))) for other in self.all(element, "p:Variant")
        ]
        confidence = number(_get(element, "GC"))
        return Glyph(_get(element, "ID"), _get(element, "CONTENT"), self.outline(element), confidence, others)

    def outline(self, element: Node) -> str:
        if not self.layout:
            return ""
        if polygon := self.text(element, "p:Shape/p:Polygon/@POINTS"):
            return _pairs(polygon)
        extent = [round(value) for name in EXTENT if (value := number(_get(element, name))) is not None]
        if len(extent) < len(EXTENT):
            return ""
        left, top, width, height = extent
        return format_points(Box(left, top, left + width, top + height).polygon)


def _get(element: Node, name: str) -> str:
    return element.attribute(name).value()


def _lineage(element: Node) -> list[str]:
    return [_get(element, "ID"), *_lineage(element.parent())] if element else []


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
