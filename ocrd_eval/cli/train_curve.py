"""`ocrd-eval train curve`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ocrd_eval.cli import train_options as shared
from ocrd_eval.cli.options import jobs_option
from ocrd_eval.parallel import Failure, available_cores, process
from ocrd_eval.report.wording import counted

if TYPE_CHECKING:
    from ocrd_eval.training.calamari import Recipe
    from ocrd_eval.training.curve import CurvePoint, CurveRun, Experiment

ROUNDS_IN_AN_EPOCH = 3
_ROW = "{:18} {:>5} {:>10} {:>8}  {}"


def _sizes(context: click.Context, parameter: click.Parameter, value: str) -> list[int]:
    return [click.IntRange(1)(size, parameter, context) for size in value.split(",")]


@click.command()
@shared.truth_options
@click.option("--start", metavar="MODEL", help="A Calamari or Tesseract model. By default print.")
@click.option("--sizes", metavar="N,N", default="1,2,3,5,10", show_default=True, callback=_sizes, help="In pages.")
@click.option("--singles", type=click.IntRange(0), default=3, show_default=True, help="Pages to train on alone.")
@click.option("--test-pages", metavar="ID,ID", callback=shared.comma_separated, help="By default a quarter, up to 10.")
@click.option("--generated/--no-generated", default=True, help="Train on the same text drawn in fonts, too.")
@shared.fonts_option
@shared.rounds_option
@jobs_option(available_cores)
@shared.folder_option
def command(
    truth: shared.GivenTruth,
    start: str | None,
    sizes: list[int],
    singles: int,
    test_pages: list[str],
    generated: bool,
    fonts: list[str],
    rounds: int | None,
    jobs: int,
    output: Path,
) -> None:
    """Plot how errors fall with more transcribed pages.

    Trains a model for each point and tests all on the same other pages. DIR gets curve.html, curve.json and the
    models. After an interruption, the same command resumes.
    """
    from ocrd_eval.engines.calamari.lookup import BUILT_IN
    from ocrd_eval.inputs.outputs import guard_outputs
    from ocrd_eval.report.curve import write_curve
    from ocrd_eval.training.curve import Experiment, Split

    recipe = _recipe(start, rounds)
    guard_outputs([output / "curve.html"], [], [source for source in truth.sources if Path(source).is_dir()])
    split = Split.of(truth.lines(recipe.cut if recipe else None), test_pages)
    if max(sizes) > len(split.training):
        click.echo(f"The curve ends at {counted(len(split.training), 'page')}: no more are left to train on.")
    if generated:
        shared.show_shortages(split.generator(list(split.training)[: max(sizes)], fonts))
    start = (start or BUILT_IN) if recipe else str(shared.start_model(start, split.lines(list(split.training))))
    trials = split.trials(sizes, singles, generated)
    click.echo(f"Training {counted(len(trials) - 1, 'model')}, and testing on {', '.join(split.test)}.")
    points = _measure(Experiment(split, start, recipe, fonts, rounds, output / "models"), trials, jobs)
    if points:
        write_curve(points, split, output)
        click.echo(f"Wrote {output / 'curve.html'}. `ocrd-eval train suggest` says which page to transcribe next.")
    if len(points) < len(trials):
        sys.exit(1)


def _recipe(start: str | None, rounds: int | None) -> Recipe | None:
    """None stands for Tesseract's trainer."""
    from ocrd_eval.engines import engine_of
    from ocrd_eval.engines.calamari.lookup import BUILT_IN
    from ocrd_eval.training.calamari import Recipe
    from ocrd_eval.training.learner import has_torch
    from ocrd_eval.training.tesseract.lstmtraining import find_program

    if engine_of(start) == "calamari" if start else has_torch():
        return Recipe.of(start or BUILT_IN, epochs=rounds and -(-rounds // ROUNDS_IN_AN_EPOCH))
    if not start:
        click.echo("PyTorch is missing, so this trains Tesseract. With the extra [train], it is quicker and better.")
    find_program()
    return None


def _measure(experiment: Experiment, trials: list[CurveRun], jobs: int) -> list[CurvePoint]:
    from ocrd_eval.report.curve import COLUMNS, row

    click.echo(_ROW.format(*COLUMNS))
    points = []
    for trial, point in process(experiment.measure, trials, _show_failure, jobs, timeout=0):
        shared.show_skipped(point.skipped)
        click.echo(_ROW.format(*row(point)) + (f"  {trial.pages[0]}" if len(trial.pages) == 1 else ""))
        points.append(point)
    return points


def _show_failure(trial: CurveRun, failure: Failure) -> None:
    click.echo(f"Error: {trial.images} images of {', '.join(trial.pages)}: {failure.message}", err=True)
