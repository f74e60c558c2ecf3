"""What a ranker gets to know about each edit. Stored rankers depend on the order and meaning of the columns."""

from __future__ import annotations

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine
from ocrd_eval.correction.edits import Columns, Edits
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.layout import describe_places
from ocrd_eval.correction.record import Record, situations
from ocrd_eval.correction.wording import describe_spelling, describe_wording

_HUNCH = 0.4  # the share of right edits in its record, from which an edit hints at a mistake


def _known(rates: Array) -> Array:
    return np.fmax(rates, 0)  # 0 for NaN


def _company(edits: Edits, rules: Array, columns: Columns) -> Columns:
    """How an edit compares with its rivals, and how its like fare elsewhere on the page and in the document."""
    text = edits.text
    score = columns["word gain"] - edits.priors
    weights = np.exp(score.clip(-30, 30))
    share = weights / (1 + np.bincount(edits.rivals, weights)[edits.rivals])
    company = {"score": score, "share": share, "rivals": np.bincount(edits.rivals)[edits.rivals]}
    hunch = (share + _known(columns["rule 2 2: rate"])) / 2
    for name, scope in ("page", edits.pages), ("document", edits.documents):
        groups = np.unique(combine(rules, scope), return_inverse=True)[1]
        others, support = np.bincount(groups)[groups] - 1, np.bincount(groups, hunch)[groups] - hunch
        company |= {
            f"{name} support": support.round(4),
            f"{name} support rate": ((support + 0.02) / (others + 1)).round(4),
        }
    documents = np.repeat(text.documents, text.pages.sizes + 1)
    characters = CountTable.of(combine(text.codes[1:], documents))
    sizes = np.bincount(documents)[edits.documents]
    removed, added = text.codes[edits.removed.starts], edits.target_text.codes[np.maximum(edits.added.ends - 1, 0)]
    for name, codes in ("removed", removed), ("added", added):
        company[f"{name} character rate"] = characters[combine(codes, edits.documents)] / sizes
    return company


def _condition(edits: Edits, language: Lexicon, hunches: Array) -> Columns:
    """How far each page and document looks like OCR, rather than like true text."""
    text = edits.text
    cased, word_pages = text.cased_keys, text.word_pages
    balances = np.log((language["cased"][cased] + 0.5) / (language["read"][cased] + 0.5))

    def by_page(pages: Array, values: Array | None = None) -> Array:
        return np.bincount(pages, values, len(text.documents))

    words = by_page(word_pages) + 1
    totals = {
        "revisions": text.revisions,
        "hunches": by_page(edits.pages, hunches * (hunches > _HUNCH)),
        "words of the truth": by_page(word_pages, balances > 1),
        "words of the OCR": by_page(word_pages, balances < -1),
    }
    columns = {}
    for name, total in totals.items():
        documents = np.bincount(text.documents, total) / np.bincount(text.documents, words)
        columns[f"page {name}"] = (total / words)[edits.pages]
        columns[f"document {name}"] = documents[edits.documents]
    return columns


def describe(edits: Edits, language: Lexicon, record: Record) -> Columns:
    phrases, costs = language.phrases(edits.text), language.character_costs(edits.text)
    keys = situations(edits)
    columns = {"kind": edits.kinds, "prior": edits.priors} | record.describe(keys)
    columns |= describe_wording(edits, language, phrases) | describe_spelling(edits, language, costs)
    columns |= _condition(edits, language, _known(columns["rule 1 1: rate"]))
    return columns | _company(edits, keys["rule"], columns) | describe_places(edits, phrases.words, costs)


def as_matrix(columns: Columns) -> Array:
    return np.array(list(columns.values()), np.float32).T
