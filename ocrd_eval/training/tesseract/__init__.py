"""Fine-tuning a Tesseract model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ocrd_eval.engines.tesseract.load import load
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.training.degrade import degrade
from ocrd_eval.training.judging import Verdict, count_errors, hold_out, screen, suited
from ocrd_eval.training.lines import TrainingLine, fingerprint
from ocrd_eval.training.tesseract.history import History, RoundPlan
from ocrd_eval.training.tesseract.lstmtraining import WIDEST_SAMPLE, train_round
from ocrd_eval.training.tesseract.model import Trainable, Weights
from ocrd_eval.training.tesseract.samples import Sampler
from ocrd_eval.training.tesseract.start import extend

LEAST_VALIDATION_LINES = 50  # lines that rounds are compared on; degraded copies fill up a few held-out ones
COPY_DAMAGE = 0.6  # enough for the copies to differ, and too little to make them illegible


class Round(NamedTuple):
    number: int
    planned: int
    rate: float  # of errors on the held-out lines and their copies


class TesseractTraining:
    """Prepares a run, or takes up an interrupted one. Go through `run`, then `finish`."""

    def __init__(self, lines: Sequence[TrainingLine], start: Path, output: Path, rounds: int | None = None) -> None:
        guard_outputs([output], [start])
        if output.exists() and not Model(output).trained_by_us:
            raise InputError(f"{output} is a model that ocrd-eval did not train. Give the new one another name.")
        self.output = output
        self._saved = output.with_name(f"{output.name}.resume")
        original = Trainable.read(start)
        self._start_engine = suited(load(str(start), "onnx", cache=False), lines)
        usable, self.skipped = screen(lines, self._start_engine, lambda line: _fits(line, original))
        self.lines, self.held_out = hold_out(usable)
        self.added = original.alphabet.missing(line.text for line in usable)
        self._model, self._unused_outputs = extend(original, self._start_engine, self.lines, self.added)
        self.schedule = RoundPlan(rounds) if rounds else RoundPlan.for_text(sum(len(line.text) for line in self.lines))
        key = digest(start, fingerprint(usable), str(self.schedule))
        self.history = History(key, self._model.weights, sum(len(line.text) for line in self.held_out))
        if self._saved.exists():
            self.history.resume(self._saved)
        self.history.save(self._saved)  # a folder that cannot be written shows now

    def run(self) -> Iterator[Round]:
        history, rates = self.history, self.history.rates
        sampler, validation = Sampler(self.lines, self._model), _with_copies(self.held_out)

        def judge(weights: Weights) -> float:
            return count_errors(replace(self._model, weights=weights).engine(), validation).rate or 0.0

        while self.schedule.rounds_left(rates) > 0:
            model = replace(self._model, weights=history.latest)
            samples = sampler.draw(model.engine(), np.random.default_rng(len(rates)))
            weights = train_round(model, samples, self.schedule.learning_rate(rates))
            # The optimizer would unlearn every character that the lines happen to lack.
            weights[-1][self._unused_outputs] = self._model.weights[-1][self._unused_outputs]
            history.add(weights, judge)
            history.save(self._saved)
            yield Round(len(rates), len(rates) + self.schedule.rounds_left(rates), rates[-1])

    def finish(self) -> Verdict:
        """A model that got worse does not take the place of an earlier one."""
        model = replace(self._model, weights=self.history.best)
        verdict = Verdict(count_errors(self._start_engine, self.held_out), count_errors(model.engine(), self.held_out))
        if not (verdict.is_worse and self.output.exists()):
            write_atomically(self.output, model.traineddata())
        self._saved.unlink(missing_ok=True)
        return verdict


def _fits(line: TrainingLine, model: Trainable) -> bool:
    """The network needs a step for each code, and one more between equal ones."""
    alphabet, plan = model.alphabet, model.plan
    characters = alphabet.split(line.text)
    codes = sum(len(alphabet.spelling(character)) if character in alphabet.ids else 1 for character in characters)
    height, width = line.image.shape
    steps = min(WIDEST_SAMPLE, width * plan.height // height) // plan.step
    return codes + sum(one == other for one, other in pairwise(characters)) <= steps


def _with_copies(lines: Sequence[TrainingLine]) -> list[TrainingLine]:
    random = np.random.default_rng(0)
    copied = (lines[index % len(lines)] for index in range(LEAST_VALIDATION_LINES - len(lines)))
    return [*lines, *(replace(line, image=degrade(line.image, random, COPY_DAMAGE)) for line in copied)]
