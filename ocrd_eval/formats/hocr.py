"""Reading hOCR, whether it is XHTML or plain HTML."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from lxml import etree

from ocrd_eval.document import Box, Glyph, Line, Outlines, Page, Region, Word, Zone, format_points, joined
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain, xml
from ocrd_eval.formats.values import number
from ocrd_eval.formats.xml import Element

LINES = frozenset({"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"})
WORDS = frozenset({"ocrx_word", "ocr_word"})
GLYPHS = frozenset({"ocrx_cinfo", "ocr_cinfo", "ocr_glyph"})
_BLOCKS = frozenset({"ocr_par", "ocr_carea", "ocrx_block", "ocr_page"})
_PAGES = frozenset({"ocr_page"})
_LINE_KINDS = {"ocr_header": "heading", "ocr_footer": "footer", "ocr_caption": "caption", "ocr_textfloat": "floating"}
ZONE_CLASSES = {
    "Image": "ocr_photo",
    "Graphic": "ocr_image",
    "LineDrawing": "ocr_linedrawing",
    "Separator": "ocr_separator",
    "Noise": "ocr_noise",
    "Maths": "ocr_math",
    "Chem": "ocr_chem",
    "Table": "ocr_table",
}
_ZONE_KINDS = {name: kind for kind, name in ZONE_CLASSES.items()}
_ZONES = etree.XPath("(* | */*)[{}]".format(" or ".join(f"@class='{name}'" for name in _ZONE_KINDS)))

_Properties = dict[str, str]  # of a title, such as bbox 0 0 10 20; x_wconf 95

_PROPERTY = re.compile(r'(\w+)\s+([^;"]*(?:"[^"]*"[^;"]*)*)')
_CHARSET = re.compile(rb"<meta[^>]+charset=[\"']?([\w-]+)", re.I)
_ENTITY = re.compile(rb"&(\w+);")
_TAG_NAMES = (
    "html|head|title|meta|link|style|script|body|div|p|span|br|hr|a|b|i|u|s|em|strong|small|big|sub|sup|font|ins|del|"
    "bdi|bdo|pre|code|img|h[1-6]|table|thead|tbody|tr|td|th|ul|ol|li|blockquote|center|section|article"
)
_RAW_BRACKET = re.compile(  # a < that begins neither a known tag nor one with an attribute
    rf"""<(?!!--|!doctype|\?xml|/?(?:{_TAG_NAMES})(?:[\s/][^<>]*)?>|[\w:-]+\s+[\w:-]+=["'])""", re.I
)


def parse(content: bytes, path: Path | str, encoding: str | None = None) -> Element:
    if b"<?xml" in content[:20].replace(b"\0", b""):
        return xml.parse_bytes(_ENTITY.sub(_numbered_entity, content), path)
    xml.refuse_crowded(content, path)
    if declared := _CHARSET.search(content, 0, 2000):
        text = plain.decode(content, path, declared[1].decode(), advice="correct the charset that it declares")
    else:
        text = plain.decode(content, path, encoding)
    if re.search("<html", text, re.I) and not re.search("</html", text, re.I):
        raise InputError(f"{path} breaks off before </html>; write it again")
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    root = etree.fromstring(_RAW_BRACKET.sub("&lt;", text).encode(), parser)  # Google Books leaves it unescaped
    if root is None or parser.error_log.filter_from_fatals():
        raise InputError(f"{path} cannot be read as HTML")
    return root


def _numbered_entity(match: re.Match[bytes]) -> bytes:
    """XHTML's named entities come from a DTD, which is never loaded."""
    from html.entities import name2codepoint

    code = name2codepoint.get(match[1].decode())
    return b"&#%d;" % code if code else match[0]


def to_pages(root: Element, words: bool, outlines: Outlines) -> list[Page]:
    """A line outside every ocr_page belongs to the page of the line before it."""
    pages = {sheet: _page(sheet, outlines) for sheet in below(root, _PAGES)}
    page, current = next(iter(pages.values()), Page()), None
    for element in line_elements(root):
        around = [element, *element.iterancestors()]
        block = next((above for above in around if _is(above, _BLOCKS)), root)
        if block is not current:
            current, page = block, next((pages[above] for above in around if above in pages), page)
            region = Region(block.get("id", ""), points=_points(_properties(block)), language=block.get("lang", ""))
            region.right_to_left = block.get("dir") == "rtl"
            region.kind, region.orientation = _LINE_KINDS.get(element.get("class", ""), ""), _angle(element)
            page.regions.append(region)
        region.lines.append(_line(element, region, words, outlines))
    if not pages and not page.regions:
        raise InputError("this HTML is not hOCR: it has no element of class ocr_page or ocr_line")
    found = list(pages.values()) or [page]
    for region in joined(found).regions:
        region.text = region.joined_parts()
    return found


def _page(sheet: Element, outlines: Outlines) -> Page:
    properties = _properties(sheet)
    box = _box(properties) or Box(0, 0, 0, 0)
    page = Page([], properties.get("image", "").strip().strip('"'), box.right, box.bottom)
    for element in _ZONES(sheet) if outlines != "none" else ():
        kind = _ZONE_KINDS[element.get("class")]
        page.zones.append(Zone(element.get("id", ""), points=_points(_properties(element)), kind=kind))
    return page


def _angle(line: Element) -> float | None:
    angle = number(_properties(line).get("textangle"))
    return angle and (angle + 180) % 360 - 180


def line_elements(element: Element) -> Iterator[Element]:
    """The innermost lines. A block without lines is one itself, so that no text is lost."""
    for child in element.iterchildren("*"):
        if _is(child, WORDS):
            continue
        inner = list(line_elements(child))
        if inner:
            yield from inner
        elif _is(child, LINES) or (_is(child, _BLOCKS) and "".join(child.itertext()).strip()):
            yield child


def below(element: Element, classes: frozenset[str]) -> Iterator[Element]:
    """The outermost descendants that have one of the classes."""
    for child in element.iterchildren("*"):
        if _is(child, classes):
            yield child
        elif len(child):
            yield from below(child, classes)


def _line(element: Element, region: Region, words: bool, outlines: Outlines) -> Line:
    line = Line(element.get("id", ""))
    if outlines != "none":
        properties = _properties(element)
        line.points, line.baseline = _points(properties), _baseline(properties) if outlines == "all" else ""
    line.right_to_left = element.get("dir", "rtl" if region.right_to_left else "") == "rtl"
    parts = list(below(element, WORDS))
    line.text = " ".join(map(_word_text, parts)) if parts else _own_text(element).replace("\n", " ").strip()
    line.words = [_word(word, outlines) for word in parts] if words else []
    return line


def _word(element: Element, outlines: Outlines) -> Word:
    properties = _properties(element)
    points = _points(properties) if outlines == "all" else ""
    word = Word(element.get("id", ""), _word_text(element), points, _confidence(properties.get("x_wconf")))
    if len(element):
        word.glyphs = [_glyph(glyph) for glyph in below(element, GLYPHS) if not _is_choice(glyph)]
    return word


def _glyph(element: Element) -> Glyph:
    properties = _properties(element)
    return Glyph(element.get("id", ""), _own_text(element), _points(properties), _confidence(properties.get("x_conf")))


def _word_text(element: Element) -> str:
    """Tesseract indents the glyphs of a word, each on a line of its own."""
    text = _own_text(element)
    return "".join(piece.strip(" \t") for piece in text.split("\n")) if "\n" in text else text.strip(" \t")


def _own_text(element: Element) -> str:
    text = element.text or ""
    for child in element if len(element) else ():  # lxml's iterators are slow to start
        if xml.local_name(child) and not _is_choice(child):
            text += " " if xml.local_name(child) == "br" else _own_text(child)
        text += child.tail or ""
    return text


def _is_choice(element: Element) -> bool:
    """Readings that were not chosen: hOCR's <del>, and what Tesseract's lstm_choice_mode adds."""
    return xml.local_name(element) == "del" or element.get("id", "").startswith(("lstm_choices", "timestep", "symbol_"))


def _is(element: Element, classes: frozenset[str]) -> bool:
    return _names_any(element.get("class", ""), classes)


@lru_cache
def _names_any(names: str, classes: frozenset[str]) -> bool:
    return not classes.isdisjoint(names.split())


def _properties(element: Element) -> _Properties:
    return dict(_PROPERTY.findall(element.get("title", "")))


def _box(properties: _Properties) -> Box | None:
    values = (properties.get("bbox") or properties.get("x_bboxes", "")).split()
    edges = [round(edge) for edge in map(number, values) if edge is not None]
    return Box(*edges) if len(edges) == 4 else None


def _points(properties: _Properties) -> str:
    box = _box(properties)
    return box.points if box else ""


def _baseline(properties: _Properties) -> str:
    """hOCR gives its slope, and its offset from the lower left corner of the box."""
    box, terms = _box(properties), list(map(number, properties.get("baseline", "").split()))
    if not box or len(terms) != 2 or terms[0] is None or terms[1] is None or "textangle" in properties:
        return ""
    start = box.bottom + terms[1]
    return format_points([(box.left, start), (box.right, start + terms[0] * (box.right - box.left))])


def _confidence(value: str | None) -> float | None:
    percent = number(value)
    return None if percent is None else percent / 100
