"""Which stretches of one voter's lines are which of another's, whatever their order and wherever they break."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from rapidfuzz import fuzz

from ocrd_eval.align import distance, edit_path

ANCHOR = 5  # characters that place a line if they occur once on either side
DRIFT = 40  # characters by which two matches of a line in one row may be out of step
MOST_LEFTOVER_PAIRS, LONGEST_LEFTOVER = 40_000, 100  # these bound the time for texts that do not belong together
_STRIPPED = re.compile(r"[^ \n](?:.*[^ \n])?")
Match = tuple[int, int, int]  # start in the text, start in the frame, length


class Overlap(NamedTuple):
    start: int  # in the text
    end: int
    line: int
    row: int
    frame_start: int
    frame_end: int


class _Lines:
    def __init__(self, lines: Sequence[str]) -> None:
        self.text = "".join([line + "\n" for line in lines])
        self.starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        self.ends = [start - 1 for start in self.starts[1:]]
        self.taken = bytearray(len(self.text))

    def is_free(self, start: int, end: int) -> bool:
        """Neighbouring overlaps may claim a few characters twice, as their ends are extrapolated."""
        return 3 * self.taken.count(1, start, end) < end - start

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def leftovers(self) -> list[tuple[int, int, int]]:
        """The line, start and end of each stretch that is not taken, less the blanks around it."""
        return [
            (bisect_left(self.ends, found.start()), *found.span())
            for run in re.finditer(b"\0+", self.taken)
            for found in _STRIPPED.finditer(self.text, *run.span())
        ]

    def anchors(self) -> dict[str, int]:
        """Where each run of characters starts; -1 if that is in several places."""
        found: dict[str, int] = {}
        for start, end in zip(self.starts, self.ends, strict=False):
            if self.taken.count(0, start, end) >= ANCHOR:
                for at in range(start, end - ANCHOR + 1):
                    run = self.text[at : at + ANCHOR]
                    found[run] = -1 if run in found else at
        return found


def find_overlaps(lines: Sequence[str], rows: Sequence[str]) -> list[Overlap]:
    """In the order of the lines. What matches well in order is settled first, and anchors place the rest."""
    text, frame = _Lines(lines), _Lines(rows)
    blocks = edit_path(text.text, frame.text).as_matching_blocks()
    in_order = _rated(((block.a, block.b, block.size) for block in blocks if block.size > 1), text, frame)
    found = _claim([each for each in in_order if 10 * each[1] <= each[2].end - each[2].start], text, frame)
    places = frame.anchors()
    anchors = ((at, places[run], ANCHOR) for run, at in text.anchors().items() if at >= 0 <= places.get(run, -1))
    elsewhere = [(gain - 2, errors, overlap) for gain, errors, overlap in _rated(anchors, text, frame)]
    found += _claim(in_order + elsewhere, text, frame)
    return sorted(found + _claim(_among_leftovers(text, frame, found), text, frame))


def _among_leftovers(text: _Lines, frame: _Lines, found: list[Overlap]) -> list[tuple[int, int, Overlap]]:
    """Page numbers and garbled words have no anchors. They go by likeness, the more easily next to an overlap."""
    ours, theirs = text.leftovers(), frame.leftovers()
    if len(ours) * len(theirs) > MOST_LEFTOVER_PAIRS:
        return []
    follows = {each.end + step: each.frame_end for each in found for step in range(3)}
    precedes = {each.start - step: each.frame_start for each in found for step in range(3)}
    rated = []
    for (line, start, end), (row, first, last) in product(ours, theirs):
        adjacent = 0 <= first - follows.get(start, -3) < 3 or 0 <= precedes.get(end, -3) - last < 3
        length, least = min(end - start, last - first), 34 if adjacent else 65
        if length > LONGEST_LEFTOVER or not (adjacent or length > 3 or last - first == length == _length(frame, row)):
            continue
        place = fuzz.partial_ratio_alignment(text.text[start:end], frame.text[first:last], score_cutoff=least)
        if place:
            ends = (
                start + place.src_start,
                start + place.src_end,
                line,
                row,
                first + place.dest_start,
                first + place.dest_end,
            )
            rated.append((round(length * place.score) + 100 * adjacent, 0, Overlap(*ends)))
    return rated


def _rated(matches: Iterable[Match], text: _Lines, frame: _Lines) -> list[tuple[int, int, Overlap]]:
    """Each overlap with its gain, which is positive if less than half of it differs, and its errors."""
    rated = []
    for overlap in _extended(matches, text, frame):
        ours, theirs = text.text[overlap.start : overlap.end], frame.text[overlap.frame_start : overlap.frame_end]
        errors = distance(ours, theirs)
        is_whole = len(ours) == _length(text, overlap.line) or len(theirs) == _length(frame, overlap.row)
        rated.append((min(len(ours), len(theirs)) - 2 * errors - (0 if is_whole else errors), errors, overlap))
    return rated


def _length(lines: _Lines, index: int) -> int:
    return lines.ends[index] - lines.starts[index]


def _extended(matches: Iterable[Match], text: _Lines, frame: _Lines) -> Iterator[Overlap]:
    """The matches between a line and a row, continued to either side until one of the two ends."""
    chains: dict[tuple[int, int], list[list[int]]] = {}  # the first and the last shift of each
    for line, row, shift in _within_lines(matches, text, frame):
        known = chains.setdefault((line, row), [])
        chain = next((chain for chain in known if abs(chain[1] - shift) <= DRIFT), None)
        if chain:
            chain[1] = shift
        else:
            known.append([shift, shift])
    for (line, row), known in chains.items():
        for first, last in known:
            start = max(text.starts[line], frame.starts[row] - first)
            end = min(text.ends[line], frame.ends[row] - last)
            if start < end and start + first < end + last:
                yield Overlap(start, end, line, row, start + first, end + last)


def _within_lines(matches: Iterable[Match], text: _Lines, frame: _Lines) -> Iterator[tuple[int, int, int]]:
    """The line, the row and the shift between them for each piece of the matches."""
    for start, frame_start, size in matches:
        shift, end = frame_start - start, start + size
        while start < end:
            line, row = bisect_left(text.ends, start), bisect_left(frame.ends, start + shift)
            stop = min(end, text.ends[line])
            if stop - start >= min(3, _length(text, line), _length(frame, row)) > 0:
                yield line, row, shift
            start = stop + 1


def _claim(rated: list[tuple[int, int, Overlap]], text: _Lines, frame: _Lines) -> list[Overlap]:
    claimed = []
    for gain, _, overlap in sorted(rated, key=lambda each: -each[0]):
        ours, theirs = overlap[:2], overlap[4:]
        if gain > 0 and text.is_free(*ours) and frame.is_free(*theirs):
            text.take(*ours)
            frame.take(*theirs)
            claimed.append(overlap)
    return claimed
