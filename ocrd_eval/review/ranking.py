"""The lists of books and pages with their error rates: from the reports of `run`, or else estimated here."""

from __future__ import annotations

import csv
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from ocrd_eval.batch.pages import OCR
from ocrd_eval.errors import InputError, describe
from ocrd_eval.files import evenly
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.report.csv_format import inert
from ocrd_eval.review.shelf import OpenBook, Shelf

if TYPE_CHECKING:
    from ocrd_eval.estimation.estimates import Observation

SECONDS_FOR_ESTIMATES = 0.3  # in one request; the browser asks again while rows are pending
PAGES_FOR_A_BOOK = 6  # stand for it in a shelf that has no report
UNREADABLE = (InputError, OSError)

Row = dict[str, Any]


class _Rate(msgspec.Struct):
    rate: float | None = None


class _ReportedPage(msgspec.Struct):
    id: str
    estimated_cer: float | None = None
    characters: _Rate | int = 0
    error: str = ""


class _Report(msgspec.Struct):
    """The few members of report.json that are needed; a system has `pages` too. The others are not even decoded."""

    pages: list[_ReportedPage] = []
    failed: list[_ReportedPage] = []
    systems: list[_Report] = []


class Ranking:
    """A row has a `name`, and may have a `rate`, whether that is `measured`, a `failure`, or be `pending`."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._observed: dict[tuple[str, str], Observation | str] = {}

    def books(self) -> list[Row]:
        deadline, reported, rows = time.monotonic() + SECONDS_FOR_ESTIMATES, self._reported_books(), []
        for name, book in self._shelf.books.items():
            row = reported.pop(inert(name), None) or self._estimated_book(book, deadline)
            rows.append(row | {"name": name, "proofread": sum(1 for _ in book.folder.glob(f"{PROOFREAD}/[!.]*.xml"))})
        return rows + [row | {"name": name, "absent": True} for name, row in reported.items() if row["failure"]]

    def pages(self, book: OpenBook) -> list[Row]:
        deadline, contents = time.monotonic() + SECONDS_FOR_ESTIMATES, book.contents
        rows = _reported_pages(book) if contents.group == OCR else {}
        rows |= self._estimated(book, [page for page in contents.texts if page not in rows], deadline)
        for page in book.proofread_pages():
            with suppress(*UNREADABLE):  # the page itself says what is wrong
                lines = book.inside(book.proofs_file(page).path).read_bytes().count(b"TextLine id=")
                rows.setdefault(page, {})["proofread"] = lines
        return [{"name": page, **rows.get(page, {})} for page in contents.page_ids]

    def _reported_books(self) -> dict[str, Row]:
        def row(cells: dict[str, str]) -> Row:
            measured = bool(cells["cer"]) and (cells["scored"] == cells["pages"] or not cells["estimated_cer"])
            rate = cells["cer" if measured else "estimated_cer"]
            figures = {"rate": float(rate) if rate else None, "measured": measured, "pages": int(cells["pages"])}
            return figures | {"failure": cells["first_failure"]}

        path = self._shelf.folder / "books.csv"
        with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):  # missing, or saved by a spreadsheet
            if path in self._shelf.bounds and self._shelf.group in (None, OCR):
                with path.open(encoding="utf-8-sig", newline="") as table:
                    return {cells["book"]: row(cells) for cells in csv.DictReader(table)}
        return {}

    def _estimated_book(self, book: OpenBook, deadline: float) -> Row:
        if not book.is_open and time.monotonic() > deadline:
            return {"pending": True}
        try:
            pages = list(book.contents.texts)
        except UNREADABLE as error:
            return {"failure": describe(error)}
        rows = self._estimated(book, evenly(pages, PAGES_FOR_A_BOOK), deadline).values()
        sizes = [(row["characters"], row["rate"]) for row in rows if row.get("rate") and row["characters"]]
        rate = sum(size * own for size, own in sizes) / sum(size for size, _ in sizes) if sizes else None
        return {"rate": rate, "pages": len(book.contents.page_ids), "pending": any("pending" in row for row in rows)}

    def _estimated(self, book: OpenBook, pages: Iterable[str], deadline: float) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        observations = []
        for page in pages:
            if (book.name, page) not in self._observed and time.monotonic() < deadline:
                self._observed[book.name, page] = _observation(book, page)
            if (known := self._observed.get((book.name, page))) is None:
                rows[page] = {"pending": True}
            elif isinstance(known, str):
                rows[page] = {"failure": known}
            else:
                observations.append(known)
        if observations:
            from ocrd_eval.estimation.estimates import estimate

            rates = {page: found.rate for page, found in estimate(observations).pages.items()}
            rows |= {
                each.id: {"rate": rates.get(each.id), "characters": each.clues.characters} for each in observations
            }
        return rows


def _observation(book: OpenBook, page: str) -> Observation | str:
    """Or why there is none."""
    from ocrd_eval.estimation.clues import find_clues
    from ocrd_eval.estimation.estimates import Observation

    try:
        return Observation(page, find_clues(book.reading(page)))
    except UNREADABLE as error:
        return describe(error)


def _reported_pages(book: OpenBook) -> dict[str, Row]:
    try:
        report = msgspec.json.decode(book.inside(book.folder / "report.json").read_bytes(), type=_Report)
    except (*UNREADABLE, msgspec.MsgspecError):
        return {}
    rows: dict[str, Row] = {page.id: {"rate": page.estimated_cer} for page in report.pages}
    for page in report.systems[0].pages if report.systems else ():
        if isinstance(page.characters, _Rate) and page.characters.rate is not None:
            rows[page.id] = {"rate": page.characters.rate, "measured": True}
    return rows | {page.id: {"failure": page.error} for page in report.failed}
