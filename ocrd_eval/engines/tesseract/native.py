"""Tesseract models in libtesseract, through tesserocr."""

from __future__ import annotations

import os
from collections.abc import Sequence
from math import exp
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np

from ocrd_eval.engines.base import UNSPACED, Symbol
from ocrd_eval.engines.bidi import reorder
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.lines import tightened

DIRECTION_MARKS = "\u200e\u200f"


class NativeReader:
    runtime = "native"

    def __init__(self, models: Sequence[Model], variables: dict[str, str], dictionaries: bool) -> None:
        os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # pages run in parallel instead
        import tesserocr

        self._tesserocr, self._tight = tesserocr, any(model.reads_tight_lines for model in models)
        self._lock = Lock()  # threads share a loaded engine, and libtesseract keeps the image in it
        paths = [model.path for model in models]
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
        image = tightened(image) if self._tight else image
        height, width = image.shape
        with self._lock:
            self._api.SetImageBytes(image.tobytes(), width, height, 1, width)
            self._api.Recognize()
            words = self._words()
        symbols: list[Symbol] = []
        for word, spaced in words:
            if symbols and (spaced or not UNSPACED.search(symbols[-1].text + word[0].text)):
                symbols.append(Symbol(" ", word[0].left, word[0].left, 1.0))
            symbols += _spread(word)
        return symbols

    def _words(self) -> list[tuple[list[Symbol], bool]]:
        """Each word's symbols, all with the word's extent, and whether the network saw a space on its left."""
        level, results = self._tesserocr.RIL, self._api.GetIterator()
        words: list[tuple[list[Symbol], bool]] = []
        for result in self._tesserocr.iterate_level(results, level.SYMBOL) if results else ():
            if not result.Empty(level.SYMBOL):
                if not words or result.IsAtBeginningOf(level.WORD):
                    words.append(([], bool(result.BlanksBeforeWord())))
                    left, _, right, _ = result.BoundingBox(level.WORD)
                    listed = result.WordIsFromDictionary() or result.WordIsNumeric()
                if text := result.GetUTF8Text(level.SYMBOL).strip().strip(DIRECTION_MARKS):
                    words[-1][0].append(
                        Symbol(text, left, right, _probability(result.Confidence(level.SYMBOL), listed))
                    )
        return [(word, spaced) for word, spaced in words if word]


def _spread(word: list[Symbol]) -> list[Symbol]:
    """Even shares of the word are a better guess than libtesseract's boxes for symbols."""
    left, width = word[0].left, (word[0].right - word[0].left) / len(word)
    places = {index: left + (place + 0.5) * width for place, (index, _) in enumerate(reorder([s.text for s in word]))}
    return [symbol._replace(left=places[index], right=places[index]) for index, symbol in enumerate(word)]


def _probability(confidence: float, listed: bool) -> float:
    """A symbol's confidence is 100 + 5 (ln p - 0.085), with a further factor in words that no dictionary lists."""
    return min(1.0, exp((confidence - 100) / 5 / (1 if listed else 2.25) + 0.085))
