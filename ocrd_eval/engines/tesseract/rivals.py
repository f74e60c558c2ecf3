"""Several models that have read one line compete for each of its words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ocrd_eval.engines.base import Symbol

CLEAR_LEAD = 1.1  # the ratio of two weights below which they count as a tie

Weigh = Callable[[Sequence[Symbol]], float]


def best_words(readings: Sequence[list[Symbol]], judges: Sequence[Weigh], reach: float) -> list[Symbol]:
    """Each reading is weighed by its own judge. Spaces count as the same within `reach` pixels.

    A model is as sure of "á" as another is of "ä", if each knows only its own. Such a tie goes to the model that is
    clearly beaten least often in the line, and then to the first.
    """
    words = list(_words(readings, reach))
    weights = np.array([[weigh(rival) for weigh, rival in zip(judges, rivals, strict=True)] for rivals in words])
    defeats = (CLEAR_LEAD * weights < weights.max(axis=1, keepdims=True)).sum(axis=0)
    weights[:, defeats.argmin()] *= CLEAR_LEAD
    return [symbol for rivals, best in zip(words, weights.argmax(axis=1), strict=True) for symbol in rivals[best]]


def _words(readings: Sequence[list[Symbol]], reach: float) -> Iterator[list[list[Symbol]]]:
    """Cut the readings after the spaces that all of them have."""
    rests = list(readings)
    for space in (symbol for symbol in readings[0] if symbol.text == " "):
        ends = [_after_space(rest, space.left, reach) for rest in rests]
        if all(ends):
            yield [rest[:end] for rest, end in zip(rests, ends, strict=True)]
            rests = [rest[end:] for rest, end in zip(rests, ends, strict=True)]
    yield rests


def _after_space(symbols: list[Symbol], x: float, reach: float) -> int:
    """0 if there is no space near x."""
    return next((end for end, s in enumerate(symbols, 1) if s.text == " " and abs(s.left - x) <= reach), 0)
