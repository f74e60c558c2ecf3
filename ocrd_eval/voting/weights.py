"""The coefficients that turn evidence into a decision, and their file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ocrd_eval.align import decode, encode
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.formats.stored import blaming, parse_json
from ocrd_eval.resources import WEIGHTS, find_resource
from ocrd_eval.voting.evidence import PRIOR, SUPPORT, TRUST, Evidence

FORMAT = 2
NEW_IN_FORMAT_2 = ("plausible", "lacks_signs", "doubt_nearby", "favourite", "likely", "likely_shape", "punctuation")
DEFAULTS = Path(__file__).with_name("weights.json")
CHOICE = (*TRUST, *SUPPORT, *PRIOR)
# The weighted sum of these is the logit of the chance that a column of the result is right.
SURENESS = ("base", "crowd", "discord", "disputed", "margin", "unrest", "blank", "no_confidence", "confidence")
LARGEST = 50  # no fitted coefficient comes near it

Habit = tuple[str, int, int]  # a voter, what it writes, and a candidate that this speaks for or against
_Coefficient = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]


class _Saved(Struct):
    format: int
    choice: dict[str, _Coefficient]
    sureness: dict[str, _Coefficient]
    voters: dict[str, _Coefficient]
    habits: list[tuple[str, str, str, _Coefficient]]


@dataclass(frozen=True)
class Weights:
    choice: np.ndarray
    sureness: np.ndarray
    voters: dict[str, float] = field(default_factory=dict)  # added to the logarithm of each one's weight
    habits: dict[Habit, float] = field(default_factory=dict)

    def trust(self, evidence: Evidence, names: Sequence[str]) -> np.ndarray:
        """Each voter's weight in each disputed column."""
        learned = np.array([[self.voters.get(name, 0)] for name in names])
        return np.exp((evidence.trust @ self.choice[: len(TRUST)] + learned).clip(-LARGEST, LARGEST))

    def scores(self, evidence: Evidence, names: Sequence[str]) -> np.ndarray:
        """For each candidate the logarithm of its chance, but for a constant in each column."""
        support = (evidence.said == evidence.codes) + evidence.support @ self.choice[len(TRUST) : -len(PRIOR)]
        scores = (self.trust(evidence, names)[:, evidence.dispute] * support).sum(axis=0)
        if self.habits:
            learned = [self.habits.get(habit, 0) for habit in habits_of(evidence, names)]
            scores += np.reshape(learned, support.shape).sum(axis=0)
        return scores + evidence.prior @ self.choice[-len(PRIOR) :]

    def check_voters(self, names: Sequence[str]) -> None:
        if self.voters and not set(names) <= self.voters.keys():
            raise InputError(
                f"The weights were learned for {', '.join(sorted(self.voters))}, not for {', '.join(names)}. "
                "Name the inputs alike, or learn again."
            )

    @cached_property
    def json(self) -> str:
        habits = [[name, _sign(a), _sign(b), round(value, 3)] for (name, a, b), value in self.habits.items()]
        saved = {
            "kind": "voting weights",
            "format": FORMAT,
            "choice": dict(zip(CHOICE, self.choice.round(3).tolist(), strict=True)),
            "sureness": dict(zip(SURENESS, self.sureness.round(3).tolist(), strict=True)),
            "voters": {name: round(value, 3) for name, value in sorted(self.voters.items())},
            "habits": sorted(habits),
        }
        return "{" + ",\n ".join(f'"{name}": {json.dumps(value)}' for name, value in saved.items()) + "}\n"


def habits_of(evidence: Evidence, names: Sequence[str]) -> list[Habit]:
    """By voter, then by candidate."""
    codes = evidence.codes.tolist()
    return [
        (name, said, code)
        for name, own in zip(names, evidence.said.tolist(), strict=True)
        for said, code in zip(own, codes, strict=True)
    ]


def load_weights(path: Path | str) -> Weights:
    path = find_resource(path, WEIGHTS)
    text = plain.decode(plain.read_bytes(path), path, advice="save it as UTF-8")
    with blaming(f"{path} holds no weights of `ocrd-eval vote --save-weights`", "Copy or learn them again."):
        return parse_weights(text, path)


def parse_weights(text: str, source: Path | str = "The text") -> Weights:
    saved = parse_json(text, _Saved, FORMAT, source)
    if saved.format == 1:
        saved.choice |= dict.fromkeys(NEW_IN_FORMAT_2, 0.0)
    return Weights(
        np.array([saved.choice[name] for name in CHOICE]),
        np.array([saved.sureness[name] for name in SURENESS]),
        saved.voters,
        {(name, _code(said), _code(candidate)): value for name, said, candidate, value in saved.habits},
    )


@cache
def default_weights() -> Weights:
    return load_weights(DEFAULTS)


def _sign(code: int) -> str:
    return decode(chr(code)) if code else ""


def _code(sign: str) -> int:
    return ord(encode(sign)) if sign else 0
