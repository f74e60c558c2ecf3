"""Ids that XML accepts: each is a name, and none is used twice in a file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from ocrd_eval.document import Page, Segment

_LETTERS = "A-Za-z_À-ÖØ-öø-ÿΑ-ΡΣ-Ωα-ωА-я"  # a safe part of what XML Schema allows
_VALID = re.compile(f"[{_LETTERS}][{_LETTERS}0-9.-]*")
_FORBIDDEN = re.compile(f"[^{_LETTERS}0-9.-]")


def all_valid(ids: list[str]) -> bool:
    return len(set(ids)) == len(ids) and all(map(_VALID.fullmatch, ids))


class Names:
    """Hands out the ids of one file. A new one is never among `reserved`, which their owners may still claim."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.reserved = set(reserved)
        self.given: set[str] = set()
        self._tried: Counter[str] = Counter()

    def unique(self, wanted: str, kind: str) -> str:
        if wanted in self.given or not _VALID.fullmatch(wanted):
            return self.new(wanted, kind)
        self.given.add(wanted)
        return wanted

    def new(self, like: str, kind: str = "id") -> str:
        stem = _FORBIDDEN.sub("_", like)
        name = stem = stem if _VALID.fullmatch(stem) else f"{kind.lower()}_{stem}".rstrip("_")
        while name in self.given or name in self.reserved:
            self._tried[stem] += 1
            name = f"{stem}_{self._tried[stem] + 1}"
        self.given.add(name)
        return name

    def give(self, page: Page, may_keep: Callable[[Segment], bool] = bool) -> None:
        """Rename the segments of a page that need it. Cells follow their table."""
        segments, tables = [*page.zones, *page.walk()], [zone.id for zone in page.zones]
        self.reserved.update(segment.id for segment in segments)
        for segment in segments:
            segment.id = (self.unique if may_keep(segment) else self.new)(segment.id, type(segment).__name__)
        renamed = {old: zone.id for old, zone in zip(tables, page.zones, strict=True) if zone.kind == "Table"}
        for region in page.regions:
            if region.cell:
                region.cell = region.cell._replace(table=renamed.get(region.cell.table, region.cell.table))
