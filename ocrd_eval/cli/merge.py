"""`ocrd-eval merge`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.api import merge
from ocrd_eval.cli.options import INPUT_FILE, progress_bar
from ocrd_eval.cli.results import result_options, show_result


@click.command("merge")
@click.argument("results", nargs=-1, required=True, type=INPUT_FILE)
@click.option("--books", is_flag=True, help="Take each result as a book of its own, to group and resample by.")
@click.option("--system", metavar="NAME", help="Take the results as parts of one system of this name.")
@result_options
def command(results: tuple[Path, ...], **options: Any) -> None:
    """Join saved results, as if their pages and systems had been compared in one run.

    RESULTS are JSON files of compare, run or ocrd-eval-evaluate, and must have the same signature.
    """
    with progress_bar("Merging", "file") as progress:
        result = merge(*results, progress=progress, **options)
    show_result(result, options, results[0].parent)
