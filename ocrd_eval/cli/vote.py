"""`ocrd-eval vote`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.api import vote
from ocrd_eval.cli.options import overwrite_option, progress_bar, several_results_options, show_report, warn


@click.command("vote")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A folder, a .tsv file, or for one page a .xml or .txt file.",
)
@click.option("--text", is_flag=True, help="Write plain text into a folder, and not PAGE.")
@click.option("--gt", metavar="GT", help="Ground truth of some pages, to learn from and to report on.")
@click.option("--learn/--no-learn", default=True, help="Learn the weights from the ground truth.")
@click.option("--save-weights", type=click.Path(dir_okay=False, path_type=Path), help="Keep what was learned.")
@click.option("--weights", metavar="FILE", help="Vote by saved weights, and learn nothing.")
@overwrite_option
@several_results_options
def command(ocr: tuple[str, ...], output: Path, **options: Any) -> None:
    """Make one better text of two or more OCR results.

    OCR are files, folders or, with --mets, file groups, in any format and with any segmentation. Their order does
    not matter. With --gt, the report shows the errors that the vote corrects and introduces.
    """
    from ocrd_eval.report.voting import voting_report, voting_summary, voting_warnings

    with progress_bar("Voting") as progress:
        result = vote(*ocr, output=output, progress=progress, **options)
    for copy, first in result.copies.items():
        warn(f"{copy} is identical to {first}, and counts once.")
    report = voting_report(result)
    for note in voting_warnings(report.members):
        warn(note.text)
    show_report(report, voting_summary(report.members), options["json"])
