"""The reports of a run: one for each book, and one over all."""

from collections.abc import Mapping
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.metrics.result import Result
from ocrd_eval.workspace.merging import join_pages
from ocrd_eval.workspace.run.batch import Tally, full_id
from ocrd_eval.workspace.workers import Failure, run_all

IMAGES_PER_BOOK = 2  # in a collection, line images of every page would cost half as much as recognition


def write_reports(tallies: list[Tally], output: Path, about: Mapping[str, str], jobs: int) -> Result:
    def write_for_book(number: int) -> None:
        tally = tallies[number]
        _write(tally.folder, tally.scores, [], tally.failed, about, IMAGES_PER_BOOK)

    separate = [number for number, tally in enumerate(tallies) if tally.book.name and "" not in tally.failed]
    faults = [done.message for _, done in run_all(write_for_book, separate, jobs) if isinstance(done, Failure)]
    scores = [score for tally in tallies for score in tally.scores]
    books = [tally.book.name for tally in tallies for _ in tally.scores if tally.book.name]
    failed = {full_id(tally, page_id): why for tally in tallies for page_id, why in tally.failed.items()}
    result = _write(output, scores, books, failed, about, None)
    if faults:
        raise InputError(faults[0])
    return result


def _write(
    folder: Path,
    scores: list[Path],
    books: list[str],
    failed: Mapping[str, str],
    about: Mapping[str, str],
    images: int | None,
) -> Result:
    json_path, html_path = folder / "report.json", folder / "report.html"
    title = folder.absolute().name
    return join_pages(scores, json_path, html_path, books=books, failed=failed, about=about, title=title, images=images)
