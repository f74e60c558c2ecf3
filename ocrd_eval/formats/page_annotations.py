"""Transkribus's tags in `custom`, such as `abbrev {offset:4; length:3;}`, which point into a text."""

import re
from array import array

from rapidfuzz.distance import Levenshtein

_ENTRY = re.compile(r"[^\s{}]+\s*\{[^}]*\}\s*")
_OFFSET, _LENGTH = (re.compile(rf"(?<![\w-])({name}:\s*)(\d{{1,9}})") for name in ("offset", "length"))


def moved_annotations(custom: str, old: str, new: str) -> str:
    """Each tag marks in the new text what it marked in the old. One whose ends cannot be told any more is dropped."""
    before, after = (array("H", text.encode("utf-16-le")).tolist() for text in (old, new))  # it counts as Java does
    places = {-1: -1, len(before): len(after)}  # of the characters that stay, and of the two edges
    for start, target, size in Levenshtein.editops(before, after).as_matching_blocks():
        places.update(zip(range(start, start + size), range(target, target + size), strict=True))

    def moved(entry: re.Match[str]) -> str:
        offset, length = _OFFSET.search(entry[0]), _LENGTH.search(entry[0])
        if not offset:
            return entry[0]
        first = int(offset[2])
        end = first + (int(length[2]) if length else 0)
        new_first = places[first] if first in places else places[first - 1] + 1 if first - 1 in places else None
        new_end = places[end - 1] + 1 if end - 1 in places else places.get(end)
        if new_first is None or new_end is None or end > len(before):
            return ""
        if first == end:
            new_end = new_first
        elif new_end <= new_first:
            return ""
        return _LENGTH.sub(rf"\g<1>{new_end - new_first}", _OFFSET.sub(rf"\g<1>{new_first}", entry[0], 1), 1)

    return _ENTRY.sub(moved, custom).strip()
