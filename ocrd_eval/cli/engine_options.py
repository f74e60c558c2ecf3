"""The options that choose a model and how it runs."""

import click

from ocrd_eval.cli.options import Command
from ocrd_eval.engines import ENGINES, RUNTIMES

engine_option = click.option(
    "--engine", type=click.Choice(["auto", *ENGINES]), default="auto", help="[default: by the model's files]"
)
_OPTIONS = [
    click.option("--runtime", type=click.Choice(RUNTIMES), default="auto", show_default=True),
    click.option("--variables", default="", metavar="'NAME=VALUE ...'", help="Tesseract variables."),
    click.option("--dictionaries/--no-dictionaries", default=True, help="Use a Tesseract model's dictionaries."),
]


def runtime_options(command: Command) -> Command:
    """Passes `runtime`, `variables` and `dictionaries`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
