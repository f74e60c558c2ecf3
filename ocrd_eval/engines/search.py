"""CTC prefix search: the likeliest texts of a stretch of frames, weighed by what is known of the language."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from ocrd_eval.engines.ctc import likely

LEAST_OPTION = 0.02
BEAM = 5
LEAST_SHARE = 1e-3  # of the best prefix's weight

Frame = tuple[int, float, list[tuple[int, float]]]  # its number, the blank's probability, other labels and theirs


class Language(Protocol):
    start: Any

    def follow(self, state: Any, label: int) -> tuple[Any, float]:
        """The next state, and a factor for the text's weight."""

    def finish(self, state: Any) -> float: ...


class Hypothesis(NamedTuple):
    weight: float
    labels: tuple[int, ...]
    frames: tuple[int, ...]  # where each label most likely begins


@dataclass(slots=True)
class _Prefix:
    closed: float  # the weight of the paths that end in a blank
    open: float  # and of those that end in the last label
    state: Any
    frames: tuple[int, ...]
    entry: float  # the weight with which the last label began in its frame


Beam = dict[tuple[int, ...], _Prefix]


def frames_of(probabilities: np.ndarray, blank: int) -> list[Frame]:
    """The frames that bear on the text, each with its likely labels."""
    blanks = [0.0] * len(probabilities)
    options: list[list[tuple[int, float]]] = [[] for _ in blanks]
    for chance, number, label in likely(probabilities, LEAST_OPTION):
        if label == blank:
            blanks[number] = chance
        else:
            options[number].append((label, chance))
    return [
        (number, blanks[number], labels)
        for number, labels in enumerate(options)
        if labels or (number and options[number - 1])  # one blank is as good as many
    ]


def search(frames: Iterable[Frame], language: Language) -> list[Hypothesis]:
    """Likeliest first."""
    beam: Beam = {(): _Prefix(1.0, 0.0, language.start, (), 0.0)}
    for number, blank, options in frames:
        if options:
            beam = _advanced(beam, number, blank, options, language)
        else:
            for prefix in beam.values():
                prefix.closed, prefix.open = prefix.closed + prefix.open, 0.0
    found = (
        Hypothesis((prefix.closed + prefix.open) * language.finish(prefix.state), labels, prefix.frames)
        for labels, prefix in beam.items()
    )
    return sorted(found, reverse=True)


def _advanced(beam: Beam, number: int, blank: float, options: list[tuple[int, float]], language: Language) -> Beam:
    grown: Beam = {}
    if blank:
        for labels, old in beam.items():
            grown[labels] = _Prefix((old.closed + old.open) * blank, 0.0, old.state, old.frames, old.entry)
    for label, probability in options:
        for labels, old in beam.items():
            weight = old.closed
            if not labels or labels[-1] != label:
                weight += old.open
            elif old.open:
                _add(grown, labels, old.open * probability, old.state, old.frames, old.entry)
            if weight:
                state, factor = language.follow(old.state, label)
                weight *= probability * factor
                _add(grown, (*labels, label), weight, state, (*old.frames, number), weight)
    if len(grown) < 2:
        return grown
    ranked = sorted([(prefix.closed + prefix.open, labels) for labels, prefix in grown.items()], reverse=True)
    least = LEAST_SHARE * ranked[0][0]
    return {labels: grown[labels] for weight, labels in ranked[:BEAM] if weight > least}


def _add(beam: Beam, labels: tuple[int, ...], weight: float, state: Any, frames: tuple[int, ...], entry: float) -> None:
    known = beam.get(labels)
    if known is None:
        beam[labels] = _Prefix(0.0, weight, state, frames, entry)
    else:
        known.open += weight
        if entry > known.entry:
            known.frames, known.entry = frames, entry
