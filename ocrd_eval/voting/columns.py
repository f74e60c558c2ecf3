"""Aligning several readings of one line with each other."""

from collections.abc import Sequence
from functools import lru_cache

from ocrd_eval.align import differences, edit_path

GAP = "\0"
LONGEST_DISPUTE = 16  # longer ones are cut up, so that time stays linear; there is no agreement to find in them
KNOWN_GAP, BLANK_FOR_LETTER = 0.4, 1.6  # costs, beside 1 for any other edit


def aligned(texts: Sequence[str]) -> list[str]:
    """The texts with gaps, all of one length. Where they do not all match the first, each is aligned with all."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) == 1:
        return list(texts)
    first = distinct[0]
    changes = sorted(
        (start, end, index, other_end - end)
        for index, text in enumerate(distinct[1:], 1)
        for start, end, _, other_end in differences(edit_path(first, text))
    )
    shifts, done = [0] * len(distinct), 0
    pieces: list[Sequence[str]] = []
    at = 0
    while at < len(changes):
        start = end = changes[at][0]
        before = shifts.copy()
        # Within a run of one letter, two texts may have the same gap in different places.
        while at < len(changes) and len(set(first[end : changes[at][0]])) <= 1:
            _, stop, index, shifts[index] = changes[at]
            end, at = max(end, stop), at + 1
        readings = tuple([text[start + a : end + b] for text, a, b in zip(distinct, before, shifts, strict=True)])
        pieces += [first[done:start]] * len(distinct), _dispute(readings)
        done = end
    pieces.append([first[done:]] * len(distinct))
    padded = dict(zip(distinct, map("".join, zip(*pieces, strict=True)), strict=True))
    return [padded[text] for text in texts]


@lru_cache(maxsize=1 << 14)
def _dispute(readings: tuple[str, ...]) -> Sequence[str]:
    longest = max(map(len, readings))
    distinct = [reading for reading in dict.fromkeys(readings) if reading]
    if longest == 1 or len(distinct) == 1:
        return [reading or GAP * longest for reading in readings]
    if longest > LONGEST_DISPUTE:
        left = _dispute(tuple(reading[: len(reading) // 2] for reading in readings))
        right = _dispute(tuple(reading[len(reading) // 2 :] for reading in readings))
        return [a + b for a, b in zip(left, right, strict=True)]
    columns = list(distinct[0])
    for count, reading in enumerate(distinct[1:], 1):
        columns = with_reading(columns, reading, count)
    padded = dict(zip(distinct, map("".join, zip(*columns, strict=True)), strict=True))
    return [padded[reading] if reading else GAP * len(columns) for reading in readings]


def with_reading(columns: list[str], reading: str, count: int, known_gap: float = KNOWN_GAP) -> list[str]:
    """Columns of `count` characters each, with one more reading aligned to them at the least cost."""
    best: list[tuple[float, tuple]] = [(0.0, ())]  # for each prefix of the reading, a cost and a linked list of columns
    for character in reading:
        best.append((best[-1][0] + 1, (best[-1][1], GAP * count + character)))
    for column in columns:
        skipping = known_gap if GAP in column else 1
        blank = " " in column
        above, best = best, [(best[0][0] + skipping, (best[0][1], column + GAP))]
        for at, character in enumerate(reading):
            cost = above[at][0] + (0 if character in column else BLANK_FOR_LETTER if blank != (character == " ") else 1)
            skipped, inserted = above[at + 1][0] + skipping, best[at][0] + 1
            if cost <= skipped and cost <= inserted:
                best.append((cost, (above[at][1], column + character)))
            elif skipped <= inserted:
                best.append((skipped, (above[at + 1][1], column + GAP)))
            else:
                best.append((inserted, (best[at][1], GAP * count + character)))
    path, found = best[-1][1], []
    while path:
        path, column = path
        found.append(column)
    return found[::-1]
