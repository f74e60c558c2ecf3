"""A result as CSV."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

from ocrd_eval.evaluation.result import Result
from ocrd_eval.evaluation.rows import columns_of, rows_of

csv_row = csv.writer(SimpleNamespace(write=str)).writerow  # it returns what `write` returns


def csv_chunks(result: Result) -> Iterator[str]:
    yield csv_row(map(inert, columns_of(result)))
    for row in rows_of(result):
        yield csv_row([inert(value) if isinstance(value, str) else value for value in row.values()])


def inert(text: str) -> str:
    """Spreadsheets would run a cell that starts like a formula."""
    return "'" + text if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
