"""CTC prefix search: the likeliest texts of a stretch of frames, weighed by what is known of the language."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol

BEAM = 5
LEAST_SHARE = 1e-3  # of the best prefix's weight

Frame = tuple[int, float, list[tuple[int, float]]]  # its number, the blank's probability, other labels and theirs


class Language(Protocol):
    start: Hashable

    def follow(self, state: Any, label: int) -> tuple[Any, float]:
        """The next state, and a factor for the text's weight; 0 forbids it."""

    def finish(self, state: Any) -> float: ...


class Hypothesis(NamedTuple):
    weight: float
    labels: tuple[int, ...]
    frames: tuple[int, ...]  # where each label most likely begins


def search(frames: Iterable[Frame], language: Language) -> list[Hypothesis]:
    """Likeliest first. Empty if the language allows no text."""
    follow = language.follow
    # labels: [weight of the paths that end in a blank, of those that end in the last label, state, frames, best entry]
    beam: dict[tuple[int, ...], list[Any]] = {(): [1.0, 0.0, language.start, (), 0.0]}
    for number, blank, options in frames:
        grown = {labels: [(old[0] + old[1]) * blank, 0.0, old[2], old[3], old[4]] for labels, old in beam.items()}
        for labels, (closed, open_, state, starts, _) in beam.items() if options else ():
            last = labels[-1] if labels else None
            for label, probability in options:
                if label == last:
                    grown[labels][1] += open_ * probability
                next_state, factor = follow(state, label)
                weight = (closed if label == last else closed + open_) * probability * factor
                longer = (*labels, label)
                if (known := grown.get(longer)) is None:
                    grown[longer] = [0.0, weight, next_state, (*starts, number), weight]
                else:
                    known[1] += weight
                    if weight > known[4]:
                        known[3:] = (*starts, number), weight
        beam = _pruned(grown) if options else grown
    found = (Hypothesis((new[0] + new[1]) * language.finish(new[2]), labels, new[3]) for labels, new in beam.items())
    return sorted((hypothesis for hypothesis in found if hypothesis.weight), reverse=True)


def _pruned(beam: dict[tuple[int, ...], list[Any]]) -> dict[tuple[int, ...], list[Any]]:
    ranked = sorted([(entry[0] + entry[1], labels) for labels, entry in beam.items()], reverse=True)[:BEAM]
    return {labels: beam[labels] for weight, labels in ranked if weight > LEAST_SHARE * ranked[0][0]}
