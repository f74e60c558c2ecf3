"""From the output of a Tesseract network to characters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrd_eval.engines import ctc
from ocrd_eval.engines.base import UNSPACED, Symbol, is_mostly
from ocrd_eval.engines.search import Frame, Hypothesis, frames_of, search
from ocrd_eval.engines.tesseract.alphabet import Alphabet
from ocrd_eval.engines.tesseract.language import WordShapes
from ocrd_eval.engines.tesseract.model import Model

WHITELIST, BLACKLIST, UNBLACKLIST = (f"tessedit_char_{name}list" for name in ("white", "black", "unblack"))
VARIABLES = {WHITELIST, BLACKLIST, UNBLACKLIST}

LEAD = 1.2  # frames by which the models tend to name a letter before its middle
SPACE = 0
SPACE_PRIOR = 30  # rendered text has wider spaces than print
DOUBT = 4  # the power of its confidences by which a reading is weighed against another model's
NOTHING_READ = 1e-3  # the weight of a model that sees no text where another does


class RivalLabel(NamedTuple):
    place: int  # of a label in the line
    rival: int | None  # the label that another reading has there; None if it inserts one
    share: float  # of that reading in the weight of all


class TesseractDecoder:
    def __init__(self, model: Model, variables: dict[str, str], dictionaries: bool) -> None:
        self._blank, outputs = model.recognizer.blank, model.recognizer.root.outputs
        characters = [text if _is_allowed(text, variables) else "" for text in model.characters]
        self._alphabet = Alphabet(characters, model.spellings, outputs)
        self._codes = {text: codes for codes, text in self._alphabet.by_codes.items()}
        self._language = WordShapes(self._alphabet, model.words if dictionaries else None)
        self._priors = np.zeros(outputs, np.float32)
        self._priors[[self._blank, *(code for codes in self._alphabet.by_codes for code in codes)]] = 1
        misses_spaces = model.learned_from_rendered_text and not is_mostly(UNSPACED, model.characters)
        self._priors[SPACE] = SPACE_PRIOR if misses_spaces else 1

    def decode(self, probabilities: np.ndarray, step: float) -> list[Symbol]:
        """Symbols from left to right. Confidences are the mean of what the network and the search believe."""
        probabilities = probabilities * self._priors
        probabilities /= probabilities.sum(axis=1, keepdims=True) + 1e-30
        labels: list[int] = []
        starts: list[int] = []
        doubts: list[RivalLabel] = []
        for hypotheses in filter(None, self._words(probabilities)):
            doubts += self._doubts(hypotheses, len(labels))
            labels += hypotheses[0].labels
            starts += hypotheses[0].frames
        if not labels:
            return []
        ends = np.minimum(np.add(starts, 2), [*starts[1:], len(probabilities)])
        runs = ctc.Runs(np.array(labels), np.array(starts), ends)
        rows = ctc.peaks(probabilities, runs)
        rows += _beliefs(labels, doubts, rows.shape[1])
        rows /= 2
        symbols = ctc.symbols_of(runs, rows, self._alphabet.texts, self._blank, ctc.Scale(step, LEAD * step))
        return symbols if self._alphabet.longest == 1 else self._spelled(symbols, labels)

    def weigh(self, symbols: Sequence[Symbol]) -> float:
        """How good a reading is, in a measure that holds across models."""
        state, weight = self._language.start, prod(symbol.confidence**DOUBT for symbol in symbols)
        for code in (code for symbol in symbols for code in self._codes[symbol.text]):
            state, factor = self._language.follow(state, code)
            weight *= min(1, factor)
        return weight * self._language.finish(state) * (1 if any(s.text != " " for s in symbols) else NOTHING_READ)

    def _words(self, probabilities: np.ndarray) -> Iterator[list[Hypothesis]]:
        """The readings of each stretch up to a space that is beyond doubt."""
        opening: Frame = (-1, 0.0, [(SPACE, 1.0)])  # the space before, so that the word does not repeat it
        word = [opening]
        for frame in frames_of(probabilities, self._blank):
            _, blank, options = frame
            parts_words = not blank and len(options) == 1 and options[0][0] == SPACE
            if len(word) > 1 or not parts_words:
                word.append(frame)
                if parts_words:
                    yield self._search(word)
                    word = [opening]
        yield self._search(word)

    def _search(self, word: list[Frame]) -> list[Hypothesis]:
        return [Hypothesis(weight, labels[1:], frames[1:]) for weight, labels, frames in search(word, self._language)]

    def _doubts(self, hypotheses: list[Hypothesis], first: int) -> Iterator[RivalLabel]:
        """Where the others differ from the best, whose labels are counted from `first`."""
        best, *others = hypotheses
        total = sum(hypothesis.weight for hypothesis in hypotheses)
        for other in others if best.labels else ():
            rivals: dict[int, int | None] = {}
            for edit in Levenshtein.editops(best.labels, other.labels):
                tag, own, theirs = edit.tag, edit.src_pos, edit.dest_pos
                if tag == "insert":
                    rivals.setdefault(min(own, len(best.labels) - 1), None)
                else:
                    rivals[own] = other.labels[theirs] if tag == "replace" else self._blank
            for index, rival in rivals.items():
                yield RivalLabel(first + index, rival, other.weight / total)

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


def _beliefs(labels: list[int], doubts: list[RivalLabel], outputs: int) -> np.ndarray:
    """For each place in the line, the probability that the search gives to each label."""
    rows = np.zeros((len(labels), outputs), np.float32)
    rows[np.arange(len(labels)), labels] = 1
    for place, rival, share in doubts:
        rows[place, labels[place]] -= share
        if rival is not None:
            rows[place, rival] += share
    return rows


def _is_allowed(text: str, variables: dict[str, str]) -> bool:
    """By Tesseract's rules, but the space is always allowed."""
    if text == " " or text in variables.get(UNBLACKLIST, ""):
        return True
    return text in (variables.get(WHITELIST) or text) and text not in variables.get(BLACKLIST, "")
