"""A text aligned with its ground truth: which edits would be right, and which mistakes it shows."""

from __future__ import annotations

import numpy as np
import regex
from numpy import ndarray as Array
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import edit_path
from ocrd_eval.correction.counts import ranges
from ocrd_eval.correction.edits import KEEP, WHOLE_WORDS, Edits
from ocrd_eval.correction.text import SEPARATORS, HashedText, Spans

_BLANKS = str.maketrans(SEPARATORS, " " * len(SEPARATORS))
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\p{Co}]+")
_WRONG = -1
_MARGIN = 3  # matches this close to a difference might as well have been aligned otherwise


class TruthAlignment:
    def __init__(self, text: HashedText, truth: HashedText) -> None:
        self.text, self.truth = text, truth
        self.read, self.true = text.string.translate(_BLANKS), truth.string.translate(_BLANKS)
        blocks = [(0, 0, 1)]
        for start, end, true_start, true_end in np.transpose([*text.pages, *truth.pages]).tolist():
            edits = edit_path(self.read[start:end], self.true[true_start:true_end])
            blocks += [(start + block.a, true_start + block.b, block.size) for block in edits.as_matching_blocks()]
            blocks[-1] = (end, true_end, 1)  # the empty last block becomes the page's end
        starts, true_starts, sizes = np.transpose(blocks)
        self.differences = Spans((starts + sizes)[:-1], starts[1:])
        self.true_differences = Spans((true_starts + sizes)[:-1], true_starts[1:])
        self.places = np.full(len(text), -1)  # in the truth, of the characters that match
        owners, positions = ranges(starts, starts + sizes)
        self.places[positions] = positions + (true_starts - starts)[owners]
        inner = ranges(starts + _MARGIN, starts + sizes - _MARGIN)[1]
        self._anchors = np.union1d(inner, np.append(0, text.pages.ends))

    def judge(self, edits: Edits) -> Array:
        """Whether each edit is right: all of it leads toward the truth, and no rival leads further."""
        first = self._anchors.searchsorted(edits.spans.starts) - 1
        last = self._anchors.searchsorted(edits.spans.ends)
        left, right = self._anchors[first], self._anchors[last]
        flawed = np.flatnonzero(last - first != right - left)
        gains = np.where(edits.kinds == KEEP, 0, _WRONG)
        columns = [left, *edits.spans, right + 1, self.places[left], self.places[right] + 1, edits.kinds]
        for index, row in zip(flawed.tolist(), np.transpose(columns)[flawed].tolist(), strict=True):
            before, start, end, after, true_start, true_end, kind = row
            target, true = edits.targets[index], self.true[true_start:true_end]
            new = f"{self.read[before:start]}{target}{self.read[end:after]}".replace("  ", " ")
            gains[index] = _gain(self.read[before:after], new, true) if _borne_out(kind, target, true) else _WRONG
        best = np.zeros(len(edits), int)
        np.maximum.at(best, edits.rivals, gains)
        return gains == best[edits.rivals]


def _gain(old: str, new: str, true: str) -> int:
    gain = Levenshtein.distance(old, true) - Levenshtein.distance(new, true)
    return gain if gain == Levenshtein.distance(old, new) else _WRONG


def _borne_out(kind: int, target: str, true: str) -> bool:
    """A whole word is either in the truth or wrong, however near it comes."""
    if kind == KEEP:
        return f" {target} " in true
    return kind not in WHOLE_WORDS or set(_WORD.findall(target)) <= set(_WORD.findall(true))
