"""The options and the output that several commands share."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from ocrd_eval.document import Level
from ocrd_eval.engines import ENGINES, RUNTIMES
from ocrd_eval.errors import printable
from ocrd_eval.inputs.folders import mets_file
from ocrd_eval.parallel import Progress, available_cores, unwatched

if TYPE_CHECKING:
    from ocrd_eval.report.standalone import Standalone

Command = TypeVar("Command", bound=Callable[..., Any])

LEVELS = click.Choice(get_args(Level))
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True)


def _mets_file(context: click.Context, option: click.Parameter, value: Path | None) -> Path | None:
    return value and mets_file(value)


profile_option = click.option(
    "--profile",
    default="default",
    show_default=True,
    metavar="P",
    help="Normalization: a shipped profile, a file, or several joined by +.",
)
level_option = click.option("--level", type=LEVELS, default="auto", show_default=True, help="Where text is taken from.")
encoding_option = click.option(
    "--encoding", metavar="E", help="Of text files without a byte order mark.  [default: UTF-8]"
)
mets_option = click.option(
    "--mets",
    type=click.Path(exists=True, path_type=Path),
    callback=_mets_file,
    help="Take the inputs as file groups of this METS file or workspace.",
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="In an output folder, also replace files that were edited or are not ours."
)
json_option = click.option("--json", type=OUTPUT_FILE, help="Write the result as JSON; - is standard output.")


def jobs_option(default: int | Callable[[], int]) -> Callable[[Command], Command]:
    shown = "all cores" if callable(default) else default
    return click.option(
        "-j", "--jobs", type=click.IntRange(min=1), default=default, metavar="N", help=f"Processes.  [default: {shown}]"
    )


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


engine_option = click.option(
    "--engine", type=click.Choice(["auto", *ENGINES]), default="auto", help="[default: by the model's files]"
)
runtime_options = together(
    click.option("--runtime", type=click.Choice(RUNTIMES), default="auto", show_default=True),
    click.option("--variables", default="", metavar="'NAME=VALUE ...'", help="Tesseract variables."),
    click.option(
        "--dictionaries/--no-dictionaries", default=True, help="Use the model's dictionaries or language model."
    ),
)
several_results_options = together(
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


@contextmanager
def progress_bar(label: str, unit: str = "page") -> Iterator[Progress]:
    """Give a callback for (done, total). It shows the time left once the work has taken half a second."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from tqdm import tqdm

    with tqdm(desc=label, unit=unit, delay=0.5, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def write_output(chunks: Iterable[str]) -> None:
    """To standard output, as UTF-8 whatever the locale."""
    sys.stdout.buffer.writelines(chunk.encode(errors="replace") for chunk in chunks)
    sys.stdout.buffer.flush()


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def exit_if_failed(failed: Mapping[str, str], unit: str = "page") -> None:
    """Name each failure. The message of a file names it already."""
    for name, message in failed.items():
        warn(f"Error: {message}" if unit == "file" else f"Error: {unit} {name}: {message}")
    if failed:
        sys.exit(1)


def show_report(report: "Standalone", summary: str, json: str | None) -> None:
    """Print the summary, or the JSON that was sent to -, and end with an error if a page failed."""
    write_output([report.json()] if json == "-" else [summary, "\n"])
    exit_if_failed(report.failed)
