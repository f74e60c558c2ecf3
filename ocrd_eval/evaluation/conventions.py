"""Misreading or convention? The errors that are left when more is folded than the chosen profile does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from ocrd_eval.align import distance
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment, character_encoder
from ocrd_eval.evaluation.counts import Record, error_rate, share
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.normalization import Profile, load_profile

LADDER = ("ocrd-level2", "ocrd-level1", "search")
# What these do depends on the text around an error, so they are tried on whole pages.
RULES_WITH_CONTEXT = ("punctuation", "dehyphenate")
# These are tried once on the confusions, which are a twentieth of the text.
RULES_FOR_LETTERS = (
    *("private-use", "ligatures", "long-s", "r-rotunda", "umlauts", "i-j", "u-v", "case", "diacritics"),
    *("quotes", "dashes", "one-line", "no-blanks"),
)


@dataclass(eq=False)
class Rung(Record):
    """The errors once a profile is added to the chosen one."""

    profile: str
    errors: int
    reference: int
    rate: float | None
    accuracy: float | None


@dataclass(eq=False)
class RuleGain(Record):
    profile: str
    errors_removed: int
    share: float | None


@dataclass(eq=False)
class ConventionMeasures(Record):
    ladder: list[Rung]
    rules: list[RuleGain]


@cache
def _rungs(applied_hash: str) -> dict[str, Profile]:
    """Each with only the rules that the one before lacks, and with none if it is the profile already applied."""
    rungs = {}
    done: set[str] = set()
    for name in LADDER:
        profile = load_profile(name)
        new = [rule for rule in profile.rules if rule.definition not in done and profile.hash != applied_hash]
        rungs[name] = profile.with_rules(new)
        done = {rule.definition for rule in profile.rules}
    return rungs


@cache
def _rules_with_context() -> dict[str, Profile]:
    return {name: load_profile(name) for name in RULES_WITH_CONTEXT}


def count_conventions(aligned: Alignment, profile: Profile, tallies: Tallies) -> None:
    encode = character_encoder(profile.unit)
    texts = aligned.gt.normalized, aligned.ocr.normalized
    errors = len(aligned.path)
    for name, rule in _rules_with_context().items() if errors else ():
        gt, ocr = map(rule.apply, texts)
        if (gt, ocr) != texts:
            tallies.removed_by_rule[name] += errors - distance(encode(gt), encode(ocr), expected=errors)
    characters = len(aligned.gt.characters)
    for name, rung in _rungs(profile.hash).items():
        gt, ocr = map(rung.apply, texts) if rung.rules else texts
        if (gt, ocr) != texts:
            texts, truth = (gt, ocr), encode(gt)
            characters, errors = len(truth), distance(truth, encode(ocr), expected=errors)
        tallies.ladder_characters[name] += characters
        tallies.ladder_errors[name] += errors


def convention_measures(tallies: Tallies, errors: int, unit: str) -> ConventionMeasures:
    removed = _removed_by_letter_rules(tallies.confusions, character_encoder(unit))
    removed |= {name: tallies.removed_by_rule[name] for name in RULES_WITH_CONTEXT}
    gains = [RuleGain(name, count, share(count, errors)) for name, count in removed.items() if count > 0]
    return ConventionMeasures(
        ladder=[_rung(name, tallies.ladder_errors[name], tallies.ladder_characters[name]) for name in LADDER],
        rules=sorted(gains, key=lambda gain: -gain.errors_removed),  # of equals, the narrower first
    )


def _rung(name: str, errors: int, reference: int) -> Rung:
    rate = error_rate(errors, reference)
    return Rung(name, errors, reference, rate, None if rate is None else 1 - rate)


def _removed_by_letter_rules(confusions: Mapping[str, int], encode: Callable[[str], str]) -> dict[str, int]:
    """Scoring again with a rule may remove a few errors more, where the alignment shifts."""
    joined = SEPARATOR.join(["", *confusions, ""])
    before = encode(joined).split(SEPARATOR)
    removed = {}
    for name in RULES_FOR_LETTERS:
        after = encode(load_profile(name).apply(joined)).split(SEPARATOR)
        pairs = zip(before[1::2], before[2::2], after[1::2], after[2::2], confusions.values(), strict=False)
        removed[name] = sum(
            times * (max(len(gt), len(ocr)) - distance(new_gt, new_ocr))
            for gt, ocr, new_gt, new_ocr, times in pairs
            if gt != new_gt or ocr != new_ocr
        )
    return removed
