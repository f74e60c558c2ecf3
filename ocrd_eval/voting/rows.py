"""The lines of the result, each with what every voter read there.

One voter gives the lines and their order. A line that only others have gets a row behind its neighbour.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from rapidfuzz import fuzz, process

from ocrd_eval.document import Box
from ocrd_eval.voting.ballot import Ballot, Entry
from ocrd_eval.voting.overlaps import Overlap, find_overlaps

Span = tuple[int, int]
REACH = 3  # characters by which a cut moves to meet a blank
SIMILAR = 60  # percent
MOST_SEARCHED = 2000  # rows in which a line without any anchor is looked for


@dataclass(eq=False)
class Row:
    owner: int  # the voter whose line it is
    entry: Entry
    text: str
    spans: dict[int, list[Span]] = field(default_factory=dict)  # of the voters that have text here


def match_rows(ballots: Sequence[Ballot], frame: int) -> list[Row]:
    rows = [_own_row(ballots[frame], frame, line) for line in range(len(ballots[frame].entries))]
    for voter, ballot in enumerate(ballots):
        if voter != frame:
            rows = joined_rows(rows, ballot, voter)
    return rows


def joined_rows(rows: list[Row], ballot: Ballot, voter: int) -> list[Row]:
    """Enter a voter in the rows, and give them with those that it adds."""
    return rows if _join_by_outline(rows, ballot, voter) else _join_by_text(rows, ballot, voter)


def _own_row(ballot: Ballot, voter: int, line: int) -> Row:
    start, end = ballot.starts[line], ballot.ends[line]
    return Row(voter, ballot.entries[line], ballot.text[start:end], {voter: [(start, end)]} if end > start else {})


def _join_by_outline(rows: list[Row], ballot: Ballot, voter: int) -> bool:
    """Voters that read the same segmentation need no search."""
    by_outline = {row.entry.line.points: row for row in rows}
    outlines = [entry.line.points for entry in ballot.entries]
    if len(by_outline) < len(rows) or len(set(outlines) & by_outline.keys() - {""}) < len(outlines):
        return False
    for outline, start, end in zip(outlines, ballot.starts, ballot.ends, strict=True):
        if end > start:
            row = by_outline[outline]
            row.spans[voter], row.text = [(start, end)], row.text or ballot.text[start:end]
    return True


def _join_by_text(rows: list[Row], ballot: Ballot, voter: int) -> list[Row]:
    lines = ballot.text.split("\n")[:-1]
    pieces: list[tuple[Overlap, Span]] = []
    last_rows = {}
    for line, group in groupby(find_overlaps(lines, [row.text for row in rows]), key=lambda each: each.line):
        overlaps = list(group)
        pieces += zip(overlaps, _shares(ballot, overlaps), strict=True)
        last_rows[line] = overlaps[-1].row
    for overlap, (start, end) in sorted(pieces, key=lambda piece: piece[0].frame_start):
        if end > start:
            rows[overlap.row].spans.setdefault(voter, []).append((start, end))
    free = {index: row.text for index, row in enumerate(rows) if voter not in row.spans}
    loose = [line for line, text in enumerate(lines) if text and line not in last_rows]
    added: dict[int, list[Row]] = {}
    placed = _recognized(loose, ballot, rows, free)
    previous = -1
    for line, text in enumerate(lines):
        if line in last_rows or not text:
            previous = last_rows.get(line, previous)
            continue
        own = _own_row(ballot, voter, line)
        if line not in placed and previous + 1 in free and _may_be(own, rows[previous + 1]):
            placed[line] = previous + 1
            del free[previous + 1]
        if line in placed:
            previous = placed[line]
            rows[previous].spans |= own.spans
            rows[previous].text = rows[previous].text or text
        else:
            added.setdefault(previous, []).append(own)
    return [*added.get(-1, ()), *(each for index, row in enumerate(rows) for each in (row, *added.get(index, ())))]


def _shares(ballot: Ballot, overlaps: list[Overlap]) -> Iterator[Span]:
    """A line, cut up among its overlaps. What lies between two goes with the first."""
    line = overlaps[0].line
    start, end = ballot.starts[line], ballot.ends[line]
    for before, after in pairwise(overlaps):
        near = range(max(start, after.start - 1 - REACH), min(end, after.start + REACH))
        blanks = [at for at in near if ballot.text[at] == " "]
        cut = min(blanks, key=lambda at: abs(at + 1 - after.start) + abs(at - before.end) / 2, default=None)
        yield start, max(start, after.start) if cut is None else cut
        start = max(start, after.start) if cut is None else cut + 1
    yield start, end


def _recognized(loose: list[int], ballot: Ballot, rows: list[Row], free: dict[int, str]) -> dict[int, int]:
    """The rows of the lines that are too short or too garbled for an overlap, by place or by likeness."""
    placed: dict[int, int] = {}
    if not loose or len(free) > MOST_SEARCHED:
        return placed
    boxes = {index: box for index in free if (box := rows[index].entry.line.box)}
    for line in loose:
        box, text = ballot.entries[line].line.box, ballot.text[ballot.starts[line] : ballot.ends[line]]
        found = [index for index, other in boxes.items() if box and index in free and _coincide(box, other)]
        if not found and (alike := process.extractOne(text, free, scorer=fuzz.ratio, score_cutoff=SIMILAR)):
            found = [alike[2]]
        if found:
            placed[line] = found[0]
            del free[found[0]]
    return placed


def _coincide(one: Box, other: Box) -> bool:
    width = min(one.right, other.right) - max(one.left, other.left)
    height = min(one.bottom, other.bottom) - max(one.top, other.top)
    smaller = min((box.right - box.left) * (box.bottom - box.top) for box in (one, other))
    return width > 0 and 2 * width * height > smaller


def _may_be(one: Row, other: Row) -> bool:
    """Whether two lines that merely follow the same neighbour can be the same. Their places would have told."""
    return not (one.entry.line.points and other.entry.line.points)
