"""`run`: from scans to text and a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.batch.options import RunOptions, several
from ocrd_eval.batch.pages import OCR, Inputs
from ocrd_eval.batch.pipeline import Pipeline
from ocrd_eval.batch.reports import write_reports
from ocrd_eval.batch.runner import Batch
from ocrd_eval.batch.sources import find_books
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import Result
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.files import Location
from ocrd_eval.normalization import load_profile
from ocrd_eval.progress import Progress, unwatched
from ocrd_eval.steps.evaluate import Evaluate
from ocrd_eval.steps.recognize import Recognize
from ocrd_eval.voting.models import load_models


class Notice(NamedTuple):
    """Pages, books or files that the user should know of, though nothing failed."""

    title: str
    unit: str
    names: list[str]


@dataclass(frozen=True)
class RunResult:
    output: Path
    report: Result  # what report.json holds
    pages: int  # that have text
    reused: int  # of them, from an earlier run
    notices: list[Notice]

    @property
    def failed(self) -> dict[str, str]:
        """Why, for each page or book."""
        return self.report.failed


def run_books(
    sources: Location | Sequence[Location],
    output: Location,
    options: RunOptions,
    progress: Progress = unwatched,
    on_failure: Callable[[str, str], None] = lambda name, message: None,
) -> RunResult:
    """`on_failure` hears of each page or book as soon as it fails."""
    paths, output = [Path(source) for source in several(sources)], Path(output)
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist.")
    gt, lines_from = (str(given) if given else None for given in (options.gt, options.lines_from))
    unread: list[Path] = []
    books = find_books(paths, output, unread.append)
    evaluate = Evaluate(Settings(load_profile(str(options.profile)), encoding=options.encoding, details=True), [OCR])
    reader = load_models(
        several(options.model),
        several(options.engine),
        options.runtime,
        options.variables,
        options.dictionaries,
        options.accurate,
    )
    recognize = Recognize(reader, "glyph" if options.glyphs else "word", options.preprocess and not lines_from)
    pipeline = Pipeline(recognize, evaluate, bool(lines_from))
    batch = Batch(pipeline, Inputs(gt, lines_from, options.image_group), on_failure, progress)
    tallies = batch.run(books, output, options.jobs, options.timeout)
    about = {**reader.provenance, **({"lines_from": lines_from} if lines_from else {})}
    report = write_reports(tallies, output, about, evaluate.scoring, options.jobs)
    notices = [
        Notice(
            "No ground truth, not scored", "book", [t.book.name for t in tallies if gt and t.texts and not t.scored]
        ),
        Notice(f"Not in {lines_from}, not read", "page", [t.full_id(p) for t in tallies for p in t.without_lines]),
        Notice("Not unpacked, not read", "file", [path.name for path in unread if path.suffix.lower() == ".zip"]),
        Notice(
            "METS not read, but the scans beside it", "file", [p.name for p in unread if p.suffix.lower() == ".xml"]
        ),
    ]
    pages, reused = sum(len(tally.texts) for tally in tallies), sum(tally.reused for tally in tallies)
    return RunResult(output, report, pages, reused, [notice for notice in notices if notice.names])
