"""The file group PROOFREAD: ground truth for some lines of a page.

A file is plain PAGE that holds nothing but what a reader has confirmed: a TextLine for each confirmed line, and a
NoiseRegion for each false one. A MetadataItem says that the rest of the page is unknown. Lines meet the OCR by where
they lie, not by their ids, so they outlast a new segmentation.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ocrd_eval.document import Box, Line, Page, Region, Word, Zone, format_points, parse_points
from ocrd_eval.formats import plain, read_page
from ocrd_eval.formats.levels import best_text

if TYPE_CHECKING:
    from shapely import Geometry

GROUP = "PROOFREAD"

_MARK = "ocrd-eval:only-confirmed-lines"
_SAME_LINE = 0.5  # share of the smaller of two lines that both cover; neighbours overlap by less, ascenders and all


@dataclass
class Proofs:
    """What a reader has said of a page. A line is known by its `points`."""

    lines: list[Line] = field(default_factory=list)  # confirmed, each with text
    removed: list[Line] = field(default_factory=list)  # where the OCR saw a line and there is none; without text

    def __bool__(self) -> bool:
        return bool(self.lines or self.removed)


class LinePair(NamedTuple):
    truth: Line  # without text, if it was removed
    reading: Line  # what the OCR has in that place, with its words; without text, if it missed the line


def is_proofread(path: Path | str) -> bool:
    """Whether a file is truth for its lines alone. Any file may be asked about."""
    return f'"{_MARK}"'.encode() in plain.read_bytes(path)


def read_proofs(path: Path | str) -> Proofs:
    page = read_page(path)
    removed = [Line(zone.id, points=zone.points) for zone in page.zones if zone.kind == "Noise"]
    return Proofs([line for line in page.lines if line.text.strip() and line.points], removed)


def write_proofs(path: Path, proofs: Proofs, ocr: Page, file_id: str = "") -> None:
    """The lines go into the OCR's regions and reading order."""
    from lxml import etree

    from ocrd_eval.formats.page_file import PageFile
    from ocrd_eval.formats.page_upgrade import PC

    page = with_proofs(ocr, proofs, words=False)
    confirmed = {line.points for line in proofs.lines}
    regions = []
    for region in page.regions:
        if lines := [replace(line, words=[], confidence=None) for line in region.lines if line.points in confirmed]:
            regions.append(_with_lines(replace(region, parent="", cell=None, images=()), lines))
    names = _free_names(page, "removed")
    zones = [Zone(next(names), points=line.points, kind="Noise") for line in proofs.removed]
    file = PageFile.new(replace(page, regions=regions, zones=zones, images=(), border=""))
    file.record("ocrd-eval review", {}, "proofreading")
    etree.SubElement(file.root[0], f"{PC}MetadataItem", type="other", name="coverage", value=_MARK)
    file.save(path, file_id)


def line_pairs(ocr: Page, proofs: Proofs) -> list[LinePair]:
    """Each confirmed or removed line with the OCR's reading of the same place. Read the OCR with `words`."""
    truths = [*proofs.lines, *proofs.removed]
    return [
        LinePair(truth, _joined(taken, truth)) for truth, taken in zip(truths, _Claims(ocr, truths).taken, strict=True)
    ]


def with_proofs(ocr: Page, proofs: Proofs, words: bool = True) -> Page:
    """The OCR's page with the confirmed lines in place of its own, and without the removed ones.

    Confirmed lines have confidence 1, and `words` with outlines. `ocr` is not changed, but shares its other lines.
    """
    if not proofs:
        return ocr
    truths = [*proofs.lines, *proofs.removed]
    claims, names = _Claims(ocr, truths), _free_names(ocr, "proofread")
    instead = {id(line): [rest] if (rest := claims.rest(line)) else [] for line in claims.touched}
    missed: list[Line] = []
    for truth, taken in zip(proofs.lines, claims.taken, strict=False):
        # The id stays where one line takes the place of one other.
        name = taken[0].line.id if len(taken) == 1 and taken[0].whole else next(names)
        line = _confirmed(truth, _joined(taken, truth) if words else None, name)
        (instead[id(taken[0].line)] if taken else missed).append(line)
    regions = []
    for region in ocr.regions:
        if not any(id(line) in instead for line in region.lines):
            regions.append(region)
            continue
        lines = [new for line in region.lines for new in _along(instead.get(id(line), [line]), line)]
        if lines or any(other.parent == region.id for other in ocr.regions):
            regions.append(_with_lines(region, lines))
    for line in missed:
        _insert(line, regions, names)
    return replace(ocr, regions=regions, border=_enclosing(ocr.border, proofs.lines))


def lines_under(points: str, lines: Sequence[Line]) -> list[Line]:
    """Those that count as the same line as one with this outline."""
    return [lines[index] for index in _lying_over(_shape(points), dict(enumerate(_shape(x.points) for x in lines)))]


class _Piece(NamedTuple):
    line: Line
    words: list[Word]
    whole: bool


class _Claims:
    """Which lines of the OCR, or which of their words, lie where each true line is."""

    def __init__(self, ocr: Page, truths: Sequence[Line]) -> None:
        self.taken: list[list[_Piece]] = [[] for _ in truths]
        self.touched: list[Line] = []
        self._left: dict[int, list[Word]] = {}
        lines = [line for line in ocr.lines if line.points]
        outlines = {line.points for line in lines}
        # A line that was confirmed as the OCR has it takes nothing from its neighbours, however they overlap.
        twins = {truth.points: index for index, truth in enumerate(truths) if truth.points in outlines}
        others = {index: _shape(truth.points) for index, truth in enumerate(truths) if truth.points not in twins}
        for line in lines:
            if line.points in twins:
                self._share(line, [twins[line.points]], truths, whole=True)
            elif others and (over := _lying_over(_shape(line.points), others)):
                self._share(line, over, truths, whole=not line.words or not all(word.points for word in line.words))

    def _share(self, line: Line, over: list[int], truths: Sequence[Line], whole: bool) -> None:
        left = list(line.words)
        for index in over[:1] if whole else over:
            words = [word for word in left if whole or _beside(word, truths[index])]
            left = [word for word in left if not any(word is gone for gone in words)]
            self.taken[index].append(_Piece(line, words, len(words) == len(line.words)))
        self.touched.append(line)
        self._left[id(line)] = left

    def rest(self, line: Line) -> Line | None:
        """What no true line has taken of it, as where the OCR has run two columns together."""
        words = self._left[id(line)]
        if not words or len(words) == len(line.words):
            return line if words else None
        outline = Box.around([corner for word in words for corner in word.polygon]).points
        return replace(
            line, text=" ".join(map(best_text, words)), points=outline, words=words, baseline="", alternatives=()
        )


def _shape(points: str) -> Geometry:
    from ocrd_eval.shapes import valid_shape

    return valid_shape(parse_points(points))


def _lying_over(shape: Geometry, others: dict[int, Geometry]) -> list[int]:
    """The one that covers most comes first."""
    shared = {index: (shape & other).area for index, other in others.items() if shape.intersects(other)}
    over = [
        index for index, area in shared.items() if area and area >= _SAME_LINE * min(shape.area, others[index].area)
    ]
    return sorted(over, key=shared.__getitem__, reverse=True)


def _box(segment: Line | Word | Region) -> Box:
    return segment.box or Box(0, 0, 0, 0)


def _axis(line: Line) -> int:
    """0 if the text runs along x, 1 for a line that lies sideways."""
    box = _box(line)
    return int(len(best_text(line)) > 2 and box.bottom - box.top > box.right - box.left)


def _span(segment: Line | Word | Region, axis: int) -> tuple[int, int]:
    box = _box(segment)
    return box[axis], box[axis + 2]


def _beside(word: Word, line: Line) -> bool:
    start, end = _span(line, axis := _axis(line))
    return start <= sum(_span(word, axis)) / 2 <= end


def _along(parts: list[Line], line: Line) -> list[Line]:
    """In the order in which they are read within `line`."""
    if len(parts) < 2:
        return parts
    return sorted(parts, key=lambda part: _span(part, _axis(line)), reverse=line.right_to_left)


def _joined(pieces: list[_Piece], truth: Line) -> Line:
    if len(pieces) == 1 and pieces[0].whole:
        return replace(pieces[0].line, text=best_text(pieces[0].line))
    parts = [
        replace(line, text=best_text(line) if whole else " ".join(map(best_text, words)), words=words)
        for line, words, whole in pieces
    ]
    parts = _along([part for part in parts if part.text], truth)
    words = [word for part in parts for word in part.words]
    return Line(truth.id, " ".join(part.text for part in parts), truth.points, words=words)


def _confirmed(truth: Line, reading: Line | None, name: str) -> Line:
    line = Line(name, " ".join(truth.text.split()), truth.points, 1.0, right_to_left=truth.right_to_left)
    line.baseline = truth.baseline
    if reading is None:
        return line
    line.words = [
        Word(f"{name}_word{number}", text, points, 1.0, right_to_left=line.right_to_left)
        for number, (text, points) in enumerate(zip(line.text.split(), _word_outlines(line, reading), strict=True))
    ]
    return line


def _word_outlines(line: Line, reading: Line) -> list[str]:
    """Words that the OCR had found keep their place. The others share the gaps, each by its length."""
    from rapidfuzz.distance import Levenshtein

    tokens, axis = line.text.split(), _axis(line)
    found = [word for word in reading.words if word.points]
    spans: list[tuple[float, float] | None] = [None] * len(tokens)
    for step in Levenshtein.opcodes([best_text(word) for word in found], tokens):
        if step.tag == "equal" or len(found) == len(tokens):
            for old, new in zip(
                range(step.src_start, step.src_end), range(step.dest_start, step.dest_end), strict=False
            ):
                spans[new] = _span(found[old], axis)
    backwards = _span(found[0], axis) > _span(found[-1], axis) if len(found) > 1 else line.right_to_left
    order = slice(None, None, -1 if backwards else 1)
    filled = _filled(spans[order], [len(token) for token in tokens][order], *_span(line, axis))[order]
    return [_slice(line, axis, *span) for span in filled]


def _filled(
    spans: list[tuple[float, float] | None], lengths: list[int], start: float, end: float
) -> list[tuple[float, float]]:
    known = {-1: (start, start), **{index: span for index, span in enumerate(spans) if span}, len(spans): (end, end)}
    for before, after in pairwise(list(known)):
        edges = list(accumulate((length + 1 for length in lengths[before + 1 : after]), initial=0))
        left, right = known[before][1], known[after][0]
        for index, (first, last) in enumerate(pairwise(edges), before + 1):
            step = (right - left) / edges[-1]
            known[index] = left + (first + 0.5) * step, left + (last - 0.5) * step
    return [known[index] for index in range(len(spans))]


def _slice(line: Line, axis: int, start: float, end: float) -> str:
    import shapely

    from ocrd_eval.shapes import largest_part

    edges = list(_box(line))
    edges[axis], edges[axis + 2] = round(min(start, end - 1)), round(max(end, start + 1))
    part = largest_part(shapely.set_precision(_shape(line.points) & shapely.box(*edges), 1))
    corners = part.exterior.coords[:-1] if part.area else []
    return format_points(corners) if len(corners) > 3 else line.points  # OCR-D wants four corners


def _with_lines(region: Region, lines: list[Line]) -> Region:
    changed = replace(region, lines=lines, points=_enclosing(region.points, lines), confidence=None, alternatives=())
    changed.text = changed.joined_parts()
    return changed


def _enclosing(points: str, lines: Iterable[Line]) -> str:
    """The outline, widened where a line reaches out of it."""
    if not points:
        return points
    import shapely

    shape = _shape(points)
    roomy = shape.buffer(1)
    outside = [other for line in lines if not roomy.covers(other := _shape(line.points)) and other.area]
    return format_points(shapely.union_all([shape, *outside]).convex_hull.exterior.coords[:-1]) if outside else points


def _insert(line: Line, regions: list[Region], names: Iterator[str]) -> None:
    """A line that the OCR has missed joins the region that it lies in or continues, or else becomes one."""
    box = _box(line)
    column = [
        (max(other.top - box.bottom, box.top - other.bottom), index, other)
        for index, other in enumerate(map(_box, regions))
        if other.left < box.right and box.left < other.right
    ]
    gap, index, nearest = min(column, default=(0, len(regions), None))
    if nearest and gap < box.bottom - box.top and nearest.left <= (box.left + box.right) / 2 <= nearest.right:
        lines = regions[index].lines
        place = sum(sum(_span(other, 1)) <= box.top + box.bottom for other in lines)
        regions[index] = _with_lines(regions[index], [*lines[:place], line, *lines[place:]])
    else:
        region = Region(next(names), line.text, line.points, right_to_left=line.right_to_left, lines=[line])
        regions.insert(index + (nearest is not None and nearest.top < box.top), region)


def _free_names(page: Page, stem: str) -> Iterator[str]:
    used = {segment.id for segment in [*page.regions, *page.lines, *page.zones]}
    return (name for number in count(1) if (name := f"{stem}{number}") not in used)
