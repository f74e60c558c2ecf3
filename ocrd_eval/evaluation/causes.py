"""Recognition, segmentation or reading order? Lines are matched by their boxes, and a page's errors split by cause."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from ocrd_eval.align import differences, distance, edit_path
from ocrd_eval.document import Page
from ocrd_eval.evaluation.alignment import Alignment, pieces_of
from ocrd_eval.evaluation.geometry import boxed, has_geometry, linked_groups, scaled_points
from ocrd_eval.evaluation.order import Piece, in_true_order
from ocrd_eval.evaluation.placing import PlacedLine
from ocrd_eval.evaluation.result import LineMatch
from ocrd_eval.evaluation.tallies import Tallies

MAX_WIDTH_MISMATCH = 0.15  # beyond this, a line was cut short or runs into other text


class PlacedPage(NamedTuple):
    page: Page
    lines: list[PlacedLine]


class LinkedLines(NamedTuple):
    """Lines of both sides that lie on each other. One side may have none."""

    truth: list[PlacedLine]
    read: list[PlacedLine]
    cut_badly: bool = False

    @property
    def kind(self) -> str:
        if not self.truth or not self.read:
            return "missed" if self.truth else "spurious"
        return "merged" if len(self.truth) > 1 else "split" if len(self.read) > 1 else "matched"

    @property
    def recognition_errors(self) -> int:
        truth, read = (" ".join([line.characters for line in side]) for side in (self.truth, self.read))
        return distance(truth, read) - self.cut_badly * abs(len(truth) - len(read)) if truth and read else 0


def link_lines(gt: PlacedPage, ocr: PlacedPage) -> list[LinkedLines]:
    """Nothing, unless both sides have coordinates."""
    if not has_geometry(*gt) or not has_geometry(*ocr):
        return []
    # OCR often runs on the truth's own lines, and their outlines need not even be parsed.
    by_outline = {line.points: line for line in gt.lines if line.points}
    links = [LinkedLines([twin], [line]) for line in ocr.lines if (twin := by_outline.pop(line.points, None))]
    true_twins, read_twins = {link.truth[0].start for link in links}, {link.read[0].start for link in links}
    truths = [line for line in gt.lines if line.start not in true_twins]
    reads = [line for line in ocr.lines if line.start not in read_twins]
    for sides in linked_groups(boxed(truths, gt.page, gt.page), boxed(reads, ocr.page, gt.page)):
        true_width, read_width = (sum([each.box.right - each.box.left for each in side]) for side in sides)
        truth, read = ([each.line for each in side] for side in sides)
        links.append(LinkedLines(truth, read, abs(true_width - read_width) > MAX_WIDTH_MISMATCH * true_width))
    links += [LinkedLines([line], []) for line in truths if not line.points]
    return links + [LinkedLines([], [line]) for line in reads if not line.points]


def count_causes(aligned: Alignment, links: Sequence[LinkedLines], ocr: Sequence[PlacedLine], tallies: Tallies) -> None:
    """The causes add up to the page's errors."""
    errors = len(aligned.path)
    if not links:
        tallies.causes["unknown"] += errors
        return
    position_of: dict[int, int] = {}
    for link in links:
        tallies.line_matches[link.kind] += len(link.truth) or len(link.read)
        if link.truth:
            first = min(line.start for line in link.truth)
            position_of |= {line.start: first + rank for rank, line in enumerate(link.read)}
    in_order = _errors_in_order(aligned, [Piece(position_of.get(line.start), line.characters) for line in ocr])
    recognition = min(sum([link.recognition_errors for link in links]), in_order)
    tallies.causes.update(recognition=recognition, segmentation=in_order - recognition, reading_order=errors - in_order)


def _errors_in_order(aligned: Alignment, pieces: list[Piece]) -> int:
    errors, ordered = len(aligned.path), in_true_order(pieces)
    if ordered == pieces:
        return errors
    joint = next((blank for blank in "\n " if blank in aligned.ocr.characters), "")
    return min(errors, distance(aligned.gt.characters, joint.join(piece.characters for piece in ordered)))


def line_matches(links: Sequence[LinkedLines], gt: PlacedPage, ocr: PlacedPage) -> list[LineMatch]:
    """The links as a report shows them: in the truth's order, and a spurious line after the one read before it."""
    index_of = {line.start: index for index, line in enumerate(gt.lines)}
    placed, place = [], -1
    for link in sorted(links, key=lambda link: link.read[0].start if link.read else inf):
        place = min([index_of[line.start] for line in link.truth], default=place)
        placed.append((place, link))
    in_order = _longest_rise([place for place, link in placed if link.truth and link.read])
    matches = []
    for place, link in sorted(placed, key=lambda each: (each[0], not each[1].truth)):
        truth, read = ("\n".join([line.characters for line in side]) for side in (link.truth, link.read))
        matches.append(
            LineMatch(
                "moved" if link.kind == "matched" and place not in in_order else link.kind,
                [index_of[line.start] for line in link.truth],
                [scaled_points(line.points, ocr.page, gt.page) for line in link.read if line.points],
                pieces_of(truth, read, differences(edit_path(truth, read)) if truth != read else ()),
            )
        )
    return matches


def _longest_rise(values: list[int]) -> set[int]:
    """A longest increasing subsequence of distinct values."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for value in values:
        length = bisect_left(ends, value)
        before[value] = ends[length - 1] if length else None
        ends[length : length + 1] = [value]
    found, last = set(), ends[-1] if ends else None
    while last is not None:
        found.add(last)
        last = before[last]
    return found
