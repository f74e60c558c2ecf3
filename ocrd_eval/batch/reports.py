"""The reports of a run: one for each book, and one over all."""

from collections.abc import Mapping
from pathlib import Path

from ocrd_eval.batch.book_table import book_rows
from ocrd_eval.batch.runner import Tally
from ocrd_eval.errors import InputError
from ocrd_eval.estimation.estimates import Estimates, estimate
from ocrd_eval.estimation.observer import Observer
from ocrd_eval.evaluation.loading import read_result
from ocrd_eval.evaluation.result import Result
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.inputs.gathering import Gathering, PageSet
from ocrd_eval.inputs.pairing import Source
from ocrd_eval.parallel import Failure, run_all
from ocrd_eval.progress import unwatched
from ocrd_eval.report.estimates import estimate_section, estimates_json
from ocrd_eval.report.merging import join_pages
from ocrd_eval.report.output import write_chunks

IMAGES_PER_BOOK = 2  # in a collection, line images of every page would cost half as much as recognition


def write_reports(tallies: list[Tally], output: Path, about: Mapping[str, str], scoring: Settings, jobs: int) -> Result:
    failed = {tally.full_id(page_id): why for tally in tallies for page_id, why in tally.failed.items()}
    estimates = _estimates(tallies, scoring, jobs, failed)
    by_book = estimates.by_book()

    def write_for_book(number: int) -> None:
        tally = tallies[number]
        own = by_book.get(tally.book.name, Estimates([]))
        _write(tally.folder, tally.scores, [], tally.failed, about, own, IMAGES_PER_BOOK)

    separate = [number for number, tally in enumerate(tallies) if tally.book.name and "" not in tally.failed]
    faults = [done.message for _, done in run_all(write_for_book, separate, jobs) if isinstance(done, Failure)]
    scores = [score for tally in tallies for score in tally.scores]
    books = [tally.book.name for tally in tallies for _ in tally.scores if tally.book.name]
    result = _write(output, scores, books, failed, about, estimates, None, jobs)
    if tallies[0].book.name:
        write_chunks(output / "books.csv", book_rows(tallies, result, estimates))
    if faults:
        raise InputError(faults[0])
    return result


def _estimates(tallies: list[Tally], scoring: Settings, jobs: int, failed: dict[str, str]) -> Estimates:
    """Of all pages if any lacks ground truth. Those that have it calibrate the estimate."""
    truths = {
        tally.full_id(page.id): (page.characters.errors, page.characters.reference)
        for tally in tallies
        for score in tally.scores
        for page in read_result(score)[0].pages
    }
    pages = [
        PageSet(tally.full_id(page_id), [Source(str(path))])
        for tally in tallies
        for page_id, path in tally.texts.items()
    ]
    if all(page.id in truths for page in pages):
        return Estimates([])
    observed, unread = Gathering(["OCR"], pages).each_page(Observer(scoring), jobs, unwatched)
    failed.update(unread)
    return estimate([page._replace(truth=truths.get(page.id)) for page in observed])


def _write(
    folder: Path,
    scores: list[Path],
    books: list[str],
    failed: Mapping[str, str],
    about: Mapping[str, str],
    estimates: Estimates,
    images: int | None,
    jobs: int = 1,
) -> Result:
    needed = any(page.truth is None for page in estimates.observations)
    answers = estimates_json(estimates) if needed else {}
    return join_pages(
        scores,
        folder / "report.json",
        folder / "report.html",
        books=books,
        failed=failed,
        about=about,
        attachments=answers,
        title=folder.absolute().name,
        images=images,
        sections=[estimate_section(answers)] if needed else [],
        jobs=jobs,
    )
