"""`ocrd-eval normalize`: rewrite files by a profile."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.api import normalize
from ocrd_eval.cli.options import (
    encoding_option,
    exit_if_failed,
    jobs_option,
    overwrite_option,
    profile_option,
    progress_bar,
)
from ocrd_eval.normalization import shipped_profiles
from ocrd_eval.parallel import available_cores


@click.command("normalize", epilog=f"\b\nShipped profiles:\n{click.wrap_text(', '.join(shipped_profiles()))}")
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@profile_option
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="A file, or a folder for a folder."
)
@overwrite_option
@encoding_option
@jobs_option(available_cores)
def command(source: Path, output: Path, **options: Any) -> None:
    """Rewrite text by a profile.

    INPUT is a file, or a folder that is searched recursively. PAGE, ALTO, hOCR, plain text and TSV keep their format.
    """
    with progress_bar("Normalizing", "file") as progress:
        result = normalize(source, output=output, progress=progress, **options)
    exit_if_failed(result.failed, "file")
