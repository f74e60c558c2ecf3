"""Pages of which one side has the print's lines, and the other runs them together into paragraphs."""

from functools import cache

from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.page_counts import ReflowedCounts
from ocrd_eval.normalization import Profile, load_profile
from ocrd_eval.normalization.rules import Rule

JOINED_SHARE = 0.3  # of a side's line ends; a layout that merges a few lines stays below
LONGEST_JOINT = 4  # characters: a hyphen and a line end with a misreading beside them, but no lost line


@cache
def _rules() -> tuple[Rule, ...]:
    return load_profile("dehyphenate+one-line").rules


def without_line_ends(profile: Profile) -> Profile:
    """For text that the profile has been applied to."""
    return profile.with_rules(_rules())


def count_reflowed(aligned: Alignment, profile: Profile) -> ReflowedCounts | None:
    if not _is_reflowed(aligned):
        return None
    from ocrd_eval.evaluation.rates import count_errors

    return ReflowedCounts(*count_errors(aligned.gt.normalized, aligned.ocr.normalized, without_line_ends(profile)))


def _is_reflowed(aligned: Alignment) -> bool:
    gt, ocr = aligned.gt.characters, aligned.ocr.characters
    in_truth, in_ocr = gt.count("\n"), ocr.count("\n")
    least = JOINED_SHARE * max(in_truth, in_ocr)
    if abs(in_truth - in_ocr) <= least:
        return False
    joined = sum(
        gt.count("\n", start, end) - ocr.count("\n", first, last)
        for start, end, first, last in aligned.differences
        if max(end - start, last - first) <= LONGEST_JOINT
    )
    return (joined if in_truth > in_ocr else -joined) > least
