"""`run --adapt`: a model learns a book from the lines of it that it reads most surely."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from ocrd_eval.engines import engine_of
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.checkpoint import Checkpoint
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.engines.calamari.lookup import SUFFIX
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import Cut, cut_page
from ocrd_eval.parallel import Failure, process
from ocrd_eval.training.calamari import BATCH, Recipe
from ocrd_eval.training.checkpoints import write_checkpoint
from ocrd_eval.training.judging import find_misfits, suited
from ocrd_eval.training.learner import Learner, has_room, require_torch
from ocrd_eval.training.lines import TrainingLine, load_ground_truth, view_of
from ocrd_eval.training.transcriptions import Transcription

FEWEST_LINES = 150  # from fewer, a model only learns its own errors by heart
MOST_LINES = 1000  # more of one book teach nothing further in the same time
MOST_PAGES = 100  # that lines are drawn from; each has to be loaded
SHORTEST = 10  # characters; shorter lines are often specks and ornaments, and their confidence says little
SURE_SHARE = 0.7  # of the lines, whose readings serve as their text
ROUNDS, STEPS = 2, 70  # with more, the model settles into its own errors
RATE, GUESSING_RATE = 0.01, 0.006
KEPT = 0.5  # of the weights from before it learned its own readings; else it forgets what the sure lines lack
AUGMENTATION = 1.0  # in full: there is nothing to learn from a line that it reads already
CORRECTED_WEIGHT = 5  # of a corrected line against one that the model has read
STEPS_PER_CORRECTED = 2  # lines, up to STEPS


class ReadPage(NamedTuple):
    ocr: Path  # a PAGE file with the first reading
    corrected: Path | None = None  # its proofread lines, or the same file if it was corrected by hand


class _Reading(NamedTuple):
    confidence: float
    line: TrainingLine


def check(start: str) -> None:
    """Before any work."""
    require_torch("--adapt")
    if engine_of(start) == "tesseract":
        raise InputError(f"--adapt needs print or another Calamari model, but {start} is Tesseract's.")
    Recipe.of(start)


def adapt(
    start: str, pages: Sequence[tuple[Path, Path | None]], workspace: Path, target: Path, jobs: int = 1
) -> Path | None:
    """Writes the adapted model into the folder `target`, and gives that. None if the book has nothing to teach."""
    recipe, read = Recipe.of(start), [ReadPage(*page) for page in pages]
    corrected = [Transcription(str(page.ocr), page.corrected, workspace=workspace) for page in read if page.corrected]
    truths = load_ground_truth(corrected[:MOST_PAGES], recipe.cut, jobs=jobs).lines
    lines = _sampled_lines([page.ocr for page in read if page.corrected != page.ocr], workspace, recipe.cut, jobs)

    def teach(_: int) -> bool:
        models = [self_trained(checkpoint, lines, truths) for checkpoint in recipe.starts]
        if not any(models):
            return False
        for fold, (model, unchanged) in enumerate(zip(models, recipe.starts, strict=True)):
            model = model or unchanged
            write_checkpoint(target / f"{fold}{SUFFIX}", model.description, model.weights)
        return True

    def failed(_: int, failure: Failure) -> None:
        raise InputError(f"{start} could not be adapted: {failure.message}")

    # PyTorch's memory, threads and GPU stay out of the process from which the readers are forked.
    [(_, is_written)] = process(teach, [0], failed, timeout=0)
    return target if is_written else None


def _sampled_lines(files: Sequence[Path], workspace: Path, cut: Cut, jobs: int) -> list[TrainingLine]:
    """From all over the book. A page that cannot be read is named by the run itself."""
    files = Random(0).sample(files, min(len(files), MOST_PAGES))

    def lines_of(path: Path) -> list[TrainingLine]:
        page = read_page(path)
        long = [line for line in page.lines if len(line.text) >= SHORTEST]
        chosen = set(map(id, Random(0).sample(long, min(len(long), MOST_LINES // len(files)))))
        regions = [replace(part, lines=[line for line in part.lines if id(line) in chosen]) for part in page.regions]
        page = replace(page, regions=regions)
        cuts = cut_page(page, view_of(page, Transcription("", path, workspace=workspace)), cut)
        return [
            TrainingLine(str(path), line.id, line.text, view.image.copy()) for line, view in cuts if view.image.size
        ]

    return [line for _, lines in process(lines_of, files, lambda *_: None, jobs) for line in lines]


def self_trained(
    start: Checkpoint, lines: Sequence[TrainingLine], truths: Sequence[TrainingLine] = ()
) -> Checkpoint | None:
    """The texts of `lines` are not looked at. Those of `truths` are learned first, so that their spelling prevails."""
    from ocrd_eval.training.fitting import Schedule, use_threads

    use_threads(1)  # so that every machine of a kind makes the same model
    misfits = find_misfits(suited(Calamari([start]), truths), truths)
    truths = [line for line in truths if line not in misfits and has_room(line, start.description)]
    if len(lines) + CORRECTED_WEIGHT * len(truths) < FEWEST_LINES:
        return None
    learner, known = Learner(start), [line.text for line in truths]

    def learn(guesses: Sequence[TrainingLine], steps: int, rate: float, seed: int) -> None:
        schedule = Schedule(steps, rate, BATCH, augmentation=AUGMENTATION, seed=seed, fine_tuning=True)
        weights = [CORRECTED_WEIGHT] * len(truths) + [1] * len(guesses)
        deque(learner.fitting([*truths, *guesses], schedule, weights), maxlen=0)

    if truths:
        learn([], min(STEPS, STEPS_PER_CORRECTED * len(truths)), RATE, 0)
    before = [array.copy() for array in learner.checkpoint().weights]
    for number in range(1, ROUNDS + 1) if lines else ():
        readings = _read(learner.checkpoint(known), lines)
        learn([line for _, line in readings[: round(SURE_SHARE * len(readings))]], STEPS, GUESSING_RATE, number)
    learned = learner.checkpoint(known)
    weights = [
        KEPT * old + (1 - KEPT) * new if old.shape == new.shape else new  # the alphabet may have grown
        for old, new in zip(before, learned.weights, strict=True)
    ]
    return replace(learned, weights=weights)


def _read(checkpoint: Checkpoint, lines: Sequence[TrainingLine]) -> list[_Reading]:
    """The surest come first."""
    engine = suited(Calamari([checkpoint]), lines)
    readings = [
        _Reading(fmean(symbol.confidence for symbol in symbols), replace(line, text=text_of(symbols)))
        for line in lines
        if (symbols := engine.read(line.image))
    ]
    return sorted(readings, key=lambda reading: -reading.confidence)
