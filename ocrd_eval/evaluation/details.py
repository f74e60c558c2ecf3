"""The costly counts of one page. Each function gives named counters, which add up over pages."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import NamedTuple

from ocrd_eval.align import decode, differences
from ocrd_eval.document import Page
from ocrd_eval.evaluation.alignment import SEPARATOR, Alignment
from ocrd_eval.evaluation.causes import count_causes
from ocrd_eval.evaluation.confidence import count_confidences
from ocrd_eval.evaluation.conventions import count_conventions
from ocrd_eval.evaluation.moments import Moments
from ocrd_eval.evaluation.order import errors_in_any_order
from ocrd_eval.evaluation.placing import PlacedLine, count_within, line_spans
from ocrd_eval.evaluation.result import Tallies
from ocrd_eval.normalization import Profile


class Side(NamedTuple):
    page: Page
    lines: list[PlacedLine]


class PageCase(NamedTuple):
    """All that is known of one system on one page."""

    gt: Side
    ocr: Side
    aligned: Alignment
    line_errors: list[int]  # for each line of the ground truth
    profile: Profile
    stop_words: Collection[str]


def errors_by_line(aligned: Alignment, lines: Sequence[PlacedLine]) -> list[int]:
    """An error between two lines counts for the first, so that the lines' errors add up to the page's."""
    positions = [edit[1] for edit in aligned.path.as_list()]
    return [count_within(positions, *span) for span in line_spans(lines, aligned.path.src_len + 1)] if lines else []


def line_moments(case: PageCase) -> Moments:
    lines = zip(case.line_errors, case.gt.lines, strict=True)
    return Moments.of([errors / len(line.characters) for errors, line in lines])


def _characters(case: PageCase) -> Tallies:
    gt = case.aligned.gt.characters
    missed = "".join([gt[start:end] for start, end, _, _ in case.aligned.differences])
    texts = {"gt_characters": gt, "missed_characters": missed, "ocr_characters": case.aligned.ocr.characters}
    return {name: _decoded(Counter(text)) for name, text in texts.items() if text}


def _decoded(tally: Counter[str]) -> dict[str, int]:
    return dict(zip(decode(SEPARATOR.join(tally)).split(SEPARATOR), tally.values(), strict=True))


def _words(case: PageCase) -> Tallies:
    gt, ocr = case.aligned.gt.words, case.aligned.ocr.words
    missed: list[str] = []
    runs, run_start = [], 0
    for start, end, _, _ in differences(case.aligned.word_path):
        missed += gt[start:end]
        runs.append(start - run_start)
        run_start = end
    gt_bag, ocr_bag = Counter(gt), Counter(ocr)
    found = gt_bag.keys() & ocr_bag.keys()
    in_both = sum(map(min, map(gt_bag.__getitem__, found), map(ocr_bag.__getitem__, found)))
    stop = set(compress(gt_bag, map(case.stop_words.__contains__, map(str.casefold, gt_bag))))
    totals = {
        "in_both_bags": in_both,
        "errors_in_any_order": max(len(gt), len(ocr)) - in_both,
        "stop_words": sum(map(gt_bag.__getitem__, stop)),
        "missed_stop_words": sum(map(stop.__contains__, missed)),
        "distinct": len(gt_bag) - len(stop),
        "distinct_found": len(found - stop),
    }
    return {"words": totals, "missed_words": missed, "correct_runs": list(map(str, [*runs, len(gt) - run_start]))}


def _lines(case: PageCase) -> Tallies:
    lines = case.gt.lines
    characters: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    spans = line_spans(lines, case.aligned.path.src_len)
    for line, (start, end), line_errors in zip(lines, spans, case.line_errors, strict=False):
        characters[line.source.region.kind] += end - start
        errors[line.source.region.kind] += line_errors
    # One key for each page's regions of a type, so that these can be permuted like pages.
    regions = [f"{errors[kind]} {size} {kind}" for kind, size in characters.items() if kind or len(characters) > 1]
    return {"lines": {"exact": _exact_lines(case)}, "regions": regions}


def _exact_lines(case: PageCase) -> int:
    """A line that stands whole in the OCR is exact, even if the path charges it with a missing or spurious one."""
    charged = Counter(line.characters for line, errors in zip(case.gt.lines, case.line_errors, strict=True) if errors)
    clean = Counter(line.characters for line in case.gt.lines) - charged
    spare = Counter(line.characters for line in case.ocr.lines) - clean
    return clean.total() + (charged & spare).total()


def _order(case: PageCase) -> Tallies:
    return {"any_order": {"errors": errors_in_any_order(case.aligned, case.gt.lines, case.ocr.lines, case.line_errors)}}


MEASURES: list[Callable[[PageCase], Tallies]] = [
    _characters,
    _words,
    _lines,
    _order,
    lambda case: count_causes(case.aligned, case.gt.page, case.gt.lines, case.ocr.page, case.ocr.lines),
    lambda case: count_confidences(case.aligned, case.ocr.lines, case.profile),
    lambda case: count_conventions(case.aligned, case.profile),
]


def count_details(case: PageCase) -> Tallies:
    return {name: tally for measure in MEASURES for name, tally in measure(case).items()}
