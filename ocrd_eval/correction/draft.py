"""A text on its way through the stages, which remembers the token that each character came from."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import ranges
from ocrd_eval.correction.edits import Edits
from ocrd_eval.correction.text import PAGE_END, SPACE, HashedText, Spans

NOWHERE = -1
_LINE_END = re.compile("[\n\v]")


@dataclass(frozen=True)
class Draft:
    text: HashedText
    origins: Array  # for each character, a token of the first text; NOWHERE for blanks and what was put among them
    confidences: Array  # for each token of the first text, that all edits to it were right

    @classmethod
    def of(cls, text: HashedText) -> Draft:
        origins = np.full(len(text), NOWHERE)
        tokens, positions = ranges(*text.tokens)
        origins[positions] = tokens
        return cls(text, origins, np.ones(len(text.tokens.starts)))

    def edited(self, edits: Edits, chances: Array) -> Draft:
        """With edits made that are in order and do not overlap."""
        kept = Spans(np.append(0, edits.spans.ends), np.append(edits.spans.starts, len(self.text)))
        targets = [*map(_with_line_end, edits.sources, edits.targets), ""]
        string = "".join(map(str.__add__, self.text.strings(*kept), targets))
        text = HashedText(string.split("\f")[1:-1], self.text.documents)
        text, origins = _single_separators(text, self._origins_after(edits))
        text.revisions = self.text.revisions + np.bincount(edits.pages, minlength=len(text.revisions))
        return Draft(text, origins, self._confidences_after(edits, chances))

    def groups(self) -> tuple[Spans, Spans]:
        """Ranges of the first text's tokens, less the dropped ones, and the ranges that they have become."""
        text, tokens = self.text, self.text.tokens
        lasts = np.maximum.reduceat(self.origins, tokens.starts)
        firsts = np.minimum.reduceat(
            np.where(self.origins == NOWHERE, len(self.confidences), self.origins), tokens.starts
        )
        # A token that is wholly new goes with the next one on its line, or else with the one before.
        for new in np.flatnonzero((lasts == NOWHERE) & (text.kinds[tokens.ends] == SPACE))[::-1].tolist():
            firsts[new] = lasts[new] = firsts[new + 1] if lasts[new + 1] != NOWHERE else NOWHERE
        for new in np.flatnonzero((lasts == NOWHERE) & (text.kinds[tokens.starts - 1] != PAGE_END)).tolist():
            firsts[new] = lasts[new] = lasts[new - 1]
        placed = np.flatnonzero(lasts != NOWHERE)
        firsts, lasts = firsts[placed], lasts[placed]
        begins = np.flatnonzero(firsts > np.append(NOWHERE, lasts)[:-1])
        ends = np.append(begins, len(placed))[1:] - 1
        return Spans(firsts[begins], lasts[ends] + 1), Spans(placed[begins], placed[ends] + 1)

    def _origins_after(self, edits: Edits) -> Array:
        owners, positions = ranges(*edits.removed)
        heirs = np.full(len(edits), NOWHERE)
        np.maximum.at(heirs, owners, self.origins[positions])
        survives = np.ones(len(self.origins), bool)
        survives[positions] = False
        places = np.repeat(edits.removed.starts, edits.added.sizes)
        return np.insert(self.origins, places, np.repeat(heirs, edits.added.sizes))[np.insert(survives, places, True)]

    def _confidences_after(self, edits: Edits, chances: Array) -> Array:
        """An edit counts for the tokens that it removes characters from; failing those, for the nearest ones."""
        within = edits.removed.sum(self.origins != NOWHERE) > 0
        reach = np.where(within, 0, 1)
        owners, positions = ranges(edits.removed.starts - reach, edits.removed.ends + reach)
        owners, tokens = np.unique([owners, self.origins[positions]], axis=1)
        confidences = self.confidences.copy()
        np.multiply.at(confidences, tokens[tokens != NOWHERE], chances[owners[tokens != NOWHERE]])
        return confidences


def _with_line_end(source: str, target: str) -> str:
    """Targets know only blanks; later stages still want to see where the line ended."""
    line_end = _LINE_END.search(source)
    if not line_end or " " not in target:
        return target
    blanks = [index for index, character in enumerate(target) if character == " "]
    marks = len(source[: line_end.start()].replace(" ", ""))
    blank = next((index for count, index in enumerate(blanks) if index - count >= marks), blanks[-1])
    return target[:blank] + line_end.group() + target[blank + 1 :]


def _single_separators(text: HashedText, origins: Array) -> tuple[HashedText, Array]:
    """Of separators that have come to stand together, keep the strongest."""
    blank = text.kinds >= SPACE
    positions = np.flatnonzero(blank)
    runs = np.cumsum(~blank)[positions]
    order = np.lexsort((text.kinds[positions], runs))
    weaker = positions[order[:-1][runs[1:] == runs[:-1]]]
    keep = np.ones(len(text), bool)
    keep[weaker[text.kinds[weaker] != PAGE_END]] = False
    origins = np.where(blank, NOWHERE, origins)[keep]
    if keep.all():
        return text, origins
    gone = np.flatnonzero(~keep)
    string = "".join(text.strings(np.append(0, gone + 1), np.append(gone, len(text))))
    return HashedText(string.split("\f")[1:-1], text.documents), origins
