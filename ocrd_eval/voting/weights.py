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

from ocrd_eval.align import decode
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.formats.stored import blaming, parse_json
from ocrd_eval.resources import WEIGHTS, find_resource
from ocrd_eval.voting.evidence import PRIOR, SUPPORT, TRUST, Evidence

FORMAT = 2
DEFAULTS = Path(__file__).with_name("weights.json")
CHOICE = (*TRUST, *SUPPORT, *PRIOR)
# The weighted sum of these is the logit of the chance that a column of the result is right.
CALIBRATION = ("base", "crowd", "discord", "disputed", "margin", "unrest", "blank", "no_confidence", "confidence")
LARGEST = 50  # no fitted coefficient comes near it

Confusion = tuple[str, str, str]  # a voter, what it writes, and a candidate that this speaks for or against
_Coefficient = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]


class _Saved(Struct, rename={"calibration": "sureness", "confusions": "habits"}):
    format: int
    choice: dict[str, _Coefficient]
    calibration: dict[str, _Coefficient]
    voters: dict[str, _Coefficient]
    confusions: list[tuple[str, str, str, _Coefficient]]


@dataclass(frozen=True)
class Weights:
    choice: np.ndarray
    calibration: np.ndarray
    voters: dict[str, float] = field(default_factory=dict)  # added to the logarithm of each one's weight
    confusions: dict[Confusion, float] = field(default_factory=dict)

    def trust(self, evidence: Evidence, names: Sequence[str]) -> np.ndarray:
        """Each voter's weight in each disputed column."""
        learned = np.array([[self.voters.get(name, 0)] for name in names])
        return np.exp((evidence.trust @ self.choice[: len(TRUST)] + learned).clip(-LARGEST, LARGEST))

    def scores(self, evidence: Evidence, names: Sequence[str]) -> np.ndarray:
        """For each candidate the logarithm of its chance, but for a constant in each column."""
        support = (evidence.said == evidence.codes) + evidence.support @ self.choice[len(TRUST) : -len(PRIOR)]
        scores = (self.trust(evidence, names)[:, evidence.dispute] * support).sum(axis=0)
        if self.confusions:
            learned = [self.confusions.get(confusion, 0) for confusion in confusions_of(evidence, names)]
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
        confusions = [[name, a, b, round(value, 3)] for (name, a, b), value in self.confusions.items()]
        saved = {
            "kind": "voting weights",
            "format": FORMAT,
            "choice": dict(zip(CHOICE, self.choice.round(3).tolist(), strict=True)),
            "sureness": dict(zip(CALIBRATION, self.calibration.round(3).tolist(), strict=True)),
            "voters": {name: round(value, 3) for name, value in sorted(self.voters.items())},
            "habits": sorted(confusions),
        }
        return "{" + ",\n ".join(f'"{name}": {json.dumps(value)}' for name, value in saved.items()) + "}\n"


def confusions_of(evidence: Evidence, names: Sequence[str]) -> list[Confusion]:
    """By voter, then by candidate."""
    signs = {code: decode(chr(code)) if code else "" for code in np.union1d(evidence.said, evidence.codes).tolist()}
    codes = evidence.codes.tolist()
    return [
        (name, signs[said], signs[code])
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
    saved.choice.setdefault("language", 0)  # the weights of 0.2.0 lack it
    return Weights(
        np.array([saved.choice[name] for name in CHOICE]),
        np.array([saved.calibration[name] for name in CALIBRATION]),
        saved.voters,
        {(name, said, candidate): value for name, said, candidate, value in saved.confusions},
    )


@cache
def default_weights() -> Weights:
    return load_weights(DEFAULTS)
