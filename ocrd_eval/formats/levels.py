"""Where a page's text is taken from, and in which order."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ocrd_eval.document import Level, Line, Page, Region, Segment

_Region = TypeVar("_Region")


class TextLine(NamedTuple):
    text: str
    region: Region
    line: Line | None  # None where the region's own text stands in


def text_lines(page: Page, level: Level = "auto") -> list[TextLine]:
    """The lines that have text at this level, in reading order and not yet normalized."""
    found = []
    repeating = {id(region) for region, _ in repeating_regions(page)}
    for region in page.regions:
        lines = [] if level == "region" else _lines(region, level)
        if not lines and level in ("auto", "region") and id(region) not in repeating:
            lines = [TextLine(text, region, None) for text in region.text.split("\n") if text.strip()]
        found += lines
    return found


def page_text(page: Page, level: Level = "auto") -> str:
    return "\n".join([line.text for line in text_lines(page, level)])


def levels_with_text(page: Page) -> list[str]:
    levels: list[Level] = ["region", "line", "word", "glyph"]
    return [level for level in levels if text_lines(page, level)]


def best_text(segment: Segment) -> str:
    """The own text of a line or word, or else that of its parts."""
    if segment.text.strip() or not segment.parts:
        return segment.text
    return segment.separator.join(map(best_text, segment.parts))


def _lines(region: Region, level: Level) -> list[TextLine]:
    return [TextLine(text, region, line) for line in region.lines if (text := _line_text(line, level)).strip()]


def _line_text(line: Line, level: Level) -> str:
    if level == "auto":
        return best_text(line)
    if level == "line":
        return line.text
    return " ".join(word.text if level == "word" else word.joined_parts() for word in line.words)


def repeating_regions(page: Page) -> list[tuple[Region, list[Region]]]:
    """The regions whose own text only stands for that of the regions inside them, each with those."""
    children = defaultdict(list)
    for region in page.regions:
        if region.parent:
            children[region.parent].append(region)
    outer = [(region, _descendants(region, children)) for region in page.regions if region.id in children]
    return [(region, inner) for region, inner in outer if _repeats(region, inner)]


def _descendants(region: Region, children: dict[str, list[Region]]) -> list[Region]:
    found, seen = [region], set()
    for member in found:
        if member.id not in seen:  # an id that is used twice must not lead in a circle
            seen.add(member.id)
            found += children.get(member.id, [])
    return found[1:]


def _repeats(region: Region, inner: list[Region]) -> bool:
    if _lines(region, "auto"):
        return False
    if any(_lines(member, "auto") for member in inner):
        return True
    direct = "".join(member.text for member in inner if member.parent == region.id)
    return sorted("".join(region.text.split())) == sorted("".join(direct.split()))


def in_reading_order(
    regions: Iterable[_Region], listed: Iterable[str], lineage: Callable[[_Region], Iterable[str]]
) -> list[_Region]:
    """Each region stands where it or its nearest listed ancestor is first listed; the rest follow as they come.

    `lineage` gives the ids of a region and of its ancestors, from the inside out.
    """
    places: dict[str, int] = {}
    for name in listed:
        places.setdefault(name, len(places))

    def place(region: _Region) -> int:
        for name in lineage(region):
            if name in places:
                return places[name]
        return len(places)

    return sorted(regions, key=place)


def stored_backwards(segment: Segment, axis: int) -> bool:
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
