"""What a ranker gets to know about each edit, as columns of numbers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correct.counts import Counts, combine
from ocrd_eval.correct.edits import Edits
from ocrd_eval.correct.language import CHARACTER_ORDER, Language, Phrases, mark_keys
from ocrd_eval.correct.layout import describe_places
from ocrd_eval.correct.text import BLANK_LINE, DIGIT, LINE_END, QUOTE, SPACE, UPPER, Spans, Text

Columns = dict[str, Array]
_REACH = 48  # characters of context, at most
_STEM = 5


def situations(edits: Edits) -> Columns:
    """Hashes of each edit in contexts of several kinds, by which its record in training is looked up."""
    text, (starts, ends) = edits.text, edits.removed
    broken = edits.spans.sum(text.kinds >= LINE_END) > 0
    rule = combine(text.hash(starts, ends), edits.target_text.hash(*edits.added), edits.kinds, broken)
    whole = combine(text.hash(*edits.spans), edits.target_text.hash(*edits.target_text.pages), broken)
    page = text.pages.pick(edits.pages)

    def around(left: int, right: int) -> Array:
        return text.hash(np.maximum(starts - left, page.starts - 1), np.minimum(ends + right, page.ends + 1))

    def word(indices: Array, present: Array) -> Array:
        return np.append(text.cased_keys, np.uint64(0))[indices] * present

    before = text.words.ends.searchsorted(edits.spans.starts, "right") - 1
    after = text.words.starts.searchsorted(edits.spans.ends)
    before_key = word(before, before >= text.words.starts.searchsorted(page.starts))
    after_key = word(after, after < text.words.starts.searchsorted(page.ends))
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

    tried: Counts
    right: Counts

    def describe(self, keys: Columns) -> Columns:
        asked = np.concatenate(list(keys.values()))
        tried, right = (counts[asked].reshape(len(keys), -1) for counts in self)
        rates = np.where(tried > 0, (right + 0.05) / (tried + 0.5), np.nan)
        return {
            f"{name}: {figure}": values[row]
            for row, name in enumerate(keys)
            for figure, values in (("tried", tried), ("rate", rates))
        }


class _Reader:
    """Describes how spans read: in the text as it is, or in previews of the edits."""

    def __init__(self, edits: Edits, language: Language) -> None:
        text = edits.text
        self.language = language
        self.documents = text.documents[edits.pages]
        documents = text.documents[text.page_at(text.words.starts)]
        self.own_words = Counts.of(combine(text.word_keys, documents))
        self.own_stems = Counts.of(combine(_stem_keys(text, text.words), documents))

    def describe(self, text: Text, phrases: Phrases, spans: Spans) -> Columns:
        first, stop = _touched(text, spans)
        page_stop = text.words.starts.searchsorted(text.pages.ends[text.page_at(spans.starts)])
        columns = {"words": stop - first, "cost": Spans(first, np.minimum(stop + 2, page_stop)).sum(phrases.costs)}
        for name, indices in ("first", first), ("last", stop - 1), ("next", stop):
            inside = indices < (page_stop if name == "next" else np.where(stop > first, stop, -1))
            indices = np.where(inside, indices, -1)
            for table in "words", "bigrams", "trigrams":
                columns[f"{name} {table}"] = np.append(getattr(phrases, table), np.nan)[indices]
            if name != "next":
                word = Spans(np.append(text.words.starts, 1)[indices], np.append(text.words.ends, 1)[indices])
                columns |= {f"{name} {key}": values for key, values in self._word(text, word).items()}
        return columns

    def _word(self, text: Text, word: Spans) -> Columns:
        key, cased = text.hash(*word, folded=True), text.hash(*word)
        tables = self.language
        count, true = tables["words"][key] + 1, tables["cased"][cased]
        before, after = mark_keys(text, *word)
        return {
            "size": word.sizes,
            "kind": text.kinds.take(word.starts, mode="clip") + 10 * (word.sum(text.kinds == UPPER) > 1),
            "case share": (true + 0.5) / count,
            "true per read": (true + 0.5) / (tables["read"][cased] + 0.5),
            "stem": tables["stems"][text.hash(word.starts, np.maximum(word.ends - 2, word.starts), folded=True)],
            "mark before": (tables["marks"][before] + 0.1) / (true + 1),
            "mark after": (tables["marks"][after] + 0.1) / count,
            "own": self.own_words[combine(key, self.documents)],
            "own stem": self.own_stems[combine(_stem_keys(text, word), self.documents)],
        }


def _stem_keys(text: Text, words: Spans) -> Array:
    return text.hash(words.starts, np.minimum(words.ends, words.starts + _STEM), folded=True)


def _touched(text: Text, spans: Spans) -> Spans:
    """The range of words that lie in each span or border on it."""
    return Spans(text.words.ends.searchsorted(spans.starts), text.words.starts.searchsorted(spans.ends, "right"))


def _reach(edits: Edits, starts: Array, ends: Array) -> Spans:
    """Spans around edits, held to the page and to a bounded size."""
    page = edits.text.pages.pick(edits.pages)
    return Spans(
        np.clip(starts, np.maximum(page.starts, edits.spans.starts - _REACH), edits.spans.starts),
        np.clip(ends, edits.spans.ends, np.minimum(page.ends, edits.spans.ends + _REACH)),
    )


def _wording(edits: Edits, language: Language, phrases: Phrases) -> Columns:
    text = edits.text
    first, stop = _touched(text, edits.spans)
    starts, ends = np.pad(text.words.starts, (2, 0)), np.pad(text.words.ends, (0, 2), constant_values=len(text))
    previews, targets = edits.previews(_reach(edits, starts[first], ends[stop + 1]))
    reader = _Reader(edits, language)
    old, new = (
        reader.describe(text, phrases, edits.spans),
        reader.describe(previews, language.phrases(previews), targets),
    )
    misread = language["misread"][combine(_first_word(text, edits.spans), _first_word(previews, targets))]
    return {
        **{f"old {name}": values for name, values in old.items() if name != "next words"},
        **{f"new {name}": values for name, values in new.items()},
        "word gain": old["cost"] - new["cost"],
        "misread": misread,
        "misread share": misread / (language["read"][_first_word(text, edits.spans)] + 1),
        **{
            f"{name} gain": (new[name] + 1e-4) / (old[name] + 1e-4)
            for name in ("first words", "first mark after", "last mark before")
        },
        "own gain": (new["first own"] + 0.5) / (old["first own"] + 0.5),
    }


def _first_word(text: Text, spans: Spans) -> Array:
    first, stop = _touched(text, spans)
    return np.append(text.cased_keys, np.uint64(0))[np.where(stop > first, first, -1)]


def _spelling(edits: Edits, language: Language, costs: Array) -> Columns:
    text, removed = edits.text, edits.removed
    context = CHARACTER_ORDER - 1
    around = _reach(edits, removed.starts - context, removed.ends + context)
    previews, targets = edits.previews(around)
    old = Spans(removed.starts, around.ends + 1).sum(costs)
    new = Spans(targets.starts + edits.margins[0], previews.pages.ends + 1).sum(language.character_costs(previews))
    added_kinds = edits.target_text.kinds
    return {
        "old spelling": old / (around.ends + 1 - removed.starts),
        "new spelling": new / (previews.pages.ends + 1 - targets.starts - edits.margins[0]),
        "spelling gain": old - new,
        "size": edits.spans.sizes,
        "removed": removed.sizes,
        "added": edits.added.sizes,
        "removed letters": removed.sum(text.kinds <= UPPER),
        "removed digits": removed.sum(text.kinds == DIGIT),
        "added letters": edits.added.sum(added_kinds <= UPPER),
        "added blanks": edits.added.sum(added_kinds >= SPACE) - removed.sum(text.kinds >= SPACE),
        "kind before": text.kinds[removed.starts - 1],
        "kind after": text.kinds[removed.ends],
        "line ends": edits.spans.sum(np.maximum(text.kinds, SPACE) - SPACE),
    }


def _company(edits: Edits, rules: Array, columns: Columns) -> Columns:
    """How an edit compares with its rivals, and how its like fare elsewhere on the page and in the document."""
    text = edits.text
    score = columns["word gain"] - edits.priors
    weights = np.exp(np.clip(score, -30, 30))
    share = weights / (1 + np.bincount(edits.rivals, weights)[edits.rivals])
    company = {"score": score, "share": share, "rivals": np.bincount(edits.rivals)[edits.rivals]}
    hunch = (share + np.nan_to_num(columns["rule 2 2: rate"])) / 2
    for name, scope in ("page", edits.pages), ("document", text.documents[edits.pages]):
        groups = np.unique(combine(rules, scope), return_inverse=True)[1]
        others, support = np.bincount(groups)[groups] - 1, np.bincount(groups, hunch)[groups] - hunch
        company |= {
            f"{name} support": support.round(4),
            f"{name} support rate": ((support + 0.02) / (others + 1)).round(4),
        }
    documents = np.repeat(text.documents, text.pages.sizes + 1)
    characters = Counts.of(combine(text.codes[1:], documents))
    sizes = np.bincount(documents)[text.documents[edits.pages]]
    removed, added = text.codes[edits.removed.starts], edits.target_text.codes[np.maximum(edits.added.ends - 1, 0)]
    for name, codes in ("removed", removed), ("added", added):
        company[f"{name} character rate"] = characters[combine(codes, text.documents[edits.pages])] / sizes
    return company


def _condition(edits: Edits, language: Language, hunches: Array) -> Columns:
    """How far each page and document looks like OCR, rather than like true text."""
    text = edits.text
    cased, word_pages = text.cased_keys, text.page_at(text.words.starts)
    balances = np.log((language["cased"][cased] + 0.5) / (language["read"][cased] + 0.5))

    def by_page(pages: Array, values: Array | None = None) -> Array:
        return np.bincount(pages, values, len(text.documents))

    words = by_page(word_pages) + 1
    totals = {
        "revisions": text.revisions,
        "hunches": by_page(edits.pages, hunches * (hunches > 0.4)),
        "words of the truth": by_page(word_pages, balances > 1),
        "words of the OCR": by_page(word_pages, balances < -1),
    }
    columns = {}
    for name, total in totals.items():
        documents = np.bincount(text.documents, total) / np.bincount(text.documents, words)
        columns[f"page {name}"] = (total / words)[edits.pages]
        columns[f"document {name}"] = documents[text.documents[edits.pages]]
    return columns


def describe(edits: Edits, language: Language, record: Record) -> Columns:
    phrases, costs = language.phrases(edits.text), language.character_costs(edits.text)
    keys = situations(edits)
    columns = {"kind": edits.kinds, "prior": edits.priors} | record.describe(keys)
    columns |= _wording(edits, language, phrases) | _spelling(edits, language, costs)
    columns |= _condition(edits, language, np.nan_to_num(columns["rule 1 1: rate"]))
    return columns | _company(edits, keys["rule"], columns) | describe_places(edits, phrases.words, costs)


def as_matrix(columns: Columns) -> Array:
    return np.array(list(columns.values()), np.float32).T
