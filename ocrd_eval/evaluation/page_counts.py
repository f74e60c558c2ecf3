"""What is counted on a page beside its errors. Pages keep these counts, and totals are their sums."""

from __future__ import annotations

from collections.abc import Iterable
from math import fsum
from typing import NamedTuple, TypeVar

from ocrd_eval.evaluation.counts import error_rate, share


class PartialCounts(NamedTuple):
    covered: int  # characters of the truth
    rest: int  # characters of the OCR that lie outside it, and were not scored

    @property
    def share(self) -> float | None:
        return share(self.covered, self.covered + self.rest)


class ReflowedCounts(NamedTuple):
    """Characters without line ends and hyphenation."""

    errors: int
    reference: int

    @property
    def rate(self) -> float | None:
        return error_rate(self.errors, self.reference)


class FailureCounts(NamedTuple):
    """In characters."""

    invented: int
    repeated: int
    left_out: int
    modernized: int


class TableCounts(NamedTuple):
    true: int
    found: int
    paired: int
    cells: int  # of the truth
    correct_cells: int
    too_large: int  # pairs that have no TEDS
    teds_sum: float
    structure_sum: float
    in_html: int  # pairs of which both are written as HTML
    html_sum: float

    @property
    def teds(self) -> float | None:
        return None if self.too_large else share(self.teds_sum, self.true)

    @property
    def teds_structure(self) -> float | None:
        return None if self.too_large else share(self.structure_sum, self.true)

    @property
    def teds_with_tags(self) -> float | None:
        return share(self.html_sum, self.true) if self.in_html and self.in_html == self.paired else None

    @property
    def correct_share(self) -> float | None:
        return share(self.correct_cells, self.cells)


class DetectionCounts(NamedTuple):
    """Of lines, or of regions."""

    true: int
    found: int
    matched: int
    split: int  # true ones that were found in pieces
    merged: int  # true ones that were found together with others

    @property
    def precision(self) -> float | None:
        return share(self.matched, self.found)

    @property
    def recall(self) -> float | None:
        return share(self.matched, self.true)

    @property
    def f1(self) -> float | None:
        return share(2 * self.matched, self.true + self.found)


class OrderCounts(NamedTuple):
    pairs: int  # of the true lines that were found
    pairs_in_order: int

    @property
    def share(self) -> float | None:
        return share(self.pairs_in_order, self.pairs)


class TruthCounts(NamedTuple):
    misordered_regions: int  # whose own text has their lines in another order


class PageCounts(NamedTuple):
    """Each is None where it does not apply. The first three need no details."""

    partial: PartialCounts | None = None
    reflowed: ReflowedCounts | None = None
    truth: TruthCounts | None = None
    failures: FailureCounts | None = None
    tables: TableCounts | None = None
    lines: DetectionCounts | None = None
    regions: DetectionCounts | None = None
    reading_order: OrderCounts | None = None

    @classmethod
    def sum(cls, pages: Iterable[PageCounts]) -> PageCounts:
        kinds = zip(*(page for page in pages if page is not NO_COUNTS), strict=True)
        return cls(*(_summed([part for part in parts if part]) for parts in kinds))

    def without_details(self) -> PageCounts:
        return PageCounts(self.partial, self.reflowed, self.truth) if any(self[:3]) else NO_COUNTS

    def figures(self) -> dict[str, dict[str, float | None]]:
        """The counts and the rates that follow from them, as the JSON and the CSV have them."""
        return {
            kind: {name: getattr(part, name) for name in FIGURES[kind]}
            for kind, part in zip(self._fields, self, strict=True)
            if part
        }


NO_COUNTS = PageCounts()
KINDS: dict[str, type] = dict(
    zip(
        PageCounts._fields,
        (PartialCounts, ReflowedCounts, TruthCounts, FailureCounts, TableCounts, *[DetectionCounts] * 2, OrderCounts),
        strict=True,
    )
)
FIGURES = {
    kind: [*vars(counts)["_fields"], *(name for name, member in vars(counts).items() if isinstance(member, property))]
    for kind, counts in KINDS.items()
}

_Part = TypeVar("_Part", bound=tuple[float, ...])


def _summed(parts: list[_Part]) -> _Part | None:
    sums = [fsum(values) if isinstance(values[0], float) else sum(values) for values in zip(*parts, strict=True)]
    return type(parts[0])(*sums) if parts else None  # type: ignore[arg-type]
