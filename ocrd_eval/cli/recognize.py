"""`ocrd-eval recognize`: read one image, or a folder of line images."""

import sys
from pathlib import Path
from typing import Any

import click

from ocrd_eval import api
from ocrd_eval.cli.options import engine_option, jobs_option, progress_bar, runtime_options
from ocrd_eval.document import Page
from ocrd_eval.errors import printable
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted


@click.command("recognize")
@click.argument("image", metavar="IMAGE|LINE_DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--model", metavar="M", help="Name or path of the model.  [default: print, or one for the script]")
@click.option("--page", type=int, metavar="N", help="The page of a PDF or TIFF, counted from 1.")
@click.option("--suffix", metavar="S", help="Ending of the text files.  [default: .MODEL.txt]")
@engine_option
@runtime_options
@click.option("--overwrite", is_flag=True, help="Replace all files with that ending, whoever wrote them.")
@jobs_option(available_cores)
def command(image: Path, model: str | None, **options: Any) -> None:
    """Print the text of a page's image, or read the line images in a folder tree.

    In a folder, with --model frk, each of x.png, x.nrm.png and x.bin.png gives x.frk.txt, which `compare` pairs with
    x.gt.txt. The same command again does only what is missing.
    """
    with progress_bar("recognize", "line") as progress:
        done = api.recognize(image, model, level="line", progress=progress, **options)
    if isinstance(done, Page):
        click.echo(printable(done.text))
        return
    for name, message in done.failed.items():
        click.echo(f"Error: {message if name in message else f'{printable(name)}: {message}'}", err=True)
    click.echo(
        f"{counted(done.read, 'line')} read with {done.model['model']} ({done.model['runtime']}) "
        f"into *{done.suffix}, {done.kept:,} kept from an earlier run, {len(done.failed):,} failed."
    )
    if done.failed:
        sys.exit(1)
