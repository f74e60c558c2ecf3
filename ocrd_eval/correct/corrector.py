"""A trained corrector: its stages run in turn, and what they did is traced back to the tokens given."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correct.counts import ranges
from ocrd_eval.correct.draft import Draft
from ocrd_eval.correct.findings import Finding
from ocrd_eval.correct.language import Language
from ocrd_eval.correct.stage import MIN_CONFIDENCE, Stage, revise
from ocrd_eval.correct.text import SPACE, Spans, Text, tidy
from ocrd_eval.document import Reading

Item = TypeVar("Item")

BATCH = 150_000  # characters that are worked on at once; also the most that counts as one document or page
_TOKEN = re.compile(r"\S+")
_SUGGESTIONS = 5
_WORTH_SUGGESTING = 0.01
_LONGEST_SUGGESTION = 200


class _Verdict(NamedTuple):
    first: int  # tokens of the batch
    stop: int
    confidence: float
    suggestions: list[Reading]


class _Piece(NamedTuple):
    """A page, or a part of a very long one."""

    page: int
    offset: int
    text: str


@dataclass(frozen=True)
class Corrector:
    language: Language
    stages: Sequence[Stage]
    detector: Stage | None

    def review(
        self, documents: Sequence[Sequence[str]], detect: bool = False, min_confidence: float = MIN_CONFIDENCE
    ) -> Iterator[list[Finding]]:
        """The findings for each page of each document. A document's result does not depend on the others."""
        findings: list[Finding] = []
        page = 0
        for batch in _batches(documents):
            pieces = [piece for document in batch for piece in document]
            numbers = np.repeat(np.arange(len(batch)), [len(document) for document in batch])
            text = Text([tidy(piece.text) for piece in pieces], numbers)
            verdicts = self._doubts(text, min_confidence) if detect else _changes(text, self._run(text, min_confidence))
            for piece, found in zip(pieces, _placed(verdicts, text, pieces), strict=True):
                if piece.page != page:
                    yield findings
                    page, findings = piece.page, []
                findings += found
        if any(documents):
            yield findings

    def implausibility(self, text: str) -> float:
        """The mean cost of a character in nats, by the model of true text."""
        return float(self.language.character_costs(Text([tidy(text)]))[1:].mean())

    def _run(self, text: Text, least: float) -> Draft:
        draft = Draft.of(text)
        for stage in self.stages:
            draft = revise(draft, *stage.rank(draft.text, self.language), least)
        return draft

    def _doubts(self, text: Text, least: float) -> list[_Verdict]:
        """What would be changed, and what still looks wrong after that."""
        draft = self._run(text, MIN_CONFIDENCE)
        verdicts = _changes(text, draft)
        if self.detector:
            old, new = draft.groups()
            doubts = 1 - self.detector.rank(draft.text, self.language)[1][new.starts]
            changed = {verdict.first for verdict in verdicts}
            rows = zip(old.starts.tolist(), doubts.tolist(), strict=True)
            verdicts += [_Verdict(token, token + 1, doubt, []) for token, doubt in rows if token not in changed]
        verdicts = sorted(verdict for verdict in verdicts if verdict.confidence >= least)
        others = self._other_readings(text)
        for first, stop, _, suggestions in verdicts:
            readings = dict(suggestions)
            for chance, reading in sorted(others[first], reverse=True) if stop == first + 1 else ():
                readings.setdefault(reading, chance)
            suggestions[:] = [Reading(*reading) for reading in readings.items()][:_SUGGESTIONS]
        return verdicts

    def _other_readings(self, text: Text) -> dict[int, list[tuple[float, str]]]:
        readings = defaultdict(list)
        for stage in self.stages:
            if stage.plan in ("words", "letters"):
                edits, chances = stage.rank(text, self.language)
                likely = np.flatnonzero(chances >= _WORTH_SUGGESTING)
                tokens = text.tokens.ends.searchsorted(edits.spans.ends[likely])
                short = text.tokens.sizes[tokens] <= _LONGEST_SUGGESTION
                likely, tokens = likely[short], tokens[short]
                previews, _ = edits.pick(likely).previews(text.tokens.pick(tokens))
                for token, chance, reading in zip(tokens, chances[likely].tolist(), previews.page_strings, strict=True):
                    readings[int(token)].append((chance, reading))
        return readings


def _changes(text: Text, draft: Draft) -> list[_Verdict]:
    old, new = draft.groups()
    before, after = _characters(text, old), _characters(draft.text, new)
    changed = np.flatnonzero(text.hash(*before) != draft.text.hash(*after))
    readings = [" ".join(reading.split()) for reading in draft.text.strings(*after.pick(changed))]
    dropped = np.ones(len(draft.confidences) + 1, bool)
    dropped[ranges(*old)[1]] = dropped[-1] = False
    # Dropped tokens in a row are one change, as far as their line goes.
    follows = np.append(dropped[:-1] & np.roll(dropped, 1)[:-1] & (text.kinds[text.tokens.starts - 1] == SPACE), False)
    gone = np.flatnonzero(dropped & ~follows), np.flatnonzero(dropped & ~np.roll(follows, -1)) + 1
    firsts, stops = np.concatenate([old.pick(changed), gone], axis=1).tolist()
    verdicts = []
    for first, stop, reading in zip(firsts, stops, readings + [""] * len(gone[0]), strict=True):
        confidence = float(draft.confidences[first:stop].min())
        verdicts.append(_Verdict(first, stop, confidence, [Reading(reading, confidence)]))
    return sorted(verdicts)


def _characters(text: Text, tokens: Spans) -> Spans:
    return Spans(text.tokens.starts[tokens.starts], text.tokens.ends[tokens.ends - 1])


def _placed(verdicts: list[_Verdict], text: Text, pieces: list[_Piece]) -> Iterator[list[Finding]]:
    """`tidy` keeps a page's tokens, so their numbers lead back to the text as it was given."""
    firsts: Array = text.tokens.starts.searchsorted(np.append(text.pages.starts, len(text)))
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


def _batches(documents: Sequence[Sequence[str]]) -> Iterator[list[list[_Piece]]]:
    def size(pieces: list[_Piece]) -> int:
        return sum(len(piece.text) + 1 for piece in pieces)

    def parts() -> Iterator[list[_Piece]]:
        page = 0
        for document in documents:
            pieces = (piece for number, text in enumerate(document, page) for piece in _pieces(number, text))
            yield from bundles(pieces, lambda piece: size([piece]), BATCH)
            page += len(document)

    return bundles(parts(), size, BATCH)


def _pieces(page: int, text: str) -> Iterator[_Piece]:
    start = 0
    while len(text) - start > BATCH:
        ends = (text.rfind(separator, start + BATCH // 2, start + BATCH) for separator in ("\f", "\n\n", "\n", " "))
        end = next((end for end in ends if end > 0), start + BATCH)
        yield _Piece(page, start, text[start:end])
        start = end
    yield _Piece(page, start, text[start:])


def bundles(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Consecutive items, as many at a time as stay within a limit, and at least one."""
    bundle: list[Item] = []
    total = 0
    for item in items:
        if bundle and total + size(item) > limit:
            yield bundle
            bundle, total = [], 0
        bundle.append(item)
        total += size(item)
    if bundle:
        yield bundle
