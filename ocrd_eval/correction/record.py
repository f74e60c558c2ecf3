"""Evidence from training: how often an edit was right in like situations."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine
from ocrd_eval.correction.edits import Columns, Edits
from ocrd_eval.correction.text import BLANK_LINE, LINE_END, QUOTE


def situations(edits: Edits) -> Columns:
    """Hashes of each edit in contexts of several kinds, by which its record in training is looked up."""
    text, (starts, ends) = edits.text, edits.removed
    broken = edits.spans.sum(text.kinds >= LINE_END) > 0
    rule = combine(text.hash(starts, ends), edits.target_text.hash(*edits.added), edits.kinds, broken)
    whole = combine(text.hash(*edits.spans), edits.target_text.hash(*edits.target_text.pages), broken)
    page = text.pages.pick(edits.pages)

    def around(left: int, right: int) -> Array:
        return text.hash(np.maximum(starts - left, page.starts - 1), np.minimum(ends + right, page.ends + 1))

    before = text.words.ends.searchsorted(edits.spans.starts, "right") - 1
    after = text.words.starts.searchsorted(edits.spans.ends)
    before_key = text.cased_keys_at(before, before >= text.page_words.starts[edits.pages])
    after_key = text.cased_keys_at(after, after < text.page_words.ends[edits.pages])
    quotes = np.append(0, np.flatnonzero((text.kinds == QUOTE) | (text.kinds >= BLANK_LINE)))
    sides = text.kinds[starts - 1], text.kinds[ends]
    contexts = {
        "rule": rule,
        "rule between kinds": combine(rule, *sides),
        "rule 1 1": combine(rule, around(1, 1)),
        "rule 2 2": combine(rule, around(2, 2)),
        "rule 4 1": combine(rule, around(4, 1)),
        "rule 1 4": combine(rule, around(1, 4)),
        "rule after quote": combine(rule, text.codes[quotes[quotes.searchsorted(starts) - 1]], sides[1]),
        "whole": combine(whole, text.kinds[edits.spans.ends]),
        "whole after word": combine(whole, before_key),
        "whole before word": combine(whole, after_key),
    }
    return {name: combine(keys, salt) for salt, (name, keys) in enumerate(contexts.items())}


class Record(NamedTuple):
    """How often edits were proposed in each situation, and how often they were right."""

    tried: CountTable
    right: CountTable

    def describe(self, keys: Columns) -> Columns:
        asked = np.array(list(keys.values()))
        tried, right = self.tried[asked], self.right[asked]
        rates = np.where(tried > 0, (right + 0.05) / (tried + 0.5), np.nan)
        return {
            f"{name}: {figure}": values[row]
            for row, name in enumerate(keys)
            for figure, values in (("tried", tried), ("rate", rates))
        }
