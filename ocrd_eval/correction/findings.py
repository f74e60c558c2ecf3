"""What a corrector has to say about a page, by position in the page's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ocrd_eval.document import Reading

_BLANKS = re.compile(r"[^\S\n]*")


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
