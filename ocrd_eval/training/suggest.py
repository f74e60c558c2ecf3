"""Which pages would teach a model the most, and their lines ready to be corrected."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.align import graphemes
from ocrd_eval.document import Page
from ocrd_eval.engines import recognize_page
from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.calamari.lookup import BUILT_IN
from ocrd_eval.engines.choice import best_model, sample_lines
from ocrd_eval.engines.page import transcribe
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import is_proofread
from ocrd_eval.imaging.lines import Cut, cut_page
from ocrd_eval.imaging.load import Gray, image_size
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import View, page_view
from ocrd_eval.parallel import PAGE_SECONDS, Failure, Progress, process, unwatched
from ocrd_eval.training.lines import TrainingLine, is_worked_on, view_of, write_page_pairs
from ocrd_eval.training.transcriptions import Transcription
from ocrd_eval.workspace.mets import safe_id

ENOUGH_EXAMPLES = 5  # of a character; more teach little
FEWEST_PROOFREAD = 5  # lines, from which a page counts as transcribed


class Survey(NamedTuple):
    """What a model read on a page."""

    page: Page
    characters: Counter[str]
    expected_errors: float  # by its confidences

    @property
    def confidence(self) -> float:
        return 1 - self.expected_errors / self.characters.total()

    def worth(self, known: Counter[str]) -> float:
        """How many of its characters have something to teach: the doubtful ones, and examples of rare ones."""
        wanted = (min(count, ENOUGH_EXAMPLES - known[character]) for character, count in self.characters.items())
        return self.expected_errors + sum(max(0, count) for count in wanted)


class Suggestion(NamedTuple):
    file: Transcription
    survey: Survey
    unseen: list[str]  # neither in the ground truth nor on the pages suggested before


def suitable_model(files: Sequence[Transcription]) -> str:
    """By the page in the middle. If no installed model knows its script, the built-in one at least finds the lines."""
    lines: list[Gray] = []
    with suppress(InputError, IndexError):  # a bad page is named in its turn
        page, view = _opened(files[len(files) // 2])
        transcribe(page, view, lambda found: lines.extend(cut.image for _, cut in cut_page(found, view)), "line")
        return best_model(sample_lines(lines))
    return BUILT_IN


def transcribed_files(files: Sequence[Transcription], lines: Sequence[TrainingLine]) -> list[Transcription]:
    """A page of which a few lines were proofread, as for a sample, still has much to teach."""
    counts = Counter(line.page for line in lines)
    least = {file: FEWEST_PROOFREAD if file.is_markup and is_proofread(file.path) else 1 for file in files}
    return [file for file in files if counts[file.page] >= least[file]]


def suggest_pages(
    files: Sequence[Transcription],
    engine: Engine,
    transcribed: Iterable[str],
    failed: Callable[[Transcription, Failure], object],
    jobs: int = 1,
    progress: Progress = unwatched,
) -> Iterator[Suggestion]:
    surveys = process(partial(_survey, engine=engine), files, failed, jobs, progress, timeout=PAGE_SECONDS)
    return rank(dict(surveys), transcribed)


def _opened(file: Transcription) -> tuple[Page, View]:
    if file.is_markup:
        page = read_page(file.path)
        return page, _view(page, file)
    page = Page([], file.path.name, *image_size(file.path))
    return preprocess(page, _view(page, file))[:2]


def _survey(file: Transcription, engine: Engine) -> Survey:
    page = recognize_page(*_opened(file), engine, "line")
    errors = sum(len(graphemes(line.text)) * (1 - (line.confidence or 0)) for line in page.lines)
    return Survey(page, _characters(line.text for line in page.lines), errors)


def rank(surveys: Mapping[Transcription, Survey], transcribed: Iterable[str]) -> Iterator[Suggestion]:
    """The best page first, then the best once that one is transcribed, and so on."""
    known = _characters(transcribed)
    left = {file: survey for file, survey in surveys.items() if survey.characters}
    while left:
        file = max(left, key=lambda file: left[file].worth(known))
        best = left.pop(file)
        yield Suggestion(file, best, sorted(best.characters.keys() - known.keys()))
        known += best.characters


def export(suggestion: Suggestion, cut: Cut, output: Path) -> tuple[Path, int | None]:
    """Write a page as line pairs with the model's reading. Gives the folder and, if it was free, their number."""
    file, page = suggestion.file, suggestion.survey.page
    folder = output / safe_id(file.page)
    if is_worked_on(folder):
        return folder, None
    lines = [(line.text, view.image) for line, view in cut_page(page, _view(page, file), cut) if view.image.size]
    write_page_pairs(lines, folder, guessed=True)
    return folder, len(lines)


def _characters(texts: Iterable[str]) -> Counter[str]:
    return Counter(character for text in texts for character in graphemes(text))


def _view(page: Page, file: Transcription) -> View:
    return view_of(page, file) if file.is_markup else page_view(page, file.path.parent)
