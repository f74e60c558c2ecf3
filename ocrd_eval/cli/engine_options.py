"""The options that choose a model and how it runs."""

import click

from ocrd_eval.cli.options import together
from ocrd_eval.engines import ENGINES, RUNTIMES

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
