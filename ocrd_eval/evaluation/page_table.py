"""The user's table of pages: a column of ids, and a column for each way to group them."""

from __future__ import annotations

import csv
import io
import re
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
        width = max(map(len, rows))
        return cls(path, [row + [""] * (width - len(row)) for row in rows])

    def label(self, result: Result) -> None:
        labels = self._labels({page.id for page in result.pages})
        for system in result.systems:
            system.pages = [
                page._replace(labels={**page.labels, **labels[page.id]}) if page.id in labels else page
                for page in system.pages
            ]

    def _labels(self, known: Collection[str]) -> dict[str, Labels]:
        page_meant = _page_finder(known)
        columns = range(len(self.rows[0]))
        ids = max(columns, key=lambda column: len({page_meant(row[column]) for row in self.rows} - {None}))
        above = next((at for at, row in enumerate(self.rows) if page_meant(row[ids])), 1)
        if not above:
            raise InputError(f"{self.path} starts with a page. Put a header above it, such as: page,century")
        header = self._header(above, ids)
        table: dict[str, Labels] = {}
        for row in self.rows[above:]:
            labels = {header[at]: row[at] for at in columns if at != ids and header[at] and row[at]}
            if (page := page_meant(row[ids])) and table.setdefault(page, labels) != labels:
                raise InputError(f"{self.path} has page {page} twice, with different groups. Remove one row.")
        if not table:
            raise InputError(f"{self.path} names no page. It starts with {self.rows[1][0]}; ids are like {min(known)}.")
        return table

    def _header(self, above: int, ids: int) -> list[str]:
        """Rows above the first known page may be merged headings, the columns' names, and pages that were not scored.

        A name that is merged downwards stands in the upper row alone.
        """
        values = [set(column) - {""} for column in zip(*self.rows[above:], strict=True)]
        header = self.rows[0]
        for row in self.rows[1:above]:
            names = [name for at, name in enumerate(header) if at != ids]
            is_whole = len(set(names) - {""}) == len(names)
            is_page = any(map(str.isdigit, row[ids])) or any(map(set.__contains__, values, row))
            if is_page or (is_whole and not re.search("page|id|file|seite|datei", row[ids], re.IGNORECASE)):
                break
            header = [own or upper for own, upper in zip(row, header, strict=True)]
        twice = [name for name, times in Counter(header[:ids] + header[ids + 1 :]).items() if name and times > 1]
        if twice:
            raise InputError(f"{self.path} has two columns named {twice[0]}. Give each a name of its own.")
        return header


def _page_finder(known: Collection[str]) -> Callable[[str], str | None]:
    """A table may name files instead of pages, and spreadsheets drop leading zeros."""
    times = Counter(page.lstrip("0") for page in known)
    without_zeros = {page.lstrip("0"): page for page in known if page.isdecimal() and times[page.lstrip("0")] == 1}

    def page_meant(cell: str) -> str | None:
        name = cell if cell in known else without_suffixes(cell.replace("\\", "/"))
        return name if name in known else without_zeros.get(name.lstrip("0")) if name else None

    return page_meant
