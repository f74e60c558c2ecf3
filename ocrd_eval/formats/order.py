"""Reading order, as PAGE and ALTO share it."""

from collections.abc import Iterable, Sequence

from ocrd_eval.formats.xml import Element


def in_reading_order(regions: Sequence[Element], listed: Iterable[str], id_attribute: str) -> list[Element]:
    """Each region stands where it or its nearest listed ancestor is first listed; the rest follow as they come."""
    places: dict[str, int] = {}
    for name in listed:
        places.setdefault(name, len(places))

    def place(element: Element | None) -> int:
        while element is not None:
            found = places.get(element.get(id_attribute))
            if found is not None:
                return found
            element = element.getparent()
        return len(places)

    return sorted(regions, key=place)
