"""`ocrd-eval recognize`: read folders of line images."""

import sys
from pathlib import Path

import click

from ocrd_eval.batch.line_folders import default_suffix, recognize_folder
from ocrd_eval.cli.engine_options import engine_option, runtime_options
from ocrd_eval.cli.options import jobs_option
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.engines import load_engine
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted


@click.command("recognize")
@click.argument("folder", metavar="LINE_DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", required=True, metavar="M", help="Name or path of the model.")
@click.option("--suffix", metavar="S", help="Ending of the text files.  [default: .MODEL.txt]")
@engine_option
@runtime_options
@click.option("--overwrite", is_flag=True, help="Replace all files with that ending, whoever wrote them.")
@jobs_option(available_cores)
def command(
    folder: Path,
    model: str,
    suffix: str | None,
    engine: str,
    runtime: str,
    variables: str,
    dictionaries: bool,
    overwrite: bool,
    jobs: int,
) -> None:
    """Read the line images in a folder tree.

    With --model frk, each of x.png, x.nrm.png and x.bin.png gives x.frk.txt, which `compare` pairs with
    x.gt.txt. The same command again does only what is missing.
    """
    reader = load_engine(engine, model, runtime, variables=variables, dictionaries=dictionaries)
    suffix = suffix or default_suffix(reader)
    with progress_bar("recognize", "line") as progress:
        outcome = recognize_folder(folder, reader, suffix, jobs, progress, overwrite)
    for message in outcome.failed:
        click.echo(f"Error: {message}", err=True)
    click.echo(
        f"{counted(outcome.read, 'line')} read with {reader.provenance['model']} ({reader.provenance['runtime']}) "
        f"into *{suffix}, {outcome.kept:,} kept from an earlier run, {len(outcome.failed):,} failed."
    )
    if outcome.failed:
        sys.exit(1)
