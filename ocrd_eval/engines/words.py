"""From the symbols of a line to its words and glyphs, for every engine."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain, groupby
from math import prod
from typing import TYPE_CHECKING
from unicodedata import normalize

from ocrd_eval.align import graphemes
from ocrd_eval.document import Glyph, Line, Reading, Word
from ocrd_eval.engines.base import Symbol, text_of
from ocrd_eval.engines.bidi import is_right_to_left
from ocrd_eval.engines.boxes import Extent, InkColumns, outlines

if TYPE_CHECKING:
    import numpy as np

    from ocrd_eval.imaging.lines import LineView

DOUBTFUL = 0.8  # a word of less confidence gets alternatives; for all words they would double the file
LEAST_CHANCE, MOST_ALTERNATIVES = 0.02, 3


def fill_line(line: Line, symbols: Sequence[Symbol], view: LineView, level: str = "word") -> None:
    """Replace the line's text and parts by what was read in `view`, down to `level`.

    The confidence of a word is the chance that all of it is right, that of a line the share that is right.
    """
    line.text = text_of(symbols)
    line.confidence = sum(symbol.confidence for symbol in symbols) / len(symbols) if line.text else None
    line.right_to_left = is_right_to_left(line.text) or (line.right_to_left and not line.text)
    line.alternatives, line.words = (), []
    if not line.text or level not in ("word", "glyph"):
        return
    words = [_clusters(list(run)) for blank, run in groupby(symbols, key=lambda s: not s.text.strip()) if not blank]
    ink = InkColumns(view)
    spans = ink.divide(ink.whole, [_extent(word) for word in words])
    word_points = outlines(ink.boxes(spans), view, [line.points], [0] * len(words))
    for number, (glyphs, points) in enumerate(zip(words, word_points, strict=True), 1):
        text = "".join(glyph.text for glyph in glyphs)
        confidence = prod(glyph.confidence for glyph in glyphs)
        line.words.append(Word(f"{line.id}_w{number}", text, points, confidence, right_to_left=is_right_to_left(text)))
        if level == "word":
            line.words[-1].alternatives = other_words(glyphs)
    if level == "glyph":
        shares = (ink.divide(span, [(g.left, g.right) for g in word]) for span, word in zip(spans, words, strict=True))
        _add_glyphs(line.words, words, ink.boxes(list(chain.from_iterable(shares))), view)


def other_words(glyphs: list[Symbol]) -> Sequence[Reading]:
    """Each differs in one glyph. Those with a blank in them would be two words."""
    if prod(glyph.confidence for glyph in glyphs) >= DOUBTFUL:
        return ()
    others = (other for other in _joined(glyphs).alternatives if (other.confidence or 0) >= LEAST_CHANCE)
    return [other for other in others if other.text and " " not in other.text][:MOST_ALTERNATIVES] or ()


def _extent(symbols: list[Symbol]) -> Extent:
    return min(symbol.left for symbol in symbols), max(symbol.right for symbol in symbols)


def _add_glyphs(words: list[Word], clusters: list[list[Symbol]], boxes: np.ndarray, view: LineView) -> None:
    """`clusters` has those of each word, and `boxes` a row for each cluster of the line."""
    owners = [index for index, own in enumerate(clusters) for _ in own]
    points = iter(outlines(boxes, view, [word.points for word in words], owners))
    for word, own in zip(words, clusters, strict=True):
        word.glyphs = [
            Glyph(f"{word.id}_g{number}", cluster.text, next(points), cluster.confidence, cluster.alternatives)
            for number, cluster in enumerate(own, 1)
        ]


def _clusters(word: list[Symbol]) -> list[Symbol]:
    """Join the symbols that a reader sees as one character, such as a letter and its marks."""
    text = "".join(symbol.text for symbol in word)
    if max(text) < "\u0300":  # where the combining marks begin
        return word
    ends = set(accumulate(map(len, graphemes(text))))
    clusters, first = [], 0
    for last, end in enumerate(accumulate(len(symbol.text) for symbol in word), 1):
        if end in ends:
            clusters.append(_joined(word[first:last]))
            first = last
    return clusters


def _joined(parts: list[Symbol]) -> Symbol:
    texts = [part.text for part in parts]
    confidence = prod(part.confidence for part in parts)
    alternatives = [
        Reading(
            normalize("NFC", "".join([*texts[:index], text, *texts[index + 1 :]])),
            prod((other.confidence for other in parts if other is not part), start=chance or 0),
        )
        for index, part in enumerate(parts)
        for text, chance in part.alternatives
    ]
    alternatives.sort(key=lambda reading: -(reading.confidence or 0))
    return Symbol(normalize("NFC", "".join(texts)), *_extent(parts), confidence, alternatives)
