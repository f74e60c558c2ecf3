"""Reading PAGE-XML of every version."""

import re
from collections.abc import Iterable, Iterator
from math import inf
from operator import itemgetter
from typing import Any, TypeVar

from ocrd_eval.document import (
    DerivedImage,
    Glyph,
    Line,
    Page,
    ProcessingStep,
    Reading,
    Region,
    Segment,
    TableCell,
    Word,
    Zone,
)
from ocrd_eval.errors import InputError
from ocrd_eval.formats.levels import in_reading_order, stored_backwards
from ocrd_eval.formats.quick_xml import MarkupReader, Node, together
from ocrd_eval.formats.values import number, valid_outline, valid_points
from ocrd_eval.formats.vocabulary import region_kind

_Part = TypeVar("_Part", bound=Segment)
_Lineage = tuple[str, ...]

PARTIAL_MARK = "ocrd-eval:only-confirmed-lines"
STRUCTURE_TYPE = re.compile(r"structure\s*\{[^}]*?\btype:\s*([^;}]*[^;}\s])")  # Transkribus, eScriptorium

_INNER_REGIONS = "*[contains(name(), 'Region') or contains(name(), 'TableCell')]"
_DIRECTION = "ancestor-or-self::*[@readingDirection][1]/@readingDirection"
_UPWARDS = "ancestor-or-self::*[@textLineOrder][1]/@textLineOrder = 'bottom-to-top'"
_LINE_TEXTS = "p:TextLine[not(p:TextEquiv[2])]/p:TextEquiv/p:Unicode[not(node()[2])]"
_MORE_TEXT = "p:TextEquiv[2] or p:TextEquiv/p:PlainText/text()"
_UNUSUAL = f"{_MORE_TEXT} or p:AlternativeImage or p:Coords/p:Point"

_PAGE = together("@imageFilename", "@imageWidth", "@imageHeight", "@orientation", "@primaryLanguage", "@primaryScript")
_ROLE = "p:Roles/p:TableCellRole"
_CELL = together(  # Transkribus has the place on the element itself
    "parent::p:TableRegion/@id",
    f"{_ROLE}/@rowIndex | @row",
    f"{_ROLE}/@columnIndex | @col",
    f"{_ROLE}/@rowSpan | @rowSpan",
    f"{_ROLE}/@colSpan | @colSpan",
)
_STEP = together(
    "@name", "@value", "p:Labels[@externalId = 'version']/p:Label/@value", "p:Labels/p:Label[@type = 'model']/@value"
)
_MEMBER = together("@index", "@regionRef", "boolean(*)")
_UNUSUAL_ORDER = (  # anything but one flat group whose members stand in the order of their indexes
    "boolean(p:ReadingOrder[2] or p:ReadingOrder[*[2] or */@regionRef or */*/* or */*[not(@index = position() - 1)]])"
)
_ANY_REGION = together(
    "name()",
    "@id",
    f"boolean({_INNER_REGIONS})",
    "count(p:TextLine)",
    "p:TextEquiv/p:Unicode",
    f"{_MORE_TEXT} or {_UPWARDS}",
)
_LANGUAGE = "@primaryLanguage | p:TextLine[1]/@primaryLanguage"
_REGION = together("@type", "@custom", _LANGUAGE, "@orientation", _DIRECTION, _UPWARDS)
_READING = together("@index", "@conf", "p:Unicode", "p:PlainText")
_TEXT = ("p:TextEquiv/p:Unicode", "p:TextEquiv/@conf")
_SEGMENT = together("@id", "@readingDirection", "p:Coords/@points", *_TEXT, _UNUSUAL)
_FIRST_NOT_BEST = (
    "p:TextEquiv[position() > 1][not(@index > ../p:TextEquiv[1]/@index)] or p:TextEquiv/p:PlainText/text()"
)
_FIRST_TEXT = ("p:TextEquiv[1]/p:Unicode", "p:TextEquiv[1]/@conf")
_BARE_WORD = together(
    *_FIRST_TEXT, "boolean(p:Glyph)", f"@readingDirection or {_FIRST_NOT_BEST} or p:Glyph[{_FIRST_NOT_BEST}]"
)
_BARE_GLYPH = together(*_FIRST_TEXT)


def to_document(root: Any) -> Page:
    """The page below an element of lxml, with every level and nothing filled in."""
    return PageReader.read_tree(root, words=True, outlines="all")[0]


class PageReader(MarkupReader):
    """Without `words`, only lines that lack text get theirs."""

    ROOT = "PcGts"
    PREFIXED = ("p:Page/*", "p:Page/*/*", "p:Page/*/p:TextLine[not(p:TextEquiv)]/*")

    def read(self, root: Node) -> list[Page]:
        elements = self.all(root, "p:Page")
        if not elements:
            raise InputError("the PAGE file has no Page element")
        element = elements[0]
        if self.holds(element, _UNUSUAL_ORDER):
            listed: Iterable[str] = self.references(element, "p:ReadingOrder/*")
        else:
            listed = filter(None, self.texts(element, "p:ReadingOrder/*/*/@regionRef"))
        self.zones: list[Zone] = []
        regions = in_reading_order(self.regions(element, (), ""), listed, itemgetter(1))
        page = Page([region for region, _ in regions], zones=self.zones)
        page.partial = self.holds(root, f"p:Metadata/p:MetadataItem[@value = '{PARTIAL_MARK}']")
        if self.outlines == "all":
            steps = self.all(root, "p:Metadata/p:MetadataItem[@type = 'processingStep']")
            page.history = tuple(ProcessingStep(*self.fields(step, _STEP)) for step in steps)
        if self.outlines != "none":
            page.image_filename, width, height, orientation, page.language, page.script = self.fields(element, _PAGE)
            page.width, page.height = int(number(width) or 0), int(number(height) or 0)
            page.orientation = number(orientation)
            page.border = self.outline(element, "p:Border/p:Coords")
            page.images = self.images(element)
        return [page]

    def references(self, group: Node, xpath: str = "*") -> Iterator[str]:
        """The region ids below a group of the ReadingOrder. Members of unordered groups have no index."""
        members = [(*self.fields(member, _MEMBER), member) for member in self.all(group, xpath)]
        for _, name, is_group, member in sorted(members, key=lambda fields: _index(fields[0])):
            if name:
                yield name
            if is_group == "true":
                yield from self.references(member)

    def regions(self, element: Node, lineage: _Lineage, parent: str) -> Iterator[tuple[Region, _Lineage]]:
        """The text regions at any depth, each with its own id and those of the regions around it."""
        for child in self.all(element, _INNER_REGIONS):
            tag, name, holds_regions, lines, own, unusual = self.fields(child, _ANY_REGION)
            has_text = lines != "0" or tag.endswith(("TextRegion", "TableCell"))  # kraken has lines in any
            if has_text:
                region = (unusual != "true" and self.bare_region(child, name, own, int(lines))) or self.region(child)
                region.parent = parent
                region.cell = self.cell(child) if lineage else None
                yield region, (name, *lineage)
            elif self.outlines != "none" and tag.endswith("Region"):
                kind = tag.rpartition(":")[2].removesuffix("Region")
                self.zones.append(Zone(name, points=self.outline(child, "p:Coords"), kind=kind))
            if holds_regions == "true":
                yield from self.regions(child, (name, *lineage), name if has_text else parent)

    def cell(self, element: Node) -> TableCell | None:
        table, *fields = self.fields(element, _CELL)
        row, column, row_span, column_span = map(number, fields)
        if not table or row is None or column is None:
            return None
        return TableCell(table, int(row), int(column), int(row_span or 1), int(column_span or 1))

    def bare_region(self, element: Node, name: str, own: str, line_count: int) -> Region | None:
        """Where only the text is wanted and each line has a plain one, all lines come as one."""
        if self.words or self.outlines != "none":
            return None
        texts = list(filter(str.strip, self.texts(element, _LINE_TEXTS)))
        if len(texts) != line_count:
            return None
        return Region(name, own, lines=[Line("", "\n".join(texts))])

    def region(self, element: Node) -> Region:
        kind, custom, language, orientation, direction, upwards = self.fields(element, _REGION)
        region = self.segment(Region, element, direction == "right-to-left")
        structure = STRUCTURE_TYPE.search(custom)
        region.kind = region_kind(kind or (structure[1] if structure else ""))
        region.language, region.orientation = language, number(orientation)
        region.lines = [self.line(line, region) for line in self.all(element, "p:TextLine")]
        if upwards == "true" and stored_backwards(region, axis=1):
            region.lines.reverse()
        return region

    def line(self, element: Node, region: Region) -> Line:
        line = self.segment(Line, element, region.right_to_left)
        if self.outlines == "all" and self.holds(element, "p:Baseline"):
            line.baseline = valid_points(self.points(element, "p:Baseline"))
        if self.words or not line.text.strip():
            # The order of right-to-left words may follow from their positions alone.
            read_word = self.word if self.outlines == "all" or line.right_to_left else self.bare_word
            line.words = [read_word(word, line) for word in self.all(element, "p:Word")]
            if line.right_to_left and stored_backwards(line, axis=0):
                line.words.reverse()
        return line

    def bare_word(self, element: Node, line: Line) -> Word:
        """With only texts and confidences."""
        text, confidence, has_glyphs, unusual = self.fields(element, _BARE_WORD)
        if unusual == "true":
            return self.word(element, line)
        word = Word("", text, "", number(confidence))
        for glyph in self.all(element, "p:Glyph") if has_glyphs == "true" else ():
            text, confidence = self.fields(glyph, _BARE_GLYPH)
            word.glyphs.append(Glyph("", text, "", number(confidence)))
        return word

    def word(self, element: Node, line: Line) -> Word:
        word = self.segment(Word, element, line.right_to_left)
        if self.holds(element, "p:Glyph"):
            word.glyphs = [self.segment(Glyph, glyph, word.right_to_left) for glyph in self.all(element, "p:Glyph")]
            if word.right_to_left and stored_backwards(word, axis=0):
                word.glyphs.reverse()
        return word

    def segment(self, level: type[_Part], element: Node, right_to_left: bool) -> _Part:
        """With what segments of all levels have."""
        name, direction, points, text, confidence, unusual = self.fields(element, _SEGMENT)
        segment = level(name, text, valid_outline(points), number(confidence))
        segment.right_to_left = direction == "right-to-left" if direction else right_to_left
        if unusual == "true":
            segment.points = self.outline(element, "p:Coords")
            segment.images = self.images(element) or ()
            if readings := self.readings(element):
                segment.text, segment.confidence = readings[0]
                segment.alternatives = readings[1:] or ()
        return segment

    def readings(self, element: Node) -> list[Reading]:
        """The lowest index comes first, then the highest confidence."""
        ranked = []
        for equiv in self.all(element, "p:TextEquiv"):
            index, conf, text, plain_text = self.fields(equiv, _READING)
            confidence = number(conf)
            rank = _index(index), inf if confidence is None else -confidence
            ranked.append((rank, Reading(text or plain_text, confidence)))
        return [reading for _, reading in sorted(ranked, key=itemgetter(0))]

    def outline(self, element: Node, xpath: str) -> str:
        return valid_outline(self.points(element, xpath))

    def points(self, element: Node, xpath: str) -> str:
        points = self.text(element, f"{xpath}/@points")
        if not points:  # before 2013, each point was an element
            corners = self.all(element, f"{xpath}[1]/p:Point")
            points = " ".join(self.text(corner, "concat(@x, ',', @y)") for corner in corners)
        return points

    def images(self, element: Node) -> list[DerivedImage]:
        return [
            DerivedImage(self.text(image, "@filename"), _features(self.text(image, "@comments")))
            for image in self.all(element, "p:AlternativeImage")
        ]


def _index(value: str) -> float:
    index = number(value)
    return inf if index is None else index


def _features(comments: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, comments.split(","))))
