"""The HTML report as an optional listener, so that runs without one do not load it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.evaluation.result import PageView, Result

if TYPE_CHECKING:
    from ocrd_eval.report.blocks import Section
    from ocrd_eval.report.html import HtmlReport


class NoReport:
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
