"""Reading PAGE-XML of every version."""

import re
from collections.abc import Iterator
from math import inf
from typing import TypeVar

from ocrd_eval.document import DerivedImage, Glyph, Line, Page, Reading, Region, Segment, Word
from ocrd_eval.errors import InputError
from ocrd_eval.formats.order import ids_upwards, in_reading_order
from ocrd_eval.formats.xml import Element, local_name, namespace, number

_Part = TypeVar("_Part", bound=Segment)

_POINTS = re.compile(r"(?:\s*-?\d{1,9}(?:\.\d*)?,-?\d{1,9}(?:\.\d*)?(?!\S))*\s*", re.ASCII)
_STRUCTURE_TYPE = re.compile(r"structure\s*\{[^}]*?\btype:\s*([^;}]+)")


def to_document(root: Element, words: bool = True) -> Page:
    """The page with nothing filled in. Without `words`, only lines that lack text get theirs."""
    element = root.find(f"{namespace(root)}Page")
    if element is None:
        raise InputError("the PAGE file has no Page element")
    return _Reader(namespace(root), words).page(element)


class _Reader:
    def __init__(self, prefix: str, words: bool) -> None:
        self.prefix = prefix
        self.words = words
        self.coords_tag = f"{prefix}Coords"
        self.equiv_tag = f"{prefix}TextEquiv"
        self.unicode_tag = f"{prefix}Unicode"
        self.image_tag = f"{prefix}AlternativeImage"
        self.baseline_tag = f"{prefix}Baseline"
        self.region_tags = (f"{prefix}TextRegion", f"{prefix}TableCell")

    def page(self, element: Element) -> Page:
        listed = (name for order in element.iterchildren(f"{self.prefix}ReadingOrder") for name in _references(order))
        regions = in_reading_order(element.iter(*self.region_tags), listed, ids_upwards)
        border = element.find(f"{self.prefix}Border/{self.coords_tag}")
        return Page(
            regions=[self.region(region) for region in regions],
            image_filename=element.get("imageFilename", ""),
            width=int(number(element.get("imageWidth")) or 0),
            height=int(number(element.get("imageHeight")) or 0),
            border="" if border is None else _points(border),
            orientation=number(element.get("orientation")),
            images=[_image(image) for image in element.iterchildren(self.image_tag)],
            language=element.get("primaryLanguage", ""),
        )

    def region(self, element: Element) -> Region:
        region = self.fill(Region(), element, _inherited(element, "readingDirection") == "right-to-left")
        region.kind = element.get("type") or _custom_type(element)
        region.language = element.get("primaryLanguage", "")
        region.orientation = number(element.get("orientation"))
        parent = next(element.iterancestors(*self.region_tags), None)
        region.parent = "" if parent is None else parent.get("id", "")
        region.lines = [self.line(line, region) for line in element.iterchildren(f"{self.prefix}TextLine")]
        if _inherited(element, "textLineOrder") == "bottom-to-top" and _stored_backwards(region, axis=1):
            region.lines.reverse()
        return region

    def line(self, element: Element, region: Region) -> Line:
        line = self.fill(Line(), element, region.right_to_left)
        if self.words or not line.text.strip():
            line.words = [self.word(word, line) for word in element.iterchildren(f"{self.prefix}Word")]
            if line.right_to_left and _stored_backwards(line, axis=0):
                line.words.reverse()
        return line

    def word(self, element: Element, line: Line) -> Word:
        word = self.fill(Word(), element, line.right_to_left)
        glyphs = element.iterchildren(f"{self.prefix}Glyph")
        word.glyphs = [self.fill(Glyph(), glyph, word.right_to_left) for glyph in glyphs]
        if word.right_to_left and _stored_backwards(word, axis=0):
            word.glyphs.reverse()
        return word

    def fill(self, segment: _Part, element: Element, right_to_left: bool) -> _Part:
        """Set what segments of all levels have."""
        segment.id = element.get("id", "")
        direction = element.get("readingDirection")
        segment.right_to_left = direction == "right-to-left" if direction else right_to_left
        equivs = []
        for child in element.iterchildren(self.coords_tag, self.equiv_tag, self.image_tag, self.baseline_tag):
            tag = child.tag
            if tag == self.equiv_tag:
                equivs.append(child)
            elif tag == self.coords_tag:
                segment.points = _points(child)
            elif tag == self.image_tag:
                segment.images = [*segment.images, _image(child)]
            elif isinstance(segment, Line):
                segment.baseline = _points(child)
        if len(equivs) > 1:
            equivs.sort(key=rank)
            segment.alternatives = [self.reading(equiv) for equiv in equivs[1:]]
        if equivs:
            segment.text, segment.confidence = self.reading(equivs[0])
        return segment

    def reading(self, equiv: Element) -> Reading:
        text = ""
        for child in equiv:
            if child.tag == self.unicode_tag:
                text = "".join(child.itertext()) if len(child) else child.text or ""
        return Reading(text or equiv.findtext(f"{self.prefix}PlainText") or "", number(equiv.get("conf")))


def rank(equiv: Element) -> tuple[float, float]:
    """Sorts TextEquiv elements, the preferred one first."""
    confidence = number(equiv.get("conf"))
    return _index(equiv), inf if confidence is None else -confidence


def _index(element: Element) -> float:
    index = number(element.get("index"))
    return inf if index is None else index


def _references(group: Element) -> Iterator[str]:
    """The region ids below a group of the ReadingOrder. Members of unordered groups have no index."""
    for member in sorted((member for member in group if local_name(member)), key=_index):
        if name := member.get("regionRef"):
            yield name
        if len(member):
            yield from _references(member)


def _points(coords: Element) -> str:
    points = coords.get("points")
    if points is None:  # before 2013, each point was an element
        points = " ".join(f"{point.get('x')},{point.get('y')}" for point in coords.iterchildren("{*}Point"))
    return points.strip() if _POINTS.fullmatch(points) else ""  # such as NaN,NaN; the text is still good


def _image(element: Element) -> DerivedImage:
    features = (feature.strip() for feature in element.get("comments", "").split(","))
    return DerivedImage(element.get("filename", ""), tuple(filter(None, features)))


def _custom_type(element: Element) -> str:
    """Transkribus and eScriptorium keep a region's type in `custom`."""
    match = _STRUCTURE_TYPE.search(element.get("custom", ""))
    return match[1].strip() if match else ""


def _inherited(element: Element | None, attribute: str) -> str | None:
    while element is not None:
        if value := element.get(attribute):
            return value
        element = element.getparent()
    return None


def _stored_backwards(segment: Segment, axis: int) -> bool:
    """Whether parts that are read against the axis are stored along it.

    OCR-D stores right-to-left words from left to right, and most other tools in reading order. The segment's own
    text tells which, or else the positions do.
    """
    parts = segment.parts
    if len(parts) < 2:
        return False
    own = "".join(segment.text.split())
    texts = ["".join(part.text.split()) for part in parts]
    forwards, backwards = "".join(texts) == own, "".join(reversed(texts)) == own
    if forwards != backwards:
        return backwards
    first, last = parts[0].box, parts[-1].box
    return first is not None and last is not None and first[axis] < last[axis]
