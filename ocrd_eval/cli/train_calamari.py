"""`ocrd-eval train calamari`"""

from __future__ import annotations

from pathlib import Path

import click

from ocrd_eval.cli import train_options as shared
from ocrd_eval.cli.options import jobs_option
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted

FEW_FOR_SCRATCH = 1000  # lines; with fewer, a model that starts from `print` is far better


@click.command()
@shared.truth_options
@click.option("--start", metavar="MODEL", help="print, or any Calamari checkpoint or set. By default from scratch.")
@click.option("--folds", type=click.IntRange(1), help="Models that vote. By default as many as --start has, or one.")
@click.option("--network", help="From scratch: def, deep3, htr+, print, or layers like cnn=40:3x3,pool=2x2,lstm=200.")
@click.option("--epochs", type=click.IntRange(1), help="Passes over the lines. By default as many as they call for.")
@jobs_option(available_cores)
@click.option("-o", "--output", metavar="FOLDER", required=True, type=click.Path(file_okay=False, path_type=Path))
def command(
    truth: shared.GivenTruth,
    start: str | None,
    folds: int | None,
    network: str | None,
    epochs: int | None,
    jobs: int,
    output: Path,
) -> None:
    """Fine-tune print or another Calamari model, or train a new one. Needs the extra [train].

    GT are PAGE or ALTO files, folders of them or of line pairs (x.png and x.gt.txt), file groups with --mets, or an
    output folder of `run` with proofread lines. After an interruption, the same command resumes.
    """
    from ocrd_eval.training.calamari import CalamariTraining, Recipe, guard_model_folder

    if start and network:
        raise click.UsageError("--start brings its own network. Leave out one of --start and --network.")
    guard_model_folder(output)
    recipe = Recipe.of(start, network, folds, epochs)
    training = CalamariTraining(truth.lines(recipe.cut), recipe, output, jobs)
    shared.show_plan(training, start or "a new model")
    if not start and len(training.lines) < FEW_FOR_SCRATCH:
        click.echo("These are few lines to learn everything from. With --start print, the model will be much better.")
    if training.is_new_script:
        click.echo(f"{start} can hardly read these lines, so the training takes {counted(training.epochs, 'epoch')}.")
    if training.resumes:
        click.echo("Resuming where the last run ended.")
    for fold, number, rate in training.run():
        which = f"Model {fold + 1} of {recipe.folds}, epoch" if recipe.folds > 1 else "Epoch"
        click.echo(f"{which} {number} of {training.epochs}: {rate:.2%} errors")
    shared.conclude(training.finish(), start, output)
