"""From a system's summed counts to its measures."""

from collections.abc import Collection, Mapping
from typing import Any

from ocrd_eval.evaluation.alignment import character_encoder
from ocrd_eval.evaluation.characters import character_measures
from ocrd_eval.evaluation.confidence import LEVELS, confidence_measures
from ocrd_eval.evaluation.conventions import LADDER, RULES_WITH_CONTEXT, removed_by_letter_rules
from ocrd_eval.evaluation.counts import error_rate, share
from ocrd_eval.evaluation.moments import Moments
from ocrd_eval.evaluation.result import SystemResult, Total, most_frequent

CAUSES = ("recognition", "segmentation", "reading_order", "unknown")
LINE_MATCHES = ("matched", "split", "merged", "missed", "spurious")
LONGEST_PHRASE = 8
LISTED_WORDS = 100


def measures_of(
    system: SystemResult, unit: str, classes: Mapping[str, str], alphabets: Mapping[str, Collection[str]]
) -> dict[str, Any]:
    total, tallies = system.total, system.tallies
    exact, in_any_order = tallies["lines"]["exact"], tallies["any_order"]["errors"]
    page_rates = [
        page.characters.errors / page.characters.reference for page in system.pages if page.characters.reference
    ]
    return {
        "pages": _spread(Moments.of(page_rates)),
        "lines": {**_spread(system.lines), "exact": exact, "exact_share": share(exact, system.lines.size)},
        "any_order": _rates(in_any_order, total.characters.reference),
        "characters": character_measures(system, classes, alphabets),
        "words": _word_measures(system, total),
        "conventions": _conventions(system, total, unit),
        "causes": {cause: tallies["causes"][cause] for cause in CAUSES},
        "line_matches": {kind: tallies["line_matches"][kind] for kind in LINE_MATCHES},
        "confidence": {
            level: confidence_measures(tally, tallies["confidence_errors"][level])
            for level in LEVELS
            if (tally := tallies[f"{level}_confidences"])
        },
    }


def _spread(moments: Moments) -> dict[str, Any]:
    """Rounded, as the last digits depend on the order of merging."""
    deviation = moments.standard_deviation
    return {
        "count": moments.size,
        "mean": round(moments.mean, 10) if moments.size else None,
        "standard_deviation": deviation and round(deviation, 10),
    }


def _rates(errors: int, reference: int) -> dict[str, Any]:
    rate = error_rate(errors, reference)
    return {"errors": errors, "reference": reference, "rate": rate, "accuracy": None if rate is None else 1 - rate}


def _word_measures(system: SystemResult, total: Total) -> dict[str, Any]:
    counts, words = system.tallies["words"], total.words
    in_gt, in_both = words.reference, counts["in_both_bags"]
    in_ocr = in_gt - words.deletions + words.insertions
    content, missed = in_gt - counts["stop_words"], in_gt - words.correct
    runs = {int(length): times for length, times in system.tallies["correct_runs"].items()}
    return {
        "precision_error": share(in_ocr - in_both, in_ocr),
        "recall_error": share(in_gt - in_both, in_gt),
        "bag_of_words_error": share(in_gt + in_ocr - 2 * in_both, in_gt + in_ocr),
        "rate_in_any_order": error_rate(counts["errors_in_any_order"], in_gt),
        "missed": missed,
        "share_correct": share(words.correct, in_gt),
        "accuracy_without_stop_words": share(content - missed + counts["missed_stop_words"], content),
        "distinct_words_found": share(counts["distinct_found"], counts["distinct"]),
        "phrase_accuracy": {
            str(length): share(
                sum(max(0, run - length + 1) * times for run, times in runs.items()),
                sum(max(0, page.words.reference - length + 1) for page in system.pages),
            )
            for length in range(1, LONGEST_PHRASE + 1)
        },
        "most_missed": dict(most_frequent(system.tallies["missed_words"], LISTED_WORDS)),
    }


def _conventions(system: SystemResult, total: Total, unit: str) -> dict[str, Any]:
    errors, characters = system.tallies["ladder_errors"], system.tallies["ladder_characters"]
    removed = removed_by_letter_rules(system.tallies["confusions"], character_encoder(unit))
    removed |= {name: system.tallies["removed_by_rule"][name] for name in RULES_WITH_CONTEXT}
    return {
        "ladder": [{"profile": name, **_rates(errors[name], characters[name])} for name in LADDER],
        "rules": [
            {"profile": name, "errors_removed": count, "share": share(count, total.characters.errors)}
            for name, count in sorted(removed.items(), key=lambda each: -each[1])  # of equals, the narrower first
            if count > 0
        ],
    }
