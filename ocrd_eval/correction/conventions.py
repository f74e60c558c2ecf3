"""Spellings that the training pairs know only as mistakes, though another print may really have them.

If an engine reads `uͤ` as `ü` and no training book has `ü`, the rankers learn that `ü` is always wrong. Raw OCR also
needs many other changes. A document that needs hardly any is taken to mean its `ü`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy import ndarray as Array
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import differences, edit_path, graphemes
from ocrd_eval.correction.findings import Finding
from ocrd_eval.correction.text import HashedText

_FEWEST_OBSERVATIONS = 10
_MOST_IN_TRUTH = 0.1  # of the observations; with more, the pairs themselves show when the reading is right
_HARDLY_ANY = 0.25  # of the usual number of changes
_BENEFIT_OF_DOUBT = 2  # changes; a few lines of raw OCR often need none


@dataclass(frozen=True)
class Convention:
    letters: Mapping[str, str] = field(default_factory=dict)  # a rival letter, and what the truth has in its place
    usual_changes: float = 0.0  # the share of the OCR's tokens that correction changes in other ways

    @classmethod
    def learned(
        cls, pairs: Iterable[tuple[str, str]], read: Sequence[HashedText], revised: Sequence[HashedText]
    ) -> Convention:
        """From pages of truth and OCR, and from texts before and after their correction."""
        convention = cls(_rival_letters(pairs))
        if not convention.letters:
            return convention
        changes = sum(sum(convention._other_changes(old, new)) for old, new in zip(read, revised, strict=True))
        return replace(convention, usual_changes=changes / sum(len(text.tokens.starts) for text in read))

    def rival_pages(self, read: HashedText, revised: HashedText) -> list[int]:
        """The pages whose document is written in the rival letters and means them."""

        def by_document(values: list[int]) -> Array:
            return np.bincount(read.documents, values)[read.documents]

        pages = read.page_strings
        in_rivals = by_document([self._lead_of_rivals(page) for page in pages]) > 0
        if not in_rivals.any():
            return []
        expected = self.usual_changes * by_document([len(page.split()) for page in pages])
        changes = by_document(self._other_changes(read, revised))
        return np.flatnonzero(in_rivals & (changes + _BENEFIT_OF_DOUBT < _HARDLY_ANY * expected)).tolist()

    def as_trained(self, text: HashedText, pages: list[int]) -> HashedText:
        """Some pages of a text, with the truth's letters in place of their rivals."""
        table = str.maketrans(dict(self.letters))
        documents = np.unique(text.documents[pages], return_inverse=True)[1]
        return HashedText(
            [page.translate(table) for page in text.strings(*text.pages.pick(np.array(pages)))], documents
        )

    def suggesting_rivals(self, finding: Finding) -> Finding:
        suggestions = [reading._replace(text=self._in_rivals(reading.text)) for reading in finding.suggestions]
        return finding._replace(suggestions=suggestions)

    def _in_rivals(self, text: str) -> str:
        for rival, letter in self.letters.items():
            text = text.replace(letter, rival)
        return text

    def _lead_of_rivals(self, page: str) -> int:
        return sum(page.count(rival) - page.count(letter) for rival, letter in self.letters.items())

    def _other_changes(self, read: HashedText, revised: HashedText) -> list[int]:
        old, new = ([self._in_rivals(page).split() for page in text.page_strings] for text in (read, revised))
        return list(map(Levenshtein.distance, old, new))


def _rival_letters(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Letters that the truth lacks, and that are the usual reading of one that it has."""
    written: Counter[str] = Counter()
    misread: Counter[tuple[str, str]] = Counter()
    for truth, ocr in pairs:
        true, read = graphemes(truth), graphemes(ocr)
        written.update(true)
        for start, end, read_start, read_end in differences(edit_path(true, read)):
            letter, reading = "".join(true[start:end]), "".join(read[read_start:read_end])
            if end - start == len(reading) == 1 and reading.isalpha() and not letter[0].isspace():
                misread[reading, letter] += 1
    letters: dict[str, str] = {}
    for (rival, letter), count in misread.most_common():
        if count >= _FEWEST_OBSERVATIONS and count > written[letter] / 2 and written[rival] <= count * _MOST_IN_TRUTH:
            letters.setdefault(rival, letter)
    return letters
