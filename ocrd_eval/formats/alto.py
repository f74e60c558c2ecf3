"""Reading ALTO, versions 1 to 4."""

import re

from ocrd_eval.document import Box, Glyph, Line, Page, Reading, Region, Word, format_points
from ocrd_eval.formats.order import in_reading_order
from ocrd_eval.formats.values import number
from ocrd_eval.formats.xml import Element, local_name, namespace

_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")
EXTENT = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def to_document(root: Element, words: bool = True) -> Page:
    prefix = namespace(root)
    references = root.iterfind(f"{prefix}ReadingOrder//{prefix}ElementRef")
    listed = (name for reference in references for name in reference.get("REF", "").split())
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind(f"{prefix}Tags/*")}
    blocks = in_reading_order(root.iter(f"{prefix}TextBlock"), listed, _lineage)
    page = Page([_region(block, prefix, labels, words) for block in blocks])
    page.image_filename = root.findtext(f"{prefix}Description/{prefix}sourceImageInformation/{prefix}fileName", "")
    sheet = root.find(f"{prefix}Layout/{prefix}Page")
    if root.findtext(f"{prefix}Description/{prefix}MeasurementUnit", "pixel").strip() != "pixel":
        _forget_positions(page)
    elif sheet is not None:
        page.width, page.height = int(number(sheet.get("WIDTH")) or 0), int(number(sheet.get("HEIGHT")) or 0)
    return page


def _lineage(block: Element) -> list[str]:
    return [element.get("ID") for element in (block, *block.iterancestors())]


def _region(block: Element, prefix: str, labels: dict[str, str], words: bool) -> Region:
    region = Region(block.get("ID", ""), points=_outline(block, prefix), language=block.get("LANG", ""))
    region.kind = next((labels[name] for name in block.get("TAGREFS", "").split() if name in labels), "")
    region.right_to_left = block.get("BASEDIRECTION") == "rtl"
    region.lines = [_line(line, region, prefix, words) for line in block.iterchildren(f"{prefix}TextLine")]
    region.text = region.joined_parts()
    return region


def _line(element: Element, region: Region, prefix: str, words: bool) -> Line:
    line = Line(element.get("ID", ""), points=_outline(element, prefix))
    line.right_to_left = element.get("BASEDIRECTION", "rtl" if region.right_to_left else "") == "rtl"
    line.baseline = _pairs(element.get("BASELINE", ""))
    for child in element.iterchildren(f"{prefix}String", f"{prefix}HYP"):
        text = child.get("CONTENT", "")
        if child.tag.endswith("HYP") and line.words:
            word = line.words[-1]
            word.text += text
            word.glyphs += [Glyph(text=text, points=_outline(child, prefix))] if word.glyphs else []
        else:
            line.words.append(_word(child, prefix) if words else Word(text=text))
    line.text = line.joined_parts()
    if not words:
        line.words = []
    return line


def _word(element: Element, prefix: str) -> Word:
    word = Word(element.get("ID", ""), element.get("CONTENT", ""), _outline(element, prefix), number(element.get("WC")))
    word.alternatives = [Reading(child.text or "") for child in element if local_name(child) == "ALTERNATIVE"]
    word.glyphs = [_glyph(child, prefix) for child in element.iterchildren(f"{prefix}Glyph")]
    return word


def _glyph(element: Element, prefix: str) -> Glyph:
    variants = element.iterchildren(f"{prefix}Variant")
    others = [Reading(variant.get("CONTENT", ""), number(variant.get("VC"))) for variant in variants]
    text = element.get("CONTENT", "")
    return Glyph(element.get("ID", ""), text, _outline(element, prefix), number(element.get("GC")), others)


def _outline(element: Element, prefix: str) -> str:
    for shape in element.iterchildren(f"{prefix}Shape"):
        for polygon in shape.iterchildren(f"{prefix}Polygon"):
            return _pairs(polygon.get("POINTS", ""))
    extent = [round(value) for name in EXTENT if (value := number(element.get(name))) is not None]
    if len(extent) < len(EXTENT):
        return ""
    left, top, width, height = extent
    return format_points(Box(left, top, left + width, top + height).polygon)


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
