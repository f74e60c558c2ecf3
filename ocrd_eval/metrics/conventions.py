"""Misreading or convention? The errors that are left when more is folded than the chosen profile does."""

from ocrd_eval.align import distance
from ocrd_eval.metrics.alignment import Alignment, character_encoder
from ocrd_eval.metrics.result import Tallies
from ocrd_eval.normalize import Profile, load_profile

LADDER = ("ocrd-level2", "ocrd-level1", "search")
RULES = (
    "long-s",
    "r-rotunda",
    "umlauts",
    "ligatures",
    "quotes",
    "dashes",
    "i-j",
    "u-v",
    "case",
    "diacritics",
    "punctuation",
    "dehyphenate",
    "one-line",
    "no-blanks",
)


def count_conventions(aligned: Alignment, profile: Profile) -> Tallies:
    """Each rung of the ladder stands on the one before. Each rule is tried alone."""
    encode = character_encoder(profile)
    texts = aligned.gt.normalized, aligned.ocr.normalized
    errors = len(aligned.path)
    removed = {}
    for name in RULES if errors else ():
        gt, ocr = map(load_profile(name).apply, texts)
        if (gt, ocr) != texts:
            removed[name] = errors - distance(encode(gt), encode(ocr))
    ladder_errors, ladder_characters = {}, {}
    gt, ocr = texts
    for name in LADDER:
        gt, ocr = map(load_profile(name).apply, (gt, ocr))
        truth = encode(gt)
        ladder_characters[name], ladder_errors[name] = len(truth), distance(truth, encode(ocr))
    return {"removed_by_rule": removed, "ladder_errors": ladder_errors, "ladder_characters": ladder_characters}
