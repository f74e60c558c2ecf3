"""The options and outputs that `compare` and `merge` share."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import INPUT_FILE, OUTPUT_FILE, Command, exit_if_failed, json_option, write_output
from ocrd_eval.evaluation.result import Result
from ocrd_eval.evaluation.saving import json_chunks

OUTPUTS = {"json_path": "--json", "csv_path": "--csv", "ocrd_json_path": "--ocrd-json", "table_path": "--table"}


def _page_count(context: click.Context, option: click.Parameter, value: str | None) -> int | None:
    if value is not None and value != "all" and not value.isdecimal():
        raise click.BadParameter("give a number of pages, or all.")
    return None if value is None else sys.maxsize if value == "all" else int(value)


def _table_file(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value is not None:
        from ocrd_eval.report.paper import WRITERS

        if Path(value).suffix.lower() not in WRITERS:
            raise click.BadParameter(f"the name must end in one of {', '.join(WRITERS)}.")
    return value


_OPTIONS = [
    json_option,
    click.option("--html", type=click.Path(dir_okay=False), help="Write a report to look at, with all measures."),
    click.option("--csv", "csv_path", type=OUTPUT_FILE, help="Write a row for each system and page."),
    click.option(
        "--table",
        "table_path",
        type=OUTPUT_FILE,
        callback=_table_file,
        help="Write a row for each system, as .tex, .md or .csv.",
    ),
    click.option("--ocrd-json", "ocrd_json_path", type=OUTPUT_FILE, help="Write OCR-D's evaluation JSON."),
    click.option(
        "--images",
        metavar="N|all",
        callback=_page_count,
        help="Pages that get line images, worst first.  [default: all of up to 100 pages, else the worst few]",
    ),
    click.option("--page-table", type=INPUT_FILE, help="CSV with page ids, and a column for each way to group them."),
    click.option(
        "--group-by", metavar="LABEL", help="Resample whole groups: folder, book, language or a table's column."
    ),
    click.option("--classes", type=INPUT_FILE, help='Your classes of characters, one a line: vowels = "aeiou".'),
    click.option(
        "--coverage-by", multiple=True, metavar="MODEL", help="Say how much of the truth this model can write."
    ),
]


def result_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def take_outputs(options: dict[str, Any], inputs: list[str]) -> dict[str, str]:
    """Remove the outputs from the options, and make sure that none overwrites an input or another."""
    outputs = {flag: target for name, flag in OUTPUTS.items() if (target := options.pop(name))}
    if options["html"] == "-":
        raise click.UsageError("--html needs the name of a file.")
    files = [*inputs, *(options.get(name) for name in ("mets", "page_table", "classes", "stop_words"))]
    taken = {os.path.realpath(path): "an input" for path in files if path}
    for flag, target in (outputs | {"--html": options["html"]}).items():
        if target and (other := taken.setdefault(os.path.realpath(target), flag)) != flag:
            raise click.UsageError(f"{flag} {target} is also {other}. Choose another name.")
    return outputs


def deliver(result: Result, outputs: dict[str, str], origin: Path) -> None:
    """Write the outputs and the summary, and end with an error if a page failed."""
    for flag, target in outputs.items():
        if flag == "--json":
            write_output(target, json_chunks(result))
        elif flag == "--table":
            from ocrd_eval.report.paper import paper_table

            write_output(target, [paper_table(result, Path(target).suffix.lower())])
        elif flag == "--csv":
            from ocrd_eval.report.csv_format import csv_chunks

            write_output(target, csv_chunks(result))
        else:
            from ocrd_eval.report.ocrd_format import ocrd_json

            write_output(target, [ocrd_json(result, origin)])
    if "-" not in outputs.values():
        from ocrd_eval.report.terminal import summary

        write_output("-", [summary(result), "\n"])
    elif any(system.missing or system.unpaired for system in result.systems):
        from ocrd_eval.report.overview import warnings

        click.echo("\n".join(note.text for note in warnings(result)), err=True)
    exit_if_failed(result.failed)
