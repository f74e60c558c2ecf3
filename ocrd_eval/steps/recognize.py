"""Reading a page with the models that were asked for, or with the one that suits its book."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ocrd_eval.document import Box, Line, Page, Region
from ocrd_eval.engines import engine_of, load_engine
from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.calamari.lookup import BUILT_IN
from ocrd_eval.engines.choice import best_model, is_well_read, looks_latin, sample_lines
from ocrd_eval.engines.languages import language_of_text
from ocrd_eval.engines.page import recognize_page, without_text
from ocrd_eval.engines.scripts import script_of_text
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.containers import count_pages, load_page
from ocrd_eval.imaging.lines import cut_page
from ocrd_eval.imaging.load import gray_of
from ocrd_eval.imaging.preprocess import straightened
from ocrd_eval.imaging.view import MAX_SIDE, View
from ocrd_eval.layout import segment_page
from ocrd_eval.parallel import Failure, attempt
from ocrd_eval.steps.pages import open_page, open_view, write_page
from ocrd_eval.voting.ensemble import Ensemble
from ocrd_eval.workspace.task import Task

if TYPE_CHECKING:
    from PIL.Image import Image

LEVELS = ("region", "line", "word", "glyph")
SAMPLE_PLACES = (0.5, 0.3, 0.7, 0.1, 0.9)  # in a book; its ends have covers and title pages
SHORT_BOOK = 12  # pages

BookPage = TypeVar("BookPage")


@dataclass(frozen=True)
class Recognize:
    engine: Engine | Ensemble
    level: str = "word"
    preprocessing: bool = False  # done in memory: Border and orientation say all that a derived image would

    @property
    def settings(self) -> dict[str, object]:
        return {**self.engine.provenance, "textequiv_level": self.level, "preprocessing": self.preprocessing}

    def __call__(self, task: Task) -> None:
        file = open_page(task, text=False)
        page, view = self._prepared(file.page, open_view(task, file.page))
        page, task.memory.scan = self._read(page, view), view if task.passes_on else None
        file.record_processor("recognize", self.settings)
        write_page(task, file, page)

    def read(self, page: Page, view: View) -> Page:
        return self._read(*self._prepared(page, view))

    def _prepared(self, page: Page, view: View) -> tuple[Page, View]:
        return _prepared(page, view, self.preprocessing, latin=self.engine.provenance["model"] == BUILT_IN)

    def _read(self, page: Page, view: View) -> Page:
        if isinstance(self.engine, Ensemble):
            page = self.engine.recognize(page, view, self.level)
        else:
            page = recognize_page(page, view, self.engine, self.level)
        text = page.text
        script = script_of_text(text)
        page.script = page.script or (script.page_name if script else "")
        page.language = page.language or language_of_text(text)
        return page


def load_models(
    models: Sequence[str],
    engines: Sequence[str] = (),
    runtime: str = "auto",
    variables: str = "",
    dictionaries: bool = True,
    accurate: bool = False,
) -> Engine | Ensemble:
    """Unless `engines` names one for each model, a model's files tell its engine."""
    if len(engines) not in (0, 1, len(models)):
        raise InputError("Give --engine once for each --model, or leave it out.")
    if len(engines) != len(models):
        engines = [engine_of(model) or (*engines, "tesseract")[0] for model in models]
    loaded: dict[str, Engine] = {}
    for engine, model in zip(engines, models, strict=True):
        own_variables = "" if engine != "tesseract" and "tesseract" in engines else variables
        reader = load_engine(engine, model, runtime, variables=own_variables, dictionaries=dictionaries)
        loaded.setdefault(reader.provenance["model-hash"], reader)  # a copy under another name gets no second vote
    if len(loaded) == 1 and not accurate:
        return next(iter(loaded.values()))
    return Ensemble(sorted(loaded.values(), key=lambda each: each.provenance["model"]), accurate)


def sample_pages(pages: Sequence[BookPage]) -> list[BookPage]:
    return [pages[index] for index in dict.fromkeys(int(place * len(pages)) for place in SAMPLE_PLACES) if pages]


def telling_pages(pages: Sequence[object]) -> int:
    """So many in Latin script settle it. A long book in another script may have a part in Latin."""
    return 1 if len(pages) <= SHORT_BOOK else 2


def choose_model(pages: Sequence[BookPage], task_of: Callable[[BookPage], Task], preprocessing: bool = False) -> str:
    """The name of the model for a book, by a few of its pages."""

    def lines_of(book_page: BookPage) -> list[np.ndarray]:
        task = task_of(book_page)
        page = open_page(task, text=False).page
        return _sample(*_prepared(page, open_view(task, page), preprocessing))

    lines: list[np.ndarray] = []
    pages_with_text = 0
    for page in sample_pages(pages):
        found = attempt(lines_of, page)  # a bad page fails again in its turn
        if found and not isinstance(found, Failure):
            lines += found
            pages_with_text += 1
            if pages_with_text >= telling_pages(pages) and looks_latin(sample_lines(lines)):
                break
    return best_model(sample_lines(lines))


def recognize_image(
    image: Path | Image | np.ndarray,
    number: int | None,
    reader_for: Callable[[Callable[[], str]], Engine | Ensemble],
    level: str,
    preprocessing: bool,
) -> Page:
    """`reader_for` is given a function that chooses a model, for the case that none was named."""
    gray = _page_of(image, number) if isinstance(image, Path) else gray_of(image)
    name, (height, width) = str(image) if isinstance(image, Path) else "", gray.shape
    if max(height, width) > MAX_SIDE:
        raise InputError(f"{name or 'The image'} is more than {MAX_SIDE:,} pixels wide or high. Scale it down.")
    view = View(np.ascontiguousarray(gray), limit=Box(0, 0, width, height).polygon)
    page, reader = Page(image_filename=name, width=width, height=height), reader_for(lambda: BUILT_IN)
    read = Recognize(reader, level, preprocessing).read(page, view)
    if is_well_read(read.lines):
        return read
    chosen = reader_for(lambda: best_model(_sample(*_prepared(page, view, preprocessing))))
    return read if chosen.provenance == reader.provenance else Recognize(chosen, level, preprocessing).read(page, view)


def _page_of(path: Path, number: int | None) -> np.ndarray:
    count = count_pages(path)
    if number is None and count > 1:
        raise InputError(f"{path} has {count} pages. Name one by its number, or read them all with `run`.")
    if number is not None and not 1 <= number <= count:
        raise InputError(f"{path} has no page {number}, but the pages 1 to {count}.")
    return load_page(path, (number or 1) - 1)[0]


def _sample(page: Page, view: View) -> list[np.ndarray]:
    return sample_lines([cut.image for _, cut in cut_page(segment_page(without_text(page), view), view)])


def _prepared(page: Page, view: View, preprocessing: bool, latin: bool = False) -> tuple[Page, View]:
    """Lines that have no place on the image are dropped, so that they are found anew."""
    regions = [_placed(region) for region in page.regions]
    page = replace(page, regions=regions if any(region.points or region.lines for region in regions) else [])
    return straightened(page, view, latin) if preprocessing else (page, view)


def _placed(region: Region) -> Region:
    def around_words(line: Line) -> str:
        points = [point for word in line.words for point in word.polygon]
        return Box.around(points).points if points else ""

    lines = [line if line.points else replace(line, points=around_words(line)) for line in region.lines]
    return replace(region, lines=lines if any(line.points or line.baseline for line in lines) else [])
