"""Making PAGE elements agree with the segments of a document, in the order that the schema demands."""

from collections.abc import Sequence

from lxml import etree

from ocrd_eval.document import DerivedImage, Glyph, Line, Page, Reading, Region, Segment, TableCell, Word, Zone
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.page_annotations import moved_annotations
from ocrd_eval.formats.page_upgrade import PC
from ocrd_eval.formats.values import number, xml_safe
from ocrd_eval.formats.vocabulary import REGION_KINDS, language_name
from ocrd_eval.formats.xml import Element

_TAGS = {Region: f"{PC}TextRegion", Line: f"{PC}TextLine", Word: f"{PC}Word", Glyph: f"{PC}Glyph"}
_PART_TAGS = {Region: _TAGS[Line], Line: _TAGS[Word], Word: _TAGS[Glyph]}
_AFTER_TEXT = {PC + name for name in ("TextStyle", "UserDefined", "Labels")}


def write_page(element: Element, page: Page, reordered: bool) -> None:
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
    _write_regions(element, page.regions, _write_zones(element, page.zones))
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


def _write_regions(page: Element, regions: list[Region], zones: dict[str, Element]) -> None:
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
        _write_segment(element, region)
    for element in unclaimed.values():
        element.getparent().remove(element)


def _write_segment(element: Element, segment: Segment) -> None:
    if segment.images or (len(element) and element[0].tag == f"{PC}AlternativeImage"):
        _write_images(element, segment.images)
    if segment.points:
        _write_coords(element, segment.points)
    if isinstance(segment, Line) and segment.baseline:
        baseline = element.find(f"{PC}Baseline")
        (_insert_after(element, "Baseline", "Coords") if baseline is None else baseline).set("points", segment.baseline)
    if not isinstance(segment, Glyph):
        _write_direction(element, segment)
        _write_parts(element, segment)
    _write_text(element, segment)


def _write_direction(element: Element, segment: Segment) -> None:
    if segment.right_to_left:
        element.set("readingDirection", "right-to-left")
    elif "right-to-left" in (element.get("readingDirection"), element.getparent().get("readingDirection")):
        element.set("readingDirection", "left-to-right")


def _write_parts(element: Element, segment: Segment) -> None:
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
        children = [known[part.id] if part.id in known else element.makeelement(tag, id=part.id) for part in parts]
        element[position:position] = children
    for child, part in zip(children, parts, strict=True):
        _write_segment(child, part)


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


def _write_reading(equiv: Element, reading: Reading) -> None:
    if len(equiv) != 1 or equiv[0].tag != f"{PC}Unicode" or len(equiv[0]):
        del equiv[:]
        etree.SubElement(equiv, f"{PC}Unicode")
    equiv[0].text = xml_safe(reading.text)
    if reading.confidence is None:
        equiv.attrib.pop("conf", None)
    else:
        equiv.set("conf", f"{min(1, max(0, reading.confidence)):.5g}")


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
