"""From a network's probabilities for each frame to symbols."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ocrd_eval.document import Reading
from ocrd_eval.engines.base import Symbol

MOST_ALTERNATIVES = 4
LEAST_CHANCE = 0.01  # of an alternative


class Runs(NamedTuple):
    """The stretches of frames that give one label each."""

    labels: np.ndarray
    starts: np.ndarray
    ends: np.ndarray  # exclusive


class Scale(NamedTuple):
    """Frame n begins at pixel `offset + n * step` of the line image."""

    step: float
    offset: float


Summary = Callable[[np.ndarray, Runs], np.ndarray]  # from the frames' probabilities to a row of them for each run


def find_runs(path: np.ndarray, blank: int) -> Runs:
    """Merge the repeats in a label for each frame, and drop the blanks."""
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
    starts, ends = edges[:-1], edges[1:]
    kept = path[starts] != blank
    return Runs(path[starts[kept]], starts[kept], ends[kept])


def peaks(probabilities: np.ndarray, runs: Runs) -> np.ndarray:
    """For each run, the probabilities of all labels in the frame where its own is highest."""
    longest = (runs.ends - runs.starts).max(initial=1)
    frames = np.minimum(runs.starts[:, None] + np.arange(longest), runs.ends[:, None] - 1)
    return probabilities[runs.starts + probabilities[frames, runs.labels[:, None]].argmax(axis=1)]


def likely(probabilities: np.ndarray, least: float) -> Iterator[tuple[float, int, int]]:
    """Each probability of at least `least` with its row and label, row by row."""
    rows, labels = np.divmod(np.flatnonzero(probabilities >= least), probabilities.shape[1])  # np.nonzero is slower
    return zip(probabilities[rows, labels].tolist(), rows.tolist(), labels.tolist(), strict=True)


def decode(
    probabilities: np.ndarray, alphabet: Sequence[str], blank: int, scale: Scale, summary: Summary = peaks
) -> list[Symbol]:
    """Read `probabilities[frame, label]` from left to right, by the best label of each frame."""
    runs = find_runs(probabilities.argmax(axis=1), blank)
    return symbols_of(runs, summary(probabilities, runs), alphabet, blank, scale)


def symbols_of(runs: Runs, rows: np.ndarray, alphabet: Sequence[str], blank: int, scale: Scale) -> list[Symbol]:
    """A symbol for each run, by its row of probabilities, which is used up. A blank rival has no text."""
    own = np.arange(len(rows)), runs.labels
    confidences = rows[own].tolist()
    rows[own] = 0
    alternatives: list[list[Reading]] = [[] for _ in confidences]
    for probability, index, label in sorted(likely(rows, LEAST_CHANCE), reverse=True):
        if len(alternatives[index]) < MOST_ALTERNATIVES and (alphabet[label] or label == blank):
            alternatives[index].append(Reading("" if label == blank else alphabet[label], probability))
    texts = [alphabet[label] for label in runs.labels.tolist()]
    lefts, rights = ((scale.offset + frames * scale.step).tolist() for frames in (runs.starts, runs.ends))
    return list(map(Symbol, texts, lefts, rights, confidences, alternatives))
