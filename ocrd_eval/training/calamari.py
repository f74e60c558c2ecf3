"""Training Calamari models on PyTorch: from scratch or from checkpoints, one model or a cross-fold set."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path
from pickle import UnpicklingError
from typing import TYPE_CHECKING, NamedTuple

from ocrd_eval.align import graphemes
from ocrd_eval.engines.calamari.checkpoint import Checkpoint, read_checkpoint
from ocrd_eval.engines.calamari.description import Description
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.engines.calamari.lookup import SUFFIX, find_checkpoints
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats.stored import blaming
from ocrd_eval.imaging.lines import Cut
from ocrd_eval.training.architectures import new_network
from ocrd_eval.training.checkpoints import write_checkpoint
from ocrd_eval.training.judging import MOST_HELD_OUT, Verdict, count_errors, hold_out, is_illegible, screen, suited
from ocrd_eval.training.learner import Learner, as_written, cut_for, has_room, require_torch, trainable
from ocrd_eval.training.lines import TrainingLine, fingerprint

if TYPE_CHECKING:
    from ocrd_eval.training.fitting import Schedule

SHORTEST_EPOCH = 300  # lines; judging and saving a model take as long as learning from a few dozen
BATCH = 8  # lines
USUAL_LINES = 100  # two full pages
GROWTH = 0.6  # the power of the number of lines by which the work grows; more lines need fewer passes
WORK_FOR_A_THREAD = 4000  # lines; for less, further threads cost more CPU time than they save in waiting
MOST_THREADS = 8  # a batch is too small for more


class Effort(NamedTuple):
    epochs: int  # for the usual number of lines
    rate: float
    augmentation: float


FOR_TYPE = Effort(3, 0.01, 0.6)  # gentle, so that the model keeps what it knows of other type and rare characters
FOR_SCRIPT = Effort(12, 0.04, 0.6)
FROM_SCRATCH = Effort(40, 0.0025, 0.5)
WEIGHT_DECAY = 0.05  # from scratch; in fine-tuning it would wear away what the start knows


@dataclass(frozen=True)
class Recipe:
    starts: Sequence[Checkpoint]  # the folds take them in turn
    network: Description | None = None  # in their place, from scratch
    folds: int = 1
    epochs: int | None = None  # by default as many as the lines call for

    @classmethod
    def of(
        cls, start: str | None, network: str | None = None, folds: int | None = None, epochs: int | None = None
    ) -> Recipe:
        """Refuses all that can be refused before the lines are cut."""
        require_torch("Training a Calamari model")
        if not start:
            return cls([], new_network(network or "def"), folds or 1, epochs)
        starts = [trainable(read_checkpoint(path)) for path in find_checkpoints(start)]
        return cls(starts, None, folds or len(starts), epochs)

    @property
    def description(self) -> Description:
        return self.network or self.starts[0].description

    @property
    def cut(self) -> Cut:
        return cut_for(self.description)

    @property
    def key(self) -> str:
        weights = (array.tobytes() for start in self.starts for array in start.weights)
        return digest(str((self.network, self.folds, self.epochs)), *weights)


class Epoch(NamedTuple):
    fold: int
    number: int
    rate: float  # of errors on the lines that this fold does not learn from


def guard_model_folder(output: Path) -> None:
    if any(output.glob(f"*{SUFFIX}")) or any(output.glob("*.ckpt.h5")):
        raise InputError(f"{output} holds a model already. Give the new one another folder, or remove the old one.")


class CalamariTraining:
    """Prepares a run, or takes up an interrupted one. Go through `run`, then `finish`."""

    def __init__(self, lines: Sequence[TrainingLine], recipe: Recipe, output: Path, jobs: int = 1) -> None:
        guard_model_folder(output)
        self.recipe, self.output, self._jobs = recipe, output, jobs
        self._start = suited(Calamari(recipe.starts), lines) if recipe.starts else None
        usable, self.skipped = screen(lines, self._start, lambda line: has_room(line, recipe.description))
        self.lines, self.held_out = hold_out(usable)
        if len(self.lines) < recipe.folds:
            raise InputError(f"{recipe.folds} folds need as many lines to train on; there are {len(self.lines)}.")
        self.is_new_script = bool(self._start and is_illegible(self._start, self.lines))
        self._effort = FOR_SCRIPT if self.is_new_script else FOR_TYPE if self._start else FROM_SCRATCH
        share = (recipe.folds - 1) / recipe.folds or 1
        self._epoch_steps = ceil(max(SHORTEST_EPOCH, share * len(self.lines)) / BATCH)
        self.epochs = recipe.epochs or self._usual_epochs(share * len(self.lines))
        self._work = output / ".training" / digest(fingerprint(usable), recipe.key, str(self.epochs))
        self.resumes = self._work.is_dir() and any(self._work.iterdir())
        self._work.mkdir(parents=True, exist_ok=True)  # a folder that cannot be written shows now

    @property
    def added(self) -> list[str]:
        """The characters that the start cannot write."""
        description = self.recipe.description
        found = {character for line in self.lines for character in graphemes(line.text)}
        new = [character for character in found if set(as_written(character, description)) - set(description.charset)]
        return sorted(new) if self._start else []

    def run(self) -> Iterator[Epoch]:
        from ocrd_eval.training.fitting import use_threads

        work = self.epochs * self._epoch_steps * BATCH
        use_threads(max(1, min(self._jobs, MOST_THREADS, work // WORK_FOR_A_THREAD)))
        for fold in range(self.recipe.folds):
            if not self._trained(fold).exists():
                yield from self._train(fold)

    def finish(self) -> Verdict:
        paths = list(map(self._trained, range(self.recipe.folds)))
        model = suited(Calamari(list(map(read_checkpoint, paths))), self.lines)
        before = count_errors(self._start, self.held_out) if self._start else None
        verdict = Verdict(before, count_errors(model, self.held_out))
        guard_model_folder(self.output)
        for path in [*(path.with_suffix(".h5") for path in paths), *paths]:
            path.replace(self.output / path.name)
        shutil.rmtree(self._work.parent)
        return verdict

    def _trained(self, fold: int) -> Path:
        return self._work / f"{fold}{SUFFIX}"

    def _train(self, fold: int) -> Iterator[Epoch]:
        """A single model is judged by the held-out lines, a fold by the part that it does not learn from."""
        recipe, state = self.recipe, self._work / f"{fold}.pt"
        lines, validation = list(self.lines), self.held_out
        if recipe.folds > 1:
            validation = lines[fold :: recipe.folds][:MOST_HELD_OUT]
            del lines[fold :: recipe.folds]
        learner = Learner(recipe.network or recipe.starts[fold % len(recipe.starts)], seed=fold)
        kinds = Counter(line.is_generated for line in lines)  # many generated lines must not drown a few real ones
        fitting = learner.fitting(lines, self._schedule(fold), [1 / kinds[line.is_generated] for line in lines])
        if state.exists():
            with blaming(f"{state} is damaged", "Delete it to train from the beginning.", UnpicklingError):
                fitting.resume(state)
        known = [line.text for line in sorted(lines, key=lambda line: line.is_generated)]
        while fitting.step < fitting.schedule.steps:
            for _ in islice(fitting, self._epoch_steps):
                pass
            fitting.save(state)
            engine = suited(Calamari([learner.checkpoint(known)]), validation)
            yield Epoch(fold, fitting.step // self._epoch_steps, count_errors(engine, validation).rate or 0.0)
        trained = learner.checkpoint(known)
        write_checkpoint(self._trained(fold), trained.description, trained.weights)

    def _usual_epochs(self, lines: float) -> int:
        work = self._effort.epochs * SHORTEST_EPOCH * max(1, lines / USUAL_LINES) ** GROWTH
        return max(2, round(work / max(SHORTEST_EPOCH, lines)))

    def _schedule(self, fold: int) -> Schedule:
        from ocrd_eval.training.fitting import Schedule

        return Schedule(
            self.epochs * self._epoch_steps,
            self._effort.rate,
            BATCH,
            weight_decay=0 if self._start else WEIGHT_DECAY,
            augmentation=self._effort.augmentation,
            seed=fold,
            fine_tuning=bool(self._start),
        )
