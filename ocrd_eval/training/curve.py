"""Learning curves: models trained on more and more pages, all judged on the same other pages."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from random import Random
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.engines.calamari.lookup import SUFFIX
from ocrd_eval.engines.tesseract.load import load
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.resampling import pooled, ratio_intervals
from ocrd_eval.files import digest
from ocrd_eval.imaging.lines import Cut, cut_image
from ocrd_eval.training.calamari import CalamariTraining, Recipe
from ocrd_eval.training.generate import LineGenerator
from ocrd_eval.training.judging import line_errors, suited
from ocrd_eval.training.lines import Skipped, TrainingLine, fingerprint
from ocrd_eval.training.tesseract import TesseractTraining

MOST_TEST_PAGES = 10
LEAST_RESAMPLED_PAGES = 6  # fewer give no interval

Images = Literal["source", "generated"]


class CurveRun(NamedTuple):
    images: Images
    pages: tuple[str, ...]  # none for the start model


class CurvePoint(NamedTuple):
    trial: CurveRun
    characters: int  # that had to be transcribed
    counts: Counts
    interval: tuple[float, float] | None
    model: Path
    skipped: Sequence[Skipped]


@dataclass(frozen=True)
class Split:
    """Lines by page. The order of the training pages is that in which they are added."""

    training: dict[str, list[TrainingLine]]
    test: dict[str, list[TrainingLine]]

    @classmethod
    def of(cls, lines: Sequence[TrainingLine], test_pages: Sequence[str] = ()) -> Split:
        pages: dict[str, list[TrainingLine]] = {}
        for line in lines:
            pages.setdefault(line.page, []).append(line)
        if unknown := [page for page in test_pages if page not in pages]:
            raise InputError(f"There is no page {unknown[0]} with text. Pages are named like {lines[0].page}.")
        order = Random(0).sample(list(pages), len(pages))
        tested = test_pages or order[: min(MOST_TEST_PAGES, max(1, len(pages) // 4))]
        usual = median(map(len, pages.values()))
        rest = [page for page in order if page not in tested and len(pages[page]) > 1]
        rest.sort(key=lambda page: len(pages[page]) < usual / 2)  # nobody would begin with a title page
        if not rest:
            raise InputError(
                "A curve needs a page to train on and one to test on. Of line pairs, a subfolder is a page."
            )
        return cls({page: pages[page] for page in rest}, {page: pages[page] for page in pages if page in tested})

    @property
    def unit(self) -> str:
        """What is resampled for the intervals."""
        return "page" if len(self.test) >= LEAST_RESAMPLED_PAGES else "line"

    def trials(self, sizes: Sequence[int], singles: int, generated: bool) -> list[CurveRun]:
        pages = tuple(self.training)
        kinds: list[Images] = ["source", "generated"] if generated else ["source"]
        growing = [CurveRun(kind, pages[:size]) for kind in kinds for size in sorted(sizes)]
        return list(
            dict.fromkeys(
                [CurveRun("source", ()), *growing, *(CurveRun("source", (page,)) for page in pages[:singles])]
            )
        )

    def lines(self, pages: Sequence[str]) -> list[TrainingLine]:
        return [line for page in pages for line in self.training[page]]

    def generator(self, pages: Sequence[str], fonts: Sequence[str]) -> LineGenerator:
        return LineGenerator("\n".join(line.text for line in self.lines(pages)), fonts)


@dataclass(frozen=True)
class Experiment:
    split: Split
    start: str  # the name or path of a model
    recipe: Recipe | None  # for a Calamari model; without one, the start is Tesseract's
    fonts: Sequence[str]
    rounds: int | None
    folder: Path

    def measure(self, trial: CurveRun) -> CurvePoint:
        model, skipped = self._train(trial) if trial.pages else (Path(self.start), [])
        if self.recipe:
            reader: Engine = Calamari(Recipe.of(str(model)).starts if trial.pages else self.recipe.starts)
        else:
            reader = load(str(model), "onnx", cache=False)
        engine = suited(reader, list(chain.from_iterable(self.split.test.values())))
        by_page = [[line_errors(engine, line) for line in lines] for lines in self.split.test.values()]
        units = list(map(Counts.sum, by_page) if self.split.unit == "page" else chain.from_iterable(by_page))
        sizes, errors = pooled(np.array([(counts.reference, counts.errors) for counts in units]).T)
        [interval] = ratio_intervals(errors[None], sizes)
        characters = sum(len(line.text) for line in self.split.lines(trial.pages))
        return CurvePoint(trial, characters, Counts.sum(units), interval, model, skipped)

    def _train(self, trial: CurveRun) -> tuple[Path, list[Skipped]]:
        """A model is named after all that it depends on, so a second run finds it."""
        lines, recipe = self.split.lines(trial.pages), self.recipe
        if trial.images == "generated":
            printed, cut = self.split.generator(trial.pages, self.fonts).lines(), recipe.cut if recipe else Cut.CLEAN
            lines = [replace(line, image=cut_image(line.image, cut).image) for line in printed]
            lines = [line for line in lines if line.image.size]
        key = digest(recipe.key if recipe else Path(self.start), fingerprint(lines), str(self.rounds))[:8]
        model = self.folder / f"{trial.images}-{len(trial.pages)}-{key}{'' if recipe else '.traineddata'}"
        if model.is_file() or any(model.glob(f"*{SUFFIX}")):
            return model, []
        training = (
            CalamariTraining(lines, recipe, model)
            if recipe
            else TesseractTraining(lines, Path(self.start), model, self.rounds)
        )
        deque(training.run(), maxlen=0)
        training.finish()
        return model, training.skipped
