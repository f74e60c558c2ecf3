"""Training Calamari models with Calamari's own trainer: from scratch or from checkpoints, one or a cross-fold set."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import bidirectional

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.bidi import RIGHT_TO_LEFT, to_logical
from ocrd_eval.engines.calamari.checkpoint import Checkpoint, read_checkpoint
from ocrd_eval.engines.calamari.engine import Calamari
from ocrd_eval.engines.calamari.lookup import SUFFIX, find_checkpoints
from ocrd_eval.engines.calamari.native import require_calamari
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.files import digest
from ocrd_eval.imaging.load import save_png
from ocrd_eval.training.judging import Verdict, count_errors, hold_out
from ocrd_eval.training.lines import Skipped, TrainingLine, fingerprint

SHORTEST_EPOCH = 300  # lines; saving a model takes as long as learning from a hundred
EPOCH_DONE = re.compile(r"Results of epoch +(\d+) .* val_CER: ([\d.]+)")
LINE_REFUSED = re.compile(r"Invalid line \((.*)\) \(id=(\d+)\)")
PLAIN_RUN = [
    *("--train.batch_size", "1", "--val.batch_size", "1"),  # the padding in a batch would change what it learns
    *("--train.num_processes", "1", "--val.num_processes", "1"),
    *("--data.pre_proc.run_parallel", "False", "--data.post_proc.run_parallel", "False"),
    *("--trainer.progress_bar_mode", "0", "--trainer.progress_bar", "False"),
]


@dataclass(frozen=True)
class Recipe:
    starts: Sequence[Checkpoint] = ()  # folds take them in turn
    folds: int = 1
    epochs: int = 100  # at most
    arguments: Sequence[str] = ()  # for calamari-train; they win over ours


class Epoch(NamedTuple):
    fold: int
    number: int
    rate: float  # of errors on the fold's validation lines, by Calamari's count


def prepare(start: str | None, output: Path) -> list[Checkpoint]:
    """Check what can be checked before the lines are cut, and give the checkpoints to start from."""
    starts = [read_checkpoint(path) for path in find_checkpoints(start)] if start else []
    if any(output.glob(f"*{SUFFIX}")):
        raise InputError(f"{output} holds a model already. Give the new one another folder, or remove the old one.")
    require_calamari("Training")
    return starts


class CalamariTraining:
    """Prepares a run, or takes up an interrupted one. Go through `run`, then `finish`."""

    def __init__(self, lines: Sequence[TrainingLine], recipe: Recipe, output: Path) -> None:
        self.recipe, self.output = recipe, output
        self.lines, self.held_out = hold_out(lines)
        if len(self.lines) < recipe.folds:
            raise InputError(f"{recipe.folds} folds need as many lines to train on; there are {len(self.lines)}.")
        self._numbered = [*self.lines, *self.held_out]
        self._before = self._errors(recipe.starts) if recipe.starts else None
        key = digest(fingerprint(lines), str(recipe.folds), *recipe.arguments, *(start.hash for start in recipe.starts))
        self._work = output / f".training-{key}-{recipe.epochs}"
        self.resumes = self._work.exists()
        self._texts = [_left_to_right(line.text) for line in self._numbered]
        self._write_lines()

    def run(self) -> Iterator[Epoch | Skipped]:
        refused = set()
        for fold in range(self.recipe.folds):
            done = self._work / f"{fold}.done"
            for message in () if done.exists() else _call_calamari(self._job(fold), self._work):
                if match := EPOCH_DONE.search(message):
                    yield Epoch(fold, int(match[1]), float(match[2]))
                elif (match := LINE_REFUSED.search(message)) and match[2] not in refused:
                    refused.add(match[2])
                    yield Skipped(self._numbered[int(match[2])].name, f"Calamari finds it invalid: {match[1]}")
            done.touch()

    def finish(self) -> Verdict:
        best = [self._work / str(fold) / f"best{SUFFIX}" for fold in range(self.recipe.folds)]
        after = self._errors([read_checkpoint(path) for path in best])
        for fold, path in enumerate(best):
            path.with_suffix("").replace(self.output / f"{fold}.ckpt")
            path.replace(self.output / f"{fold}{SUFFIX}")
        shutil.rmtree(self._work)
        return Verdict(self._before, after)

    def _errors(self, checkpoints: Sequence[Checkpoint]) -> Counts:
        return count_errors(Calamari(checkpoints).suited_to([line.image for line in self._numbered]), self.held_out)

    def _write_lines(self) -> None:
        for number, (line, text) in enumerate(zip(self._numbered, self._texts, strict=True)):
            folder = self._work / (f"part{number % self.recipe.folds}" if number < len(self.lines) else "held-out")
            folder.mkdir(parents=True, exist_ok=True)
            save_png(line.image, folder / f"{number}.png")
            (folder / f"{number}.gt.txt").write_text(text, encoding="utf-8")

    def _job(self, fold: int) -> dict[str, Any]:
        """A single model is judged by the held-out lines, a fold by the part that it does not learn from."""
        recipe = self.recipe
        parts = [f"part{number}/*.png" for number in range(recipe.folds)]
        validation = parts.pop(fold) if recipe.folds > 1 else "held-out/*.png"
        epoch = max(SHORTEST_EPOCH, len(self.lines) * len(parts) // recipe.folds)
        arguments = [
            *("--train.images", *parts, "--val.images", validation, "--trainer.random_seed", str(fold + 1)),
            *("--trainer.epochs", str(recipe.epochs), "--trainer.samples_per_epoch", str(epoch), *PLAIN_RUN),
        ]
        start = recipe.starts[fold % len(recipe.starts)] if recipe.starts else None
        if start:
            arguments += ["--data.line_height", str(start.description.preparation.height)]
            for name in ("--data.input_channels", "--train.channels", "--val.channels"):
                arguments += [name, str(start.description.channels)]
        characters = sorted(set("".join(self._texts)))
        return {
            "folder": str(fold),
            "arguments": [*arguments, *recipe.arguments],
            "start": str(start.path.absolute()) if start else None,
            "characters": characters,
            "right_to_left": not RIGHT_TO_LEFT.isdisjoint(map(bidirectional, characters)),
        }


def _left_to_right(text: str) -> str:
    """The reordering that recognition does is its own inverse."""
    return "".join(symbol.text for symbol in to_logical([Symbol(character, 0, 0, 1) for character in text]))


def _call_calamari(job: dict[str, Any], work: Path) -> Iterator[str]:
    """Train one fold, and give the lines of Calamari's log as they come."""
    (work / "job.json").write_text(json.dumps(job), encoding="utf-8")
    command = [sys.executable, "-m", "ocrd_eval.training.calamari_stock", "job.json"]
    environment = {"TF_CPP_MIN_LOG_LEVEL": "2"} | os.environ | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
    log_path, last = work / "calamari.log", ""
    with (
        log_path.open("a", encoding="utf-8") as log,
        subprocess.Popen(
            command, cwd=work, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as process,
    ):
        try:
            for message in process.stdout or ():
                log.write(message)
                last = message.strip() or last
                yield message
            process.wait()
        finally:
            process.kill()
    if process.returncode:
        raise InputError(
            f"Calamari's trainer failed: {last[:300]}\nIts log is {log_path}. "
            f"The same command goes on from the last epoch; remove {work} to start again."
        )
