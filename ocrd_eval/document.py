"""A page as every part of the suite sees it, whatever file it came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

Level = Literal["auto", "region", "line", "word", "glyph"]
Outlines = Literal["none", "lines", "all"]  # down to where positions are needed; with "none", only text is
Point = tuple[int, int]


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, polygon: Iterable[Point]) -> Box:
        xs, ys = zip(*polygon, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def polygon(self) -> list[Point]:
        return [(self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)]

    @property
    def points(self) -> str:
        """As `format_points` writes its polygon, several times as fast."""
        left, top, right, bottom = self if min(self) >= 0 else (max(0, edge) for edge in self)
        return f"{left},{top} {right},{top} {right},{bottom} {left},{bottom}"


def parse_points(points: str) -> list[Point]:
    numbers = _numbers(points)
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _numbers(points: str) -> list[int]:
    values = points.replace(",", " ").split()
    return [round(float(value)) for value in values] if "." in points else list(map(int, values))


def format_points(polygon: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{max(0, round(x))},{max(0, round(y))}" for x, y in polygon)


class Reading(NamedTuple):
    """A text that a segment might have instead."""

    text: str
    confidence: float | None = None


class DerivedImage(NamedTuple):
    """PAGE's AlternativeImage: a file, relative to the workspace, and what was done to it."""

    filename: str
    features: tuple[str, ...]


class ProcessingStep(NamedTuple):
    """What a page's file records of one program that has worked on it."""

    kind: str  # such as recognition/text-recognition
    software: str
    version: str = ""
    model: str = ""


@dataclass(slots=True)
class Segment:
    """What regions, lines, words and glyphs share. Parts are in reading order, also in right-to-left text."""

    separator: ClassVar[str] = ""

    id: str = ""
    text: str = ""  # its own text, not that of its parts
    points: str = ""  # "x,y x,y ..." in the original image; kept as text because scoring seldom needs them
    confidence: float | None = None
    alternatives: Sequence[Reading] = ()
    images: Sequence[DerivedImage] = ()
    right_to_left: bool = False

    @property
    def parts(self) -> Sequence[Segment]:
        return ()

    @property
    def polygon(self) -> list[Point]:
        return parse_points(self.points)

    @property
    def box(self) -> Box | None:
        numbers = _numbers(self.points)
        xs, ys = numbers[::2], numbers[1::2]
        return Box(min(xs), min(ys), max(xs), max(ys)) if ys else None

    def joined_parts(self) -> str:
        """The text that PAGE's consistency rule expects of this segment."""
        return self.separator.join(part.text for part in self.parts).strip()

    def walk(self) -> Iterator[Segment]:
        """This segment and all below it, parents first."""
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(slots=True)
class Glyph(Segment):
    pass


@dataclass(slots=True)
class Word(Segment):
    glyphs: list[Glyph] = field(default_factory=list)

    @property
    def parts(self) -> list[Glyph]:
        return self.glyphs


@dataclass(slots=True)
class Line(Segment):
    separator: ClassVar[str] = " "

    words: list[Word] = field(default_factory=list)
    baseline: str = ""

    @property
    def parts(self) -> list[Word]:
        return self.words


class TableCell(NamedTuple):
    """A region's place in a table, counted from 0."""

    table: str  # id of the table's zone
    row: int
    column: int
    row_span: int = 1
    column_span: int = 1


@dataclass(slots=True)
class Region(Segment):
    """A text region. Nested ones stand in the page's flat list and name their parent."""

    separator: ClassVar[str] = "\n"

    lines: list[Line] = field(default_factory=list)
    kind: str = ""  # PAGE's type: paragraph, heading, marginalia ...
    language: str = ""
    orientation: float | None = None  # degrees clockwise that straighten it, as in PAGE
    parent: str = ""  # id of the nearest text region around it
    cell: TableCell | None = None

    @property
    def parts(self) -> list[Line]:
        return self.lines


@dataclass(slots=True)
class Zone(Segment):
    """A region without text of its own."""

    kind: str = ""  # PAGE's element less "Region": Table, Image, Graphic, Separator, Noise, Maths ...


@dataclass(slots=True)
class Page:
    regions: list[Region] = field(default_factory=list)  # in reading order
    image_filename: str = ""
    width: int = 0
    height: int = 0
    border: str = ""
    orientation: float | None = None
    images: Sequence[DerivedImage] = ()
    language: str = ""
    script: str = ""  # as PAGE names it, such as "Latn - Latin"
    zones: list[Zone] = field(default_factory=list)
    unit: str = "pixel"  # of the size and all positions; ALTO may count in "mm10" or "inch1200"
    partial: bool = False  # only its lines are known, and nothing of the rest of the page
    history: Sequence[ProcessingStep] = ()

    @property
    def text(self) -> str:
        """The lines in reading order. A region's own text stands in where it has no lines with text, nor regions."""
        parents = {region.parent for region in self.regions} - {""}
        texts = [
            [text for line in region.lines if (text := line.text or line.joined_parts())]
            or ([] if region.id in parents else [region.text])
            for region in self.regions
        ]
        return "\n".join(text for lines in texts for text in lines if text)

    def rescale(self, width: int, height: int) -> None:
        """Make the size and all positions those on an image of so many pixels."""
        across, down = width / (self.width or width), height / (self.height or height)

        def scaled(points: str) -> str:
            return format_points((x * across, y * down) for x, y in parse_points(points))

        for segment in (*self.walk(), *self.zones):
            segment.points = scaled(segment.points)
        for line in self.lines:
            line.baseline = scaled(line.baseline)
        self.border, self.width, self.height, self.unit = scaled(self.border), width, height, "pixel"

    @property
    def lines(self) -> list[Line]:
        return [line for region in self.regions for line in region.lines]

    def walk(self) -> Iterator[Segment]:
        """All segments, parents first. Plain loops are five times as fast as asking each segment."""
        for region in self.regions:
            yield region
            for line in region.lines:
                yield line
                for word in line.words:
                    yield word
                    yield from word.glyphs


def joined(pages: Sequence[Page]) -> Page:
    """The pages of one file as one, for work on its whole text."""
    return pages[0] if len(pages) == 1 else replace(pages[0], regions=[each for page in pages for each in page.regions])
