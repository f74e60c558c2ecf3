"""Decoding that searches only where the network doubts, so that what is printed clearly is read as printed."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.calamari.language import EDGE, ORDER, LanguageModel, folded
from ocrd_eval.engines.ctc import Scale, find_runs, likely, symbols_of

LEAST_CHANCE = 0.015  # a label below it is no rival, whatever the language says
MOST_CANDIDATES = 8  # for one doubt
LONGEST_DOUBT = 6  # frames; a longer one is parted, since it has too many readings
BEAM, BEAM_DEPTH = 4, 3.5  # readings that are followed, and how many nats they may lag behind the best
LANGUAGE_WEIGHT = 0.45  # more would mend the spelling of early books
# These three make a confidence the chance of being right. They were fitted on sources that `print` did not learn from.
SHARPNESS = 0.65  # of the candidates' scores
SUREST = 0.9985  # even of the characters without a rival some are wrong
CONTAGION = 0.3  # and more of them, by this share of the mean doubt of their line

Labels = tuple[int, ...]
Option = tuple[float, int]  # a probability and its label


class Candidate(NamedTuple):
    labels: Labels
    score: float  # the logarithm of its probability
    path: Labels  # a label for each frame


class Doubt(NamedTuple):
    start: int  # frame
    end: int
    candidates: list[Candidate]


class Decoder:
    """For an alphabet whose last label is the blank. Without a language, the likeliest candidates win."""

    def __init__(self, alphabet: Sequence[str], language: LanguageModel | None) -> None:
        self._alphabet, self._blank, self._language = alphabet, len(alphabet) - 1, language
        self._folded = list(map(folded, alphabet))

    def __call__(self, probabilities: np.ndarray, scale: Scale) -> list[Symbol]:
        path = probabilities.argmax(axis=1)
        doubts = _doubts(probabilities, path.tolist(), self._blank)
        scores = [[candidate.score for candidate in doubt.candidates] for doubt in doubts]
        choices = [0] * len(doubts)
        if self._language and doubts:
            choices, scores = self._settled(self._language, doubts, path)
        for doubt, choice in zip(doubts, choices, strict=True):
            path[doubt.start : doubt.end] = doubt.candidates[choice].path
        runs = find_runs(path, self._blank)
        rows = np.zeros((len(runs.labels), len(self._alphabet)), np.float32)
        chosen = np.arange(len(rows)), runs.labels
        rows[chosen] = 1
        firsts = runs.starts.searchsorted([doubt.start for doubt in doubts]).tolist()
        for first, doubt, choice, own_scores in zip(firsts, doubts, choices, scores, strict=True):
            _share_out(rows, first, doubt.candidates, choice, own_scores)
        rows *= SUREST - CONTAGION * (1 - rows[chosen]).sum() / max(1, len(rows))
        return symbols_of(runs, rows, self._alphabet, self._blank, scale)

    def _settled(
        self, language: LanguageModel, doubts: list[Doubt], path: np.ndarray
    ) -> tuple[list[int], list[list[float]]]:
        """The best candidate of each doubt, and the scores of all between the best of the others."""
        runs = find_runs(path, self._blank)
        labels = runs.labels.tolist()
        edges = [0, *runs.starts.searchsorted([edge for doubt in doubts for edge in doubt[:2]]).tolist(), len(labels)]
        first, *clear = (self._text(labels[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
        clear[-1] += EDGE
        texts = [[self._text(candidate.labels) for candidate in doubt.candidates] for doubt in doubts]

        known: dict[tuple[int, str, str], list[float]] = {}

        def scored(index: int, before: str, after: str) -> list[float]:
            if (key := (index, before, after := after[: ORDER - 1])) not in known:
                known[key] = [
                    candidate.score + LANGUAGE_WEIGHT * language.gain(before, text + after)
                    for candidate, text in zip(doubts[index].candidates, texts[index], strict=True)
                ]
            return known[key]

        beam: list[tuple[float, str, Labels]] = [(0.0, (EDGE + first)[1 - ORDER :], ())]
        for index, after in enumerate(clear):
            options = [
                (total + score, (before + text + after)[1 - ORDER :], (*chosen, choice))
                for total, before, chosen in beam
                for choice, (text, score) in enumerate(zip(texts[index], scored(index, before, after), strict=True))
            ]
            beam = sorted({option[1]: option for option in sorted(options)}.values(), reverse=True)[:BEAM]
            beam = [option for option in beam if option[0] > beam[0][0] - BEAM_DEPTH]
        choices = list(beam[0][2])
        parts = [own[choice] + after for own, choice, after in zip(texts, choices, clear, strict=True)]
        whole, place, scores = EDGE + first + "".join(parts), 1 + len(first), []
        for index, (own, part) in enumerate(zip(texts, parts, strict=True)):
            before, end = whole[max(0, place - ORDER + 1) : place], place + len(own[choices[index]])
            scores.append(scored(index, before, whole[end : end + ORDER]))
            place += len(part)
        return choices, scores

    def _text(self, labels: Sequence[int]) -> str:
        return "".join([self._folded[label] for label in labels])


def _doubts(probabilities: np.ndarray, path: list[int], blank: int) -> list[Doubt]:
    """The stretches of frames that can be read in several ways."""
    rivals: list[list[Option]] = [[] for _ in path]
    for probability, frame, label in likely(probabilities, LEAST_CHANCE):
        rivals[frame].append((probability, label))
    doubts, end = [], 0
    for start in [frame for frame, found in enumerate(rivals) if len(found) > 1]:
        if start < end:
            continue
        # It ends with a frame that has one label, on which all paths meet.
        end = next((frame for frame in range(start, len(path)) if len(rivals[frame]) < 2), len(path)) + 1
        options = [
            sorted(found, reverse=True)[:MOST_CANDIDATES] or [(1.0, best)]
            for found, best in zip(rivals[start:end], path[start:end], strict=True)
        ]
        if len(options) > LONGEST_DOUBT:
            last = max(range(LONGEST_DOUBT // 2, LONGEST_DOUBT), key=options.__getitem__)
            options, end = [*options[:last], [(1.0, path[start + last])]], start + last + 1
        if len(candidates := _candidates(options, path[start - 1] if start else blank, blank)) > 1:
            doubts.append(Doubt(start, start + len(options), candidates))
    return doubts


def _candidates(options: list[list[Option]], before: int, blank: int) -> list[Candidate]:
    """Each with the summed probability of its paths, likeliest first."""
    states: dict[tuple[Labels, int], tuple[float, Labels]] = {((), before): (1.0, ())}
    for frame in options:
        grown: dict[tuple[Labels, int], tuple[float, Labels]] = {}
        for (labels, last), (chance, path) in states.items():
            for probability, label in frame:
                key = labels if label in (blank, last) else (*labels, label), label
                _add(grown, key, chance * probability, (*path, label))
        states = grown if len(grown) <= 2 * MOST_CANDIDATES else dict(_likeliest(grown, 2 * MOST_CANDIDATES))
    readings: dict[Labels, tuple[float, Labels]] = {}
    for (labels, _), (chance, path) in states.items():
        _add(readings, labels, chance, path)
    best = _likeliest(readings, MOST_CANDIDATES)
    least = LEAST_CHANCE * best[0][1][0]
    return [Candidate(labels, log(chance), path) for labels, (chance, path) in best if chance > least]


def _likeliest(sums: dict, count: int) -> list:
    return sorted(sums.items(), key=itemgetter(1), reverse=True)[:count]


def _add(sums: dict, key: object, chance: float, path: Labels) -> None:
    known, known_path = sums.get(key, (0.0, path))
    sums[key] = known + chance, known_path if known > chance else path


def _share_out(rows: np.ndarray, first: int, candidates: list[Candidate], choice: int, scores: list[float]) -> None:
    """Give the chosen symbols, whose rows begin at `first`, the probabilities of what each candidate has there."""
    weights = [exp(SHARPNESS * (score - max(scores))) for score in scores]
    chosen, total = candidates[choice].labels, sum(weights)
    blank, missed = rows.shape[1] - 1, 0.0
    rows[first : first + len(chosen)] = 0
    for (labels, _, _), weight in zip(candidates, weights, strict=True):
        others = [label for label in labels if label not in chosen]
        for row, label in enumerate(chosen, first):
            if len(labels) == len(chosen):
                label = labels[row - first]
            elif labels.count(label) < chosen[: row - first + 1].count(label):
                label = others.pop(0) if others else blank
            rows[row, label] += weight / total
        missed += weight / total * (len(labels) > len(chosen) and set(labels) >= set(chosen))
    if len(rows):  # a character that may be missing lowers the confidence of the one beside it
        rows[first if chosen else max(0, first - 1)] *= 1 - missed
