"""How well an engine reads lines whose text is known."""

from __future__ import annotations

from collections.abc import Iterable

from ocrd_eval.align import edit_path, graphemes
from ocrd_eval.engines.base import Engine, text_of
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.training.lines import TrainingLine


def line_errors(engine: Engine, line: TrainingLine) -> Counts:
    return Counts.along(edit_path(graphemes(line.text), graphemes(text_of(engine.read(line.image)))))


def count_errors(engine: Engine, lines: Iterable[TrainingLine]) -> Counts:
    return Counts.sum(line_errors(engine, line) for line in lines)
