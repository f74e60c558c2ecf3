"""Choosing what to train on. A step costs as much as its image is wide, so words that the model knows are cut away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from ocrd_eval.align import edit_path
from ocrd_eval.engines.base import Engine, Symbol
from ocrd_eval.imaging.lines import INK, tightened
from ocrd_eval.imaging.load import Gray
from ocrd_eval.imaging.view import paper_level
from ocrd_eval.training.degrade import degrade, resized
from ocrd_eval.training.lines import TrainingLine
from ocrd_eval.training.tesseract.lstmtraining import WIDEST_SAMPLE, TrainingSample
from ocrd_eval.training.tesseract.model import Trainable

ROUND_WIDTH = 1200  # of all samples of a round, in line heights: about a hundred whole lines
USUAL_LEAST_LENGTH = 8  # characters; shorter stretches would lose the context
RARE = 1 / 14  # times the root of the text's length: four examples in two pages. Rarer characters count no more
MOST_DEGRADED = 1.1  # beyond it, letters change their identity
KNOWN_CHANCE, COMMON_CHANCE = 0.1, 0.35  # keep some stretches without doubts or rare characters, against forgetting
WIDEST_MARGIN = 0.6  # of the height


class WordGap(NamedTuple):
    """A space: its index among the line's characters, and the columns without ink."""

    place: int
    left: int
    right: int


class Sampler:
    def __init__(self, lines: Sequence[TrainingLine], model: Trainable) -> None:
        self.height, self._is_tight = model.plan.height, model.is_tight
        self.lines = [TrainingSample(line.image, model.alphabet.split(line.text)) for line in lines]
        counts = Counter(character for line in self.lines for character in line.characters)
        few = RARE * sqrt(counts.total())
        self.rarity = {character: min(1, few / count) for character, count in counts.items()}
        kinds = Counter(line.is_generated for line in lines)  # many generated lines must not drown a few real ones
        self.chances = np.array([1 / len(kinds) / kinds[line.is_generated] for line in lines])

    def draw(self, engine: Engine, random: np.random.Generator) -> list[TrainingSample]:
        """One round's stretches of degraded lines: mostly those with rare characters and those that `engine` doubts."""
        samples, width = [], 0
        while width < ROUND_WIDTH * self.height:
            for index in random.choice(len(self.lines), 8, p=self.chances):
                image, characters = self.lines[index]
                image = degrade(image, random, random.uniform(0, MOST_DEGRADED))
                image = tightened(image) if self._is_tight else image
                for sample, doubt in stretches(image, characters, engine.read(image), random):
                    rarity = max(self.rarity[character] for character in sample.characters)
                    if random.random() < min(1, KNOWN_CHANCE + 2 * doubt) * (COMMON_CHANCE + rarity):
                        samples.append(TrainingSample(self._framed(sample.image, random), sample.characters))
                        width += samples[-1].image.shape[1]
        return [samples[index] for index in random.permutation(len(samples))]

    def _framed(self, image: Gray, random: np.random.Generator) -> Gray:
        """Other programs leave other margins around a line."""
        left, right = (round(len(image) * WIDEST_MARGIN * random.random() ** 6) for _ in range(2))
        image = resized(np.pad(image, [(0, 0), (left, right)], constant_values=paper_level(image)), self.height)
        return resized(image, self.height, min(1, WIDEST_SAMPLE / image.shape[1]))


def stretches(
    image: Gray, truth: Sequence[str], symbols: Sequence[Symbol], random: np.random.Generator
) -> Iterator[tuple[TrainingSample, float]]:
    """Cut a line at some of the spaces that were read right. Each part comes with the worst doubt in it, 0 to 1."""
    symbols = sorted(symbols, key=lambda symbol: symbol.left)
    path = edit_path(truth, [symbol.text for symbol in symbols])
    matches = {block.a + step: block.b + step for block in path.as_matching_blocks() for step in range(block.size)}
    doubts = np.ones(len(truth))
    doubts[list(matches)] = [1 - symbols[place].confidence for place in matches.values()]
    doubts[[min(edit.src_pos, len(truth) - 1) for edit in path]] = 1
    is_legible = len(path) < len(truth) / 2
    spaces = _gaps(image, truth, symbols, matches) if is_legible else ()
    cuts = [WordGap(-1, 0, 0)]
    for gap in spaces:
        room = min(gap.place - cuts[-1].place, len(truth) - gap.place)
        if room > USUAL_LEAST_LENGTH * random.uniform(0.3, 1.7) and gap.left > cuts[-1].right:
            cuts.append(gap)
    cuts.append(WordGap(len(truth), image.shape[1], image.shape[1]))
    margin = len(image) // 12
    for before, after in pairwise(cuts):
        columns = slice(max(before.left, before.right - margin), min(after.right, after.left + margin))
        part = slice(before.place + 1, after.place)
        yield TrainingSample(image[:, columns], truth[part]), doubts[part].max()


def _gaps(image: Gray, truth: Sequence[str], symbols: Sequence[Symbol], matches: dict[int, int]) -> Iterator[WordGap]:
    is_blank = image.min(axis=0) >= INK
    for place, read in matches.items():
        if truth[place] == " " and 0 < read < len(symbols) - 1 and (place - 1 in matches or place + 1 in matches):
            left, right = _longest_run(is_blank, round(symbols[read - 1].left), round(symbols[read + 1].right))
            if right - left >= len(image) / 16:
                yield WordGap(place, left, right)


def _longest_run(flags: np.ndarray, start: int, end: int) -> tuple[int, int]:
    edges = start + np.flatnonzero(np.diff(flags[start:end], prepend=False, append=False))
    return max(zip(edges[::2], edges[1::2], strict=True), key=lambda run: run[1] - run[0], default=(start, start))
