"""The counters behind the measures. Those of pages, books and saved results simply add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ocrd_eval.evaluation.counts import Record


def _counter() -> Any:
    return field(default_factory=Counter)


@dataclass(eq=False)
class Tallies(Record):
    """All but the confusions are empty without details."""

    confusions: Counter[str] = _counter()  # the true and the misread text, joined by SEPARATOR
    gt_characters: Counter[str] = _counter()
    missed_characters: Counter[str] = _counter()
    ocr_characters: Counter[str] = _counter()
    words: Counter[str] = _counter()
    missed_words: Counter[str] = _counter()
    correct_runs: Counter[int] = _counter()  # by their length in words
    lines: Counter[str] = _counter()
    any_order: Counter[str] = _counter()
    # Errors, characters and type of a page's regions of one type, so that these can be permuted like pages
    regions: Counter[tuple[int, int, str]] = _counter()
    causes: Counter[str] = _counter()
    line_matches: Counter[str] = _counter()
    confidence_errors: Counter[str] = _counter()  # on the pages that have confidences, by level
    # Segments by their confidence in thousandths and their errors
    glyph_confidences: Counter[tuple[int, int]] = _counter()
    word_confidences: Counter[tuple[int, int]] = _counter()
    line_confidences: Counter[tuple[int, int]] = _counter()
    removed_by_rule: Counter[str] = _counter()
    ladder_errors: Counter[str] = _counter()
    ladder_characters: Counter[str] = _counter()
    modernized: Counter[str] = _counter()  # like confusions
    past_limit: Counter[str] = _counter()  # pages, by the measure that was too costly
    # Regions by their type
    true_types: Counter[str] = _counter()
    found_types: Counter[str] = _counter()
    matched_types: Counter[str] = _counter()
    type_confusions: Counter[str] = _counter()  # like confusions

    def add(self, other: "Tallies") -> None:
        own = vars(self)
        for name, tally in vars(other).items():
            if tally:
                own[name].update(tally)
