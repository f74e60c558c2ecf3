"""`ocrd-eval text`: a file's text, as `compare` sees it."""

from pathlib import Path

import click

from ocrd_eval.cli.options import INPUT_FILE, encoding_option, level_option, profile_option, write_output
from ocrd_eval.document import Level
from ocrd_eval.formats import read_text, tsv
from ocrd_eval.normalization import load_profile
from ocrd_eval.normalization.files import as_lines


@click.command("text")
@click.argument("file", type=INPUT_FILE)
@level_option
@profile_option
@encoding_option
def command(file: Path, level: Level, profile: str, encoding: str | None) -> None:
    """Print a file's text as it is scored.

    FILE is PAGE, ALTO, hOCR, plain text or TSV. Each page of a TSV file is printed as one escaped row.
    """
    apply = load_profile(profile).apply
    if tsv.is_table(file):
        write_output(tsv.escape(apply(row)) + "\n" for row in tsv.read_rows(file, encoding))
    else:
        write_output([as_lines(apply(read_text(file, level, encoding)))])
