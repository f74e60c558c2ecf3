"""What no ranker may do without evidence from the training pairs or the document: change a number, respell a word,
or drop a line of words. A ranker generalizes, and would treat every year as the page numbers that it has seen.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import regex
from numpy import ndarray as Array

from ocrd_eval.correction.edits import DROP_LINE, DROP_TOKEN, OWN_WORD, Columns, Edits
from ocrd_eval.correction.text import Spans

WORTH_CHECKING = 0.01  # an edit with less chance is neither made nor suggested
HEAD_LINES = 2  # at the top or the bottom of a page
LEAST_LINES = 5  # a shorter text has no running head
HABITUAL, USUALLY = 3, 0.5  # how often an edit must have been met in training, and the share in which it was right
MOSTLY_WORDS = 0.5  # of a line's characters; noise from pictures and margins has fewer in well-formed words

_NUMBER = regex.compile(r"(?:(?<!\S)[-−+])?\p{N}+(?:[.,:/–-]\p{N}+)*|\b[IVXLCDM]{3,}\b")
_PAGE_NUMBER = regex.compile(r"\W*\d{1,3}\b\D*|\D*\b\d{1,3}\W*|\W*[IVXLC]+\W*")
_WELL_FORMED = regex.compile(r"\b(?:\p{L}[\p{Ll}\p{Lo}\p{M}]{3,}|\p{Lu}{4,})\b")
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{Co}]")


def unfounded(edits: Edits, columns: Columns, chances: Array) -> list[int]:
    """The indices of the edits that must not be made, whatever their chance."""
    likely = np.flatnonzero(chances >= WORTH_CHECKING)
    return [
        int(likely[row])
        for row, (edit, facts) in enumerate(zip(_in_context(edits.pick(likely)), _rows(columns, likely), strict=True))
        if not _is_founded(*edit, facts)
    ]


def _rows(columns: Columns, indices: Array) -> Iterator[dict[str, float]]:
    names = [
        *("kind", "misread", "misread share", "from top", "to bottom", "line repeats", "word gain"),
        *(f"{side} {name}" for side in ("old", "new") for name in ("first words", "first bigrams", "next bigrams")),
        *(f"{rule}: {figure}" for rule in ("rule", "rule between kinds", "rule 1 1") for figure in ("tried", "rate")),
    ]
    return (
        dict(zip(names, row, strict=True)) for row in zip(*(columns[n][indices].tolist() for n in names), strict=True)
    )


def _in_context(edits: Edits) -> Iterator[tuple[str, str, str]]:
    """The tokens that each edit touches, before and after it, and the words around them."""
    text, (starts, ends) = edits.text, edits.spans
    tokens, last = text.tokens, len(text.tokens.starts) - 1
    first, final = tokens.ends.searchsorted(starts).clip(0, last), (tokens.starts.searchsorted(ends, "right") - 1)
    touched = Spans(np.minimum(starts, tokens.starts[first]), np.maximum(ends, tokens.ends[final.clip(0)]))
    before, after = tokens.pick((first - 1).clip(0)), tokens.pick((final + 1).clip(0, last))
    neighbours = (
        f"{left * has_left} {right * has_right}"
        for left, right, has_left, has_right in zip(
            text.strings(*before), text.strings(*after), (first > 0).tolist(), (final < last).tolist(), strict=True
        )
    )
    heads, tails = text.strings(touched.starts, starts), text.strings(ends, touched.ends)
    new = map("".join, zip(heads, edits.targets, tails, strict=True))
    return zip(text.strings(*touched), new, neighbours, strict=True)


def _is_founded(old: str, new: str, neighbours: str, facts: dict[str, float]) -> bool:
    if facts["kind"] in (DROP_LINE, DROP_TOKEN):
        return _may_drop(old, neighbours, facts)
    numbers = _NUMBER.findall(old)
    if numbers and numbers != _NUMBER.findall(new):
        return _is_misread_letter(old, new, neighbours, facts)
    return _LETTERS.findall(old) == _LETTERS.findall(new) or _is_misspelled(facts)


def _may_drop(old: str, neighbours: str, facts: dict[str, float]) -> bool:
    """Of numbers only a page number goes, and of words only a running head or what training has seen go."""
    top, bottom = facts["from top"], facts["to bottom"]
    is_head = facts["kind"] == DROP_LINE and min(top, bottom) < HEAD_LINES and top + bottom + 1 >= LEAST_LINES
    if _NUMBER.search(old):
        ends_a_column = not _LETTERS.search(old) and any(map(str.isdecimal, neighbours.split()))
        return is_head and bool(_PAGE_NUMBER.fullmatch(old)) and not ends_a_column
    is_words = sum(map(len, _WELL_FORMED.findall(old))) >= MOSTLY_WORDS * len(old)
    return not is_words or (is_head and facts["line repeats"] > 1) or facts["rule: rate"] >= USUALLY


def _is_misread_letter(old: str, new: str, neighbours: str, facts: dict[str, float]) -> bool:
    """A digit in a word, or one that stands for a short word. A number never becomes another number."""
    digits = [sign for sign in old if sign.isnumeric()]
    if any(sign.isnumeric() for sign in new):  # as l969 for 1969
        return len(new) == len(old) and _keeps_digits(old, new) and _is_misspelled(facts)
    if facts["misread"] >= HABITUAL and facts["misread share"] >= USUALLY:
        return not _NUMBER.search(neighbours) or bool(_LETTERS.search(old))
    if len(_LETTERS.findall(old)) > len(digits) or not digits:
        return _is_misspelled(facts)
    fits = facts["new first bigrams"] > 0 and facts["new next bigrams"] > 0 and not facts["old next bigrams"] > 0
    return len(digits) == 1 and facts["misread"] > 0 and fits and not _NUMBER.search(neighbours)


def _keeps_digits(old: str, new: str) -> bool:
    return all(one == other or one.isalpha() for one, other in zip(old, new, strict=True))


def _is_misspelled(facts: dict[str, float]) -> bool:
    """Training has seen this word so misread, or this misreading, which here is usual or gives a likelier word."""
    is_habit = any(
        facts[f"{rule}: tried"] >= HABITUAL and facts[f"{rule}: rate"] >= USUALLY
        for rule in ("rule between kinds", "rule 1 1")
    )
    if facts["misread"] > 0 or is_habit:
        return True
    if facts["kind"] == OWN_WORD:  # the only kind whose proposals need no misreading that is known
        return _was_right(facts)
    return facts["word gain"] > 0 and facts["new first words"] > 0


def _was_right(facts: dict[str, float]) -> bool:
    return facts["rule: rate"] * (facts["rule: tried"] + 0.5) >= 1  # the record's rates are smoothed so
