"""Limiting a page to regions of some types. The ground truth's types decide, as OCR seldom has any."""

from collections.abc import Collection, Sequence

import shapely

from ocrd_eval.align import edit_path
from ocrd_eval.document import Box, Page, Region, Segment
from ocrd_eval.evaluation.geometry import scaled
from ocrd_eval.evaluation.placing import count_within
from ocrd_eval.formats import TextLine
from ocrd_eval.shapes import valid_shape


def ocr_within(
    kinds: Collection[str], gt_page: Page, gt: Sequence[TextLine], ocr_page: Page, ocr: Sequence[TextLine]
) -> list[TextLine]:
    """The OCR that lies in such regions or, without coordinates, whose text is mostly aligned with theirs."""
    regions = list({id(line.region): line.region for line in gt}.values())
    if not all(region.points for region in regions) or not all(_segment(line).points for line in ocr):
        return _aligned_within(kinds, gt, ocr)
    return ocr_inside([(region, region.kind in kinds) for region in regions], gt_page, ocr_page, ocr)


def ocr_inside(
    regions: Sequence[tuple[Region, bool]], gt_page: Page, ocr_page: Page, ocr: Sequence[TextLine]
) -> list[TextLine]:
    """The lines, or their words, that lie in those of the regions that are marked as chosen."""
    # The smallest region around a point decides, as a note may stand inside the outline of the body.
    outlines = [(Box.around(region.polygon), valid_shape(region.polygon), chosen) for region, chosen in regions]
    polygons = sorted(outlines, key=lambda each: _area(each[0]))

    def is_chosen(segment: Segment) -> bool:
        left, top, right, bottom = scaled(Box.around(segment.polygon), ocr_page, gt_page)
        x, y = (left + right) / 2, (top + bottom) / 2
        near = [each for each in polygons if each[0].left <= x <= each[0].right and each[0].top <= y <= each[0].bottom]
        return next(
            (chosen for _, polygon, chosen in near if shapely.contains_xy(polygon, x, y)), bool(near) and near[0][2]
        )

    kept = []
    for line in ocr:
        words = line.line.words if line.line and all(word.points and word.text for word in line.line.words) else []
        inside = [word.text for word in words if is_chosen(word)]
        if 0 < len(inside) < len(words):
            kept.append(line._replace(text=" ".join(inside)))
        elif inside or not words and is_chosen(_segment(line)):
            kept.append(line)
    return kept


def _segment(line: TextLine) -> Segment:
    return line.line or line.region


def _area(box: Box) -> int:
    return (box.right - box.left) * (box.bottom - box.top)


def _aligned_within(kinds: Collection[str], gt: Sequence[TextLine], ocr: Sequence[TextLine]) -> list[TextLine]:
    """A line that matches nothing stays, and counts as an error."""
    is_chosen = [line.region.kind in kinds for line in gt for _ in range(len(line.text) + 1)]
    matches: tuple[list[int], list[int]] = [], []
    for match in edit_path(*("\n".join(line.text for line in side) for side in (gt, ocr))).as_matching_blocks():
        for offset in range(match.size):
            matches[is_chosen[match.a + offset]].append(match.b + offset)
    kept, start = [], 0
    for line in ocr:
        outside, inside = (count_within(positions, start, start + len(line.text)) for positions in matches)
        kept += [line] if inside >= outside and any(is_chosen) else []
        start += len(line.text) + 1
    return kept
