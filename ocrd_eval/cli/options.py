"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from ocrd_eval.document import Level
from ocrd_eval.report.output import write_chunks
from ocrd_eval.resources import find_resource

Command = TypeVar("Command", bound=Callable[..., Any])

LEVELS = click.Choice(get_args(Level))
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, allow_dash=True)


class ResourceFile(click.Path):
    """A file by its path, or by the name under which it is installed for these processors."""

    def __init__(self, executables: Iterable[str]) -> None:
        super().__init__(exists=True, dir_okay=False, path_type=Path)
        self.executables = executables

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(find_resource(value, self.executables), param, ctx)


def _mets_file(context: click.Context, option: click.Parameter, value: Path | None) -> Path | None:
    return value / "mets.xml" if value and value.is_dir() else value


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
json_option = click.option(
    "--json", "json_path", type=OUTPUT_FILE, help="Write the result as JSON; - is standard output."
)


def jobs_option(default: int | Callable[[], int]) -> Callable[[Command], Command]:
    shown = "all cores" if callable(default) else default
    return click.option(
        "-j", "--jobs", type=click.IntRange(min=1), default=default, metavar="N", help=f"Processes.  [default: {shown}]"
    )


def write_output(target: str, chunks: Iterable[str]) -> None:
    """As UTF-8, to a file or for - to standard output."""
    if target == "-":
        sys.stdout.buffer.writelines(chunk.encode(errors="replace") for chunk in chunks)
        sys.stdout.buffer.flush()
    else:
        write_chunks(Path(target), chunks)


def exit_if_failed(failed: Mapping[str, str]) -> None:
    """Name each failed page with its message."""
    for page, message in failed.items():
        click.echo(f"Error: page {page}: {message}", err=True)
    if failed:
        sys.exit(1)
