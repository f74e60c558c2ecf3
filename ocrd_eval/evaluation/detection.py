"""How well lines and regions were found, whatever their text: matches, types, splits, merges and reading order."""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ocrd_eval.document import Box, Page, Region, Segment, Zone
from ocrd_eval.evaluation.alignment import SEPARATOR
from ocrd_eval.evaluation.counts import Record
from ocrd_eval.evaluation.failures import Substitution
from ocrd_eval.evaluation.geometry import BoxPair, best_partners, box_of, overlaps, scaled
from ocrd_eval.evaluation.page_counts import DetectionCounts, OrderCounts, PageCounts
from ocrd_eval.evaluation.result import most_frequent
from ocrd_eval.evaluation.tallies import Tallies

MIN_IOU = 0.5  # intersection over union, as in PASCAL VOC and in COCO's AP50
UNTYPED = "text"


@dataclass(eq=False)
class Detection(Record):
    true: int
    found: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(eq=False)
class Segmentation(Detection):
    split: int
    merged: int


@dataclass(eq=False)
class LayoutMeasures(Record):
    lines: Segmentation | None
    regions: Segmentation | None  # whatever their types
    by_type: dict[str, Detection]
    type_confusions: list[Substitution]
    reading_order: float | None


def count_layout(
    gt: Page, ocr: Page, tallies: Tallies
) -> tuple[DetectionCounts | None, DetectionCounts | None, OrderCounts | None]:
    """Lines, regions and order. A truth that has regions and no lines says nothing of lines."""
    truths, reads = _regions(gt), _regions(ocr)
    true_lines, read_lines = ([line for line in page.lines if line.points] for page in (gt, ocr))
    lines = regions = None
    order: list[int] = []
    if truths or (reads and not true_lines):
        found = overlaps(_boxes(truths, gt, gt), _boxes(reads, ocr, gt))
        _count_types(found, [*map(_type, truths)], [*map(_type, reads)], tallies)
        # A frame or a rule around text neither splits nor merges it, and has no place in the reading order.
        in_text = [at for at in found if isinstance(truths[at.gt], Region) and isinstance(reads[at.ocr], Region)]
        regions, order = _counts(in_text, len(truths), len(reads))
        regions = regions._replace(matched=len(_matches(found)))
    if true_lines or (read_lines and not gt.regions):
        found = overlaps(_boxes(true_lines, gt, gt), _boxes(read_lines, ocr, gt))
        lines, by_lines = _counts(found, len(true_lines), len(read_lines))
        order = by_lines if read_lines else order
    return lines, regions, _in_order(order) if len(order) > 1 else None


def has_layout(page: Page) -> bool:
    """An empty page has its size, unless it is plain text."""
    segments = [*page.regions, *page.lines, *page.zones]
    return any(segment.points for segment in segments) if segments else bool(page.width)


def layout_measures(total: PageCounts, tallies: Tallies) -> LayoutMeasures | None:
    def of(counts: DetectionCounts) -> Segmentation:
        return Segmentation(*(getattr(counts, name) for name in Segmentation.__match_args__))

    def of_type(kind: str) -> Detection:
        counts = DetectionCounts(tallies.true_types[kind], tallies.found_types[kind], tallies.matched_types[kind], 0, 0)
        return Detection(*(getattr(counts, name) for name in Detection.__match_args__))

    if not any(counts and counts.found for counts in (total.lines, total.regions)):
        return None
    kinds = sorted(tallies.true_types | tallies.found_types, key=lambda kind: (-tallies.true_types[kind], kind))
    return LayoutMeasures(
        lines=total.lines and of(total.lines),
        regions=total.regions and of(total.regions),
        by_type={kind: of_type(kind) for kind in kinds},
        type_confusions=[
            Substitution(gt, ocr, times)
            for key, times in most_frequent(tallies.type_confusions, len(tallies.type_confusions))
            for gt, _, ocr in [key.partition(SEPARATOR)]
        ],
        reading_order=total.reading_order.share if total.reading_order else None,
    )


def _regions(page: Page) -> list[Region | Zone]:
    """A table is one region, whatever its cells."""
    regions: list[Region | Zone] = [region for region in page.regions if not region.cell]
    return [each for each in regions + page.zones if each.points]


def _type(region: Region | Zone) -> str:
    return region.kind or UNTYPED


def _boxes(segments: Sequence[Segment], page: Page, target: Page) -> list[Box]:
    return [scaled(box_of(segment.points), page, target) for segment in segments]


def _matches(found: list[BoxPair]) -> dict[int, int]:
    """The true box for found ones. As in COCO, each found box in turn takes the best true one that is still free."""
    matches: dict[int, int] = {}
    taken = set()
    for each in sorted((each for each in found if each.iou >= MIN_IOU), key=lambda at: (at.ocr, -at.iou, -at.gt)):
        if each.ocr not in matches and each.gt not in taken:
            matches[each.ocr] = each.gt
            taken.add(each.gt)
    return matches


def _counts(found: list[BoxPair], truths: int, reads: int) -> tuple[DetectionCounts, list[int]]:
    """Also the place of each true box among the found ones, if it has one."""
    of_truth, of_read = best_partners(found)
    split = sum(pieces > 1 for pieces in Counter(of_read.values()).values())
    merged = sum(members for members in Counter(of_truth.values()).values() if members > 1)
    return DetectionCounts(truths, reads, len(_matches(found)), split, merged), [
        at for _, at in sorted(of_truth.items())
    ]


def _count_types(found: list[BoxPair], truths: list[str], reads: list[str], tallies: Tallies) -> None:
    tallies.true_types.update(truths)
    tallies.found_types.update(reads)
    alike = _matches([each for each in found if truths[each.gt] == reads[each.ocr]])
    tallies.matched_types.update(reads[read] for read in alike)
    taken = set(alike.values())
    others = _matches([each for each in found if each.ocr not in alike and each.gt not in taken])
    tallies.type_confusions.update(f"{truths[truth]}{SEPARATOR}{reads[read]}" for read, truth in others.items())


def _in_order(places: list[int]) -> OrderCounts:
    """Kendall's count. Two true lines that were found as one are in no wrong order."""
    seen: list[int] = []
    right = 0
    for place in places:
        right += bisect_right(seen, place)
        insort(seen, place)
    return OrderCounts(len(places) * (len(places) - 1) // 2, right)
