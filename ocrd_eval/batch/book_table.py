"""The list of a run's books, for a spreadsheet."""

from collections.abc import Iterator

from ocrd_eval.batch.runner import Tally
from ocrd_eval.estimation.estimates import Estimates
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.result import Result
from ocrd_eval.report.csv_format import csv_row, inert

COLUMNS = ["book", "source", "pages", "recognized", "failed", "scored", "cer", "estimated_cer", "first_failure"]


def book_rows(tallies: list[Tally], result: Result, estimates: Estimates) -> Iterator[str]:
    scores: dict[str, list[Counts]] = {}
    for page in result.pages:
        scores.setdefault(page.labels["book"], []).append(page.characters)
    yield csv_row(COLUMNS)
    for tally in tallies:
        scored, estimate = scores.get(tally.book.name, []), estimates.books.get(tally.book.name)
        counts = [tally.pages, len(tally.texts), len(tally.failed), len(scored)]
        rates = [Counts.sum(scored).rate if scored else None, estimate and estimate.rate]
        failure = next(iter(tally.failed.values()), "")
        yield csv_row([inert(tally.book.name), inert(str(tally.book.path)), *counts, *rates, inert(failure)])
