"""The `ocrd-eval` command. Each subcommand is the `command` of one module here, imported only when it is called."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from ocrd_eval.errors import InputError, describe


def tune_process() -> None:
    """For our own executables. Importing the library changes nothing."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # pages run in parallel instead
    bytes(32_000_000)  # once glibc has freed a block this large, it keeps each file's memory, which saves 40%


class LazyGroup(click.Group):
    """A group whose subcommands are modules, and which shows bad input as a message."""

    def __init__(self, name: str, modules: dict[str, str], **settings: Any) -> None:
        super().__init__(name, context_settings={"help_option_names": ["-h", "--help"]}, **settings)
        self.modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self.modules.get(cmd_name)
        return import_module(f"{__name__}.{module}").command if module else None

    def main(self, *arguments: Any, **settings: Any) -> Any:
        # Modules and results are many small objects that stay. Searching them for cycles costs a tenth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        tune_process()
        return super().main(*arguments, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(describe(error)) from error


COMMANDS = [
    "run",
    "review",
    "compare",
    "merge",
    "text",
    "export",
    "normalize",
    "recognize",
    "vote",
    "correct",
    "estimate",
    "train",
]

main = click.version_option(package_name="ocrd-eval")(
    LazyGroup(
        "ocrd-eval",
        {name: name for name in COMMANDS},
        help="Turn scans into text, normalize it, and say how good it is and why.",
    )
)
