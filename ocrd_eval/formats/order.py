"""Reading order, as PAGE and ALTO share it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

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


def ids_upwards(element: Any, attribute: str = "id") -> Iterable[str]:
    """The lineage of an lxml element."""
    while element is not None:
        yield element.get(attribute)
        element = element.getparent()
