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
