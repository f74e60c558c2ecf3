"""Recognition, segmentation or reading order? Lines are matched by their boxes, and a page's errors split by cause."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ocrd_eval.align import distance
from ocrd_eval.document import Box, Page
from ocrd_eval.metrics.alignment import Alignment
from ocrd_eval.metrics.order import Piece, in_true_order
from ocrd_eval.metrics.placing import PlacedLine
from ocrd_eval.metrics.result import Tallies

MIN_OVERLAP = 0.4  # of the smaller box
MAX_WIDTH_MISMATCH = 0.15  # beyond this, a line was cut short or runs into other text


class _Boxed(NamedTuple):
    box: Box
    line: PlacedLine


def count_causes(
    aligned: Alignment, gt_page: Page, gt_lines: Sequence[PlacedLine], ocr_page: Page, ocr_lines: Sequence[PlacedLine]
) -> Tallies:
    """The causes add up to the page's errors."""
    errors = len(aligned.path)
    if not _has_geometry(gt_page, gt_lines) or not _has_geometry(ocr_page, ocr_lines):
        return {"causes": {"unknown": errors}}
    # OCR often runs on the truth's own lines, and their outlines need not even be parsed.
    by_outline = {line.points: line for line in gt_lines if line.points}
    twins = [(twin, line) for line in ocr_lines if (twin := by_outline.pop(line.points, None))]
    recognition = sum([distance(truth.characters, read.characters) for truth, read in twins])
    matches = Counter(matched=len(twins))
    position_of = {read.start: truth.start for truth, read in twins}
    taken = set(position_of.values())
    gt = _boxed([line for line in gt_lines if line.start not in taken], gt_page, gt_page)
    ocr = _boxed([line for line in ocr_lines if line.start not in position_of], ocr_page, gt_page)
    for true_lines, read_lines in _linked_groups(gt, ocr):
        matches[_kind_of_match(len(true_lines), len(read_lines))] += len(true_lines) or len(read_lines)
        if true_lines and read_lines:
            recognition += _recognition_errors(true_lines, read_lines)
            first = min(each.line.start for each in true_lines)
            position_of |= {each.line.start: first + rank for rank, each in enumerate(read_lines)}
    pieces = [Piece(position_of.get(line.start), line.characters) for line in ocr_lines]
    ordered = in_true_order(pieces)
    in_order = errors
    if ordered != pieces:
        joint = next((blank for blank in "\n " if blank in aligned.ocr.characters), "")
        in_order = min(errors, distance(aligned.gt.characters, joint.join(piece.characters for piece in ordered)))
    recognition = min(recognition, in_order)
    causes = {"recognition": recognition, "segmentation": in_order - recognition, "reading_order": errors - in_order}
    return {"causes": causes, "line_matches": matches}


def scaled(box: Box, page: Page, target: Page) -> Box:
    """The box on a page of another size, as when OCR ran on a smaller scan or measures in millimetres."""
    if not (page.width and page.height and target.width and target.height) or page.width == target.width:
        return box
    across, down = target.width / page.width, target.height / page.height
    return Box(round(box.left * across), round(box.top * down), round(box.right * across), round(box.bottom * down))


def _has_geometry(page: Page, lines: Sequence[PlacedLine]) -> bool:
    """Whether nearly all lines have outlines. An empty page has its size, unless it is plain text or missing."""
    return sum([bool(line.points) for line in lines]) >= 0.9 * len(lines) if lines else bool(page.width)


def _boxed(lines: Sequence[PlacedLine], page: Page, target: Page) -> list[_Boxed]:
    boxes = (line.source.line.box if line.source.line else None for line in lines)
    return [_Boxed(scaled(box, page, target), line) for box, line in zip(boxes, lines, strict=True) if box]


def _kind_of_match(true_lines: int, read_lines: int) -> str:
    if not true_lines or not read_lines:
        return "missed" if true_lines else "spurious"
    return "merged" if true_lines > 1 else "split" if read_lines > 1 else "matched"


def _recognition_errors(gt: list[_Boxed], ocr: list[_Boxed]) -> int:
    truth, read = (" ".join([each.line.characters for each in side]) for side in (gt, ocr))
    true_width, read_width = (sum([each.box.right - each.box.left for each in side]) for side in (gt, ocr))
    cut_badly = abs(true_width - read_width) > MAX_WIDTH_MISMATCH * true_width
    return distance(truth, read) - cut_badly * abs(len(truth) - len(read))


def _linked_groups(gt: list[_Boxed], ocr: list[_Boxed]) -> Iterator[tuple[list[_Boxed], list[_Boxed]]]:
    """Each line is linked with the one of the other side that suits it best. Groups hang together by such links."""
    lines = gt + ocr
    groups = [[index] for index in range(len(lines))]
    for index, partner in _best_partners([each.box for each in gt], [each.box for each in ocr]).items():
        if (group := groups[index]) is not (other := groups[partner]):
            group += other
            for member in other:
                groups[member] = group
    for index, group in enumerate(groups):
        if index == group[0]:
            true_lines = [lines[member] for member in sorted(group) if member < len(gt)]
            read_lines = [lines[member] for member in sorted(group) if member >= len(gt)]
            yield _along_the_line(true_lines, true_lines), _along_the_line(read_lines, true_lines)


def _along_the_line(lines: list[_Boxed], true_lines: list[_Boxed]) -> list[_Boxed]:
    """Lines that stand side by side go in the direction of writing. Others keep their order."""
    if len(lines) < 2:
        return lines
    across = sorted(lines, key=lambda each: each.box.left)
    if any(
        2 * right.box.left < left.box.left + left.box.right for left, right in zip(across, across[1:], strict=False)
    ):
        return lines
    return across[::-1] if any(each.line.source.region.right_to_left for each in true_lines) else across


def _best_partners(gt: list[Box], ocr: list[Box]) -> dict[int, int]:
    """Indexes count through both lists."""
    by_top = sorted(enumerate(ocr, len(gt)), key=lambda each: each[1].top)
    tops = [box.top for _, box in by_top]
    tallest = max((box.bottom - box.top for box in ocr), default=0)
    best: dict[int, tuple[float, int]] = {}
    for index, (left, top, right, bottom) in enumerate(gt):
        for partner, box in by_top[bisect_left(tops, top - tallest) : bisect_left(tops, bottom)]:
            if box.bottom <= top or box.right <= left or box.left >= right:
                continue
            common = (min(right, box.right) - max(left, box.left)) * (min(bottom, box.bottom) - max(top, box.top))
            areas = (right - left) * (bottom - top), (box.right - box.left) * (box.bottom - box.top)
            if common and common >= MIN_OVERLAP * min(areas):
                fit = common / (sum(areas) - common)
                best[index] = max(best.get(index, (0, 0)), (fit, partner))
                best[partner] = max(best.get(partner, (0, 0)), (fit, index))
    return {index: partner for index, (_, partner) in best.items()}
