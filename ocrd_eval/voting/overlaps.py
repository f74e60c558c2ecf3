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
CLOSE = 0.1  # the share of errors up to which a match in order is settled at once
OUT_OF_ORDER = 2  # less gain for a match by anchors, so that repeated text pairs in order
FEW = 3  # characters: fewer make no match, and so many may lie between neighbours
ALIKE, ALIKE_IF_ADJACENT = 65, 34  # percent
_STRIPPED = re.compile(r"[^ \n](?:.*[^ \n])?")
Match = tuple[int, int, int]  # start in the text, start in the frame, length


class Overlap(NamedTuple):
    start: int  # in the text
    end: int
    line: int
    row: int
    frame_start: int
    frame_end: int


class _Rated(NamedTuple):
    overlap: Overlap
    gain: int  # the best are claimed first, and only positive ones
    errors: int = 0


class _Lines:
    def __init__(self, lines: Sequence[str]) -> None:
        self.text = "".join([line + "\n" for line in lines])
        self.starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        self.ends = [start - 1 for start in self.starts[1:]]
        self.taken = bytearray(len(self.text))

    def length(self, line: int) -> int:
        return self.ends[line] - self.starts[line]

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
        """Where each run of characters starts that occurs only once."""
        found: dict[str, int] = {}
        for start, end in zip(self.starts, self.ends, strict=False):
            if self.taken.count(0, start, end) >= ANCHOR:
                for at in range(start, end - ANCHOR + 1):
                    run = self.text[at : at + ANCHOR]
                    found[run] = -1 if run in found else at
        return {run: at for run, at in found.items() if at >= 0}


def find_overlaps(lines: Sequence[str], rows: Sequence[str]) -> list[Overlap]:
    """In the order of the lines. What matches well in order is settled first, and anchors place the rest."""
    text, frame = _Lines(lines), _Lines(rows)
    blocks = edit_path(text.text, frame.text).as_matching_blocks()
    in_order = _rated(((block.a, block.b, block.size) for block in blocks if block.size > 1), text, frame)
    found = _claim(
        [each for each in in_order if each.errors <= CLOSE * (each.overlap.end - each.overlap.start)], text, frame
    )
    places = frame.anchors()
    anchors = ((at, places[run], ANCHOR) for run, at in text.anchors().items() if run in places)
    elsewhere = [each._replace(gain=each.gain - OUT_OF_ORDER) for each in _rated(anchors, text, frame)]
    found += _claim(in_order + elsewhere, text, frame)
    return sorted(found + _claim(_among_leftovers(text, frame, found), text, frame))


def _among_leftovers(text: _Lines, frame: _Lines, found: list[Overlap]) -> list[_Rated]:
    """Page numbers and garbled words have no anchors. They go by likeness, the more easily next to an overlap."""
    ours, theirs = text.leftovers(), frame.leftovers()
    if len(ours) * len(theirs) > MOST_LEFTOVER_PAIRS:
        return []
    follows = {each.end + step: each.frame_end for each in found for step in range(FEW)}
    precedes = {each.start - step: each.frame_start for each in found for step in range(FEW)}
    rated = []
    for (line, start, end), (row, first, last) in product(ours, theirs):
        adjacent = 0 <= first - follows.get(start, -FEW) < FEW or 0 <= precedes.get(end, -FEW) - last < FEW
        length = min(end - start, last - first)
        if length > LONGEST_LEFTOVER or not (adjacent or length > FEW or last - first == length == frame.length(row)):
            continue
        least = ALIKE_IF_ADJACENT if adjacent else ALIKE
        if place := fuzz.partial_ratio_alignment(text.text[start:end], frame.text[first:last], score_cutoff=least):
            in_text = start + place.src_start, start + place.src_end
            in_frame = first + place.dest_start, first + place.dest_end
            gain = round(length * place.score) + 100 * adjacent  # in hundredths of a character
            rated.append(_Rated(Overlap(*in_text, line, row, *in_frame), gain))
    return rated


def _rated(matches: Iterable[Match], text: _Lines, frame: _Lines) -> list[_Rated]:
    """The gain is positive if less than half of a whole line differs, or less than a third of a piece."""
    rated = []
    for overlap in _extended(matches, text, frame):
        ours, theirs = text.text[overlap.start : overlap.end], frame.text[overlap.frame_start : overlap.frame_end]
        errors = distance(ours, theirs)
        is_whole = len(ours) == text.length(overlap.line) or len(theirs) == frame.length(overlap.row)
        rated.append(_Rated(overlap, min(len(ours), len(theirs)) - (2 if is_whole else 3) * errors, errors))
    return rated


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
            if stop - start >= min(FEW, text.length(line), frame.length(row)) > 0:
                yield line, row, shift
            start = stop + 1


def _claim(rated: list[_Rated], text: _Lines, frame: _Lines) -> list[Overlap]:
    claimed = []
    for overlap, gain, _ in sorted(rated, key=lambda each: -each.gain):
        ours, theirs = (overlap.start, overlap.end), (overlap.frame_start, overlap.frame_end)
        if gain > 0 and text.is_free(*ours) and frame.is_free(*theirs):
            text.take(*ours)
            frame.take(*theirs)
            claimed.append(overlap)
    return claimed
