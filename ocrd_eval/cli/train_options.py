"""What the training commands share: naming ground truth, and loading it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ocrd_eval.cli.options import mets_option, progress_bar
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted, visible

if TYPE_CHECKING:
    from ocrd_eval.imaging.lines import Cut
    from ocrd_eval.training.calamari import CalamariTraining
    from ocrd_eval.training.generate import LineGenerator
    from ocrd_eval.training.judging import Verdict
    from ocrd_eval.training.lines import Skipped, TrainingLine
    from ocrd_eval.training.tesseract import TesseractTraining
    from ocrd_eval.training.transcriptions import Transcription

GOT_WORSE = 3  # the exit status, as of a gate that fails

model_option = click.option("--model", metavar="M", help="By default print, or an installed one for another script.")
rounds_option = click.option(
    "--rounds", type=click.IntRange(1), help="Rounds of about 100 lines. By default 13, and more for much text."
)


def comma_separated(context: click.Context, parameter: click.Parameter, value: str | None) -> list[str]:
    return [item.strip() for item in (value or "").split(",") if item.strip()]


pages_option = click.option("--pages", metavar="ID,ID", callback=comma_separated, help="Only these page ids or files.")
fonts_option = click.option(
    "--font", "fonts", multiple=True, help="A file or a family; may be repeated. [default: serif]"
)
folder_option = click.option(
    "-o", "--output", metavar="DIR", required=True, type=click.Path(file_okay=False, path_type=Path)
)
training_profile_option = click.option(
    "--profile", default="default", metavar="P", help="Normalize the text so, and the model will write it so."
)


class GivenTruth(NamedTuple):
    """The ground truth that a command was given."""

    sources: Sequence[str]
    mets: Path | None
    pages: Sequence[str]
    profile: str = "default"

    def files(self) -> list[Transcription]:
        from ocrd_eval.training.transcriptions import find_transcriptions

        return find_transcriptions(self.sources, self.mets, self.pages)

    def lines(self, cut: Cut | None = None, required: bool = True) -> list[TrainingLine]:
        from ocrd_eval.training.lines import load_ground_truth

        with progress_bar("Cutting lines", "file") as progress:
            loaded = load_ground_truth(self.files(), cut, self.profile, progress, available_cores())
        show_skipped(loaded.skipped)
        if required and not loaded.lines:
            raise InputError(f"{', '.join(self.sources)} has no line to train on.")
        return loaded.lines


def truth_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `truth`."""

    @click.argument("sources", metavar="GT...", nargs=-1, required=True)
    @mets_option
    @pages_option
    @training_profile_option
    @wraps(command)
    def with_truth(sources: list[str], mets: Path | None, pages: list[str], profile: str, **others: Any) -> None:
        command(GivenTruth(sources, mets, pages, profile), **others)

    return with_truth


def start_model(name: str | None, lines: Sequence[TrainingLine], output: Path | None = None) -> Path:
    """The Tesseract model of that name, or else the installed one that reads the lines best."""
    from ocrd_eval.engines.tesseract import find_traineddata
    from ocrd_eval.training.tesseract.start import try_installed

    if name:
        return find_traineddata(name)
    with progress_bar("Trying models", "model") as progress:
        trials = try_installed(lines, output, progress)
    leaders = ", ".join(f"{path.stem} {counts.rate:.1%}" for path, counts in trials[:4])
    click.echo(f"Tried {len(trials)} installed models. The fewest errors: {leaders}")
    return trials[0].path


def show_skipped(skipped: Sequence[Skipped]) -> None:
    """Lines without text share a message, as `train align` leaves many."""
    from ocrd_eval.training.lines import NO_TEXT

    if empty := [name for name, reason in skipped if reason == NO_TEXT]:
        click.echo(f"Left out {counted(len(empty), 'line')} with {NO_TEXT}: {name_some(empty)}", err=True)
    for name, reason in skipped:
        if reason != NO_TEXT:
            click.echo(f"Left out {name}: {reason}", err=True)


def show_plan(training: CalamariTraining | TesseractTraining, start: str) -> None:
    show_skipped(training.skipped)
    click.echo(
        f"Training {start} on {counted(len(training.lines), 'line')}; {len(training.held_out)} more are held out."
    )
    if training.added:
        click.echo(f"New characters: {listed(training.added)}")


def conclude(verdict: Verdict, start: str | None, output: Path, written: bool = True) -> None:
    click.echo("Character errors on the held-out lines:")
    for label, counts in verdict._asdict().items():
        if counts:
            click.echo(f"  {label:6} {counts.rate:7.2%}  ({counts.errors} in {counts.reference})")
    click.echo(f"Wrote {output}" if written else f"{output} is left as it was.")
    if verdict.is_worse:
        click.echo(f"Error: The new model is worse than {start}. Keep {start}, and check the ground truth.", err=True)
        sys.exit(GOT_WORSE)
    if not verdict.is_better:
        click.echo(f"The new model is no better than {start} on these lines. Compare the two on other pages.")
    if 2 * verdict.after.errors > verdict.after.reference:
        click.echo("The model can hardly read. Train it longer, or on more lines.")


def show_shortages(generator: LineGenerator) -> None:
    for family, characters in generator.borrowed().items():
        click.echo(f"{family} lacks these, so they are spelled out or come from other fonts: {listed(characters)}")
    if generator.words_left_out:
        click.echo(
            f"Left out {counted(generator.words_left_out, 'word')}: no font has {listed(generator.missing())}", err=True
        )


def listed(characters: Iterable[str]) -> str:
    return " ".join(map(visible, characters))
