"""From the output of a Tesseract network to characters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrd_eval.engines import ctc
from ocrd_eval.engines.base import UNSPACED, Symbol
from ocrd_eval.engines.search import Frame, Hypothesis, search
from ocrd_eval.engines.tesseract.alphabet import Alphabet
from ocrd_eval.engines.tesseract.language import WordShapes
from ocrd_eval.engines.tesseract.model import Model

WHITELIST, BLACKLIST, UNBLACKLIST = (f"tessedit_char_{name}list" for name in ("white", "black", "unblack"))
VARIABLES = {WHITELIST, BLACKLIST, UNBLACKLIST}

SPACE = 0
SPACE_PRIOR = 30  # the models learned from wider spaces than print has
LEAST_OPTION = 0.02
NOTHING_READ = 1e-3  # the weight of a model that sees no text where another does


class Decoder:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool) -> None:
        self._blank, outputs = model.recognizer.blank, model.recognizer.root.outputs
        characters = [text if _is_allowed(text, variables) else "" for text in model.characters]
        self._alphabet = Alphabet(characters, model.spellings, outputs)
        self._codes = {text: codes for codes, text in self._alphabet.by_codes.items()}
        self._language = WordShapes(self._alphabet, model.words if dictionaries else None)
        self._priors = np.zeros(outputs, np.float32)
        self._priors[[self._blank, *(code for codes in self._alphabet.by_codes for code in codes)]] = 1
        unspaced = 2 * len(UNSPACED.findall("".join(model.characters))) > len(model.characters)
        self._priors[SPACE] = 1 if model.trained_by_us or unspaced else SPACE_PRIOR

    def decode(self, probabilities: np.ndarray, step: float) -> list[Symbol]:
        """Symbols from left to right. Confidences are the mean of what the network and the search believe."""
        probabilities = probabilities * self._priors
        probabilities /= probabilities.sum(axis=1, keepdims=True) + 1e-30
        labels: list[int] = []
        starts: list[int] = []
        doubts: list[tuple[int, int | None, float]] = []
        for hypotheses in self._words(probabilities):
            doubts += self._doubts(hypotheses, len(labels))
            labels += hypotheses[0].labels
            starts += hypotheses[0].frames
        if not labels:
            return []
        ends = np.minimum(np.add(starts, 2), [*starts[1:], len(probabilities)])
        runs = ctc.Runs(np.array(labels), np.array(starts), ends)
        rows = ctc.peaks(probabilities, runs) / 2
        rows[np.arange(len(labels)), labels] += 0.5
        for index, rival, share in doubts:
            rows[index, labels[index]] -= share / 2
            if rival is not None:
                rows[index, rival] += share / 2
        symbols = ctc.symbols_of(runs, rows, self._alphabet.texts, self._blank, step=step)
        return symbols if self._alphabet.longest == 1 else self._spelled(symbols, labels)

    def weigh(self, symbols: Sequence[Symbol]) -> float:
        """How good a reading is, in a measure that holds across models."""
        state, weight = self._language.start, prod(symbol.confidence**4 for symbol in symbols)
        for code in (code for symbol in symbols for code in self._codes[symbol.text]):
            state, factor = self._language.follow(state, code)
            weight *= min(1, factor)
        return weight * self._language.finish(state) * (1 if any(s.text != " " for s in symbols) else NOTHING_READ)

    def _words(self, probabilities: np.ndarray) -> Iterator[list[Hypothesis]]:
        """The readings of each stretch up to a space that is beyond doubt."""
        likely = probabilities > LEAST_OPTION
        certain = np.where(np.count_nonzero(likely, axis=1) == 1, probabilities.argmax(axis=1), -1)
        numbers = np.flatnonzero((certain < 0) | (np.diff(certain, prepend=-1) != 0))  # a certain repeat adds nothing
        certain, kept = certain[numbers], np.where(likely[numbers], probabilities[numbers], 0)
        frames: list[Frame] = [
            (n, blank, []) for n, blank in zip(numbers.tolist(), kept[:, self._blank].tolist(), strict=True)
        ]
        kept[:, self._blank] = 0
        rows, labels = np.nonzero(kept)
        for row, label, probability in zip(rows.tolist(), labels.tolist(), kept[rows, labels].tolist(), strict=True):
            frames[row][2].append((label, probability))
        sure = certain.tolist()
        for start, end in pairwise([0, *(np.flatnonzero(certain == SPACE) + 1).tolist(), len(frames)]):
            if -1 not in sure[start:end]:
                written = [index for index in range(start, end) if sure[index] != self._blank]
                yield [
                    Hypothesis(1, tuple(sure[index] for index in written), tuple(frames[index][0] for index in written))
                ]
            elif hypotheses := search(frames[start:end], self._language):
                yield hypotheses

    def _doubts(self, hypotheses: list[Hypothesis], first: int) -> Iterator[tuple[int, int | None, float]]:
        """Where the others differ from the best: the index, their label unless they insert one, and their share."""
        best, *others = hypotheses
        total = sum(hypothesis.weight for hypothesis in hypotheses)
        for other in others if best.labels else ():
            rivals: dict[int, int | None] = {}
            for tag, own, theirs in Levenshtein.editops(best.labels, other.labels).as_list():
                if tag == "insert":
                    rivals.setdefault(min(own, len(best.labels) - 1), None)
                else:
                    rivals[own] = other.labels[theirs] if tag == "replace" else self._blank
            for index, rival in rivals.items():
                yield first + index, rival, other.weight / total

    def _spelled(self, symbols: list[Symbol], labels: list[int]) -> list[Symbol]:
        """Join the codes of each character. One that has several gets no alternatives."""
        return [
            symbols[start]
            if end == start + 1
            else Symbol(
                text, symbols[start].left, symbols[end - 1].right, prod(s.confidence for s in symbols[start:end])
            )
            for text, start, end in self._alphabet.spelled(labels)
        ]


def _is_allowed(text: str, variables: dict[str, str]) -> bool:
    """By Tesseract's rules, but the space is always allowed."""
    if text == " " or text in variables.get(UNBLACKLIST, ""):
        return True
    return text in (variables.get(WHITELIST) or text) and text not in variables.get(BLACKLIST, "")
