"""`ocrd-eval train suggest`"""

from __future__ import annotations

import sys
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ocrd_eval.cli.engine_options import engine_option
from ocrd_eval.cli.options import jobs_option, mets_option
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.cli.train_options import GivenTruth, listed, pages_option
from ocrd_eval.engines import load_engine
from ocrd_eval.errors import InputError
from ocrd_eval.parallel import PAGE_SECONDS, Failure, available_cores, run_all
from ocrd_eval.report.wording import counted, percent

if TYPE_CHECKING:
    from ocrd_eval.engines.base import Engine
    from ocrd_eval.training.lines import Transcription
    from ocrd_eval.training.suggest import Suggestion, Survey


@click.command()
@click.argument("sources", metavar="[GT]...", nargs=-1)
@mets_option
@pages_option
@click.option("--images", required=True, metavar="DIR|GROUP", help="The book: page images, or PAGE files with lines.")
@click.option("--model", required=True, metavar="M", help="Name or path; best the one trained on GT.")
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
    model: str,
    engine: str,
    count: int,
    jobs: int,
    output: Path | None,
) -> None:
    """Say which pages to transcribe next, and export their lines.

    GT is what has been transcribed so far. Of the other pages, those come first that have characters which GT lacks,
    and much that the model is unsure of.
    """
    from ocrd_eval.training.suggest import rank
    from ocrd_eval.training.transcriptions import find_untranscribed

    reader = load_engine(engine, model)
    truth = GivenTruth(sources, mets, pages)
    lines = truth.lines() if sources else []
    with_text = {line.page for line in lines}
    transcribed = [file for file in truth.files() if file.page in with_text]
    candidates = find_untranscribed(images, mets, transcribed)
    surveys = _survey(candidates, reader, jobs)
    suggestions = list(islice(rank(surveys, (line.text for line in lines)), count))
    if not suggestions:
        raise InputError(f"{images} has no page with text that is not transcribed yet.")
    for place, suggestion in enumerate(suggestions, 1):
        click.echo(f"{place}. {_described(suggestion)}")
        if output:
            _export(suggestion, reader, output)
    if output:
        click.echo(f"These texts are the model's guesses. Correct every one, then give {output} to `train` as more GT.")
    if len(surveys) < len(candidates):
        sys.exit(1)


def _survey(files: list[Transcription], reader: Engine, jobs: int) -> dict[Transcription, Survey]:
    from ocrd_eval.training.suggest import survey

    surveys = {}
    with progress_bar("Reading") as progress:
        for done, (file, found) in enumerate(run_all(partial(survey, engine=reader), files, jobs, PAGE_SECONDS), 1):
            if isinstance(found, Failure):
                click.echo(f"Error: {file.page}: {found.message}", err=True)
            else:
                surveys[file] = found
            progress(done, len(files))
    return surveys


def _described(suggestion: Suggestion) -> str:
    file, survey, unseen = suggestion
    size = counted(survey.characters.total(), "character")
    return f"{file.page}: {size}, confidence {percent(survey.confidence, 1)}, unseen: {listed(unseen) or 'none'}"


def _export(suggestion: Suggestion, reader: Engine, output: Path) -> None:
    from ocrd_eval.training.suggest import export
    from ocrd_eval.workspace.mets import safe_id

    folder = output / safe_id(suggestion.file.page)
    if folder.exists():
        click.echo(f"   {folder} is left as it is: it may hold corrections.")
    else:
        click.echo(f"   {counted(export(suggestion, reader.cut, folder), 'line')} in {folder}")
