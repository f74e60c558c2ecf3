"""Levenshtein distances and edit paths, within a limit on the work."""

from collections.abc import Hashable, Sequence

from rapidfuzz.distance import Editops, Levenshtein

from ocrd_eval.errors import InputError

# Aligning takes time in proportion to length times errors, and little memory.
MAX_LENGTH_TIMES_ERRORS = 100_000_000_000
_ALWAYS_WITHIN_LIMIT = 200_000
# rapidfuzz searches a band around the diagonal that it widens as needed. That pays only for long texts.
_BANDED_FROM = 500
_EXPECTED_SHARE = 6  # the first band allows for an error in this many units

Difference = tuple[int, int, int, int]  # start and end in the ground truth, start and end in the OCR


def distance(gt: Sequence[Hashable], ocr: Sequence[Hashable], expected: int | None = None) -> int:
    """A good guess at the result, if there is one, saves time on long texts."""
    longer = max(len(gt), len(ocr))
    if longer < _BANDED_FROM:
        return Levenshtein.distance(gt, ocr)
    if min(len(gt), len(ocr)) * longer <= MAX_LENGTH_TIMES_ERRORS:
        return Levenshtein.distance(gt, ocr, score_hint=longer // _EXPECTED_SHARE if expected is None else expected)
    most = MAX_LENGTH_TIMES_ERRORS // longer
    errors = Levenshtein.distance(gt, ocr, score_cutoff=most, score_hint=most // 8)
    if errors > most:
        raise InputError(
            f"Texts of {len(gt):,} and {len(ocr):,} units differ in more than {most:,}, which passes the limit of "
            f"{MAX_LENGTH_TIMES_ERRORS:,} for length times errors. Check that they belong together, "
            "or split them into pages."
        )
    return errors


def edit_path(gt: Sequence[Hashable], ocr: Sequence[Hashable]) -> Editops:
    """A shortest list of substitutions, deletions and insertions that turns the ground truth into the OCR."""
    longer = max(len(gt), len(ocr))
    if longer < _BANDED_FROM:
        return Levenshtein.editops(gt, ocr)
    expected = longer // _EXPECTED_SHARE if longer <= _ALWAYS_WITHIN_LIMIT else distance(gt, ocr)
    return Levenshtein.editops(gt, ocr, score_hint=expected)


def differences(path: Editops) -> list[Difference]:
    """The stretches between matching text, each as long as its errors are adjacent."""
    found = []
    gt_start = ocr_start = 0
    for match in path.as_matching_blocks():
        gt_end, ocr_end, size = match.a, match.b, match.size
        if gt_end > gt_start or ocr_end > ocr_start:
            found.append((gt_start, gt_end, ocr_start, ocr_end))
        gt_start, ocr_start = gt_end + size, ocr_end + size
    return found
