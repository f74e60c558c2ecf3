"""Evidence from where an edit is: its token, its line, the lines around, and the page."""

from __future__ import annotations

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable, combine
from ocrd_eval.correction.edits import Columns, Edits
from ocrd_eval.correction.text import DIGIT, LINE_END, UPPER, HashedText, Spans

_SHORTEST_KNOWN = 3  # shorter words are known by chance
_NEARBY = 30  # characters


def known_letters(text: HashedText, frequencies: Array) -> Array:
    """The size of each known word, at its first character."""
    known = np.zeros(len(text), int)
    known[text.words.starts] = text.words.sizes * (text.words.sizes >= _SHORTEST_KNOWN) * (frequencies > 0)
    return known


def describe_places(edits: Edits, frequencies: Array, costs: Array) -> Columns:
    """`frequencies` are those of the text's words, and `costs` those of its characters."""
    text = edits.text
    known = known_letters(text, frequencies)
    page = text.pages.pick(edits.pages)
    starts = np.minimum(edits.spans.starts, np.maximum(page.ends - 1, page.starts))
    line = np.minimum(text.lines.ends.searchsorted(starts), len(text.lines.ends) - 1)
    token = text.tokens.pick(np.minimum(text.tokens.ends.searchsorted(starts), len(text.tokens.ends) - 1))
    nearby = Spans(np.maximum(starts - _NEARBY, page.starts), np.minimum(edits.spans.ends + _NEARBY, page.ends))
    return {
        **{name: values[line] for name, values in _lines(text, known, costs).items()},
        **{name: values[edits.pages] for name, values in _pages(text, known, costs).items()},
        "from line start": starts - text.lines.starts[line],
        "to line end": text.lines.ends[line] - edits.spans.ends,
        "known before": Spans(page.starts, starts).sum(known),
        "known after": Spans(edits.spans.ends, page.ends).sum(known),
        "token spelling": token.sum(costs) / token.sizes,
        "token size": token.sizes,
        "nearby spelling": nearby.sum(costs) / np.maximum(nearby.sizes, 1),
    }


def _lines(text: HashedText, known: Array, costs: Array) -> Columns:
    lines = text.lines
    pages = text.page_at(lines.starts)
    from_top, to_bottom = text.lines_around
    usual = np.bincount(pages, lines.sizes**2)[pages] / np.bincount(pages, lines.sizes)[pages]
    letters = np.zeros(len(text), np.uint64)  # running heads are alike but for their numbers
    letters[text.words.starts] = (text.word_keys >> np.uint64(40)) * (text.kinds[text.words.starts] != DIGIT)
    wording = combine(lines.sum(letters.astype(np.int64)), text.documents[pages])
    columns = {
        "line size": lines.sizes / usual,
        "line known": lines.sum(known) / lines.sizes,
        "line spelling": lines.sum(costs) / lines.sizes,
        "line's end": text.kinds[lines.ends - 1] * 10 + text.kinds[lines.ends],
    }
    numbers = np.arange(len(pages))
    for name, values in list(columns.items()):
        columns[f"previous {name}"] = np.where(from_top > 0, values.take(numbers - 1, mode="clip"), np.nan)
        columns[f"next {name}"] = np.where(to_bottom > 0, values.take(numbers + 1, mode="clip"), np.nan)
    return columns | {
        "from top": from_top,
        "to bottom": to_bottom,
        "line's characters": lines.sizes,
        "line's start": text.kinds[lines.starts],
        "line capitals": lines.sum(text.kinds == UPPER) / lines.sizes,
        "line digits": lines.sum(text.kinds == DIGIT),
        "line repeats": CountTable.of(wording)[wording] * (lines.sum(text.kinds <= UPPER) > 3),
    }


def _pages(text: HashedText, known: Array, costs: Array) -> Columns:
    pages = text.pages
    sizes = np.maximum(pages.sizes, 1)
    return {
        "page known": pages.sum(known) / sizes,
        "page spelling": pages.sum(costs) / sizes,
        "page line size": sizes / (pages.sum(text.kinds >= LINE_END) + 1),
    }
