"""Findings carried into a page's regions, lines and words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy

from ocrd_eval.correct.corrector import Corrector
from ocrd_eval.correct.findings import Finding, corrected, located
from ocrd_eval.correct.stage import MIN_CONFIDENCE
from ocrd_eval.document import Line, Page, Reading, Segment, Word
from ocrd_eval.formats.levels import TextLine, best_text, text_lines
from ocrd_eval.normalize import rewrite_page


def correct_page(
    page: Page, corrector: Corrector, detect: bool = False, min_confidence: float = MIN_CONFIDENCE
) -> Page:
    """A corrected copy; with `detect`, one with the same text in which doubtful words carry suggestions."""
    [findings] = corrector.review([[laid_out(page)]], detect, min_confidence)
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
    texts = corrected(text, findings).split("\n")
    result = rewrite_page(page, [new for row, new in zip(rows, texts, strict=True) if row])
    copies: dict[int, Segment] = {}
    for old_region, new_region in zip(page.regions, result.regions, strict=True):
        copies |= {id(old): new for old, new in zip(old_region.lines, new_region.lines, strict=True)}
        if not old_region.lines and new_region.text.split() != old_region.text.split():
            _keep_original(new_region, old_region.text, old_region.confidence)
    changes = defaultdict(list)
    for number, offset, finding in located(text, findings):
        changes[number].append((offset, finding))
        for later, rest in enumerate(finding.original.split("\n")[1:], number + 1):
            changes[later].append((0, finding._replace(original=rest, suggestions=[Reading("")])))
    for number, found in changes.items():
        if (row := rows[number]) and row.line and isinstance(line := copies[id(row.line)], Line):
            _keep_original(line, row.text, row.line.confidence)
            _annotate_words(line, row.text, found)
    return result


def _annotate_words(line: Line, old_text: str, changes: Sequence[tuple[int, Finding]]) -> None:
    if len(line.words) != len(line.text.split()):
        return
    shift = 0
    for offset, finding in changes:
        original = finding.original.partition("\n")[0]
        first, count = len(old_text[:offset].split()) + shift, len(finding.suggestions[0].text.split())
        for word in line.words[first : first + count]:
            word.confidence = finding.confidence
        if count:
            _keep_original(line.words[first], original, None)
        shift += count - len(original.split())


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
        words = _words_at(row, offset, original)
        for segment in words or [row.line or row.region]:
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


def _words_at(row: TextLine, offset: int, original: str) -> list[Word]:
    words = [word for word in row.line.words if best_text(word).strip()] if row.line else []
    if [best_text(word).strip() for word in words] != row.text.split():
        return []
    first = len(row.text[:offset].split())
    return words[first : first + len(original.split())]


def _suggest(segment: Segment, suggestions: Sequence[Reading]) -> None:
    new = {suggestion.text for suggestion in suggestions}
    segment.alternatives = [*suggestions, *(other for other in segment.alternatives if other.text not in new)]
