"""What the training commands share: naming ground truth, and loading it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.errors import InputError

if TYPE_CHECKING:
    from ocrd_eval.imaging.lines import Cut
    from ocrd_eval.train.lines import Skipped, TrainingLine

start_option = click.option("--start", metavar="MODEL", help="Name or path. By default the best installed one.")
rounds_option = click.option(
    "--rounds", type=click.IntRange(1), help="Rounds of about 100 lines. By default 10, and more for much text."
)


def comma_separated(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]


def ground_truth_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives the command `sources`, `mets` and `pages`."""
    for option in [
        click.option("--pages", metavar="ID,ID", callback=comma_separated, help="Only these page ids or file names."),
        click.option("--mets", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="GT are its groups."),
        click.argument("sources", metavar="GT...", nargs=-1, required=True),
    ]:
        command = option(command)
    return command


def start_model(name: str | None, lines: Sequence[TrainingLine], output: Path | None = None) -> Path:
    """The Tesseract model of that name, or else the installed one that reads the lines best."""
    from ocrd_eval.engines.tesseract import find_traineddata
    from ocrd_eval.train.start import try_installed

    if name:
        return find_traineddata(name)
    with progress_bar("Trying models", "model") as progress:
        trials = try_installed(lines, output, progress)
    leaders = ", ".join(f"{path.stem} {counts.rate:.1%}" for path, counts in trials[:4])
    click.echo(f"Tried {len(trials)} installed models. The fewest errors: {leaders}")
    return trials[0].path


def load(
    sources: Sequence[str], mets: Path | None, pages: Sequence[str], cut: Cut | None = None, profile: str = "default"
) -> list[TrainingLine]:
    from ocrd_eval.train.lines import load_ground_truth
    from ocrd_eval.workspace.transcriptions import find_transcriptions

    with progress_bar("Cutting lines", "file") as progress:
        truth = load_ground_truth(find_transcriptions(sources, mets, pages), cut, profile, progress)
    show_skipped(truth.skipped)
    if not truth.lines:
        raise InputError(f"{', '.join(sources)} has no line with both an image and a text.")
    return truth.lines


def show_skipped(skipped: Iterable[Skipped]) -> None:
    for name, reason in skipped:
        click.echo(f"Left out {name}: {reason}", err=True)
