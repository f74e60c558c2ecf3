"""Which pages would teach a model the most, and their lines ready to be corrected."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.align import graphemes
from ocrd_eval.document import Page
from ocrd_eval.engines import recognize_page
from ocrd_eval.engines.base import Engine
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import Cut, cut_page
from ocrd_eval.imaging.load import image_size
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import View, page_view
from ocrd_eval.training.lines import Transcription, locate_image, write_page_pairs

ENOUGH_EXAMPLES = 5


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


def survey(file: Transcription, engine: Engine) -> Survey:
    if file.is_markup:
        page = read_page(file.path)
        view = _view(page, file)
    else:
        page = Page([], file.path.name, *image_size(file.path))
        page, view, _ = preprocess(page, _view(page, file))
    page = recognize_page(page, view, engine, "line")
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


def export(suggestion: Suggestion, cut: Cut, folder: Path) -> int:
    """Write a page as line pairs with the model's reading, and give their number."""
    file, page = suggestion.file, suggestion.survey.page
    lines = [(line.text, view.image) for line, view in cut_page(page, _view(page, file), cut) if view.image.size]
    write_page_pairs(file.page, lines, folder)
    return len(lines)


def _characters(texts: Iterable[str]) -> Counter[str]:
    return Counter(character for text in texts for character in graphemes(text))


def _view(page: Page, file: Transcription) -> View:
    return page_view(page, locate_image(page, file) if file.is_markup else file.path.parent)
