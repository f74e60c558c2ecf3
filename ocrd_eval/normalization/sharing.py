"""Which part of a rewritten text comes from which piece of the old one."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

_TOKEN = re.compile(r"\S+")


class _Run(NamedTuple):
    """Characters that stand one for one in the old and the new text."""

    old: int
    new: int
    size: int


def starts(pieces: Sequence[str], separator: str, text: str) -> list[int]:
    """Where each piece begins in `text`, and where the last one ends. A piece that is gone has no length."""
    old = separator.join(pieces)
    offsets = list(accumulate(len(piece) + len(separator) for piece in pieces[:-1]))
    if old == text:
        return [0, *offsets, len(text)]
    runs = [_Run(0, 0, 0), *_runs(old, text), _Run(len(old) + 1, len(text), 1)]
    ends = [run.old + run.size for run in runs]
    found = []
    for offset in offsets:
        index = bisect_right(ends, offset)
        run, gap_start = runs[index], runs[index - 1].new + runs[index - 1].size
        if offset > run.old:
            found.append(run.new + offset - run.old)
        else:  # new characters go to the piece before them, unless a blank parts them from it
            found.append(gap_start if text[gap_start - 1 : gap_start].isspace() else run.new)
    return [0, *found, len(text)]


def _runs(old: str, new: str) -> Iterator[_Run]:
    """Whole tokens are matched first, so that a deleted word lends no letters to its neighbour."""
    from rapidfuzz.distance import Indel

    old_tokens, new_tokens = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    old_end = new_end = 0
    for step in Indel.opcodes([token[0] for token in old_tokens], [token[0] for token in new_tokens]):
        for index in range(step.src_end - step.src_start if step.tag == "equal" else 0):
            before, after = old_tokens[step.src_start + index], new_tokens[step.dest_start + index]
            yield from _character_runs(old[old_end : before.start()], new[new_end : after.start()], old_end, new_end)
            yield _Run(before.start(), after.start(), len(before[0]))
            old_end, new_end = before.end(), after.end()
    yield from _character_runs(old[old_end:], new[new_end:], old_end, new_end)


def _character_runs(old: str, new: str, old_start: int, new_start: int) -> list[_Run]:
    if old == new:  # mostly a blank
        return [_Run(old_start, new_start, len(old))] if old else []
    from rapidfuzz.distance import Levenshtein

    return [
        _Run(old_start + step.src_start, new_start + step.dest_start, step.src_end - step.src_start)
        for step in Levenshtein.opcodes(old, new)
        if step.tag in ("equal", "replace")
    ]
