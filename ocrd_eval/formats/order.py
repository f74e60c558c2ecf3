"""Reading order, of regions and of their parts."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ocrd_eval.document import Segment

_Region = TypeVar("_Region")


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
