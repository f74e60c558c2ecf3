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
    from ocrd_eval.training.curve import CurvePoint, CurveRun, Experiment

_ROW = "{:18} {:>5} {:>10} {:>8}  {}"


def _sizes(context: click.Context, parameter: click.Parameter, value: str) -> list[int]:
    return [click.IntRange(1)(size, parameter, context) for size in value.split(",")]


@click.command()
@shared.truth_options
@shared.start_option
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

    Trains a Tesseract model for each point and tests all on the same other pages. DIR gets curve.html, curve.json and
    the models. After an interruption, the same command resumes.
    """
    from ocrd_eval.inputs.outputs import guard_outputs
    from ocrd_eval.report.curve import write_curve
    from ocrd_eval.training.curve import Experiment, Split
    from ocrd_eval.training.tesseract.lstmtraining import find_program

    find_program()
    guard_outputs([output / "curve.html"], [], filter(Path.is_dir, map(Path, truth.sources)))
    split = Split.of(truth.lines(), test_pages)
    if max(sizes) > len(split.training):
        click.echo(f"The curve ends at {counted(len(split.training), 'page')}: no more are left to train on.")
    if generated:
        shared.show_shortages(split.press(list(split.training)[: max(sizes)], fonts))
    path = shared.start_model(start, split.lines(list(split.training)))
    trials = split.trials(sizes, singles, generated)
    click.echo(f"Training {counted(len(trials) - 1, 'model')}, and testing on {', '.join(split.test)}.")
    points = _measure(Experiment(split, path, fonts, rounds, output / "models"), trials, jobs)
    if points:
        write_curve(points, split, output)
        click.echo(f"Wrote {output / 'curve.html'}. `ocrd-eval train suggest` says which page to transcribe next.")
    if len(points) < len(trials):
        sys.exit(1)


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
