"""`ocrd-eval run`: from scans to text and a report."""

import sys
from pathlib import Path

import click

from ocrd_eval.cli.engine_options import runtime_options
from ocrd_eval.cli.options import encoding_option, jobs_option, profile_option
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.engines import ENGINES
from ocrd_eval.errors import name_some
from ocrd_eval.parallel import PAGE_SECONDS, available_cores
from ocrd_eval.report.wording import counted


@click.command("run")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", required=True, multiple=True, metavar="M", help="Name or path. Several vote.")
@click.option(
    "--engine", "engines", type=click.Choice(ENGINES), multiple=True, help="Of each model.  [default: by its files]"
)
@click.option("--accurate", is_flag=True, help="Also vote over variants of each line image: slower, fewer errors.")
@runtime_options
@click.option("--glyphs", is_flag=True, help="Write glyphs as well as words.")
@click.option("--gt", metavar="GT", help="Ground truth to score against: a file group, or a folder.")
@click.option("--lines-from", metavar="GROUP", help="Take regions and lines from this file group or folder.")
@click.option("--image-group", metavar="GROUP", help="The METS's group of images.  [default: the best]")
@click.option("--preprocess/--no-preprocess", default=True, help="Crop and deskew bare images.")
@profile_option
@encoding_option
@jobs_option(available_cores)
@click.option(
    "--timeout", type=click.FloatRange(min=0), default=PAGE_SECONDS, show_default=True, help="Seconds for a page."
)
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(
    sources: tuple[Path, ...],
    models: tuple[str, ...],
    engines: tuple[str, ...],
    accurate: bool,
    runtime: str,
    variables: str,
    dictionaries: bool,
    glyphs: bool,
    gt: str | None,
    lines_from: str | None,
    image_group: str | None,
    preprocess: bool,
    profile: str,
    encoding: str | None,
    jobs: int,
    timeout: float,
    output: Path,
) -> None:
    """Recognize books, and score them against ground truth or else estimate their quality.

    A SOURCE is a mets.xml, a folder of images, a multi-page TIFF, a PDF, or a folder tree of such books. DIR becomes
    an OCR-D workspace with PAGE in OCR, ALTO in FULLTEXT, plain text in TEXT, and report.json and report.html.
    Several books get a subfolder each. The same command again does only what is missing.
    """
    from ocrd_eval.batch.pages import OCR, Inputs
    from ocrd_eval.batch.pipeline import Pipeline
    from ocrd_eval.batch.reports import write_reports
    from ocrd_eval.batch.runner import Batch
    from ocrd_eval.batch.sources import find_books
    from ocrd_eval.evaluation.scoring import Settings
    from ocrd_eval.normalization import load_profile
    from ocrd_eval.report.estimates import estimate_summary
    from ocrd_eval.report.terminal import summary
    from ocrd_eval.steps.evaluate import Evaluate
    from ocrd_eval.steps.recognize import Recognize
    from ocrd_eval.voting.models import load_models

    unread: list[Path] = []
    books = find_books(sources, output, unread.append)
    evaluate = Evaluate(Settings(load_profile(profile), encoding=encoding, details=True), [OCR])
    reader = load_models(models, engines, runtime, variables, dictionaries, accurate)
    recognize = Recognize(reader, "glyph" if glyphs else "word", preprocessing=preprocess and not lines_from)
    with progress_bar("run") as progress:
        batch = Batch(
            Pipeline(recognize, evaluate, bool(lines_from)), Inputs(gt, lines_from, image_group), _show, progress
        )
        tallies = batch.run(books, output, jobs, timeout)
    about = {**reader.provenance, **({"lines_from": lines_from} if lines_from else {})}
    result = write_reports(tallies, output, about, evaluate.scoring, jobs)
    click.echo(summary(result))
    if "estimate" in result.answers:
        click.echo(f"\n{estimate_summary(result.answers)}")
    if gt:
        _list("No ground truth, not scored", "book", [t.book.name for t in tallies if t.texts and not t.scored])
    _list(f"Not in {lines_from}, not read", "page", [t.full_id(page) for t in tallies for page in t.without_lines])
    for title, suffix in {"Not unpacked, not read": ".zip", "METS not read, but the scans beside it": ".xml"}.items():
        _list(title, "file", [path.name for path in unread if path.suffix.lower() == suffix])
    pages, reused = sum(len(tally.texts) for tally in tallies), sum(tally.reused for tally in tallies)
    click.echo(
        f"\n{counted(pages, 'page')} recognized, {reused:,} of them by an earlier run. See {output / 'report.html'}"
    )
    if result.failed:
        sys.exit(1)


def _list(title: str, unit: str, names: list[str]) -> None:
    if names:
        click.echo(f"\n{title} ({counted(len(names), unit)}): {name_some(names)}")


def _show(name: str, message: str) -> None:
    over_the_bar = "\r" if sys.stderr.isatty() else ""
    click.echo(f"{over_the_bar}Error: {name} failed: {message}", err=True)
