"""Running the layout network on a view. recipes/layout trains it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ocrd_eval.files import digest
from ocrd_eval.imaging.view import View, paper_level

WEIGHTS = Path(__file__).parents[1] / "models" / "layout.onnx"
KINDS = (
    "paragraph", "heading", "header", "page-number", "footnote", "marginalia", "caption", "catch-word",
    "signature-mark", "cell",
)  # fmt: skip
AREAS = ("paper", "picture", "table", "sideways", "drop-capital", "annotation")
MARK_STEP, MEASURE_STEP, CLASS_STEP = 2, 4, 8  # pixels of the view for one of each output
BEST_LETTER = 10.6  # pixels; the height of a usual letter, in a line of 18
STRIDE = 16  # the sides of the input are multiples of this
MARGIN = 16  # pixels of paper after the image, so that a line can end at its edge


@dataclass(frozen=True)
class Maps:
    """What the network sees on a view. All but the measures are chances."""

    view: View
    cores: np.ndarray  # the middle third of each line
    ends: np.ndarray  # just before and after each line
    rules_across: np.ndarray
    rules_down: np.ndarray
    measures: np.ndarray  # logarithms of the pixels from a line's middle to its top, its bottom and its baseline
    kinds: np.ndarray  # of a line: one plane for each of KINDS, and one for standing on its head
    areas: np.ndarray  # one plane for each of AREAS


def predict(view: View) -> Maps:
    """Lines are seen best at 12 to 24 pixels in height."""
    padding = [(0, MARGIN + -side % STRIDE) for side in view.image.shape]
    image = np.pad(view.image, padding, constant_values=paper_level(view.image))
    marks, measures, kinds, areas = (output[0] for output in _session().run(None, {"input": image[None, None]}))
    return Maps(view, marks[0], marks[1], marks[2], marks[3], measures, kinds, areas)


@cache
def model_hash() -> str:
    return digest(WEIGHTS.read_bytes())


@cache
def _session() -> Any:
    from ocrd_eval.engines.session import CPU, open_session

    return open_session(WEIGHTS.read_bytes(), [CPU], widen=False)
