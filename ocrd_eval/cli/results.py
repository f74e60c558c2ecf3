"""The options and outputs that `compare` and `merge` share."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import INPUT_FILE, OUTPUT_FILE, exit_if_failed, json_option, together, warn, write_output
from ocrd_eval.evaluation.notes import gate_notes, warnings
from ocrd_eval.evaluation.result import Result

GATE_FAILED = 3  # the exit status


def _page_count(context: click.Context, option: click.Parameter, value: str | None) -> int | None:
    if value is not None and value != "all" and not value.isdecimal():
        raise click.BadParameter("give a number of pages, or all.")
    return None if value is None else sys.maxsize if value == "all" else int(value)


result_options = together(
    json_option,
    click.option("--html", type=click.Path(dir_okay=False), help="Write a report to look at, with all measures."),
    click.option("--csv", type=OUTPUT_FILE, help="Write a row for each system and page."),
    click.option("--table", type=OUTPUT_FILE, help="Write a row for each system, as .tex, .md or .csv."),
    click.option("--ocrd-json", type=OUTPUT_FILE, help="Write OCR-D's evaluation JSON."),
    click.option(
        "--images",
        metavar="N|all",
        callback=_page_count,
        help="Pages that get their scan in the report, worst first.  [default: about ten]",
    ),
    click.option("--page-table", type=INPUT_FILE, help="CSV with page ids, and a column for each way to group them."),
    click.option(
        "--group-by", metavar="LABEL", help="Resample whole groups: folder, book, language or a table's column."
    ),
    click.option("--classes", type=INPUT_FILE, help='Your classes of characters, one a line: vowels = "aeiou".'),
    click.option(
        "--coverage-by", multiple=True, metavar="MODEL", help="Say how much of the truth this model can write."
    ),
    click.option("--max-cer", metavar="PERCENT", help="Exit with 3 if a system's CER is above this."),
    click.option(
        "--baseline", type=INPUT_FILE, help="Exit with 3 if significantly worse than this result, or pages are lost."
    ),
)


def show_result(result: Result, options: Mapping[str, Any], origin: Path) -> None:
    """Print the summary, or the output that was sent to -, and end with an error if a page or a gate failed."""
    if kind := next((kind for kind in ("json", "csv", "ocrd_json") if options[kind] == "-"), None):
        from ocrd_eval.report.exports import export_chunks

        write_output(export_chunks(result, kind, "-", origin))
        for note in warnings(result):
            warn(note.text)
    else:
        from ocrd_eval.report.terminal import summary

        write_output([summary(result), "\n"])
    try:
        exit_if_failed(result.failed)
    finally:
        exit_unless_passed(result)


def exit_unless_passed(result: Result) -> None:
    for note in gate_notes(result):
        if note.warning:
            warn(note.text)
    if not result.passed:
        sys.exit(GATE_FAILED)
