"""`run`: from scans to text and a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd_eval.batch.notices import Notice, Topic, notices
from ocrd_eval.batch.options import RunOptions
from ocrd_eval.batch.output import books_in, guard_top
from ocrd_eval.batch.pages import OCR, Bounds, Inputs
from ocrd_eval.batch.pipeline import Pipeline
from ocrd_eval.batch.publishing import publish
from ocrd_eval.batch.readers import Readers
from ocrd_eval.batch.reports import BookSummary, Reports
from ocrd_eval.batch.runner import Batch
from ocrd_eval.batch.sources import Search
from ocrd_eval.delivery.published_mets import check_url_prefix
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import Result
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.files import Location, several
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import Progress
from ocrd_eval.steps.evaluate import Evaluate


@dataclass(frozen=True)
class RunResult:
    output: Path
    report: Result  # what report.json holds
    books: list[BookSummary]
    pages: int  # that have text
    reused: int  # of them, from an earlier run
    failed: dict[str, str]  # why, for each page, book or folder
    notices: list[Notice]


def run_books(
    sources: Sequence[Location],
    output: Location,
    options: RunOptions,
    progress: Progress,
    on_failure: Callable[[str, str], None],
) -> RunResult:
    """`on_failure` hears of each page or book as soon as it fails."""
    paths, output = list(map(Path, sources)), Path(output)
    inputs = _inputs(paths, options)
    if options.url_prefix is not None:
        check_url_prefix(options.url_prefix)
    search = Search(output, inputs.bounds)
    books = search.books(paths)
    guard_top(output, paths, books)
    evaluate = Evaluate(Settings(load_profile(options.profile), encoding=options.encoding, details=True), [OCR])
    readers = Readers(options)
    readers.check()
    batch = Batch(Pipeline(readers, evaluate), inputs, on_failure, progress)
    for name, message in search.failed.items():
        on_failure(name, message)
    runs = batch.run(books, output)
    publish(runs, options, batch.fail)
    failed = search.failed | {run.full_id(page): why for run in runs for page, why in run.failed.items()}
    reports = Reports(runs, output, failed, options.jobs)
    report, summaries = reports.write()
    remarks = [*search.remarks, *(remark for run in runs for remark in run.remarks), *reports.remarks]
    remarks += [(Topic.UNSCORED, run.book.name) for run in runs if inputs.gt and run.texts and not run.scored]
    remarks += [(Topic.OTHER_BOOKS, name) for name in sorted(set(books_in(output)) - {book.name for book in books})]
    failed = report.failed | {run.full_id(page): why for run in runs for page, why in run.source_faults.items()}
    pages, reused = sum(len(run.texts) for run in runs), sum(run.reused for run in runs)
    return RunResult(output, report, summaries, pages, reused, failed, notices(remarks))


def _inputs(sources: Sequence[Path], options: RunOptions) -> Inputs:
    allowed = list(map(Path, several(options.allow)))
    if not sources:
        raise InputError("Name at least one source.")
    if missing := [path for path in (*sources, *allowed) if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist.")
    gt, lines_from = (str(given) if given else None for given in (options.gt, options.lines_from))
    files = [source for source in sources if source.is_file()]
    beside = [file.parent for file in files if file.suffix.lower() == ".xml"]  # a METS stands for its folder
    for name in filter(None, (gt, lines_from)):
        beside += [Path(name), *(file.parent / name for file in files if file.suffix.lower() != ".xml")]
    return Inputs(gt, lines_from, options.image_group, Bounds(*sources, *beside, *allowed))
