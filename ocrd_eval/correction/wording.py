"""Evidence from the language: how the text reads as it is, and with each edit made."""

from __future__ import annotations

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine, padded
from ocrd_eval.correction.edits import Columns, Edits
from ocrd_eval.correction.language import CHARACTER_ORDER, Lexicon, Phrases, mark_keys
from ocrd_eval.correction.text import DIGIT, SPACE, UPPER, HashedText, Spans

_REACH = 48  # characters of context, at most
_STEM = 5  # characters


class _SpanDescriber:
    """Describes how spans read: in the text as it is, or in previews of the edits."""

    def __init__(self, edits: Edits, language: Lexicon) -> None:
        text = edits.text
        self.language = language
        self.documents = edits.documents
        documents = text.documents[text.word_pages]
        self.own_words = CountTable.of(combine(text.word_keys, documents))
        self.own_stems = CountTable.of(combine(_stem_keys(text, text.words), documents))

    def describe(self, text: HashedText, phrases: Phrases, spans: Spans) -> Columns:
        first, stop = _touched(text, spans)
        page_stop = text.page_words.ends[text.page_at(spans.starts)]
        # Rows for each span's first word, its last and the next; -1 where there is none.
        indices = np.where([stop > first, stop > first, stop < page_stop], [first, stop - 1, stop], -1)
        counts = {table: padded(getattr(phrases, table), np.nan)[indices] for table in ("words", "bigrams", "trigrams")}
        traits = self._traits(text, Spans(*(padded(side, 1)[indices[:2]] for side in text.words)))
        columns = {"words": stop - first, "cost": Spans(first, np.minimum(stop + 2, page_stop)).sum(phrases.costs)}
        of_words = {"first": counts | traits, "last": counts | traits, "next": counts}
        for row, (word, figures) in enumerate(of_words.items()):
            columns |= {f"{word} {name}": values[row] for name, values in figures.items()}
        return columns

    def _traits(self, text: HashedText, word: Spans) -> Columns:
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


def _stem_keys(text: HashedText, words: Spans) -> Array:
    return text.hash(words.starts, np.minimum(words.ends, words.starts + _STEM), folded=True)


def _touched(text: HashedText, spans: Spans) -> Spans:
    """The range of words that lie in each span or border on it."""
    return Spans(text.words.ends.searchsorted(spans.starts), text.words.starts.searchsorted(spans.ends, "right"))


def _reach(edits: Edits, starts: Array, ends: Array) -> Spans:
    """Spans around edits, held to the page and to a bounded size."""
    page = edits.text.pages.pick(edits.pages)
    return Spans(
        starts.clip(np.maximum(page.starts, edits.spans.starts - _REACH), edits.spans.starts),
        ends.clip(edits.spans.ends, np.minimum(page.ends, edits.spans.ends + _REACH)),
    )


def describe_wording(edits: Edits, language: Lexicon, phrases: Phrases) -> Columns:
    text = edits.text
    first, stop = _touched(text, edits.spans)
    starts, ends = np.concatenate([[0, 0], text.words.starts]), np.concatenate([text.words.ends, [len(text)] * 2])
    previews, targets = edits.previews(_reach(edits, starts[first], ends[stop + 1]))  # two more words on each side
    reader = _SpanDescriber(edits, language)
    old = reader.describe(text, phrases, edits.spans)
    new = reader.describe(previews, language.phrases(previews), targets)
    read = _first_word(text, edits.spans)
    misread = language["misread"][combine(read, _first_word(previews, targets))]
    return {
        **{f"old {name}": values for name, values in old.items() if name != "next words"},
        **{f"new {name}": values for name, values in new.items()},
        "word gain": old["cost"] - new["cost"],
        "misread": misread,
        "misread share": misread / (language["read"][read] + 1),
        **{
            f"{name} gain": (new[name] + 1e-4) / (old[name] + 1e-4)
            for name in ("first words", "first mark after", "last mark before")
        },
        "own gain": (new["first own"] + 0.5) / (old["first own"] + 0.5),
    }


def _first_word(text: HashedText, spans: Spans) -> Array:
    first, stop = _touched(text, spans)
    return text.cased_keys_at(first, stop > first)


def describe_spelling(edits: Edits, language: Lexicon, costs: Array) -> Columns:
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
