"""Measures of words: bags, phrases, and accuracy without the words that a search ignores."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from ocrd_eval.align import differences
from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.counts import Record, error_rate, share
from ocrd_eval.evaluation.result import SystemResult, most_frequent
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.formats import plain
from ocrd_eval.normalization import Profile

LONGEST_PHRASE = 8
LISTED_WORDS = 100
# Articles and the commonest conjunctions, prepositions and auxiliaries of English, German, French, Latin and Polish
STOP_WORDS = """
a an and are as at be but by for from he in is it not of on or that the this to was were which with
als am auch auf aus bei das daß dem den der des die ein eine einem einen einer er es für im ist mit nicht oder sich
sie so und vnd vnnd von wie zu
à au aux ce dans de du elle en est et il la le les ne par pas pour que qui se sur un une
ab ac ad atque aut cum ex non per quae quam quod sed sunt ut
ale do i jak jest na nie o od po się w z za że
"""


@dataclass(eq=False)
class WordMeasures(Record):
    precision_error: float | None
    recall_error: float | None
    bag_of_words_error: float | None
    rate_in_any_order: float | None
    missed: int
    share_correct: float | None
    accuracy_without_stop_words: float | None
    distinct_words_found: float | None
    phrase_accuracy: dict[str, float | None]  # by the number of words
    most_missed: dict[str, int]


def load_stop_words(path: str | Path | None, profile: Profile) -> frozenset[str]:
    """Without case, and as the profile spells them."""
    listed = plain.read_file(path) if path else STOP_WORDS
    return frozenset(profile.apply(word).casefold() for word in listed.split())


def count_words(aligned: Alignment, stop_words: Collection[str], tallies: Tallies) -> None:
    gt, ocr = aligned.gt.words, aligned.ocr.words
    missed: list[str] = []
    runs, run_start = [], 0
    for start, end, _, _ in differences(aligned.word_path):
        missed += gt[start:end]
        runs.append(start - run_start)
        run_start = end
    gt_bag, ocr_bag = Counter(gt), Counter(ocr)
    found = gt_bag.keys() & ocr_bag.keys()
    in_both = sum(map(min, map(gt_bag.__getitem__, found), map(ocr_bag.__getitem__, found)))
    stop = set(compress(gt_bag, map(stop_words.__contains__, map(str.casefold, gt_bag))))
    totals = {
        "in_both_bags": in_both,
        "errors_in_any_order": max(len(gt), len(ocr)) - in_both,
        "stop_words": sum(map(gt_bag.__getitem__, stop)),
        "missed_stop_words": sum(map(stop.__contains__, missed)),
        "distinct": len(gt_bag) - len(stop),
        "distinct_found": len(found - stop),
    }
    tallies.words.update(totals)
    tallies.missed_words.update(missed)
    tallies.correct_runs.update([*runs, len(gt) - run_start])


def word_measures(system: SystemResult) -> WordMeasures:
    counts, words = system.tallies.words, system.total.words
    in_gt, in_both = words.reference, counts["in_both_bags"]
    in_ocr = in_gt - words.deletions + words.insertions
    content, missed = in_gt - counts["stop_words"], in_gt - words.correct
    return WordMeasures(
        precision_error=share(in_ocr - in_both, in_ocr),
        recall_error=share(in_gt - in_both, in_gt),
        bag_of_words_error=share(in_gt + in_ocr - 2 * in_both, in_gt + in_ocr),
        rate_in_any_order=error_rate(counts["errors_in_any_order"], in_gt),
        missed=missed,
        share_correct=share(words.correct, in_gt),
        accuracy_without_stop_words=share(content - missed + counts["missed_stop_words"], content),
        distinct_words_found=share(counts["distinct_found"], counts["distinct"]),
        phrase_accuracy={str(length): _phrase_accuracy(system, length) for length in range(1, LONGEST_PHRASE + 1)},
        most_missed=dict(most_frequent(system.tallies.missed_words, LISTED_WORDS)),
    )


def _phrase_accuracy(system: SystemResult, length: int) -> float | None:
    correct = sum(max(0, run - length + 1) * times for run, times in system.tallies.correct_runs.items())
    return share(correct, sum(max(0, page.words.reference - length + 1) for page in system.pages))
