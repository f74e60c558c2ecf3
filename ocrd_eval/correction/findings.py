"""What a corrector has to say about a page, traced back from its edits to places in the page's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.batches import PagePart
from ocrd_eval.correction.counts import ranges
from ocrd_eval.correction.draft import Draft
from ocrd_eval.correction.text import SPACE, HashedText, Spans
from ocrd_eval.document import Reading

_BLANKS = re.compile(r"[^\S\n]*")
_TOKEN = re.compile(r"\S+")


class Finding(NamedTuple):
    """One or more whole tokens that are probably wrong."""

    start: int
    end: int
    original: str
    confidence: float  # that they are wrong
    suggestions: Sequence[Reading]  # likeliest first; a correction has exactly one, and "" removes the tokens


def corrected(text: str, findings: Sequence[Finding]) -> str:
    """Line for line: a word that is joined across lines moves to the first, and a dropped line stays empty."""
    pieces, done = [], 0
    for finding in findings:
        new = finding.suggestions[0].text + "\n" * finding.original.count("\n")
        pieces += [text[done : finding.start], new]
        done = finding.end
        if not new or new.endswith("\n"):
            done += len(_BLANKS.match(text, done).group())  # type: ignore[union-attr]
    lines = zip(text.split("\n"), "".join([*pieces, text[done:]]).split("\n"), strict=True)
    return "\n".join(new if new == old else new.rstrip(" \t") for old, new in lines)


def marked(text: str, findings: Sequence[Finding]) -> str:
    """Each doubtful place as ⟦original|suggestion|...⟧."""
    pieces, done = [], 0
    for finding in findings:
        readings = [finding.original, *(suggestion.text for suggestion in finding.suggestions)]
        pieces += [text[done : finding.start], f"⟦{'|'.join(readings)}⟧"]
        done = finding.end
    return "".join([*pieces, text[done:]])


def located(text: str, findings: Sequence[Finding]) -> Iterator[tuple[int, int, Finding]]:
    """Each finding with its line and the offset in that line, both from 0."""
    line = done = 0
    for finding in findings:
        line += text.count("\n", done, finding.start)
        done = finding.start
        yield line, done - text.rfind("\n", 0, done) - 1, finding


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
