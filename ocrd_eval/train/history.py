"""The rounds so far: what follows from them, and saving them so that a run can resume."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ocrd_eval.errors import InputError
from ocrd_eval.files import replacing
from ocrd_eval.train.model import Weights

FORMAT = 1
FIRST_LEARNING_RATE = 0.0015
USUAL_ROUNDS, USUAL_CHARACTERS = 10, 10_000
ILLEGIBLE = 0.25  # an error rate that shows a model still learning the script itself
PATIENCE = 4  # rounds
MOST_EXTRA_ROUNDS = 40


@dataclass(frozen=True)
class Schedule:
    """The learning rate falls evenly to nothing. Time plays no part, so every machine makes the same model."""

    rounds: int
    may_grow: bool = False

    @classmethod
    def for_text(cls, characters: int) -> Schedule:
        return cls(round(USUAL_ROUNDS * max(1, characters / USUAL_CHARACTERS) ** 0.65), may_grow=True)

    def rounds_left(self, rates: list[float]) -> int:
        """After rounds that ended with these error rates. One does not count while much is wrong, but ever less."""
        extra = sum(
            rate > ILLEGIBLE and done - 1 - rates.index(min(rates[:done])) < PATIENCE
            for done, rate in enumerate(rates[:MOST_EXTRA_ROUNDS], 1)
        )
        return self.rounds + extra * self.may_grow - len(rates)

    def learning_rate(self, rates: list[float]) -> float:
        return FIRST_LEARNING_RATE * self.rounds_left(rates) / self.rounds


@dataclass
class History:
    key: str  # a hash of everything that the rounds depend on
    latest: Weights
    best: Weights
    rates: list[float] = field(default_factory=list)  # of errors on the held-out lines, after each round

    @property
    def best_round(self) -> int:
        """Counted from 1. Of equals, the later has learned more."""
        return len(self.rates) - self.rates[::-1].index(min(self.rates))

    def add(self, weights: Weights, rate: float) -> None:
        self.rates.append(rate)
        self.latest = weights
        if self.best_round == len(self.rates):
            self.best = weights

    def save(self, path: Path) -> None:
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, *self.latest, *self.best, format=FORMAT, key=self.key, rates=self.rates)

    def resume(self, path: Path) -> None:
        """Take over what an interrupted run saved, if it had the same lines and settings."""
        try:
            with np.load(path) as saved:
                if saved["format"] > FORMAT:
                    raise InputError(
                        f"{path} has format {saved['format']}, from a newer ocrd-eval. Update, or delete it."
                    )
                if saved["key"] == self.key:
                    count = len(self.latest)
                    matrices = [saved[f"arr_{index}"] for index in range(2 * count)]
                    self.latest, self.best, self.rates = matrices[:count], matrices[count:], saved["rates"].tolist()
        except InputError:
            raise
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InputError(f"{path} is damaged. Delete it to train from the beginning.") from error
