"""`ocrd-eval train tesseract`"""

from __future__ import annotations

from pathlib import Path

import click

from ocrd_eval.cli import train_options as shared


@click.command()
@shared.truth_options
@click.option("--start", metavar="MODEL", help="Name or path. By default the best installed one.")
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
    shared.show_plan(training, path.stem)
    if training.history.rates:
        click.echo(f"Resuming after round {len(training.history.rates)}.")
    for number, planned, rate in training.run():
        click.echo(f"Round {number} of {planned}: {rate:.2%} errors on the held-out lines and degraded copies")
    had_model, verdict = output.exists(), training.finish()
    click.echo(f"Keeping round {training.history.best_round}: the last that is not clearly worse than another.")
    shared.conclude(verdict, path.stem, output, written=not (had_model and verdict.is_worse))
