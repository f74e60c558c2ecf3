"""Confidence voting among the folds of a set."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ocrd_eval.document import Reading
from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.ctc import MOST_ALTERNATIVES, Runs

Span = tuple[int, int]


def best_chances(probabilities: np.ndarray, runs: Runs) -> np.ndarray:
    """What a fold votes with: for each run, the highest probability that each label reaches in it."""
    rows = probabilities[runs.starts]
    for index in np.flatnonzero(runs.ends - runs.starts > 1):
        rows[index] = probabilities[runs.starts[index] : runs.ends[index]].max(axis=0)
    return rows


def vote(readings: Sequence[Sequence[Symbol]]) -> list[Symbol]:
    """In each stretch, the folds that see the commonest number of symbols vote on each with their probabilities."""
    codes: dict[str, str] = {}  # a symbol may have several characters
    texts = ["".join(codes.setdefault(symbol.text, chr(len(codes))) for symbol in reading) for reading in readings]
    elected: list[Symbol] = []
    for spans in _stretches(texts):
        [(length, _)] = Counter(end - start for start, end in spans).most_common(1)
        voters = [fold[start:end] for fold, (start, end) in zip(readings, spans, strict=True) if end - start == length]
        elected += map(_elect, zip(*voters, strict=True))
    return [symbol for symbol in elected if symbol.text]


def _stretches(texts: list[str]) -> Iterator[list[Span]]:
    """Split all texts alike, from left to right, at the longest parts that they share."""
    pending = [[(0, len(text)) for text in texts]]
    while pending:
        spans = pending.pop()
        parts = [text[start:end] for text, (start, end) in zip(texts, spans, strict=True)]
        offsets, size = _shared_part(parts)
        if not size or all(len(part) == size for part in parts):
            yield spans
            continue
        cuts = [(start, start + offset, end) for offset, (start, end) in zip(offsets, spans, strict=True)]
        pending.append([(cut + size, end) for _, cut, end in cuts])
        pending.append([(cut, cut + size) for _, cut, _ in cuts])
        pending.append([(start, cut) for start, cut, _ in cuts])


def _shared_part(texts: list[str]) -> tuple[list[int], int]:
    """Its place in each text, and its size. Each text narrows it, so that it stays where the others matched best."""
    shared, offsets = texts[0], [0]
    for text in texts[1:]:
        start, size = _longest_within(shared, text)
        shared = shared[start : start + size]
        offsets = [*(offset + start for offset in offsets), text.index(shared)]
    return offsets, len(shared)


def _longest_within(text: str, other: str) -> tuple[int, int]:
    """Start and size of the first longest part of `text` that `other` has too."""
    if text in other:
        return 0, len(text)
    best = size = 0
    for start in range(len(text)):
        while start + size < len(text) and text[start : start + size + 1] in other:
            best, size = start, size + 1
    return best, size


def _elect(ballots: tuple[Symbol, ...]) -> Symbol:
    texts, lefts, rights, confidences, rivals = zip(*ballots, strict=True)
    left, right = min(lefts), max(rights)
    if not any(rivals) and texts.count(texts[0]) == len(texts):  # as most are
        return Symbol(texts[0], left, right, sum(confidences) / len(ballots), [])
    sums: dict[str, float] = defaultdict(float)
    for ballot in ballots:
        sums[ballot.text] += ballot.confidence
        for text, confidence in ballot.alternatives:
            sums[text] += confidence or 0
    winner, *others = sorted(sums, key=sums.__getitem__, reverse=True)[: MOST_ALTERNATIVES + 1]
    alternatives = [Reading(text, sums[text] / len(ballots)) for text in others]
    return Symbol(winner, left, right, sums[winner] / len(ballots), alternatives)
