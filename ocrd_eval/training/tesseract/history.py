"""The rounds so far: what follows from them, and saving them so that a run can resume."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, islice
from math import sqrt
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ocrd_eval.errors import InputError
from ocrd_eval.files import writing
from ocrd_eval.formats.stored import blaming
from ocrd_eval.training.judging import ILLEGIBLE
from ocrd_eval.training.tesseract.model import Weights

FORMAT = 1
FIRST_LEARNING_RATE = 0.0015
USUAL_ROUNDS, USUAL_CHARACTERS = 13, 10_000  # more rounds gain nothing on so much text
GROWTH = 0.65  # the power of the text's length by which rounds grow; more text needs fewer passes
PATIENCE = 4  # rounds without a gain, after which a script counts as not learnable
MOST_EXTRA_ROUNDS = 40


@dataclass(frozen=True)
class RoundPlan:
    """The learning rate falls evenly to nothing. Time plays no part, so every machine makes the same model."""

    rounds: int
    may_grow: bool = False

    @classmethod
    def for_text(cls, characters: int) -> RoundPlan:
        return cls(round(USUAL_ROUNDS * max(1, characters / USUAL_CHARACTERS) ** GROWTH), may_grow=True)

    def rounds_left(self, rates: list[float]) -> int:
        """After rounds that ended with these error rates. One does not count while much is wrong, but ever less."""
        extra = sum(
            rate > ILLEGIBLE and done - 1 - rates.index(min(rates[:done])) < PATIENCE
            for done, rate in enumerate(rates[:MOST_EXTRA_ROUNDS], 1)
        )
        return self.rounds + extra * self.may_grow - len(rates)

    def learning_rate(self, rates: list[float]) -> float:
        return FIRST_LEARNING_RATE * self.rounds_left(rates) / self.rounds


class History:
    """Training goes on from the latest weights. A round's checkpoint is their running mean, which reads better."""

    def __init__(self, key: str, start: Weights, judged_characters: int) -> None:
        self.key = key  # a hash of everything that the rounds depend on
        self.judged_characters = judged_characters
        self.latest = self.mean = self.best = start
        self.rates: list[float] = []  # of each checkpoint's errors on the held-out lines

    @property
    def best_round(self) -> int:
        """The last that is not clearly worse than another. By a few lines, an early round often wins through luck."""
        least = min(self.rates) * self.judged_characters
        limit = (least + 2 * sqrt(least + 1)) / self.judged_characters
        return max(number for number, rate in enumerate(self.rates, 1) if rate <= limit)

    def add(self, weights: Weights, judge: Callable[[Weights], float]) -> None:
        share = 4 / (4 + len(self.rates))  # so a round counts about as the cube of its number
        self.latest = weights
        self.mean = [old + share * (new - old) for old, new in zip(self.mean, weights, strict=True)]
        self.rates.append(judge(self.mean))
        if self.best_round == len(self.rates):
            self.best = self.mean

    def save(self, path: Path) -> None:
        with writing(path) as file:
            np.savez(file, *self.latest, *self.mean, *self.best, format=FORMAT, key=self.key, rates=self.rates)

    def resume(self, path: Path) -> None:
        """Take over what an interrupted run saved, if it had the same lines and settings."""
        with (
            blaming(f"{path} is damaged", "Delete it to train from the beginning.", BadZipFile),
            np.load(path) as saved,
        ):
            if saved["format"] > FORMAT:
                raise InputError(f"{path} has format {saved['format']}, from a newer ocrd-eval. Update, or delete it.")
            if saved["key"] == self.key:
                matrices = (saved[f"arr_{index}"] for index in count())
                self.latest, self.mean, self.best = (list(islice(matrices, len(self.best))) for _ in range(3))
                self.rates = saved["rates"].tolist()
