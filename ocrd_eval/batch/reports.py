"""The reports of a run: one for each book, one over all, and the list of books for a spreadsheet."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.pages import BOOK_LIST, REPORTS
from ocrd_eval.batch.runner import BookRun
from ocrd_eval.estimation.estimates import Estimates, estimate
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.joining import Joiner
from ocrd_eval.evaluation.result import PageView, Result
from ocrd_eval.files import write_chunks
from ocrd_eval.inputs.pairing import Source
from ocrd_eval.parallel import Failure, attempt, process
from ocrd_eval.report.csv_format import csv_row, inert
from ocrd_eval.report.estimates import MOST_SCANS, estimate_section, estimates_json
from ocrd_eval.report.merging import Show, read_scores, write_joined
from ocrd_eval.workspace.ownership import OutputFolder

IMAGES_PER_BOOK = 2  # in a collection, images of every page would cost half as much as recognition
ALL_SHOWN = 100  # pages; the scans of more would make a report too large to open


class BookSummary(NamedTuple):
    """A row of books.csv."""

    book: str
    source: Path
    pages: int
    recognized: int
    failed: int
    scored: int
    cer: float | None
    estimated_cer: float | None
    first_failure: str
    model: str
    script: str
    language: str
    unread_characters: int | None  # that the estimate sees on the scans, outside all lines


@dataclass
class Reports:
    runs: Sequence[BookRun]
    output: Path
    failed: dict[str, str]  # by the full ids of pages and books
    jobs: int = 1
    remarks: list[Remark] = field(default_factory=list)

    def write(self) -> tuple[Result, list[BookSummary]]:
        runs = self.runs
        estimates = estimate([page for run in runs for page in run.observations])
        join = partial(self._join_books, estimates) if runs[0].book.name else partial(read_scores, runs[0].scores)
        with OutputFolder(self.output).replacing([*REPORTS, BOOK_LIST] if runs[0].book.name else REPORTS) as moved:
            result = _write(self.output, runs, join, self.failed, estimates, whole=True, jobs=self.jobs)
            summaries = list(_summaries(runs, result, estimates))
            if runs[0].book.name:
                write_chunks(self.output / BOOK_LIST, map(_csv_row, [BookSummary._fields, *summaries]))
        self.remarks += [(Topic.SET_ASIDE, str(path)) for path in moved]
        return result, summaries

    def _join_books(self, estimates: Estimates, show: Show) -> Result:
        """Each book gets its own reports on the way, so that its scores are read once."""
        by_book, joiner = estimates.by_book(), Joiner()

        def read(run: BookRun) -> tuple[Result, dict[str, PageView | None], list[Path] | Failure]:
            views: dict[str, PageView | None] = {}
            result = read_scores(run.scores, views.__setitem__)

            def join(show: Show) -> Result:
                for page_id, view in views.items():
                    show(page_id, view)
                return result

            def write(run: BookRun) -> list[Path]:
                with OutputFolder(run.folder).replacing(REPORTS) as moved:
                    _write(run.folder, [run], join, run.failed, by_book.get(run.book.name, Estimates([])), whole=False)
                return moved

            return result, views, [] if "" in run.failed else attempt(write, run)

        def failed(run: BookRun, failure: Failure) -> None:
            self.failed[run.full_id("report")] = failure.message

        for run, (result, views, moved) in process(read, self.runs, failed, self.jobs):
            joiner.add(result, str(run.folder), run.book.name)
            for page_id, view in views.items():
                show(run.full_id(page_id), view)
            if isinstance(moved, Failure):
                failed(run, moved)
            else:
                self.remarks += [(Topic.SET_ASIDE, str(path)) for path in moved]
        return joiner.finished()


def _write(
    folder: Path,
    runs: Sequence[BookRun],
    join: Callable[[Show], Result],
    failed: Mapping[str, str],
    estimates: Estimates,
    whole: bool,
    jobs: int = 1,
) -> Result:
    """In the report over the `whole` run, a page's id begins with its book."""
    needed = bool(estimates.observations) and any(run.lacks_truth for run in runs)
    saved = estimates_json(estimates) if needed else {}
    texts = {
        run.full_id(page_id) if whole else page_id: Source(str(path), workspace=str(run.folder))
        for run in runs
        for page_id, path in run.texts.items()
    }
    values: dict[str, dict[str, None]] = {}
    for name, value in (entry for run in runs for entry in run.about.items()):
        values.setdefault(name, {})[value] = None
    scored = sum(len(run.scores) for run in runs)
    return write_joined(
        join,
        *(folder / name for name in REPORTS),
        failed=failed,
        about={name: ", ".join(own) for name, own in values.items()},
        attachments=saved,
        title=folder.absolute().name,
        images=IMAGES_PER_BOOK if not whole else scored if scored <= ALL_SHOWN else None,
        sections=[estimate_section(saved, texts, MOST_SCANS if whole else IMAGES_PER_BOOK)] if needed else [],
        jobs=jobs,
    )


def _summaries(runs: Sequence[BookRun], result: Result, estimates: Estimates) -> Iterator[BookSummary]:
    scores: dict[str, list[Counts]] = {}
    for page in result.pages:
        scores.setdefault(page.labels.get("book", ""), []).append(page.characters)
    for run in runs:
        scored, estimated = scores.get(run.book.name, []), estimates.books.get(run.book.name)
        failures, about = run.failed | run.source_faults, run.about
        yield BookSummary(
            run.book.name,
            run.book.path,
            run.pages,
            len(run.texts),
            len(failures),
            len(scored),
            Counts.sum(scored).rate if scored else None,
            float(estimated.rate) if estimated else None,
            next(iter(failures.values()), ""),
            about.get("model", ""),
            about.get("script", ""),
            about.get("language", ""),
            sum(page.clues.unread for page in run.observations) if run.observations else None,
        )


def _csv_row(values: Sequence[object]) -> str:
    return csv_row([inert(str(value)) if isinstance(value, str | Path) else value for value in values])
