"""The options and the output that `vote` and `estimate` share."""

from pathlib import Path

import click

from ocrd_eval.cli.options import (
    encoding_option,
    exit_if_failed,
    jobs_option,
    json_option,
    mets_option,
    profile_option,
    together,
    write_output,
)
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.standalone import Standalone

several_options = together(
    click.argument("ocr", nargs=-1, required=True),
    profile_option,
    mets_option,
    encoding_option,
    click.option("--gt-suffix", metavar="S", help="In folders, the ending of the ground truth's files."),
    click.option("--ocr-suffix", metavar="S", multiple=True, help="The same for the OCR. Each one given is a result."),
    json_option,
    click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a report to look at."),
    jobs_option(available_cores),
)


def show_report(report: Standalone, summary: str, json: str | None) -> None:
    """Print the summary, or the JSON that was sent to -, and end with an error if a page failed."""
    write_output([report.json()] if json == "-" else [summary, "\n"])
    exit_if_failed(report.failed)
