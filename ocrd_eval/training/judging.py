"""What reading the transcribed lines tells: which texts do not fit their image, and whether a model got better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from math import sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import edit_path, graphemes
from ocrd_eval.engines.base import Engine, text_of
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.normalization import load_profile
from ocrd_eval.training.lines import Skipped, TrainingLine

FOLDING = "ocrd-level1+case+diacritics+dashes+quotes"  # what a model and a transcriber may write differently
ILLEGIBLE = 0.25  # an error rate that shows a model still learning the script itself
TRIAL_LINES = 24  # enough to tell a model that can read a book from one that cannot

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 200
FEW_EXAMPLES = 3  # lines with a character; so few are held out only if no others are left

CHANCE = 1.64  # standard errors, which one in twenty equally good models exceeds

MISFIT = 0.4  # the share of wrong characters from which a text is in doubt
FEWEST_ERRORS = 6  # fewer do no harm, and short lines are often misread
NEIGHBOURS = 60  # lines to each side among which a text may have slipped
RIVAL_LIKENESS = 0.7  # of a reading to another line's text; chance does not reach it
SURE = 0.93  # a mean confidence that a model seldom has in type which it misreads
FAMILIAR = 0.8  # the share of a text's characters that the model must have read somewhere, or the script is new


class Verdict(NamedTuple):
    """The errors on the held-out lines. A model from scratch has no `before`."""

    before: Counts | None
    after: Counts

    @property
    def is_better(self) -> bool:
        return not self.before or self.after.errors < self.before.errors

    @property
    def is_worse(self) -> bool:
        """By more than chance: on a few lines, even a better model may have an error more."""
        if not self.before:
            return False
        return self.after.errors - self.before.errors > CHANCE * sqrt(self.after.errors + self.before.errors)


def line_errors(engine: Engine, line: TrainingLine) -> Counts:
    return Counts.along(edit_path(graphemes(line.text), graphemes(text_of(engine.read(line.image)))))


def count_errors(engine: Engine, lines: Iterable[TrainingLine]) -> Counts:
    return Counts.sum(line_errors(engine, line) for line in lines)


def suited(engine: Engine, lines: Sequence[TrainingLine]) -> Engine:
    return engine.suited_to([line.image for line in lines])


def is_illegible(engine: Engine, lines: Sequence[TrainingLine]) -> bool:
    """Whether the model has yet to learn the script itself, and not only a typeface or a way of transcribing."""
    fold, sample = load_profile(FOLDING).apply, Random(0).sample(lines, min(len(lines), TRIAL_LINES))
    errors = sum(Levenshtein.distance(fold(line.text), fold(text_of(engine.read(line.image)))) for line in sample)
    return errors > ILLEGIBLE * sum(len(fold(line.text)) for line in sample)


def screen(
    lines: Sequence[TrainingLine], engine: Engine | None, has_room: Callable[[TrainingLine], bool]
) -> tuple[list[TrainingLine], list[Skipped]]:
    """The lines that a model can learn from, and the others. `engine` is the model that it starts from."""
    unfit = {line: Skipped(line.name, "more text than the image has room for") for line in lines if not has_room(line)}
    if engine:
        unfit = find_misfits(engine, lines) | unfit
    usable = [line for line in lines if line not in unfit]
    if unfit and len(usable) < 2:
        name, reason = next(iter(unfit.values()))
        raise InputError(f"No text goes with its image, or only one. Are they numbered alike? See {name}: {reason}")
    return usable, [unfit[line] for line in lines if line in unfit]


def find_misfits(engine: Engine, lines: Sequence[TrainingLine]) -> dict[TrainingLine, Skipped]:
    """The lines whose image plainly says something else. One that is merely hard to read has the most to teach."""
    fold = load_profile(FOLDING).apply
    lines = [line for line in lines if not line.is_generated]
    readings = [
        (text_of(symbols), fmean(symbol.confidence for symbol in symbols) if symbols else 0)
        for symbols in (engine.read(line.image) for line in lines)
    ]
    texts, read = [fold(line.text) for line in lines], [fold(reading) for reading, _ in readings]
    familiar = set("".join(read))

    def is_doubtful(index: int) -> bool:
        return Levenshtein.normalized_distance(texts[index], read[index]) >= MISFIT

    def is_proven(index: int) -> bool:
        text, others = texts[index], texts[max(0, index - NEIGHBOURS) : index + NEIGHBOURS]
        if Levenshtein.distance(text, read[index]) < FEWEST_ERRORS:
            return False
        if readings[index][1] >= SURE and sum(map(familiar.__contains__, text)) >= FAMILIAR * len(text):
            return True
        rival = process.extractOne(read[index], others, scorer=Levenshtein.normalized_similarity)
        return len(read[index]) > FEWEST_ERRORS and rival is not None and rival[1] >= RIVAL_LIKENESS

    misfits = []
    for run in (list(run) for doubtful, run in groupby(range(len(lines)), is_doubtful) if doubtful):
        proven = list(filter(is_proven, run))
        misfits += run if 2 * len(proven) > len(run) else proven  # a text that has slipped takes the next ones along
    return {
        lines[at]: Skipped(lines[at].name, f"its text does not fit its image, which reads {readings[at][0]!r}")
        for at in misfits
    }


def hold_out(lines: Sequence[TrainingLine]) -> tuple[list[TrainingLine], list[TrainingLine]]:
    """Lines to train on, and lines to judge by: real ones if there are any, and not the last with some character."""
    if len(lines) < 2:
        raise InputError(f"Training needs at least two usable lines, as one is held out; there are {len(lines)}.")
    candidates = [line for line in lines if not line.is_generated] or lines
    wanted = min(MOST_HELD_OUT, max(1, round(len(candidates) * HELD_OUT_SHARE)))
    examples = Counter(character for line in lines for character in set(line.text))
    order = Random(0).sample(candidates, len(candidates))
    order.sort(key=lambda line: min(map(examples.__getitem__, line.text)) <= FEW_EXAMPLES)
    held_out: list[TrainingLine] = []
    for line in order:
        if len(held_out) < wanted and all(examples[character] > 1 for character in line.text):
            examples.subtract(set(line.text))
            held_out.append(line)
    chosen = set(held_out or order[:wanted])
    return [line for line in lines if line not in chosen], [line for line in lines if line in chosen]
