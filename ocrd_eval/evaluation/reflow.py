"""Pages of which one side has the print's lines, and the other runs them together into paragraphs."""

import re
from functools import cache, lru_cache

from ocrd_eval.align import distance
from ocrd_eval.evaluation.alignment import Alignment, character_encoder
from ocrd_eval.evaluation.page_counts import ReflowedCounts
from ocrd_eval.normalization import Profile, load_profile
from ocrd_eval.normalization.rules import Rule

JOINED_SHARE = 0.3  # of a side's line ends; a layout that merges a few lines stays below
LONGEST_JOINT = 4  # characters: a hyphen and a line end with a misreading beside them, but no lost line

_BREAK = re.compile("[-\u00ad\u2010\u2011⸗⹀¬=](?<=[^\n].)\n(?=.)")


def without_line_ends(text: str) -> str:
    """What the profile dehyphenate+one-line makes of a normalized text, ten times as fast."""
    joined = _BREAK.sub(lambda found: _joint(text[found.start() - 1 : found.end() + 1]), text)
    return joined.replace("\n", " ")


@lru_cache(maxsize=1 << 12)
def _joint(around: str) -> str:
    """What is left of a hyphen and a line end, given with the character before and after them."""
    return _dehyphenate().apply(around).removesuffix("\n")[1:-1]


@cache
def _dehyphenate() -> Rule:
    return load_profile("dehyphenate").rules[0]


def count_reflowed(aligned: Alignment, profile: Profile) -> ReflowedCounts | None:
    if not _is_reflowed(aligned):
        return None
    gt, ocr = (
        character_encoder(profile.unit)(without_line_ends(text.normalized)) for text in (aligned.gt, aligned.ocr)
    )
    return ReflowedCounts(distance(gt, ocr, expected=len(aligned.path) // 2), len(gt))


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
