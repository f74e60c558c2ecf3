"""Findings carried into a page's regions, lines and words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.findings import Finding, corrected, located
from ocrd_eval.correction.stage import MIN_CONFIDENCE
from ocrd_eval.document import Line, Page, Reading, Segment, Word
from ocrd_eval.formats.levels import TextLine, best_text, text_lines
from ocrd_eval.normalization import rewrite_page


class _Change(NamedTuple):
    first: int  # token of its line
    original: str
    text: str
    confidence: float


def correct_page(
    page: Page, corrector: Corrector, detect: bool = False, min_confidence: float = MIN_CONFIDENCE
) -> Page:
    """A corrected copy; with `detect`, one with the same text in which doubtful words carry suggestions."""
    [findings] = corrector.review([[laid_out(page)]], detect, min_confidence)
    return with_findings(page, findings, detect)


def with_findings(page: Page, findings: Sequence[Finding], detect: bool) -> Page:
    return with_doubts(page, findings) if detect else with_corrections(page, findings)


def laid_out(page: Page) -> str:
    """The text that a corrector reads, with a blank line between regions."""
    return _joined(_rows(page))


def _rows(page: Page) -> list[TextLine | None]:
    rows: list[TextLine | None] = []
    lines = text_lines(page)
    for previous, line in zip([None, *lines], lines, strict=False):
        rows += [None, line] if previous and previous.region is not line.region else [line]
    return rows


def _joined(rows: Sequence[TextLine | None]) -> str:
    return "\n".join(row.text.replace("\n", " ") if row else "" for row in rows)


def with_corrections(page: Page, findings: Sequence[Finding]) -> Page:
    """Whatever changes keeps its old text as its first alternative."""
    if not findings:
        return page
    rows = _rows(page)
    text = _joined(rows)
    changes = _changes_by_line(rows, located(text, findings))
    # Words that go are taken out first, so that they lend no letters and no room to their neighbours.
    regions = [
        replace(region, lines=[_without_dropped(line, changes.get(id(line), [])) for line in region.lines])
        for region in page.regions
    ]
    texts = [new for row, new in zip(rows, corrected(text, findings).split("\n"), strict=True) if row]
    result = rewrite_page(replace(page, regions=regions), texts)
    for old, new in zip(page.lines, result.lines, strict=True):
        if id(old) in changes:
            _keep_original(new, best_text(old), old.confidence)
            _annotate_words(new, changes[id(old)])
    for old_region, region in zip(page.regions, result.regions, strict=True):
        if not region.lines and region.text.split() != old_region.text.split():
            _keep_original(region, old_region.text, old_region.confidence)
    return result


def _changes_by_line(
    rows: Sequence[TextLine | None], findings: Iterable[tuple[int, int, Finding]]
) -> dict[int, list[_Change]]:
    """By the identity of the line. What is joined across lines stands on the first, and is dropped from the others."""
    changes = defaultdict(list)
    for number, offset, finding in findings:
        for later, original in enumerate(finding.original.split("\n")):
            if (row := rows[number + later]) and row.line:
                first, text = (0, "") if later else (len(row.text[:offset].split()), finding.suggestions[0].text)
                changes[id(row.line)].append(_Change(first, original, text, finding.confidence))
    return changes


def _without_dropped(line: Line, changes: Sequence[_Change]) -> Line:
    dropped = {
        id(word) for first, original, text, _ in changes if not text for word in _words_at(line, first, original)
    }
    words = [word for word in line.words if id(word) not in dropped]
    return replace(line, text=best_text(line), words=words) if dropped else line


def _annotate_words(line: Line, changes: Sequence[_Change]) -> None:
    if len(line.words) != len(line.text.split()):
        return
    shift = 0
    for first, original, text, confidence in changes:
        words = line.words[first + shift :][: len(text.split())]
        for word in words:
            word.confidence = confidence
        if words:
            _keep_original(words[0], original, None)
        shift += len(words) - len(original.split())


def _keep_original(segment: Segment, text: str, confidence: float | None) -> None:
    others = [other for other in segment.alternatives if other.text != text]
    segment.alternatives = [Reading(text, confidence), *others] if text != segment.text else others


def with_doubts(page: Page, findings: Sequence[Finding]) -> Page:
    """Where a line has no words, it gets the suggestions, each in its place in the line's text."""
    page = deepcopy(page)
    rows = _rows(page)
    for number, offset, finding in located(_joined(rows), findings):
        row = rows[number]
        assert row
        original = finding.original.partition("\n")[0]
        words = _words_at(row.line, len(row.text[:offset].split()), original) if row.line else []
        doubtful: Sequence[Segment] = words or [row.line or row.region]
        for segment in doubtful:
            own = 1 if segment.confidence is None or words else segment.confidence
            segment.confidence = min(own, 1 - finding.confidence)
        if words:
            _suggest(words[0], finding.suggestions)
        elif row.line:
            before, after = row.text[:offset], row.text[offset + len(original) :]
            _suggest(
                row.line, [Reading(f"{before}{new}{after}".strip(), chance) for new, chance in finding.suggestions]
            )
    return page


def _words_at(line: Line, first: int, original: str) -> list[Word]:
    """The words for some tokens of a line; none if its words are not its tokens."""
    words = [word for word in line.words if best_text(word).strip()]
    if [best_text(word).strip() for word in words] != best_text(line).split():
        return []
    return words[first : first + len(original.split())]


def _suggest(segment: Segment, suggestions: Sequence[Reading]) -> None:
    new = {suggestion.text for suggestion in suggestions}
    segment.alternatives = [*suggestions, *(other for other in segment.alternatives if other.text not in new)]
