"""The options, inputs and outputs that `vote` and `estimate` share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import (
    Command,
    encoding_option,
    exit_if_failed,
    jobs_option,
    json_option,
    mets_option,
    profile_option,
    write_output,
)
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.inputs.gathering import gather_pages
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.standalone import Standalone

File = Path | str | None

_OPTIONS = [
    click.argument("ocr", nargs=-1, required=True),
    profile_option,
    mets_option,
    encoding_option,
    click.option("--gt-suffix", metavar="S", help="In folders, the ending of the ground truth's files."),
    click.option("--ocr-suffix", metavar="S", multiple=True, help="The same for the OCR. Each one given is a result."),
    json_option,
    click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a report to look at."),
    jobs_option(available_cores),
]


def several_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Request:
    """What `several_options` and `--gt` ask for."""

    def __init__(
        self, ocr: Sequence[str], profile: str, json_path: str | None, html: Path | None, jobs: int, **inputs: Any
    ) -> None:
        self.gathering = gather_pages(ocr, **inputs)
        self.scoring = Settings(load_profile(profile), encoding=inputs["encoding"])
        self.mets, self.json_path, self.html, self.jobs = inputs["mets"], json_path, html, jobs

    def refuse_overwriting(self, inputs: Iterable[File], outputs: Iterable[File] = ()) -> None:
        """The command's own files count beside the pages and the reports."""
        targets = [path for path in (*outputs, self.json_path, self.html) if path]
        names = {os.path.basename(os.path.realpath(path)) for path in targets}
        pages = [path for path in self.gathering.paths() if os.path.basename(path) in names]  # resolving all is slow
        taken = {os.path.realpath(path) for path in (*pages, *inputs, self.mets) if path}
        for path in targets:
            if os.path.realpath(path) in taken:
                raise click.UsageError(f"{path} is also an input or another output. Choose another name.")
            taken.add(os.path.realpath(path))

    def deliver(self, report: Standalone, summary: str) -> None:
        """Write the reports and the summary, and end with an error if a page failed."""
        if self.json_path:
            write_output(self.json_path, [report.json()])
        if self.html:
            report.write_html(self.html)
        if self.json_path != "-":
            write_output("-", [summary, "\n"])
        exit_if_failed(report.failed)
