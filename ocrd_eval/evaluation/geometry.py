"""Which lines of the ground truth and of the OCR lie on each other."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ocrd_eval.document import Box, Page, Segment, format_points, parse_points
from ocrd_eval.evaluation.placing import PlacedLine

MIN_OVERLAP = 0.4  # of the smaller box; neighbouring lines share less with their ascenders and descenders
MIN_OUTLINED = 0.9  # of a page's lines; with fewer, those without an outline would pass for missed


class BoxedLine(NamedTuple):
    box: Box
    line: PlacedLine


class BoxPair(NamedTuple):
    iou: float  # intersection over union
    gt: int
    ocr: int


@lru_cache(maxsize=1 << 12)  # several measures and systems ask for the same outlines
def box_of(points: str) -> Box:
    return Segment(points=points).box or Box(0, 0, 0, 0)


def scale(page: Page, target: Page) -> tuple[float, float]:
    """The factors across and down to a page of another size, as when OCR ran on a smaller scan."""
    if not (page.width and page.height and target.width and target.height) or page.width == target.width:
        return 1, 1
    return target.width / page.width, target.height / page.height


def scaled(box: Box, page: Page, target: Page) -> Box:
    across, down = scale(page, target)
    if across == 1:
        return box
    return Box(round(box.left * across), round(box.top * down), round(box.right * across), round(box.bottom * down))


def scaled_points(points: str, page: Page, target: Page) -> str:
    across, down = scale(page, target)
    return points if across == 1 else format_points((x * across, y * down) for x, y in parse_points(points))


def has_geometry(page: Page, lines: Sequence[PlacedLine]) -> bool:
    """Whether nearly all lines have outlines. An empty page has its size, unless it is plain text or missing."""
    return sum([bool(line.points) for line in lines]) >= MIN_OUTLINED * len(lines) if lines else bool(page.width)


def boxed(lines: Sequence[PlacedLine], page: Page, target: Page) -> list[BoxedLine]:
    return [BoxedLine(scaled(box_of(line.points), page, target), line) for line in lines if line.points]


def linked_groups(gt: list[BoxedLine], ocr: list[BoxedLine]) -> Iterator[tuple[list[BoxedLine], list[BoxedLine]]]:
    """Each line is linked with the one of the other side that suits it best. Groups hang together by such links."""
    lines = gt + ocr
    groups = [[index] for index in range(len(lines))]
    of_truth, of_read = best_partners(overlaps([each.box for each in gt], [each.box for each in ocr]))
    for truth, read in sorted({*of_truth.items(), *((truth, read) for read, truth in of_read.items())}):
        if (group := groups[truth]) is not (other := groups[len(gt) + read]):
            group += other
            for member in other:
                groups[member] = group
    for index, group in enumerate(groups):
        if index == group[0]:
            true_lines = [lines[member] for member in sorted(group) if member < len(gt)]
            read_lines = [lines[member] for member in sorted(group) if member >= len(gt)]
            yield _along_the_line(true_lines, true_lines), _along_the_line(read_lines, true_lines)


def _along_the_line(lines: list[BoxedLine], true_lines: list[BoxedLine]) -> list[BoxedLine]:
    """Lines that stand side by side go in the direction of writing. Others keep their order."""
    if len(lines) < 2:
        return lines
    across = sorted(lines, key=lambda each: each.box.left)
    if any(2 * right.box.left < left.box.left + left.box.right for left, right in pairwise(across)):
        return lines
    return across[::-1] if any(each.line.source.region.right_to_left for each in true_lines) else across


def overlaps(gt: Sequence[Box], ocr: Sequence[Box]) -> list[BoxPair]:
    """The pairs of boxes that share much of the smaller one."""
    by_top = sorted(enumerate(ocr), key=lambda each: each[1].top)
    tops = [box.top for _, box in by_top]
    tallest = max((box.bottom - box.top for box in ocr), default=0)
    found = []
    for index, (left, top, right, bottom) in enumerate(gt):
        for partner, box in by_top[bisect_left(tops, top - tallest) : bisect_left(tops, bottom)]:
            if box.bottom <= top or box.right <= left or box.left >= right:
                continue
            common = (min(right, box.right) - max(left, box.left)) * (min(bottom, box.bottom) - max(top, box.top))
            areas = (right - left) * (bottom - top), (box.right - box.left) * (box.bottom - box.top)
            if common and common >= MIN_OVERLAP * min(areas):
                found.append(BoxPair(common / (sum(areas) - common), index, partner))
    return found


def best_partners(found: list[BoxPair]) -> tuple[dict[int, int], dict[int, int]]:
    """For true boxes the found one that suits each best, and the reverse."""
    ordered = sorted(found)
    return {each.gt: each.ocr for each in ordered}, {each.ocr: each.gt for each in ordered}
