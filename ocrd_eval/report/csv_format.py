"""A result as CSV."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

from ocrd_eval.evaluation.result import Result

_FIELDS = ("errors", "reference", "substitutions", "deletions", "insertions", "rate", "normalized_rate")

csv_row = csv.writer(SimpleNamespace(write=str)).writerow  # it returns what `write` returns


def csv_chunks(result: Result) -> Iterator[str]:
    """A row for each system and page, so that sums over the columns give the totals."""
    labels = sorted({name for page in result.pages for name in page.labels})
    counts = [f"{unit}_{field}" for unit in ("character", "word") for field in _FIELDS]
    yield csv_row(["system", "page", *counts, "status", *map(inert, labels)])
    for system in result.systems:
        missing = set(system.missing)
        for page in system.pages:
            figures = [getattr(unit, field) for unit in (page.characters, page.words) for field in _FIELDS]
            status = "missing" if page.id in missing else "scored"
            groups = [inert(page.labels.get(name, "")) for name in labels]
            yield csv_row([inert(system.name), inert(page.id), *figures, status, *groups])
        for status, pages in (("unpaired", system.unpaired), ("failed", result.failed)):
            for page_id in pages:
                yield csv_row([inert(system.name), inert(page_id), *[""] * len(counts), status, *[""] * len(labels)])


def inert(text: str) -> str:
    """Spreadsheets would run a cell that starts like a formula."""
    return "'" + text if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
