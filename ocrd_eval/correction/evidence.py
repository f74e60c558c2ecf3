"""What a ranker gets to know about each edit. Stored rankers depend on the order and meaning of the columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine
from ocrd_eval.correction.edits import Columns, Edits
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.layout import describe_places
from ocrd_eval.correction.text import BLANK_LINE, LINE_END, QUOTE
from ocrd_eval.correction.wording import describe_spelling, describe_wording

_HINT = 0.4  # the share of right edits in its record, from which an edit hints at a mistake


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


class EditCounts(NamedTuple):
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


def _known(rates: Array) -> Array:
    return np.fmax(rates, 0)  # 0 for NaN


def _competition(edits: Edits, rules: Array, columns: Columns) -> Columns:
    """How an edit compares with its rivals, and how its like fare elsewhere on the page and in the document."""
    text = edits.text
    score = columns["word gain"] - edits.priors
    weights = np.exp(score.clip(-30, 30))
    share = weights / (1 + np.bincount(edits.rivals, weights)[edits.rivals])
    competition = {"score": score, "share": share, "rivals": np.bincount(edits.rivals)[edits.rivals]}
    hint = (share + _known(columns["rule 2 2: rate"])) / 2
    for name, scope in ("page", edits.pages), ("document", edits.documents):
        groups = np.unique(combine(rules, scope), return_inverse=True)[1]
        others, support = np.bincount(groups)[groups] - 1, np.bincount(groups, hint)[groups] - hint
        competition |= {
            f"{name} support": support.round(4),
            f"{name} support rate": ((support + 0.02) / (others + 1)).round(4),
        }
    documents = np.repeat(text.documents, text.pages.sizes + 1)
    characters = CountTable.of(combine(text.codes[1:], documents))
    sizes = np.bincount(documents)[edits.documents]
    removed, added = text.codes[edits.removed.starts], edits.target_text.codes[np.maximum(edits.added.ends - 1, 0)]
    for name, codes in ("removed", removed), ("added", added):
        competition[f"{name} character rate"] = characters[combine(codes, edits.documents)] / sizes
    return competition


def _condition(edits: Edits, language: Lexicon, hints: Array) -> Columns:
    """How far each page and document looks like OCR, rather than like true text."""
    text = edits.text
    cased, word_pages = text.cased_keys, text.word_pages
    balances = np.log((language["cased"][cased] + 0.5) / (language["read"][cased] + 0.5))

    def by_page(pages: Array, values: Array | None = None) -> Array:
        return np.bincount(pages, values, len(text.documents))

    words = by_page(word_pages) + 1
    totals = {
        "revisions": text.revisions,
        "hints": by_page(edits.pages, hints * (hints > _HINT)),
        "words of the truth": by_page(word_pages, balances > 1),
        "words of the OCR": by_page(word_pages, balances < -1),
    }
    columns = {}
    for name, total in totals.items():
        documents = np.bincount(text.documents, total) / np.bincount(text.documents, words)
        columns[f"page {name}"] = (total / words)[edits.pages]
        columns[f"document {name}"] = documents[edits.documents]
    return columns


def describe(edits: Edits, language: Lexicon, record: EditCounts) -> Columns:
    phrases, costs = language.phrases(edits.text), language.character_costs(edits.text)
    keys = situations(edits)
    columns = {"kind": edits.kinds, "prior": edits.priors} | record.describe(keys)
    columns |= describe_wording(edits, language, phrases) | describe_spelling(edits, language, costs)
    columns |= _condition(edits, language, _known(columns["rule 1 1: rate"]))
    return columns | _competition(edits, keys["rule"], columns) | describe_places(edits, phrases.words, costs)


def as_matrix(columns: Columns) -> Array:
    return np.array(list(columns.values()), np.float32).T
