"""`ocrd-eval review`."""

import webbrowser
from pathlib import Path
from threading import Thread

import click

from ocrd_eval.cli.options import jobs_option, progress_bar
from ocrd_eval.errors import printable
from ocrd_eval.parallel import available_cores

LARGEST_SAMPLE = 20_000


def _percent(context: click.Context, option: click.Parameter, given: str | None) -> float | None:
    """People type 97%, and 99,5."""
    if given is None:
        return None
    claim = click.FLOAT(given.strip().removesuffix("%").replace(",", "."), option, context)
    if not 1 < claim < 100:
        raise click.BadParameter("Give the accuracy in percent and below 100, such as 97.")
    return claim


@click.command("review")
@click.argument("place", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--group", metavar="GROUP", help="The file group with the text.  [default: OCR, or the latest]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--allow",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A folder outside DIR whose scans and texts may be shown.",
)
@click.option("--sample", type=click.IntRange(1, LARGEST_SAMPLE), metavar="N", help="Judge N characters; usually 500.")
@click.option("--claim", metavar="PERCENT", callback=_percent, help="The accuracy that the sample is to confirm.")
@click.option("--seed", type=click.IntRange(0, 2**53), metavar="N", help="Of the sample.  [default: at random]")
@jobs_option(available_cores)
def command(
    place: Path,
    group: str | None,
    port: int | None,
    no_browser: bool,
    allow: tuple[Path, ...],
    sample: int | None,
    claim: float | None,
    seed: int | None,
    jobs: int,
) -> None:
    """See pages in the browser, proofread them, or test a claimed accuracy.

    DIR is a book or a shelf that `run` made, or any OCR-D workspace. Confirmed lines are saved at once in the file
    group PROOFREAD. With --sample and --claim it is the DFG's acceptance test, which the same command resumes.
    """
    from ocrd_eval.review.server import Server
    from ocrd_eval.review.shelf import Shelf

    if (sample is None) != (claim is None) or (seed is not None and not sample):
        raise click.UsageError("The acceptance test needs both options, as in: --sample 500 --claim 97")
    shelf, test = Shelf(place, group, allow), None
    if "" in shelf.books:
        click.echo(printable(f"Showing the file group {shelf.books[''].contents.group or '(none)'}."), err=True)
    if sample and claim:
        from ocrd_eval.review.acceptance import AcceptanceTest

        with progress_bar("Drawing the sample") as progress:
            test = AcceptanceTest.open(shelf, sample, claim, seed, jobs, progress)
        click.echo(f"Sample of {test.draw.started}, seed {test.draw.seed}. {test.verdict()}", err=True)
    server = Server(shelf, port, test)
    click.echo(f"Open {server.address}\nStop with Ctrl+C.")
    if not no_browser:
        Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
    if test:
        record = f" The record is {test.record}" if test.progression().finished else " The same command resumes it."
        click.echo(printable(f"\n{test.verdict()}{record}"))
