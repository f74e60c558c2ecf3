"""`ocrd-eval correct`: correct OCR with a trained model, or only mark what is doubtful."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.api import correct
from ocrd_eval.cli.options import (
    encoding_option,
    exit_if_failed,
    json_option,
    overwrite_option,
    progress_bar,
    warn,
    write_output,
)
from ocrd_eval.correction.stage import MIN_CONFIDENCE


@click.command("correct")
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@click.option("--model", required=True, metavar="FILE", help="From `ocrd-eval train corrector`.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, or a folder for a folder.")
@click.option("--detect", is_flag=True, help="Change nothing; mark doubtful words and suggest readings.")
@click.option(
    "--min-confidence",
    type=float,
    default=MIN_CONFIDENCE,
    show_default=True,
    help="How sure an edit or a doubt must be.",
)
@json_option
@overwrite_option
@encoding_option
def command(source: Path, model: str, **options: Any) -> None:
    """Correct OCR as a trained model has learned to.

    INPUT is a file, or a folder that is searched recursively. PAGE, ALTO, hOCR and plain text keep their format; of a
    TSV file the text column is written. --json lists every change or doubt with its confidence.
    """
    if not options["output"] and not options["json"]:
        raise click.UsageError("Say where the result goes: -o for the text, --json for the list of findings.")
    with progress_bar("Correcting") as progress:
        result = correct(source, model, progress=progress, **options)
    if result.page_count or not result.failed:
        if options["json"] == "-":
            write_output([result.json()])
        warn(f"{'Doubts' if options['detect'] else 'Changes'}: {result.findings:,}. Pages: {result.page_count:,}.")
    exit_if_failed(result.failed, "file")
