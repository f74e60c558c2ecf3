"""Writing hOCR 1.2, as XHTML that HTML parsers read alike."""

import re
from pathlib import PureWindowsPath

from lxml import etree

from ocrd_eval.document import Box, Line, Page, Region, Segment, parse_points
from ocrd_eval.formats.hocr import ZONE_CLASSES
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.formats.vocabulary import language_code
from ocrd_eval.formats.word_boxes import with_word_boxes
from ocrd_eval.formats.xml import Element
from ocrd_eval.tool import version

_XHTML = "http://www.w3.org/1999/xhtml"
_CAPABILITIES = " ".join(
    ["ocr_page ocr_carea ocr_par ocr_line ocrx_word", *ZONE_CLASSES.values(), "ocrp_lang ocrp_dir ocrp_wconf"]
)
_NOTABLE_ANGLE = 45  # degrees: a lesser skew shows in the baseline, and most readers take textangle for a quarter turn


def to_hocr(page: Page, number: int = 1) -> bytes:
    """`number` is the page's place in its book, from 1."""
    page = with_word_boxes(page)
    names = Names(segment.id for segment in (*page.zones, *page.walk()))
    image = re.sub('[";]', "_", xml_safe(PureWindowsPath(page.image_filename).name))  # these would end the property
    root = etree.Element(f"{{{_XHTML}}}html", nsmap={None: _XHTML})
    head = _add(root, "head")
    _add(head, "title").text = image
    _add(head, "meta", {"http-equiv": "Content-Type", "content": "text/html; charset=utf-8"})
    _add(head, "meta", {"name": "ocr-system", "content": f"ocrd-eval {version()}"})
    _add(head, "meta", {"name": "ocr-capabilities", "content": _CAPABILITIES})
    whole = Segment(names.new(f"page_{number}"), points=Box(0, 0, page.width, page.height).points)
    sheet = _segment(
        _add(root, "body"), "div", "ocr_page", whole, image and f'image "{image}"', f"ppageno {number - 1}"
    )
    for region in page.regions:
        if region.lines:
            area = _segment(sheet, "div", "ocr_carea", region)
            _fill(
                _segment(area, "p", "ocr_par", Segment(names.new(f"{region.id}_par"), "", region.points)), region, page
            )
    for zone in page.zones:
        _segment(sheet, "div", ZONE_CLASSES.get(zone.kind, "ocr_image"), zone).text = ""
    sheet.text = sheet.text or ""  # HTML has no empty-element tag for a div
    etree.indent(root, space=" ")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype="<!DOCTYPE html>") + b"\n"


def _fill(paragraph: Element, region: Region, page: Page) -> None:
    if language := language_code(region.language or page.language):
        paragraph.set("lang", language)
    angle = round((page.orientation or 0) if region.orientation is None else region.orientation) % 360
    turned = _NOTABLE_ANGLE < angle < 360 - _NOTABLE_ANGLE
    for line in region.lines:
        element = _segment(paragraph, "span", "ocr_line", line, f"textangle {angle}" if turned else _baseline(line))
        if line.right_to_left:
            element.set("dir", "rtl")
        for word in line.words:
            sure = "" if word.confidence is None else f"x_wconf {round(100 * min(1, max(0, word.confidence)))}"
            _segment(element, "span", "ocrx_word", word, sure).text = word.text


def _baseline(line: Line) -> str:
    points, box = sorted(parse_points(line.baseline)), line.box
    if not points or not box or points[0][0] == points[-1][0]:
        return ""
    (x, y), (last_x, last_y) = points[0], points[-1]
    slope = (last_y - y) / (last_x - x)
    return f"baseline {slope:.4f} {round(y + slope * (box.left - x) - box.bottom)}"


def _segment(parent: Element, tag: str, kind: str, segment: Segment, *properties: str) -> Element:
    title = "; ".join(filter(None, ["bbox {} {} {} {}".format(*segment.box or (0, 0, 0, 0)), *properties]))
    return _add(parent, tag, {"class": kind, "id": segment.id, "title": title})


def _add(parent: Element, tag: str, attributes: dict[str, str] | None = None) -> Element:
    return etree.SubElement(parent, f"{{{_XHTML}}}{tag}", attributes)
