"""Tesseract models in libtesseract, through tesserocr."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from math import exp
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ocrd_eval.engines.base import UNSPACED, Symbol
from ocrd_eval.errors import InputError

DIRECTION_MARKS = "\u200e\u200f"


class NativeReader:
    runtime = "native"

    def __init__(self, paths: Sequence[Path], variables: dict[str, str], dictionaries: bool) -> None:
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # pages run in parallel instead
        import tesserocr

        self._tesserocr = tesserocr
        defaults = {"invert_threshold": "0", "debug_file": os.devnull}  # the line cutter has turned negatives
        settings = defaults | ({} if dictionaries else {"lstm_use_matrix": "0"}) | variables
        with TemporaryDirectory() as folder:  # libtesseract takes all models from one folder
            names = [f"model{number}" for number in range(len(paths))]
            for name, path in zip(names, paths, strict=True):
                Path(folder, f"{name}.traineddata").symlink_to(path.resolve())
            try:
                self._api = tesserocr.PyTessBaseAPI(folder, "+".join(names), variables=settings)
            except RuntimeError as error:
                raise InputError(f"Tesseract cannot load {' and '.join(map(str, paths))}.") from error
        if "tessedit_pageseg_mode" not in variables:
            self._api.SetPageSegMode(tesserocr.PSM.RAW_LINE)
        elif variables["tessedit_pageseg_mode"].isdigit():
            self._api.SetPageSegMode(int(variables["tessedit_pageseg_mode"]))
        if unknown := [name for name in variables if self._api.GetVariableAsString(name) is None]:
            raise InputError(f"Tesseract has no variable {unknown[0]!r}. `tesseract --print-parameters` lists them.")

    def read(self, image: np.ndarray) -> list[Symbol]:
        height, width = image.shape
        self._api.SetImageBytes(image.tobytes(), width, height, 1, width)
        self._api.Recognize()
        results = self._api.GetIterator()
        return list(self._symbols(results)) if results else []

    def _symbols(self, results: Any) -> Iterator[Symbol]:
        level = self._tesserocr.RIL
        last = ""
        for result in self._tesserocr.iterate_level(results, level.SYMBOL):
            box = None if result.Empty(level.SYMBOL) else result.BoundingBox(level.SYMBOL)
            text = result.GetUTF8Text(level.SYMBOL).strip().strip(DIRECTION_MARKS) if box else ""
            if box and text:
                begins = last and result.IsAtBeginningOf(level.WORD)
                if begins and (result.BlanksBeforeWord() or not UNSPACED.search(last + text)):
                    yield Symbol(" ", box[0], box[0], 1.0)
                last = text
                yield Symbol(text, box[0], box[2], _probability(result.Confidence(level.SYMBOL)))


def _probability(confidence: float) -> float:
    """Tesseract's confidence is 100 + 5 (ln p - 0.085) for a symbol."""
    return min(1.0, exp((confidence - 100) / 5 + 0.085))
