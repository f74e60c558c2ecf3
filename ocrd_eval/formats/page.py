"""Reading PAGE-XML of every version."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from operator import itemgetter
from typing import Any, TypeVar

from pugixml import pugi

from ocrd_eval.document import DerivedImage, Glyph, Line, Page, Reading, Region, Segment, Word
from ocrd_eval.errors import InputError
from ocrd_eval.formats.order import in_reading_order, stored_backwards
from ocrd_eval.formats.quick_xml import Node, parse_checked, parse_ordinary, select
from ocrd_eval.formats.values import number, valid_points

_Part = TypeVar("_Part", bound=Segment)
_Lineage = tuple[str, ...]

_ROOT_NAME = re.compile(r"((?:[A-Za-z]\w*:)?)PcGts")
_TAG_PREFIX = re.compile(rb"<(/?)[^\s<>:!?/]+:")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STRUCTURE_TYPE = re.compile(r"structure\s*\{[^}]*?\btype:\s*([^;}]+)")

# XPath, with p: for the file's prefix.
_MORE_TEXT = "p:TextEquiv[2] or p:TextEquiv/p:PlainText/text()"
_UPWARDS = "ancestor-or-self::*[@textLineOrder][1]/@textLineOrder = 'bottom-to-top'"
# A call from Python costs more than XPath does, so one query fetches all that most segments have.
_SEPARATOR = "\x1f"
_FIELDS = [
    "@id",
    "@readingDirection",
    "p:Coords/@points",
    "p:TextEquiv/@conf",
    "p:TextEquiv/p:Unicode",
    f"{_MORE_TEXT} or p:AlternativeImage or p:Coords/p:Point",
]


def to_document(root: Any, words: bool = True) -> Page:
    """The page below an lxml root, with nothing filled in. Without `words`, only lines that lack text get theirs."""
    from lxml import etree

    content = etree.tostring(root, encoding="utf-8", with_tail=False)
    if page := read_ordinary(content, words, layout=True):
        return page
    document = parse_checked(_TAG_PREFIX.sub(rb"<\1", content))
    element = document.document_element().child("Page")
    if not element:
        raise InputError("the PAGE file has no Page element")
    return _reader("", words, layout=True).page(element)


def read_ordinary(content: bytes, words: bool, layout: bool) -> Page | None:
    """The same without lxml, or None if the file is unusual, broken or not PAGE."""
    document = parse_ordinary(content)
    try:
        name = document and _ROOT_NAME.fullmatch(document.document_element().name())
        if not document or not name:
            return None
        reader, element = _reader(name[1], words, layout), document.document_element().child(f"{name[1]}Page")
        if not element or reader.mixes_prefixes.evaluate_boolean(element):
            return None
        page = reader.page(element)
    except (ValueError, RecursionError):  # bytes that are not UTF-8, or the separator
        return None
    segments = page.walk() if words else [*page.regions, *page.lines]
    return None if _NOT_XML.search("".join([segment.text for segment in segments])) else page


class _Reader:
    """Without `layout`, only the text must be right, which is a little faster."""

    def __init__(self, prefix: str, words: bool, layout: bool) -> None:
        def query(xpath: str) -> Any:
            return pugi.XPathQuery(xpath.replace("p:", prefix))

        self.prefix, self.words, self.layout = prefix, words, layout
        self.region_tags = (f"{prefix}TextRegion", f"{prefix}TableCell")
        self.children = {
            name: query(f"p:{name}") for name in ("TextLine", "Word", "Glyph", "TextEquiv", "AlternativeImage")
        }
        self.members = query("*")
        self.orders = query("p:ReadingOrder")
        self.points = query("p:Point")
        self.inner_regions = query("*[contains(name(), 'Region') or contains(name(), 'TableCell')]")
        self.fields = query(_concatenated(*_FIELDS))
        self.unicode, self.plain_text = query("string(p:Unicode)"), query("string(p:PlainText)")
        self.direction = query("string(ancestor::*[@readingDirection][1]/@readingDirection)")
        self.upwards = query(_UPWARDS)
        self.line_texts = query("p:TextLine[not(p:TextEquiv[2])]/p:TextEquiv/p:Unicode[not(node()[2])]/text()")
        self.bare_fields = query(
            _concatenated("p:TextEquiv/p:Unicode", "count(p:TextLine)", f"{_MORE_TEXT} or {_UPWARDS}")
        )
        foreign = f"[not(starts-with(name(), '{prefix}'))]" if prefix else "[contains(name(), ':')]"
        self.mixes_prefixes = query(f"*{foreign} or */*{foreign} or */p:TextLine[not(p:TextEquiv)]/*{foreign}")

    def page(self, element: Node) -> Page:
        listed = [name for order in select(element, self.orders) for name in self.references(order)]
        regions = in_reading_order(self.regions(element, (), ""), listed, itemgetter(1))
        page = Page([region for region, _ in regions])
        if self.layout:
            page.image_filename = element.attribute("imageFilename").value()
            page.width = int(number(element.attribute("imageWidth").value()) or 0)
            page.height = int(number(element.attribute("imageHeight").value()) or 0)
            page.border = self.outline(element.child(f"{self.prefix}Border"))
            page.orientation = number(element.attribute("orientation").value())
            page.images = self.images(element)
            page.language = element.attribute("primaryLanguage").value()
        return page

    def references(self, group: Node) -> Iterator[str]:
        """The region ids below a group of the ReadingOrder. Members of unordered groups have no index."""
        for member in sorted(select(group, self.members), key=_index):
            if name := member.attribute("regionRef").value():
                yield name
            if member.first_child():
                yield from self.references(member)

    def regions(self, element: Node, lineage: _Lineage, parent: str) -> Iterator[tuple[Region, _Lineage]]:
        """The text regions at any depth, each with its own id and those of the regions around it."""
        for child in select(element, self.inner_regions):
            names = (child.attribute("id").value(), *lineage)
            has_text = child.name() in self.region_tags
            if has_text:
                yield self.bare_region(child, names[0], parent) or self.region(child, parent), names
            yield from self.regions(child, names, names[0] if has_text else parent)

    def bare_region(self, element: Node, name: str, parent: str) -> Region | None:
        """The text alone, with all lines as one, if each has a plain text of its own."""
        if self.layout or self.words:
            return None
        own, line_count, more = self.bare_fields.evaluate_string(element).split(_SEPARATOR)
        texts = [text for node in select(element, self.line_texts) if (text := node.value()).strip()]
        if more == "true" or len(texts) != int(line_count):
            return None
        return Region(name, own, lines=[Line(text="\n".join(texts))], parent=parent)

    def region(self, element: Node, parent: str) -> Region:
        region = self.fill(Region(parent=parent), element, self.direction.evaluate_string(element) == "right-to-left")
        custom = _STRUCTURE_TYPE.search(element.attribute("custom").value())  # Transkribus, eScriptorium
        region.kind = element.attribute("type").value() or (custom[1].strip() if custom else "")
        region.language = element.attribute("primaryLanguage").value()
        region.orientation = number(element.attribute("orientation").value())
        region.lines = [self.line(line, region) for line in select(element, self.children["TextLine"])]
        if self.upwards.evaluate_boolean(element) and stored_backwards(region, axis=1):
            region.lines.reverse()
        return region

    def line(self, element: Node, region: Region) -> Line:
        line = self.fill(Line(), element, region.right_to_left)
        if element.child(f"{self.prefix}Baseline"):
            line.baseline = self.outline(element, "Baseline")
        if self.words or not line.text.strip():
            line.words = [self.word(word, line) for word in select(element, self.children["Word"])]
            if line.right_to_left and stored_backwards(line, axis=0):
                line.words.reverse()
        return line

    def word(self, element: Node, line: Line) -> Word:
        word = self.fill(Word(), element, line.right_to_left)
        word.glyphs = [
            self.fill(Glyph(), glyph, word.right_to_left) for glyph in select(element, self.children["Glyph"])
        ]
        if word.right_to_left and stored_backwards(word, axis=0):
            word.glyphs.reverse()
        return word

    def fill(self, segment: _Part, element: Node, right_to_left: bool) -> _Part:
        """Set what segments of all levels have."""
        segment.id, direction, points, confidence, segment.text, more = self.fields.evaluate_string(element).split(
            _SEPARATOR
        )
        segment.right_to_left = direction == "right-to-left" if direction else right_to_left
        segment.points = valid_points(points)
        segment.confidence = number(confidence)
        if more == "true":
            segment.points = self.outline(element)
            segment.images = self.images(element) or ()
            if readings := [
                self.reading(equiv) for equiv in sorted(select(element, self.children["TextEquiv"]), key=_rank)
            ]:
                segment.text, segment.confidence = readings[0]
                segment.alternatives = readings[1:] or ()
        return segment

    def reading(self, equiv: Node) -> Reading:
        text = self.unicode.evaluate_string(equiv) or self.plain_text.evaluate_string(equiv)
        return Reading(text, number(equiv.attribute("conf").value()))

    def outline(self, element: Node, tag: str = "Coords") -> str:
        coords = element.child(self.prefix + tag)
        # Before 2013, each point was an element.
        points = (
            f"{point.attribute('x').value()},{point.attribute('y').value()}" for point in select(coords, self.points)
        )
        return valid_points(coords.attribute("points").value() or " ".join(points))

    def images(self, element: Node) -> list[DerivedImage]:
        return [_image(image) for image in select(element, self.children["AlternativeImage"])]


_reader = lru_cache(maxsize=16)(_Reader)


def _concatenated(*fields: str) -> str:
    return "concat({})".format(f", '{_SEPARATOR}', ".join(fields))


def _rank(equiv: Node) -> tuple[float, float]:
    confidence = number(equiv.attribute("conf").value())
    return _index(equiv), inf if confidence is None else -confidence


def _index(element: Node) -> float:
    index = number(element.attribute("index").value())
    return inf if index is None else index


def _image(element: Node) -> DerivedImage:
    features = (feature.strip() for feature in element.attribute("comments").value().split(","))
    return DerivedImage(element.attribute("filename").value(), tuple(filter(None, features)))
