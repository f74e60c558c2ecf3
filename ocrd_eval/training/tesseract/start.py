"""Choosing the model to start from, and fitting its outputs to the ground truth's characters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from ocrd_eval.align import differences, edit_path
from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.tesseract.load import load
from ocrd_eval.engines.tesseract.lookup import SUFFIX, model_folders
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.parallel import Progress, unwatched
from ocrd_eval.training.judging import TRIAL_LINES, count_errors
from ocrd_eval.training.lines import TrainingLine
from ocrd_eval.training.tesseract.alphabet import Unicharset
from ocrd_eval.training.tesseract.model import Trainable

COMPARED_LINES = 40  # lines with a character that suffice to see what it is taken for


class StartCandidate(NamedTuple):
    path: Path
    counts: Counts


def try_installed(
    lines: Sequence[TrainingLine], without: Path | None = None, progress: Progress = unwatched
) -> list[StartCandidate]:
    """The installed models that can be trained, best first. Those in the current folder are earlier attempts."""
    real = [line for line in lines if not line.is_generated] or lines
    sample = Random(0).sample(real, min(len(real), TRIAL_LINES))
    folders = [folder for folder in model_folders() if folder != Path()]
    found = {path.resolve() for folder in folders for path in folder.glob(f"*{SUFFIX}")}
    paths = sorted(found - {without and without.resolve()})
    trials = []
    for done, path in enumerate(paths, 1):
        with suppress(InputError, OSError):  # such as osd, which has no network
            trials.append(StartCandidate(path, count_errors(load(str(path), "onnx", cache=False), sample)))
        progress(done, len(paths))
    if not trials:
        raise InputError("No Tesseract model is installed. Install one, or give the path of one with --start.")
    return sorted(trials, key=lambda trial: trial.counts.errors)


class ExtendedModel(NamedTuple):
    model: Trainable
    unused_outputs: list[int]  # outputs that the lines do not have, and that no new character replaces


def extend(model: Trainable, engine: Engine, lines: Sequence[TrainingLine], added: list[str]) -> ExtendedModel:
    """A new character begins as a blend of the old ones that `engine` takes it for."""
    old, rows = model.alphabet, model.weights[-1]
    written = {character for line in lines for character in old.split(line.text)}
    mistaken_for: dict[str, Counter[str]] = defaultdict(Counter)
    for truths, readings in _confusions(old, engine, lines, added):
        for truth in truths:
            mistaken_for[truth].update(reading for reading in readings if reading in old.ids)
    new_rows = [_first_row(rows, old, mistaken_for[character], written) for character in added]
    alphabet = old.extended(added)
    involved = written | {nearest for character in added for nearest, _ in mistaken_for[character].most_common(1)}
    busy = {model.layout.blank, *(code for character in involved for code in alphabet.spelling(character))}
    extended = replace(model, alphabet=alphabet, weights=[*model.weights[:-1], np.vstack([rows, *new_rows])])
    return ExtendedModel(extended, sorted(set(range(len(rows))) - busy))


def _confusions(
    alphabet: Unicharset, engine: Engine, lines: Sequence[TrainingLine], added: list[str]
) -> Iterator[tuple[list[str], list[str]]]:
    wanted = Counter(dict.fromkeys(added, COMPARED_LINES))
    for line in Random(0).sample(lines, len(lines)):
        truth = alphabet.split(line.text)
        if any(wanted[character] > 0 for character in truth):
            wanted.subtract(set(truth))
            reading = [symbol.text for symbol in sorted(engine.read(line.image), key=lambda symbol: symbol.left)]
            for start, end, read_start, read_end in differences(edit_path(truth, reading)):
                yield truth[start:end], reading[read_start:read_end]


def _first_row(rows: np.ndarray, alphabet: Unicharset, likenesses: Counter[str], written: set[str]) -> np.ndarray:
    if not likenesses:
        return rows.mean(axis=0)
    alike = rows[[alphabet.spelling(character)[-1] for character in likenesses]]
    row = np.average(alike, axis=0, weights=list(likenesses.values())).astype(rows.dtype)
    [(nearest, _)] = likenesses.most_common(1)
    row[-1] += -1 if nearest in written else 1  # the bias: it takes over from a character that the lines do not use
    return row
