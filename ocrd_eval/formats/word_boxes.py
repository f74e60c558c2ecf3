"""A page as viewers need it: all of its text in words, and each word with a place."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrd_eval.document import Box, Line, Page, Region, Word, format_points, parse_points
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.levels import best_text, text_lines
from ocrd_eval.formats.values import xml_safe

_LEFTWARD = re.compile("[\u05d0-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff]")
_LETTER = re.compile(r"[^\W\d_]")
_HEIGHT_BY_PITCH = 2  # of a line that has only a baseline: letters are about half as wide as the line is high
_SIDEWAYS, _SHORTEST_SIDEWAYS = 2, 3  # a line of so many characters is never so many times as high as long
DESCENT = 0.2  # of a line's height, below its baseline


class Extent(NamedTuple):
    """A box in a `Frame`."""

    start: float
    top: float
    end: float
    bottom: float


class Frame(NamedTuple):
    """Axes along and across a line: where "right" points in the image if one looks at its letters upright."""

    cos: float
    sin: float

    @classmethod
    def of(cls, line: Line, region: Region, page: Page) -> Frame:
        angle = math.radians((page.orientation or 0) if region.orientation is None else region.orientation)
        frame, baseline = cls(math.cos(angle), -math.sin(angle)), parse_points(line.baseline)
        if not baseline or not (length := math.dist(baseline[0], baseline[-1])):
            return frame._along(line)
        cos, sin = ((last - first) / length for first, last in zip(baseline[0], baseline[-1], strict=True))
        # Some editors draw a baseline in the direction of reading.
        return cls(-cos, -sin) if line.right_to_left and cos * frame.cos + sin * frame.sin < -0.5 else cls(cos, sin)

    def _along(self, line: Line) -> Frame:
        """A line that stands across the frame runs down, unless the order of its words says up."""
        start, top, end, bottom = self.extent(line.points or "0,0")
        if len(line.text) < _SHORTEST_SIDEWAYS or bottom - top <= _SIDEWAYS * (end - start):
            return self
        tops = [self.extent(word.points).top for word in line.words if word.points]
        upwards = len(tops) > 1 and (tops[0] > tops[-1]) != line.right_to_left
        return Frame(self.sin, -self.cos) if upwards else Frame(-self.sin, self.cos)

    def extent(self, points: str) -> Extent:
        polygon, (cos, sin) = parse_points(points), self
        along, across = [x * cos + y * sin for x, y in polygon], [y * cos - x * sin for x, y in polygon]
        return Extent(min(along), min(across), max(along), max(across))

    def point(self, along: float, across: float) -> tuple[float, float]:
        return along * self.cos - across * self.sin, along * self.sin + across * self.cos

    def points(self, extent: Extent) -> str:
        start, top, end, bottom = extent
        return format_points(self.point(*at) for at in ((start, top), (end, top), (end, bottom), (start, bottom)))


def with_word_boxes(page: Page) -> Page:
    """A copy with the same text, whose lines all have words, and whose segments all have outlines and valid ids.

    What the file does not say is estimated: a word gets its share of its line, and a line its share of its region.
    """
    lines: dict[int, list[Line]] = {}
    for text, region, line in text_lines(page):
        text = xml_safe(" ".join(text.split()))
        lines.setdefault(id(region), []).append(replace(line or Line(), text=text))
    outlines = [segment.points for segment in (*page.regions, *page.lines, *page.zones)]
    result = replace(page, zones=[replace(zone) for zone in page.zones if zone.points], regions=[])
    if not (page.width and page.height):
        result.width, result.height = _around(outlines)[2:] if any(outlines) else (0, 0)
    for region in page.regions:
        if id(region) in lines or region.points:
            result.regions.append(_region(region, lines.get(id(region), []), result))
    Names().give(result)
    return result


def runs_leftward(text: str) -> bool:
    return bool(_LEFTWARD.search(text)) and 2 * len(_LEFTWARD.findall(text)) > len(_LETTER.findall(text))


def _region(region: Region, lines: list[Line], page: Page) -> Region:
    area = region.points or Box(0, 0, page.width, page.height).points
    for place, line in enumerate(lines):
        line.right_to_left = runs_leftward(line.text) if _LETTER.search(line.text) else line.right_to_left
        frame = Frame.of(line, region, page)
        line.points = line.points or _line_outline(line, frame, frame.extent(area), place, len(lines))
        line.words = _words(line, frame)
    return replace(region, lines=lines, points=region.points or _around(line.points for line in lines).points)


def _around(outlines: Iterable[str]) -> Box:
    return Box.around(parse_points(" ".join(outlines)))


def _line_outline(line: Line, frame: Frame, area: Extent, place: int, count: int) -> str:
    if any(word.points for word in line.words):
        return _around(word.points for word in line.words).points
    if line.baseline:
        start, top, end, bottom = frame.extent(line.baseline)
        height = _HEIGHT_BY_PITCH * (end - start) / len(line.text)
        return frame.points(Extent(start, top - (1 - DESCENT) * height, end, bottom + DESCENT * height))
    height = (area.bottom - area.top) / count
    return frame.points(area._replace(top=area.top + place * height, bottom=area.top + (place + 1) * height))


def _words(line: Line, frame: Frame) -> list[Word]:
    """The line's text decides, since an editor may have changed it and left the words as they were."""
    texts = line.text.split()
    given = [(word, text) for word in line.words if (text := " ".join(best_text(word).split())) and word.points]
    if [text for _, text in given] == texts:
        return [replace(word, text=text, glyphs=list(map(replace, word.glyphs))) for word, text in given]
    sources = _character_sources(given, frame, line.right_to_left)
    old, new = "".join(text for _, text in given).replace(" ", ""), "".join(texts)
    origins: dict[int, int] = {}
    for step in Levenshtein.opcodes(old, new):
        origins.update(zip(range(step.dest_start, step.dest_end), range(step.src_start, step.src_end), strict=False))
    shares = [
        [sources[origins[at]] for at in range(end - len(text), end) if at in origins]
        for text, end in zip(texts, accumulate(map(len, texts)), strict=True)
    ]
    if not all(shares):
        spread = iter(_character_sources([(Word(points=line.points), line.text)], frame, line.right_to_left))
        shares = [[next(spread) for _ in text] for text in texts]
    return [_word(text, share, frame, line) for text, share in zip(texts, shares, strict=True)]


def _character_sources(words: Sequence[tuple[Word, str]], frame: Frame, leftward: bool) -> list[tuple[Word, Extent]]:
    """For each character but the blanks, its word and its share of that word's width."""
    sources = []
    for word, text in words:
        whole = frame.extent(word.points)
        step = (whole.end - whole.start) / len(text)
        for place, character in enumerate(text):
            start = whole.start + step * (len(text) - 1 - place if leftward else place)
            if character != " ":
                sources.append((word, Extent(start, whole.top, start + step, whole.bottom)))
    return sources


def _word(text: str, sources: list[tuple[Word, Extent]], frame: Frame, line: Line) -> Word:
    starts, tops, ends, bottoms = zip(*(extent for _, extent in sources), strict=True)
    points = frame.points(Extent(min(starts), min(tops), max(ends), max(bottoms)))
    confidence = min((word.confidence for word, _ in sources if word.confidence is not None), default=line.confidence)
    return Word(sources[0][0].id or f"{line.id}_word".lstrip("_"), text, points, confidence)
