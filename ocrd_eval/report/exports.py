"""The files that `compare` and `merge` write, by the names of their options."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import PageView, Result
from ocrd_eval.files import Location, write_chunks

if TYPE_CHECKING:
    from ocrd_eval.report.blocks import Section
    from ocrd_eval.report.html import HtmlReport

Exports = Mapping[str, Location | None]  # json, csv, table and ocrd_json; - is the command's to print


def check_exports(exports: Exports, html: Location | None, images: int | None) -> None:
    if html == "-":
        raise InputError("--html needs the name of a file.")
    if images is not None and not (isinstance(images, int) and images >= 0):
        raise InputError(f"The number of pages with images cannot be {images!r}.")
    if list(exports.values()).count("-") > 1:
        raise InputError("Only one output can go to standard output.")
    if table := exports.get("table"):
        from ocrd_eval.report.paper import WRITERS

        if Path(table).suffix.lower() not in WRITERS:
            raise InputError(f"The name of the table {table} must end in one of {', '.join(WRITERS)}.")


def write_exports(result: Result, exports: Exports, origin: Path) -> None:
    for kind, target in exports.items():
        if target and target != "-":
            write_chunks(Path(target), export_chunks(result, kind, target, origin))


def export_chunks(result: Result, kind: str, target: Location, origin: Path) -> Iterable[str]:
    """`origin` is where the ground truth lies, which OCR-D's format wants to know."""
    if kind == "json":
        from ocrd_eval.evaluation.saving import json_chunks

        return json_chunks(result)
    if kind == "table":
        from ocrd_eval.report.paper import paper_table

        return [paper_table(result, Path(target).suffix.lower())]
    if kind == "csv":
        from ocrd_eval.report.csv_format import csv_chunks

        return csv_chunks(result)
    from ocrd_eval.report.ocrd_format import ocrd_json

    return [ocrd_json(result, origin)]


class NoReport:
    """Stands in for the HTML report, so that runs without one do not load it."""

    def add(self, page_id: str, view: PageView | None) -> None:
        pass

    def finish(self, result: Result, title: str, sections: Sequence[Section] = ()) -> None:
        pass


@contextmanager
def html_report(path: Path | None, images: int | None, jobs: int = 1) -> Iterator[HtmlReport | NoReport]:
    if path is None:
        yield NoReport()
        return
    from tempfile import TemporaryFile

    from ocrd_eval.report.html import HtmlReport

    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as spool:
        yield HtmlReport(path, spool, images, jobs)
