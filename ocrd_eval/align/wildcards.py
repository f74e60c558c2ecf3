"""Alignment with wildcards: marks in the ground truth that stand for any one character or for none, at no cost.

rapidfuzz has no such thing, so this is Myers's bit-vector algorithm on Python's integers. A row of the distance
matrix is its first value and two sets of bits, for the columns where the value rises and where it falls.
"""

from typing import Any, NamedTuple

from rapidfuzz.distance import Editops

from ocrd_eval.errors import InputError

MAX_CELLS = 1_200_000_000  # two bits of memory each


class Resolved(NamedTuple):
    """Both texts without the wildcards and what they matched, and the path between these."""

    gt: str
    ocr: str
    path: Editops


class _Row(NamedTuple):
    first: int
    rises: int
    falls: int

    def value(self, column: int) -> int:
        before = (1 << column) - 1
        return self.first + (self.rises & before).bit_count() - (self.falls & before).bit_count()


def resolve_wildcards(gt: str, ocr: str, wildcards: str) -> Resolved:
    if len(gt) * len(ocr) > MAX_CELLS:
        raise InputError(
            f"Texts of {len(gt):,} and {len(ocr):,} characters pass the limit for wildcards, a product of "
            f"{MAX_CELLS:,}. Split them into pages."
        )
    steps = _trace_back(_rows(gt, ocr, wildcards), gt, ocr, wildcards)
    kept_gt: list[str] = []
    kept_ocr: list[str] = []
    edits: list[Any] = []
    for truth, read in reversed(steps):
        if truth != read:
            edits.append(
                ("replace" if truth and read else "delete" if truth else "insert", len(kept_gt), len(kept_ocr))
            )
        kept_gt += truth
        kept_ocr += read
    return Resolved("".join(kept_gt), "".join(kept_ocr), Editops(edits, len(kept_gt), len(kept_ocr)))


def _rows(gt: str, ocr: str, wildcards: str) -> list[_Row]:
    columns_of: dict[str, int] = {}
    for column, character in enumerate(ocr):
        columns_of[character] = columns_of.get(character, 0) | 1 << column
    everywhere = (1 << len(ocr)) - 1
    rows = [_Row(0, everywhere, 0)]
    for character in gt:
        first, rises, falls = rows[-1]
        if character in wildcards:  # each value becomes the lower of itself and its left neighbour
            rows.append(_Row(first, rises << 1 & ~falls & everywhere, falls & ~(rises << 1)))
            continue
        equal = columns_of.get(character, 0)
        as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
        grown = (falls | ~(as_diagonal | rises)) << 1 | 1
        shrunk = (rises & as_diagonal) << 1
        rows.append(_Row(first + 1, (shrunk | ~(as_diagonal | grown)) & everywhere, grown & as_diagonal & everywhere))
    return rows


def _trace_back(rows: list[_Row], gt: str, ocr: str, wildcards: str) -> list[tuple[str, str]]:
    """The aligned characters from last to first, with "" for a gap."""
    steps = []
    row, column = len(gt), len(ocr)
    value = rows[row].value(column)
    while row:
        truth, above = gt[row - 1], rows[row - 1]
        if truth in wildcards:
            row, column = row - 1, column - (column > 0 and above.value(column - 1) == value)
            continue
        if column and above.value(column - 1) + (truth != ocr[column - 1]) == value:
            steps.append((truth, ocr[column - 1]))
            row, column = row - 1, column - 1
        elif above.value(column) + 1 == value:
            steps.append((truth, ""))
            row -= 1
        else:
            steps.append(("", ocr[column - 1]))
            column -= 1
        value -= steps[-1][0] != steps[-1][1]
    return steps + [("", character) for character in reversed(ocr[:column])]
