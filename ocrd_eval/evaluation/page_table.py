"""The user's table of pages: a column of ids, and a column for each way to group them."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import Labels, Result
from ocrd_eval.formats import plain
from ocrd_eval.inputs.folders import without_suffixes


class PageTable(NamedTuple):
    path: str | Path
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def read(cls, path: str | Path) -> PageTable:
        text = plain.read_file(path)
        delimiter = max("\t;,", key=lambda sign: sum(sign in line for line in plain.split_lines(text)))
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows = [[cell.strip() for cell in row] for row in reader]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num} is not a row of a table: {error}") from error
        rows = [row for row in rows if sum(map(bool, row)) > 1]  # which also drops a title above the header
        if len(rows) < 2:
            raise InputError(f"{path} needs a header, and rows with a page id and its groups, as in: page,century")
        return cls(path, rows[0], [row + [""] * (len(rows[0]) - len(row)) for row in rows[1:]])

    def label(self, result: Result) -> None:
        labels = self._labels({page.id for page in result.pages})
        for system in result.systems:
            system.pages = [
                page._replace(labels={**page.labels, **labels[page.id]}) if page.id in labels else page
                for page in system.pages
            ]

    def _labels(self, known: Collection[str]) -> dict[str, Labels]:
        page_meant = _page_finder(known)
        columns = range(len(self.header))
        ids = max(columns, key=lambda column: len({page_meant(row[column]) for row in self.rows} - {None}))
        if page_meant(self.header[ids]):
            raise InputError(f"{self.path} starts with a page. Put a header above it, such as: page,century")
        table: dict[str, Labels] = {}
        for row in self.rows:
            labels = {self.header[at]: row[at] for at in columns if at != ids and self.header[at] and row[at]}
            if (page := page_meant(row[ids])) and table.setdefault(page, labels) != labels:
                raise InputError(f"{self.path} has page {page} twice, with different groups. Remove one row.")
        if not table:
            raise InputError(f"{self.path} names no page. It starts with {self.rows[0][0]}; ids are like {min(known)}.")
        return table


def _page_finder(known: Collection[str]) -> Callable[[str], str | None]:
    """A table may name files instead of pages, and spreadsheets drop leading zeros."""
    times = Counter(page.lstrip("0") for page in known)
    without_zeros = {page.lstrip("0"): page for page in known if page.isdecimal() and times[page.lstrip("0")] == 1}

    def page_meant(cell: str) -> str | None:
        name = cell if cell in known else without_suffixes(cell.replace("\\", "/"))
        return name if name in known else without_zeros.get(name.lstrip("0")) if name else None

    return page_meant
