"""`ocrd-eval run`: from scans to text and a report."""

import sys
from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import encoding_option, jobs_option, profile_option, progress_bar, runtime_options
from ocrd_eval.engines import ENGINES
from ocrd_eval.errors import name_some, printable
from ocrd_eval.parallel import PAGE_SECONDS, available_cores
from ocrd_eval.report.wording import counted


def _only_one(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(values) > 1:
        raise click.BadParameter("give one file group or folder. A folder may have a subfolder for each book.")
    return next(iter(values), None)


@click.command("run")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--model", multiple=True, metavar="M", help="Name or path. Several vote.  [default: chosen for each book]"
)
@click.option("--engine", type=click.Choice(ENGINES), multiple=True, help="Of each model.  [default: by its files]")
@click.option("--accurate", is_flag=True, help="Also vote over variants of each line image: slower, fewer errors.")
@click.option("--adapt", is_flag=True, help="Let the model learn from each book, and read the book again.")
@runtime_options
@click.option("--glyphs", is_flag=True, help="Write glyphs as well as words.")
@click.option(
    "--gt", metavar="GT", multiple=True, callback=_only_one, help="Ground truth to score against: a group, or a folder."
)
@click.option("--lines-from", metavar="GROUP", help="Take regions and lines from this file group or folder.")
@click.option("--image-group", metavar="GROUP", help="The METS's group of images.  [default: the best]")
@click.option(
    "--allow",
    multiple=True,
    metavar="FOLDER",
    type=click.Path(exists=True),
    help="A folder outside the sources that a METS or a link may lead to.",
)
@click.option("--preprocess/--no-preprocess", default=True, help="Crop and deskew bare images.")
@click.option("--pdf", is_flag=True, help="Also write a searchable PDF of each book.")
@click.option("--url-prefix", metavar="URL", help="Also write the PDF and a METS to publish, for DIR at this address.")
@profile_option
@encoding_option
@jobs_option(available_cores)
@click.option(
    "--timeout", type=click.FloatRange(min=0), default=PAGE_SECONDS, show_default=True, help="Seconds for a page."
)
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(sources: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Recognize books, and score them against ground truth or else estimate their quality.

    A SOURCE is a mets.xml, a folder of images, a multi-page TIFF, a PDF, or a folder tree of such books. DIR becomes
    an OCR-D workspace with PAGE in OCR, ALTO in FULLTEXT, plain text in TEXT, and report.json and report.html.
    Several books get a subfolder each. The same command again does only what is missing.
    """
    from ocrd_eval import api
    from ocrd_eval.report.estimates import estimate_summary
    from ocrd_eval.report.terminal import summary

    with progress_bar("run") as progress:
        done = api.run(*sources, output=output, progress=progress, on_failure=_show, **options)
    click.echo(summary(done.report, brief=True))
    if "estimate" in done.report.attachments:
        click.echo(f"\n{estimate_summary(done.report.attachments)}")
    for title, unit, names in done.notices:
        click.echo(f"\n{title} ({counted(len(names), unit)}): {name_some(names)}")
    click.echo(
        f"\n{counted(done.pages, 'page')} recognized, {done.reused:,} of them by an earlier run. "
        f"See {output / 'report.html'}"
    )
    if done.failed:
        sys.exit(1)


def _show(name: str, message: str) -> None:
    over_the_bar = "\r" if sys.stderr.isatty() else ""
    click.echo(over_the_bar + printable(f"Error: {name} failed: {message}"), err=True)
