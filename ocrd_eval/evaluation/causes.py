"""Recognition, segmentation or reading order? Lines are matched by their boxes, and a page's errors split by cause."""

from collections import Counter
from collections.abc import Sequence

from ocrd_eval.align import distance
from ocrd_eval.document import Page
from ocrd_eval.evaluation.alignment import Alignment
from ocrd_eval.evaluation.geometry import BoxedLine, boxed, has_geometry, linked_groups
from ocrd_eval.evaluation.order import Piece, in_true_order
from ocrd_eval.evaluation.placing import PlacedLine
from ocrd_eval.evaluation.result import Tallies

MAX_WIDTH_MISMATCH = 0.15  # beyond this, a line was cut short or runs into other text


def count_causes(
    aligned: Alignment, gt_page: Page, gt_lines: Sequence[PlacedLine], ocr_page: Page, ocr_lines: Sequence[PlacedLine]
) -> Tallies:
    """The causes add up to the page's errors."""
    errors = len(aligned.path)
    if not has_geometry(gt_page, gt_lines) or not has_geometry(ocr_page, ocr_lines):
        return {"causes": {"unknown": errors}}
    # OCR often runs on the truth's own lines, and their outlines need not even be parsed.
    by_outline = {line.points: line for line in gt_lines if line.points}
    twins = [(twin, line) for line in ocr_lines if (twin := by_outline.pop(line.points, None))]
    recognition = sum([distance(truth.characters, read.characters) for truth, read in twins])
    matches = Counter(matched=len(twins))
    position_of = {read.start: truth.start for truth, read in twins}
    taken = set(position_of.values())
    gt = boxed([line for line in gt_lines if line.start not in taken], gt_page, gt_page)
    ocr = boxed([line for line in ocr_lines if line.start not in position_of], ocr_page, gt_page)
    for true_lines, read_lines in linked_groups(gt, ocr):
        matches[_kind_of_match(len(true_lines), len(read_lines))] += len(true_lines) or len(read_lines)
        if true_lines and read_lines:
            recognition += _recognition_errors(true_lines, read_lines)
            first = min(each.line.start for each in true_lines)
            position_of |= {each.line.start: first + rank for rank, each in enumerate(read_lines)}
    in_order = _errors_in_order(aligned, [Piece(position_of.get(line.start), line.characters) for line in ocr_lines])
    recognition = min(recognition, in_order)
    causes = {"recognition": recognition, "segmentation": in_order - recognition, "reading_order": errors - in_order}
    return {"causes": causes, "line_matches": matches}


def _errors_in_order(aligned: Alignment, pieces: list[Piece]) -> int:
    errors, ordered = len(aligned.path), in_true_order(pieces)
    if ordered == pieces:
        return errors
    joint = next((blank for blank in "\n " if blank in aligned.ocr.characters), "")
    return min(errors, distance(aligned.gt.characters, joint.join(piece.characters for piece in ordered)))


def _kind_of_match(true_lines: int, read_lines: int) -> str:
    if not true_lines or not read_lines:
        return "missed" if true_lines else "spurious"
    return "merged" if true_lines > 1 else "split" if read_lines > 1 else "matched"


def _recognition_errors(gt: list[BoxedLine], ocr: list[BoxedLine]) -> int:
    truth, read = (" ".join([each.line.characters for each in side]) for side in (gt, ocr))
    true_width, read_width = (sum([each.box.right - each.box.left for each in side]) for side in (gt, ocr))
    cut_badly = abs(true_width - read_width) > MAX_WIDTH_MISMATCH * true_width
    return distance(truth, read) - cut_badly * abs(len(truth) - len(read))
