"""`ocrd-eval train calamari`"""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from ocrd_eval.cli.train_options import GivenTruth, conclude, show_skipped, truth_options


@click.command()
@truth_options
@click.option("--start", metavar="MODEL", help="A checkpoint or a set of Calamari 1.x or 2.x. By default from scratch.")
@click.option("--folds", type=click.IntRange(1), help="Models that vote. By default as many as --start has, or one.")
@click.option("--network", help="From scratch: def, deep3, htr+, or layers like cnn=40:3x3,pool=2x2,lstm=200.")
@click.option("--epochs", type=click.IntRange(1), default=100, help="At most; five without a gain end it sooner.")
@click.option("--options", type=shlex.split, metavar="TEXT", default="", help="More options for calamari-train.")
@click.option("-o", "--output", metavar="FOLDER", required=True, type=click.Path(file_okay=False, path_type=Path))
def command(
    truth: GivenTruth,
    start: str | None,
    folds: int | None,
    network: str | None,
    epochs: int,
    options: list[str],
    output: Path,
) -> None:
    """Train a Calamari model, or a cross-fold set. Needs the extra [calamari].

    GT are PAGE or ALTO files, folders of them or of line pairs (x.png and x.gt.txt), or file groups with --mets.
    After an interruption, the same command resumes.
    """
    from ocrd_eval.engines.calamari.engine import Calamari
    from ocrd_eval.training.calamari import CalamariTraining, Epoch, Recipe, prepare

    if start and network:
        raise click.UsageError("--start brings its own network. Leave out one of --start and --network.")
    if network:
        options = ["--network", str(Path(network).absolute()) if Path(network).is_file() else network, *options]
    starts = prepare(start, output)
    recipe = Recipe(starts, folds or len(starts) or 1, epochs, options)
    training = CalamariTraining(truth.lines(Calamari.cut), recipe, output)
    verb = "Resuming" if training.resumes else "CalamariTraining"
    click.echo(f"{verb} on {len(training.lines)} lines; {len(training.held_out)} more are held out.")
    for event in training.run():
        if isinstance(event, Epoch):
            click.echo(f"Model {event.fold + 1} of {recipe.folds}, epoch {event.number}: {event.rate:.2%} errors")
        else:
            show_skipped([event])
    conclude(training.finish(), start, output)
