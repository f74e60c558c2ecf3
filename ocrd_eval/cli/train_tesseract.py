"""`ocrd-eval train tesseract`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ocrd_eval.cli import train_options as shared

if TYPE_CHECKING:
    from ocrd_eval.training.tesseract import TesseractTraining


@click.command()
@shared.truth_options
@shared.start_option
@shared.rounds_option
@click.option("-o", "--output", metavar="MODEL", required=True, type=click.Path(dir_okay=False, path_type=Path))
def command(truth: shared.GivenTruth, start: str | None, rounds: int | None, output: Path) -> None:
    """Fine-tune a Tesseract model.

    GT are PAGE or ALTO files, folders of them or of line pairs (x.png and x.gt.txt), or file groups with --mets.
    After an interruption, the same command resumes.
    """
    from ocrd_eval.engines.tesseract.lookup import SUFFIX
    from ocrd_eval.training.tesseract import TesseractTraining
    from ocrd_eval.training.tesseract.lstmtraining import find_program

    find_program()
    output = output.with_name(output.name.removesuffix(SUFFIX) + SUFFIX)
    lines = truth.lines()
    path = shared.start_model(start, lines, output)
    training = TesseractTraining(lines, path, output, rounds)
    _show_plan(training, path.stem)
    for number, planned, rate in training.rounds():
        click.echo(f"Round {number} of {planned}: {rate:.2%} errors on the held-out lines and degraded copies")
    had_model, verdict = output.exists(), training.finish()
    click.echo(f"Keeping round {training.history.best_round}: the last that is not clearly worse than another.")
    shared.conclude(verdict, path.stem, output, written=not (had_model and verdict.is_worse))


def _show_plan(training: TesseractTraining, start: str) -> None:
    shared.show_skipped(training.skipped)
    click.echo(f"Training {start} on {len(training.lines)} lines; {len(training.held_out)} more are held out.")
    if training.added:
        click.echo(f"New characters: {shared.listed(training.added)}")
    if training.history.rates:
        click.echo(f"Resuming after round {len(training.history.rates)}.")
