"""The options and outputs that `vote` and `estimate` share."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from ocrd_eval.cli.options import Command, encoding_option, jobs_option, json_option, mets_option, write_output
from ocrd_eval.report.standalone import Standalone
from ocrd_eval.workspace.gathering import Gathering

_OPTIONS = [
    mets_option,
    encoding_option,
    click.option("--gt-suffix", metavar="S", help="In folders, the ending of the ground truth's files."),
    click.option("--ocr-suffix", metavar="S", multiple=True, help="The same for the OCR. Each one given is a result."),
    json_option,
    click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a report to look at."),
    jobs_option(1),
]


def several_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def refuse_overwriting(gathering: Gathering, others: Iterable[Path | str | None], *outputs: Path | str | None) -> None:
    sources = (source.path for page in gathering.pages for source in (*page.ocr, page.gt) if source)
    names = {os.path.basename(os.path.realpath(output)) for output in outputs if output}
    inputs = [path for path in sources if os.path.basename(path) in names]
    taken = {os.path.realpath(path) for path in (*inputs, *others) if path}
    for output in filter(None, outputs):
        if os.path.realpath(output) in taken:
            raise click.UsageError(f"{output} is also an input or another output. Choose another name.")
        taken.add(os.path.realpath(output))


def deliver(report: Standalone, summary: str, json_path: str | None, html: Path | None) -> None:
    """Write the reports and the summary, and end with an error if a page failed."""
    if json_path:
        write_output(json_path, [report.json()])
    if html:
        report.write_html(html)
    if json_path != "-":
        write_output("-", [summary, "\n"])
    for page, message in report.failed.items():
        click.echo(f"Error: page {page}: {message}", err=True)
    if report.failed:
        sys.exit(1)
