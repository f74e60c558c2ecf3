"""Reading ABBYY FineReader's XML, versions 6 to 10."""

from itertools import groupby

from ocrd_eval.document import Box, Glyph, Line, Page, Region, Word, Zone
from ocrd_eval.formats.grid import cells_in_rows
from ocrd_eval.formats.values import number
from ocrd_eval.formats.xml import Element, local_name, namespace

_ZONES = {"Table": "Table", "Picture": "Image", "Separator": "Separator", "Barcode": "Graphic"}


def is_finereader(root: Element) -> bool:
    return local_name(root) == "document" and ("abbyy" in namespace(root) or root.find("page/block") is not None)


def to_pages(root: Element, words: bool) -> list[Page]:
    return [_page(element, words) for element in root.findall("{*}page")] or [Page()]


def _page(element: Element, words: bool) -> Page:
    width, height = (int(number(element.get(name)) or 0) for name in ("width", "height"))
    page = Page(width=width, height=height)
    for count, block in enumerate(element.findall("{*}block"), 1):
        name, kind = f"block{count}", block.get("blockType", "Text")
        if kind in _ZONES:
            page.zones.append(Zone(name, points=_points(block), kind=_ZONES[kind]))
        if kind == "Table":
            page.regions += _cells(name, block, words)
        elif block.find("{*}text") is not None:
            page.regions.append(_region(name, block, words))
    return page


def _cells(table: str, block: Element, words: bool) -> list[Region]:
    rows = [row.findall("{*}cell") for row in block.findall("{*}row")]
    regions = [_region(f"{table}_cell{at}", cell, words) for at, cell in enumerate(block.findall("{*}row/{*}cell"), 1)]
    spans = [[(cell.get("rowSpan"), cell.get("colSpan")) for cell in row] for row in rows]
    for region, cell in zip(regions, cells_in_rows(table, spans), strict=True):
        region.cell = cell
        region.points = region.points or _around([line.points for line in region.lines])
    return regions


def _region(name: str, element: Element, words: bool) -> Region:
    lines = [_line(f"{name}_line{at}", line, words) for at, line in enumerate(element.iter("{*}line"), 1)]
    region = Region(name, points=_points(element), lines=lines)
    region.text = region.joined_parts()
    return region


def _line(name: str, element: Element, words: bool) -> Line:
    """A file has either an element for each character, or only the text of each stretch of formatting."""
    characters: list[tuple[str, Element | None]] = []
    for stretch in element.findall("{*}formatting"):
        described = [(_character(each), each) for each in stretch.findall("{*}charParams")]
        characters += described or [(character, None) for character in stretch.text or ""]
    tokens = [list(run) for blank, run in groupby(characters, key=lambda each: each[0].isspace()) if not blank]
    line = Line(name, " ".join("".join(text for text, _ in token) for token in tokens), _points(element))
    if words:
        line.words = [_word(f"{name}_word{at}", token) for at, token in enumerate(tokens, 1)]
    return line


def _character(element: Element) -> str:
    """It follows the variants, if there are any. Some tools that rewrite the file leave a blank's element empty."""
    return ((element.text or "") + "".join(child.tail or "" for child in element)).strip() or " "


def _word(name: str, characters: list[tuple[str, Element | None]]) -> Word:
    glyphs = [
        Glyph(f"{name}_glyph{at}", text, *(("", None) if element is None else (_points(element), _confidence(element))))
        for at, (text, element) in enumerate(characters, 1)
    ]
    confidence = min((glyph.confidence for glyph in glyphs if glyph.confidence is not None), default=None)
    text = "".join(glyph.text for glyph in glyphs)
    return Word(name, text, _around([glyph.points for glyph in glyphs]), confidence, glyphs=glyphs)


def _confidence(element: Element) -> float | None:
    percent = number(element.get("charConfidence"))
    return percent / 100 if percent is not None and 0 <= percent <= 100 else None  # -1 and 255 mean unknown


def _points(element: Element) -> str:
    edges = [round(edge) for name in "ltrb" if (edge := number(element.get(name))) is not None]
    return Box(*edges).points if len(edges) == 4 else ""


def _around(outlines: list[str]) -> str:
    box = Zone(points=" ".join(outlines)).box
    return box.points if box else ""
