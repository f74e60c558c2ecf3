"""Which model reads a book if the user names none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ocrd_eval.document import Line
from ocrd_eval.engines import load_engine, model_alphabet
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.lookup import BUILT_IN, installed_checkpoints
from ocrd_eval.engines.scripts import HAN, JAPANESE, LATIN, Script, letter_counts, script_chances
from ocrd_eval.engines.tesseract.lookup import find_traineddata, install_advice, installed_models
from ocrd_eval.errors import InputError
from ocrd_eval.files import evenly

SAMPLES = 16  # lines that a model is tried on
SHORTEST_LINE = 4  # in its heights; page numbers and specks tell nothing of the script
CLEAR_SHARE = 0.5  # of the sample, in one script
LEAST_LETTERS = 0.25  # of a model's alphabet; many Latin models also know a few Greek letters
READS_WELL = 0.95  # a mean confidence that the built-in model reaches only in its own script
FEWEST_CHARACTERS = 200  # a page number or a title says too little of a book's script
READS_AT_ALL = 0.8  # below it, a model is guessing


def sample_lines(lines: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Some of the longer lines, evenly spread."""
    long = [line for line in lines if line.size and line.shape[1] >= SHORTEST_LINE * len(line)]
    long = sorted(long, key=lambda line: len(line) / line.shape[1])[: max(SAMPLES, len(long) // 2)]
    return list(evenly(long, SAMPLES))


def is_well_read(lines: Sequence[Line]) -> bool:
    """If the built-in model has read them so, no other need be tried."""
    characters = sum(len(line.text) for line in lines)
    right = sum(len(line.text) * (line.confidence or 0) for line in lines)
    return characters >= FEWEST_CHARACTERS and right >= READS_WELL * characters


def looks_latin(lines: Sequence[np.ndarray]) -> bool:
    return not lines or _trial(BUILT_IN, lines)[0] >= READS_WELL or script_chances(lines)[LATIN] >= CLEAR_SHARE


def best_model(lines: Sequence[np.ndarray]) -> str:
    """For a sample of clean lines: the built-in model, unless their script is another."""
    if looks_latin(lines):
        return BUILT_IN
    chances = script_chances(lines)
    chances[max(HAN, JAPANESE, key=chances.__getitem__)] += min(chances[HAN], chances[JAPANESE])
    script = max(chances, key=chances.__getitem__)
    is_clear = script is not LATIN and chances[script] >= CLEAR_SHARE
    trials = list(_trials(script, lines))
    confidence, _, model = max(trials, default=(0, None, ""), key=lambda trial: trial[0])
    if confidence >= READS_AT_ALL or (is_clear and any(read is script for _, read, _ in trials)):
        return model
    if is_clear:
        usual, *others = script.models.split()
        raise InputError(
            f"The text seems to be in {script.name} script, for which no model is installed. {install_advice(usual)} "
            + (f"For other languages there are {', '.join(others)} and more. " if others else "")
            + f"If the script is Latin after all, name the model {BUILT_IN}."
        )
    return BUILT_IN


def _trials(script: Script, lines: Sequence[np.ndarray]) -> Iterator[tuple[float, Script | None, str]]:
    """Of the installed models for this script, and those for scripts that we cannot tell by their look."""
    wanted = {None, script, *((HAN, JAPANESE) if script in (HAN, JAPANESE) else ())} - {LATIN}
    for model in _installed():
        with suppress(InputError):  # a damaged model is reported when it is asked for
            letters = letter_counts("".join(model_alphabet(model)))
            if sum(letters[each] for each in wanted) > LEAST_LETTERS * letters.total():
                confidence, text = _trial(model, lines)
                read = letter_counts(text)
                if 2 * sum(read[each] for each in wanted) > read.total():
                    yield confidence, None if 2 * read[None] > read.total() else script, model


def _installed() -> list[str]:
    """By names that hold in any working directory."""
    tesseract = [name for name in sorted(installed_models()) if not name.endswith("_vert")]
    return [*(name for name in tesseract if find_traineddata(name).parent != Path()), *installed_checkpoints()]


def _trial(model: str, lines: Sequence[np.ndarray]) -> tuple[float, str]:
    """The mean confidence, by the length of the lines, and the text."""
    engine = load_engine("auto", model).suited_to(lines)
    readings = [engine.read(line) for line in lines]
    means = [np.mean([symbol.confidence for symbol in symbols] or [0]) for symbols in readings]
    lengths = [line.shape[1] / len(line) for line in lines]
    return float(np.average(means, weights=lengths)), " ".join(map(text_of, readings))
