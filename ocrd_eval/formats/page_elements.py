"""Making PAGE elements agree with the segments of a document, in the order that the schema demands."""

import re
from array import array
from collections.abc import Mapping, Sequence

from lxml import etree
from rapidfuzz.distance import Levenshtein

from ocrd_eval.document import DerivedImage, Glyph, Line, Page, Reading, Region, Segment, TableCell, Word, Zone
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.page_upgrade import PC
from ocrd_eval.formats.values import number, xml_safe
from ocrd_eval.formats.vocabulary import REGION_KINDS, language_name
from ocrd_eval.formats.xml import Element

_TAGS = {Region: f"{PC}TextRegion", Line: f"{PC}TextLine", Word: f"{PC}Word", Glyph: f"{PC}Glyph"}
_PART_TAGS = {Region: _TAGS[Line], Line: _TAGS[Word], Word: _TAGS[Glyph]}
_AFTER_TEXT = {PC + name for name in ("TextStyle", "UserDefined", "Labels")}
# Transkribus's tags in `custom`, such as `abbrev {offset:4; length:3;}`, point into the text.
_ENTRY = re.compile(r"[^\s{}]+\s*\{[^}]*\}\s*")
_OFFSET, _LENGTH = (re.compile(rf"(?<![\w-])({name}:\s*)(\d{{1,9}})") for name in ("offset", "length"))

_Written = Mapping[str, Segment]  # by id, the segments that the elements are known to hold


def write_page(element: Element, page: Page, reordered: bool, before: Page | None = None) -> None:
    """With the page as it was read `before`, what is still the same is passed over."""
    written = {segment.id: segment for segment in (*before.zones, *before.walk())} if before else {}
    segments = [*page.zones, *page.walk()]
    if len({each.id for each in segments if type(written.get(each.id)) is type(each)}) < len(segments):
        reordered |= _name_new_segments(element, page)
    element.set("imageFilename", xml_safe(page.image_filename))
    element.set("imageWidth", str(page.width))
    element.set("imageHeight", str(page.height))
    _write_orientation(element, page.orientation)
    _write_images(element, page.images)
    border = element.find(f"{PC}Border")
    if page.border:
        _write_coords(_insert_after(element, "Border", "AlternativeImage") if border is None else border, page.border)
    elif border is not None:
        element.remove(border)
    for name, value in {"primaryLanguage": language_name(page.language), "primaryScript": page.script}.items():
        if value:
            element.set(name, value)
    _write_regions(element, page.regions, _write_zones(element, page.zones), written)
    if page.regions and (reordered or element.find(f"{PC}ReadingOrder") is None):
        _write_order(element, page.regions)


def _name_new_segments(element: Element, page: Page) -> bool:
    """A segment keeps its id unless that is invalid, or another's. Says whether a region's has changed."""
    owners = {owner.get("id"): owner.tag for owner in element.iterfind(".//*[@id]")}
    before = [region.id for region in page.regions]

    def may_keep(segment: Segment) -> bool:
        tag = f"{PC}{segment.kind}Region" if isinstance(segment, Zone) else _TAGS[type(segment)]
        return owners.get(segment.id, tag) == tag

    Names(owners).give(page, may_keep)
    return before != [region.id for region in page.regions]


def _write_zones(page: Element, zones: list[Zone]) -> dict[str, Element]:
    """Adds those that the file lacks, and gives all by their ids."""
    tags = {f"{PC}{zone.kind}Region" for zone in zones}
    elements = {element.get("id", ""): element for element in page.iter(*tags)} if tags else {}
    for zone in zones:
        if zone.id not in elements:
            elements[zone.id] = etree.SubElement(page, f"{PC}{zone.kind}Region", id=zone.id)
        if zone.points:
            _write_coords(elements[zone.id], zone.points)
    return elements


def _write_role(element: Element, cell: TableCell) -> None:
    place = dict(zip(("rowIndex", "columnIndex", "rowSpan", "colSpan"), map(str, cell[1:]), strict=True))
    etree.SubElement(etree.SubElement(element, f"{PC}Roles"), f"{PC}TableCellRole", place)


def _write_regions(page: Element, regions: list[Region], zones: dict[str, Element], written: _Written) -> None:
    unclaimed = {element.get("id"): element for element in page.iter(_TAGS[Region])}
    for region in regions:
        if (element := unclaimed.pop(region.id, None)) is None:
            element = etree.SubElement(
                zones.get(region.cell.table, page) if region.cell else page, _TAGS[Region], id=region.id
            )
            if region.cell:
                _write_role(element, region.cell)
            if region.kind in REGION_KINDS:
                element.set("type", region.kind)
            elif region.kind:
                element.set("custom", f"structure {{type:{xml_safe(region.kind)};}}")
            if language := language_name(region.language):
                element.set("primaryLanguage", language)
        _write_orientation(element, region.orientation)
        _write_segment(element, region, written)
    for element in unclaimed.values():
        element.getparent().remove(element)


def _write_segment(element: Element, segment: Segment, written: _Written) -> None:
    old = written.get(segment.id) if written and len(element) else None  # a new element is empty
    if old == segment:
        return
    if not (old and isinstance(segment, Word | Glyph) and _layout(old) == _layout(segment)):
        _write_layout(element, segment, written)
    _write_text(element, segment)


def _layout(segment: Segment) -> tuple[object, ...]:
    return segment.points, segment.images, segment.right_to_left, segment.parts


def _write_layout(element: Element, segment: Segment, written: _Written) -> None:
    if segment.images or (len(element) and element[0].tag == f"{PC}AlternativeImage"):
        _write_images(element, segment.images)
    if segment.points:
        _write_coords(element, segment.points)
    if isinstance(segment, Line) and segment.baseline:
        baseline = element.find(f"{PC}Baseline")
        (_insert_after(element, "Baseline", "Coords") if baseline is None else baseline).set("points", segment.baseline)
    if not isinstance(segment, Glyph):
        _write_direction(element, segment)
        _write_parts(element, segment, written)


def _write_direction(element: Element, segment: Segment) -> None:
    if segment.right_to_left:
        element.set("readingDirection", "right-to-left")
    elif "right-to-left" in (element.get("readingDirection"), element.getparent().get("readingDirection")):
        element.set("readingDirection", "left-to-right")


def _write_parts(element: Element, segment: Segment, written: _Written) -> None:
    tag, parts = _PART_TAGS[type(segment)], segment.parts
    # OCR-D's rule: parts are stored from top to bottom and from left to right, whatever the reading order.
    if element.get("textLineOrder") == "bottom-to-top" if isinstance(segment, Region) else segment.right_to_left:
        parts = parts[::-1]
    children = list(element.iterchildren(tag))
    if [child.get("id", "") for child in children] != [part.id for part in parts]:
        position = element.index(children[0]) if children else _text_position(element)
        for child in children:
            element.remove(child)
        known = {child.get("id"): child for child in children}
        if isinstance(segment, Line) and not segment.right_to_left and known.keys().isdisjoint(w.id for w in parts):
            following = element[position:]  # moving the few of these is cheaper than moving every word
            for word in segment.words:
                _add_word(element, word)
            element.extend(following)
            return
        children = [known[part.id] if part.id in known else element.makeelement(tag, id=part.id) for part in parts]
        element[position:position] = children
    for child, part in zip(children, parts, strict=True):
        _write_segment(child, part, written)


def _add_word(line: Element, word: Word) -> None:
    """Recognition and voting make thousands, and a plain one needs no look at what its element holds."""
    element = etree.SubElement(line, _TAGS[Word], id=word.id)
    if word.glyphs or word.alternatives or word.images or word.right_to_left or not (word.points and word.text):
        _write_segment(element, word, {})
    else:
        etree.SubElement(element, f"{PC}Coords", points=word.points)
        equiv = etree.SubElement(element, f"{PC}TextEquiv", _confidence(word.confidence))
        etree.SubElement(equiv, f"{PC}Unicode").text = xml_safe(word.text)


def _confidence(value: float | None) -> dict[str, str]:
    return {} if value is None else {"conf": f"{min(1, max(0, value)):.5g}"}


def _write_text(element: Element, segment: Segment) -> None:
    existing = list(element.iterchildren(f"{PC}TextEquiv"))
    readings = [Reading(segment.text, segment.confidence), *segment.alternatives]
    if "offset:" in element.get("custom", ""):
        _move_annotations(element, existing, segment.text)
    if len(existing) == len(readings) == 1:
        _write_reading(existing[0], readings[0])
        return
    position = _text_position(element)
    for equiv in existing:
        element.remove(equiv)
    if not segment.text and not segment.alternatives:
        return
    for index, reading in enumerate(readings):
        equiv = element.makeelement(f"{PC}TextEquiv", {"index": str(index + 1)} if segment.alternatives else None)
        element.insert(position + index, equiv)
        _write_reading(equiv, reading)


def _move_annotations(element: Element, equivs: list[Element], text: str) -> None:
    first = min(equivs, key=lambda equiv: number(equiv.get("index")) or 0, default=None)
    old = "" if first is None else first.findtext(f"{PC}Unicode", "")
    if old != text and (custom := moved_annotations(element.attrib.pop("custom"), old, xml_safe(text))):
        element.set("custom", custom)


def moved_annotations(custom: str, old: str, new: str) -> str:
    """Each tag marks in the new text what it marked in the old. One whose ends cannot be told any more is dropped."""
    before, after = (array("H", text.encode("utf-16-le")).tolist() for text in (old, new))  # it counts as Java does
    places = {-1: -1, len(before): len(after)}  # of the characters that stay, and of the two edges
    for start, target, size in Levenshtein.editops(before, after).as_matching_blocks():
        places.update(zip(range(start, start + size), range(target, target + size), strict=True))

    def moved(entry: re.Match[str]) -> str:
        offset, length = _OFFSET.search(entry[0]), _LENGTH.search(entry[0])
        if not offset:
            return entry[0]
        first = int(offset[2])
        end = first + (int(length[2]) if length else 0)
        new_first = places[first] if first in places else places[first - 1] + 1 if first - 1 in places else None
        new_end = places[end - 1] + 1 if end - 1 in places else places.get(end)
        if new_first is None or new_end is None or end > len(before):
            return ""
        if first == end:
            new_end = new_first
        elif new_end <= new_first:
            return ""
        return _LENGTH.sub(rf"\g<1>{new_end - new_first}", _OFFSET.sub(rf"\g<1>{new_first}", entry[0], 1), 1)

    return _ENTRY.sub(moved, custom).strip()


def _write_reading(equiv: Element, reading: Reading) -> None:
    if len(equiv) != 1 or equiv[0].tag != f"{PC}Unicode" or len(equiv[0]):
        del equiv[:]
        etree.SubElement(equiv, f"{PC}Unicode")
    equiv[0].text = xml_safe(reading.text)
    if reading.confidence is None:
        equiv.attrib.pop("conf", None)
    else:
        equiv.attrib.update(_confidence(reading.confidence))


def _text_position(element: Element) -> int:
    """Where TextEquiv begins. In a region, UserDefined and Labels come before it."""
    followers = {f"{PC}TextStyle"} if element.tag == _TAGS[Region] else _AFTER_TEXT
    position = len(element)
    for child in reversed(element):
        if child.tag not in followers and child.tag != f"{PC}TextEquiv" and isinstance(child.tag, str):
            break
        position -= 1
    return position


def _write_coords(element: Element, points: str) -> None:
    coords = next(element.iterchildren(f"{PC}Coords"), None)
    (_insert_after(element, "Coords", "AlternativeImage") if coords is None else coords).set("points", points)


def _write_images(element: Element, images: Sequence[DerivedImage]) -> None:
    for old in element.findall(f"{PC}AlternativeImage"):
        element.remove(old)
    element[0:0] = [
        element.makeelement(f"{PC}AlternativeImage", filename=image.filename, comments=",".join(image.features))
        for image in images
    ]


def _write_orientation(element: Element, orientation: float | None) -> None:
    if orientation is None:
        element.attrib.pop("orientation", None)
    else:
        element.set("orientation", repr(float(orientation)))


def _write_order(page: Element, regions: list[Region]) -> None:
    for old in page.findall(f"{PC}ReadingOrder"):
        page.remove(old)
    order = _insert_after(page, "ReadingOrder", "AlternativeImage", "Border", "PrintSpace")
    group = etree.SubElement(order, f"{PC}OrderedGroup", id="reading-order")
    for index, region in enumerate(regions):
        etree.SubElement(group, f"{PC}RegionRefIndexed", index=str(index), regionRef=region.id)


def _insert_after(parent: Element, name: str, *predecessors: str) -> Element:
    if not len(parent):
        return etree.SubElement(parent, PC + name)
    last = next(parent.iterchildren(*(PC + other for other in predecessors), reversed=True), None)
    element = parent.makeelement(PC + name)
    parent.insert(0 if last is None else parent.index(last) + 1, element)
    return element
