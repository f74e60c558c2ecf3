"""Where a page's lines, words and glyphs ended up in its normalized text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ocrd_eval.align import differences, edit_path
from ocrd_eval.evaluation.alignment import SEPARATOR, character_encoder
from ocrd_eval.formats import TextLine
from ocrd_eval.normalization import Profile

Span = tuple[int, int]

LINES = re.compile("[^\n]+")
TOKENS = re.compile("[^ \n]+")
CHARACTERS = re.compile("[^ \n]")


class PlacedLine(NamedTuple):
    start: int
    end: int
    characters: str
    source: TextLine

    @property
    def points(self) -> str:
        return self.source.line.points if self.source.line else ""


def place_lines(lines: Sequence[TextLine], characters: str, profile: Profile) -> list[PlacedLine]:
    """The lines of which the profile has left something."""
    spans = locate([line.text for line in lines], characters, LINES, profile)
    return [
        PlacedLine(start, end, characters[start:end], line)
        for (start, end), line in zip(spans, lines, strict=True)
        if end > start
    ]


def line_spans(lines: Sequence[PlacedLine], length: int) -> list[Span]:
    """The whole text divided among the lines. What stands between two belongs to the first."""
    return list(pairwise([0, *(line.start for line in lines[1:]), length]))


def locate(pieces: Sequence[str], characters: str, shape: re.Pattern[str], profile: Profile) -> list[Span]:
    """The span of each piece. Where the profile has joined, split or dropped some, an alignment finds them."""
    spans = [match.span() for match in shape.finditer(characters)]
    if len(spans) == len(pieces) or not pieces:
        return spans[: len(pieces)]
    normalized = {piece: profile.apply(piece) for piece in set(pieces)}
    encoded = character_encoder(profile.unit)(SEPARATOR.join([normalized[piece] for piece in pieces])).split(SEPARATOR)
    bounds = [0, *accumulate(map(len, encoded))]
    # Blanks are left out on both sides, as pieces such as glyphs do not say where they are.
    solid = [match.start() for match in CHARACTERS.finditer(characters)]
    joined = "".join(encoded)
    solid_before = [0, *accumulate(character not in " \n" for character in joined)]
    moved = _moved([solid_before[bound] for bound in bounds], _without_blanks(joined), _without_blanks(characters))
    return [(solid[start], solid[end - 1] + 1) if end > start else (0, 0) for start, end in pairwise(moved)]


def _without_blanks(text: str) -> str:
    return text.replace(" ", "").replace("\n", "")


def _moved(positions: list[int], before: str, after: str) -> list[int]:
    changes = differences(edit_path(before, after))
    starts = [change[0] for change in changes]
    moved = []
    for position in positions[1:-1]:
        index = bisect_right(starts, position)
        start, end, new_start, new_end = changes[index - 1] if index else (0, 0, 0, 0)
        moved.append(new_end + position - end if position >= end else min(new_start + position - start, new_end))
    return [0, *moved, len(after)]


def count_within(positions: list[int], start: int, end: int) -> int:
    """How many of the sorted positions lie from start up to, but without, end."""
    return bisect_left(positions, end) - bisect_left(positions, start)
