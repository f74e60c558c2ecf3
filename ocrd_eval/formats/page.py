"""Reading PAGE-XML of every version."""

import re
from collections.abc import Iterator
from math import inf
from operator import itemgetter
from typing import Any, TypeVar

from ocrd_eval.document import DerivedImage, Glyph, Line, Page, Reading, Region, Segment, Word
from ocrd_eval.errors import InputError
from ocrd_eval.formats.order import in_reading_order, stored_backwards
from ocrd_eval.formats.quick_xml import Node, Reader
from ocrd_eval.formats.values import number, valid_points

_Part = TypeVar("_Part", bound=Segment)
_Lineage = tuple[str, ...]

_STRUCTURE_TYPE = re.compile(r"structure\s*\{[^}]*?\btype:\s*([^;}]+)")
_SEPARATOR = "\x1f"  # not allowed in XML


def _together(*fields: str) -> str:
    """A call from Python costs more than XPath does, so one query fetches all that most segments have."""
    return "concat({})".format(f", '{_SEPARATOR}', ".join(fields))


_INNER_REGIONS = "*[contains(name(), 'Region') or contains(name(), 'TableCell')]"
_LEFTWARDS = "ancestor::*[@readingDirection][1]/@readingDirection = 'right-to-left'"
_UPWARDS = "ancestor-or-self::*[@textLineOrder][1]/@textLineOrder = 'bottom-to-top'"
_LINE_TEXTS = "p:TextLine[not(p:TextEquiv[2])]/p:TextEquiv/p:Unicode[not(node()[2])]/text()"
_MORE_TEXT = "p:TextEquiv[2] or p:TextEquiv/p:PlainText/text()"
_BARE_FIELDS = _together("p:TextEquiv/p:Unicode", "count(p:TextLine)", f"{_MORE_TEXT} or {_UPWARDS}")
_FIELDS = _together(
    "@id",
    "@readingDirection",
    "p:Coords/@points",
    "p:TextEquiv/@conf",
    "p:TextEquiv/p:Unicode",
    f"{_MORE_TEXT} or p:AlternativeImage or p:Coords/p:Point",
)


def to_document(root: Any) -> Page:
    """The page below an element of lxml, with every level and nothing filled in."""
    return PageReader.from_tree(root, words=True)


class PageReader(Reader):
    """Without `words`, only lines that lack text get theirs."""

    ROOT = "PcGts"
    PREFIXED = ("p:Page/*", "p:Page/*/*", "p:Page/*/p:TextLine[not(p:TextEquiv)]/*")

    def read(self, root: Node) -> Page:
        element = root.child(f"{self.prefix}Page")
        if not element:
            raise InputError("the PAGE file has no Page element")
        listed = [name for order in self.all(element, "p:ReadingOrder") for name in self.references(order)]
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
        for member in sorted(self.all(group, "*"), key=_index):
            if name := member.attribute("regionRef").value():
                yield name
            if member.first_child():
                yield from self.references(member)

    def regions(self, element: Node, lineage: _Lineage, parent: str) -> Iterator[tuple[Region, _Lineage]]:
        """The text regions at any depth, each with its own id and those of the regions around it."""
        for child in self.all(element, _INNER_REGIONS):
            names = (child.attribute("id").value(), *lineage)
            has_text = child.name().endswith(("TextRegion", "TableCell"))
            if has_text:
                yield self.bare_region(child, names[0], parent) or self.region(child, parent), names
            if self.holds(child, _INNER_REGIONS):
                yield from self.regions(child, names, names[0] if has_text else parent)

    def bare_region(self, element: Node, name: str, parent: str) -> Region | None:
        """Where only the text is wanted and each line has a plain one, all lines come as one."""
        if self.layout or self.words:
            return None
        own, line_count, more = self.text(element, _BARE_FIELDS).split(_SEPARATOR)
        texts = [text for node in self.all(element, _LINE_TEXTS) if (text := node.value()).strip()]
        if more == "true" or len(texts) != int(line_count):
            return None
        return Region(name, own, lines=[Line(text="\n".join(texts))], parent=parent)

    def region(self, element: Node, parent: str) -> Region:
        region = self.fill(Region(parent=parent), element, self.holds(element, _LEFTWARDS))
        custom = _STRUCTURE_TYPE.search(element.attribute("custom").value())  # Transkribus, eScriptorium
        region.kind = element.attribute("type").value() or (custom[1].strip() if custom else "")
        region.language = element.attribute("primaryLanguage").value()
        region.orientation = number(element.attribute("orientation").value())
        region.lines = [self.line(line, region) for line in self.all(element, "p:TextLine")]
        if self.holds(element, _UPWARDS) and stored_backwards(region, axis=1):
            region.lines.reverse()
        return region

    def line(self, element: Node, region: Region) -> Line:
        line = self.fill(Line(), element, region.right_to_left)
        if self.holds(element, "p:Baseline"):
            line.baseline = self.outline(element, "Baseline")
        if self.words or not line.text.strip():
            line.words = [self.word(word, line) for word in self.all(element, "p:Word")]
            if line.right_to_left and stored_backwards(line, axis=0):
                line.words.reverse()
        return line

    def word(self, element: Node, line: Line) -> Word:
        word = self.fill(Word(), element, line.right_to_left)
        if self.holds(element, "p:Glyph"):
            word.glyphs = [self.fill(Glyph(), glyph, word.right_to_left) for glyph in self.all(element, "p:Glyph")]
            if word.right_to_left and stored_backwards(word, axis=0):
                word.glyphs.reverse()
        return word

    def fill(self, segment: _Part, element: Node, right_to_left: bool) -> _Part:
        """Set what segments of all levels have."""
        segment.id, direction, points, confidence, segment.text, more = self.text(element, _FIELDS).split(_SEPARATOR)
        segment.right_to_left = direction == "right-to-left" if direction else right_to_left
        segment.points = valid_points(points)
        segment.confidence = number(confidence)
        if more == "true":
            segment.points = self.outline(element)
            segment.images = self.images(element) or ()
            if readings := [self.reading(equiv) for equiv in sorted(self.all(element, "p:TextEquiv"), key=_rank)]:
                segment.text, segment.confidence = readings[0]
                segment.alternatives = readings[1:] or ()
        return segment

    def reading(self, equiv: Node) -> Reading:
        text = self.text(equiv, "p:Unicode") or self.text(equiv, "p:PlainText")
        return Reading(text, number(equiv.attribute("conf").value()))

    def outline(self, element: Node, tag: str = "Coords") -> str:
        coords = element.child(self.prefix + tag)
        points = coords.attribute("points").value()
        if not points:  # before 2013, each point was an element
            points = " ".join(self.text(point, "concat(@x, ',', @y)") for point in self.all(coords, "p:Point"))
        return valid_points(points)

    def images(self, element: Node) -> list[DerivedImage]:
        return [_image(image) for image in self.all(element, "p:AlternativeImage")]


def _rank(equiv: Node) -> tuple[float, float]:
    confidence = number(equiv.attribute("conf").value())
    return _index(equiv), inf if confidence is None else -confidence


def _index(element: Node) -> float:
    index = number(element.attribute("index").value())
    return inf if index is None else index


def _image(element: Node) -> DerivedImage:
    features = (feature.strip() for feature in element.attribute("comments").value().split(","))
    return DerivedImage(element.attribute("filename").value(), tuple(filter(None, features)))
