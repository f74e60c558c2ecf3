"""The options that choose a model and how it runs."""

import click

from ocrd_eval.cli.options import Command
from ocrd_eval.engines import ENGINES, RUNTIMES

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


def engine_options(command: Command) -> Command:
    """Passes `engine` as well."""
    engine = click.option("--engine", type=click.Choice(ENGINES), default="tesseract", show_default=True)
    return engine(runtime_options(command))
