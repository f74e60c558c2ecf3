"""What the stages did, traced back to the tokens given, and from those to places in the pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.batches import PagePart
from ocrd_eval.correction.counts import ranges
from ocrd_eval.correction.draft import Draft
from ocrd_eval.correction.findings import Finding
from ocrd_eval.correction.text import SPACE, HashedText, Spans
from ocrd_eval.document import Reading

_TOKEN = re.compile(r"\S+")


class TokenVerdict(NamedTuple):
    first: int  # tokens of the batch
    stop: int
    confidence: float
    suggestions: list[Reading]


def changes(text: HashedText, draft: Draft) -> list[TokenVerdict]:
    old, new = draft.groups()
    before, after = _characters(text, old), _characters(draft.text, new)
    changed = np.flatnonzero(text.hash(*before) != draft.text.hash(*after))
    readings = [" ".join(reading.split()) for reading in draft.text.strings(*after.pick(changed))]
    dropped = _dropped(text, old)
    firsts, stops = np.concatenate([old.pick(changed), dropped], axis=1).tolist()
    verdicts = []
    for first, stop, reading in zip(firsts, stops, readings + [""] * len(dropped.starts), strict=True):
        confidence = float(draft.confidences[first:stop].min())
        verdicts.append(TokenVerdict(first, stop, confidence, [Reading(reading, confidence)]))
    return sorted(verdicts)


def _characters(text: HashedText, tokens: Spans) -> Spans:
    return Spans(text.tokens.starts[tokens.starts], text.tokens.ends[tokens.ends - 1])


def _dropped(text: HashedText, kept: Spans) -> Spans:
    """The other tokens. Those in a row are one range, as far as their line goes."""
    gone: Array = np.ones(len(text.tokens.starts), bool)
    gone[ranges(*kept)[1]] = False
    with_next = gone[:-1] & gone[1:] & (text.kinds[text.tokens.ends[:-1]] == SPACE)
    begins, ends = gone.copy(), gone.copy()
    begins[1:] &= ~with_next
    ends[:-1] &= ~with_next
    return Spans(np.flatnonzero(begins), np.flatnonzero(ends) + 1)


def placed(verdicts: list[TokenVerdict], text: HashedText, pieces: list[PagePart]) -> Iterator[list[Finding]]:
    """`tidy` keeps a page's tokens, so their numbers lead back to the text as it was given."""
    firsts = text.tokens.starts.searchsorted(np.append(text.pages.starts, len(text)))
    bounds = np.searchsorted([verdict.first for verdict in verdicts], firsts)
    for piece, base, low, high in zip(pieces, firsts.tolist(), bounds, bounds[1:], strict=False):
        tokens = list(_TOKEN.finditer(piece.text))
        findings = []
        for first, stop, confidence, suggestions in verdicts[low:high]:
            start, end = tokens[first - base].start(), tokens[stop - 1 - base].end()
            findings.append(
                Finding(piece.offset + start, piece.offset + end, piece.text[start:end], confidence, suggestions)
            )
        yield findings
