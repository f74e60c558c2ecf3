"""The errors that are left when the OCR's lines may be rearranged to suit the ground truth."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, ScoreAlignment

from ocrd_eval.align import distance
from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.placing import PlacedLine

# Similarities in percent. Unrelated lines of one language reach about 50.
SURE_MATCH = 85  # such a line is taken at once, before a better partner is looked for
WHOLE_MATCH = 70
PARTIAL_MATCH = 75  # the best of many windows is more alike by chance than a whole line
SHORTEST_PART = 6  # shorter pieces would match anywhere by chance
MAX_LINE_PAIRS = 25_000_000  # bounds the time for one page
LONGEST_LINE = 1000  # longer ones are only matched whole
CANDIDATES = 8  # the lines that share most characters with a piece are searched for it


class Piece(NamedTuple):
    position: int | None  # in the ground truth, if it was found there
    characters: str


def errors_in_any_order(
    aligned: Alignment, gt: Sequence[PlacedLine], ocr: Sequence[PlacedLine], line_errors: Sequence[int]
) -> int | None:
    """Matching is greedy, so this is an upper bound: a true edit distance, and never above the plain one.

    None if there are too many lines to search.
    """
    astray = any(errors * 2 > len(line.characters) for errors, line in zip(line_errors, gt, strict=True))
    if not astray:
        return len(aligned.path)
    if len(gt) * len(ocr) > MAX_LINE_PAIRS:
        return None
    free = {line.start: line.characters for line in gt}
    texts = [line.characters for line in ocr]
    positions = match_whole_lines(texts, free)
    free = {start: text for start, text in free.items() if SHORTEST_PART <= len(text) <= LONGEST_LINE}
    pieces = [
        piece
        for index, text in enumerate(texts)
        for piece in ([Piece(positions[index], text)] if index in positions else _match_parts(text, free))
    ]
    truth = aligned.gt.characters
    return min(len(aligned.path), distance(truth, _joined(in_true_order(pieces), truth)))


def in_true_order(pieces: Iterable[Piece]) -> list[Piece]:
    """A piece without a position stays behind the one before it."""
    keyed = []
    key = 0
    for piece in pieces:
        key = key if piece.position is None else piece.position
        keyed.append((key, piece))
    return [piece for _, piece in sorted(keyed, key=lambda each: each[0])]


def _joined(pieces: list[Piece], truth: str) -> str:
    """Line breaks and spaces go where the truth has them."""
    breaks = "\n" if "\n" in truth else " " if " " in truth else ""
    joints = (breaks if not at or truth[at - 1] == "\n" else " " for at, _ in pieces[1:])
    return "".join(joint + piece.characters for joint, piece in zip(["", *joints], pieces, strict=False))


def match_whole_lines(texts: list[str], free: dict[int, str]) -> dict[int, int]:
    """Most lines simply follow the one before. The others are searched for, longest first.

    Gives the key in `free` for each index of `texts` that has a partner, and takes those out of `free`.
    """
    positions = {}
    successor = dict(zip([-1, *free], free, strict=False))
    exact = set(free.values())
    last = -1
    for index, text in enumerate(texts):
        expected = successor.get(last, -1)
        following = free.get(expected, "")
        if following and (text == following or text not in exact and fuzz.ratio(text, following) >= SURE_MATCH):
            positions[index] = last = expected
            del free[last]
        elif found := process.extractOne(text, free, scorer=fuzz.ratio, score_cutoff=SURE_MATCH):
            positions[index] = last = found[2]
            del free[last]
    for index in sorted(set(range(len(texts))) - positions.keys(), key=lambda index: (-len(texts[index]), index)):
        if found := process.extractOne(texts[index], free, scorer=fuzz.ratio, score_cutoff=WHOLE_MATCH):
            match, _, position = found
            if abs(len(match) - len(texts[index])) < max(SHORTEST_PART, len(match) // 4):
                positions[index] = position
                del free[position]
    return positions


def _match_parts(text: str, free: dict[int, str]) -> list[Piece]:
    """A line may be part of a true one, or hold several, as when two columns were read across."""
    pieces = []
    waiting = [text]
    while waiting:
        text = waiting.pop().strip(" ")
        if not (found := _best_part(text, free)):
            pieces += [Piece(None, text)] if text else []
            continue
        position, where = found
        start, end = where.src_start, where.src_end
        if len(text) <= len(free[position]):
            pieces.append(Piece(position + where.dest_start, text))
        else:
            pieces.append(Piece(position, text[start:end].strip(" ")))
            waiting += text[end:], text[:start]
            del free[position]
    return pieces


def _best_part(text: str, free: dict[int, str]) -> tuple[int, ScoreAlignment] | None:
    if not SHORTEST_PART <= len(text) <= LONGEST_LINE:
        return None
    found = [
        (position, where)
        for line, _, position in process.extract(text, free, scorer=LCSseq.similarity, limit=CANDIDATES)
        if (where := fuzz.partial_ratio_alignment(text, line, score_cutoff=PARTIAL_MATCH))
    ]
    return max(found, key=lambda each: each[1].score * (each[1].src_end - each[1].src_start), default=None)
