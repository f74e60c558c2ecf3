"""`ocrd-eval train suggest`"""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ocrd_eval.cli.options import engine_option, exit_if_failed, jobs_option, mets_option, progress_bar
from ocrd_eval.cli.train_options import GivenTruth, listed, model_option, pages_option
from ocrd_eval.engines import load_engine
from ocrd_eval.errors import InputError
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted, percent

if TYPE_CHECKING:
    from ocrd_eval.training.suggest import Suggestion


@click.command()
@click.argument("sources", metavar="[GT]...", nargs=-1)
@mets_option
@pages_option
@click.option("--images", required=True, metavar="DIR|GROUP", help="The book: page images, or PAGE files with lines.")
@model_option
@engine_option
@click.option("--count", type=click.IntRange(1), default=3, show_default=True, help="Pages to suggest.")
@jobs_option(available_cores)
@click.option(
    "-o", "--output", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="Export their lines here."
)
def command(
    sources: list[str],
    mets: Path | None,
    pages: list[str],
    images: str,
    model: str | None,
    engine: str,
    count: int,
    jobs: int,
    output: Path | None,
) -> None:
    """Say which pages to transcribe next, and export their lines.

    GT is what has been transcribed so far. Of the other pages, those come first that have characters which GT lacks,
    and much that the model is unsure of.
    """
    from ocrd_eval.inputs.outputs import guard_outputs
    from ocrd_eval.training.suggest import export, suggest_pages, suitable_model, transcribed_files
    from ocrd_eval.training.transcriptions import TEXT_SUFFIX, find_untranscribed

    guard_outputs([output and output / f"*{TEXT_SUFFIX}"], [], [images] if Path(images).is_dir() else [])
    truth, failed = GivenTruth(sources, mets, pages), dict[str, str]()
    lines = truth.lines(required=False)
    candidates = find_untranscribed(images, mets, transcribed_files(truth.files(), lines))
    reader = load_engine(engine, model or suitable_model(candidates))
    with progress_bar("Reading") as progress:
        texts = (line.text for line in lines)
        ranked = suggest_pages(
            candidates, reader, texts, lambda file, why: failed.update({file.page: why.message}), jobs, progress
        )
    suggestions = list(islice(ranked, count))
    for place, suggestion in enumerate(suggestions, 1):
        click.echo(f"{place}. {_described(suggestion)}")
        if output:
            folder, written = export(suggestion, reader.cut, output)
            kept = f"{folder} is left as it is: it may hold corrections."
            click.echo(f"   {counted(written, 'line')} in {folder}" if written else f"   {kept}")
    if output and suggestions:
        click.echo(f"These texts are the model's guesses. Correct every one, then give {output} to `train` as more GT.")
    exit_if_failed(failed)
    if not suggestions:
        raise InputError(f"{images} has no page with text that is not transcribed yet.")


def _described(suggestion: Suggestion) -> str:
    file, survey, unseen = suggestion
    size = counted(survey.characters.total(), "character")
    return f"{file.page}: {size}, confidence {percent(survey.confidence, 1)}, unseen: {listed(unseen) or 'none'}"
