"""All that is found on a page, before it is put in order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import shapely

from ocrd_eval.document import Line
from ocrd_eval.imaging.ink import Ink
from ocrd_eval.imaging.marks import LEFT, RIGHT, box_of, centres_of, heights_of, widths_of
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.detection import BEST, FoundLines, detect
from ocrd_eval.layout.gaps import COLUMN
from ocrd_eval.layout.network import KINDS, Maps
from ocrd_eval.layout.outlines import corners_of, on_page, outlined, points_of
from ocrd_eval.layout.tracing import SURE, Trace, boxes_of, usual_height
from ocrd_eval.layout.unread import covered_marks, letter_rows, text_marks
from ocrd_eval.layout.zones import dark_pictures, find_areas, find_rules, halftones, holds, united

MOST_SIDEWAYS = 24  # passages on a page
MOST_GUESSES = 100  # rows of letters on a page that are read although the network saw no line
RULE_REACH = 1.5  # line heights around all text, within which a rule belongs to it
LEAST_NUMBERS = 12  # short lines on a page, for it to have a column of numbers
LETTER_GAP = 0.35  # line heights; what is further from a line may be a speck or an ornament
IN_PICTURE = 8  # letters that such a row needs inside a picture, where hatching looks like letters


@dataclass
class PageElements:
    """Boxes and curves are in the pixels of `maps.view`; the lines of the traces are on the page."""

    maps: Maps
    area: shapely.Geometry  # of the page
    height: float  # of a usual line
    traces: list[Trace]
    initials: list[Trace]
    rules_across: list[np.ndarray]
    rules_down: list[np.ndarray]
    pictures: list[np.ndarray]
    annotations: list[np.ndarray]
    tables: list[np.ndarray]
    sideways: list[tuple[np.ndarray, PageElements]] = field(default_factory=list)
    overturned: PageElements | None = None  # of a sideways passage: the same, seen from the other side
    noise: list[Line] = field(default_factory=list)

    @property
    def view(self) -> View:
        return self.maps.view

    @property
    def all_traces(self) -> list[Trace]:
        return self.traces + self.initials + [trace for _, turned in self.sideways for trace in turned.all_traces]

    def points(self, box: np.ndarray) -> str:
        return points_of(on_page(corners_of(box), self.view, self.area))


def find_elements(view: View, area: shapely.Geometry, guess: bool = False) -> PageElements:
    """With `guess`, letters that lie in no line become lines of strength 0, for a reading to judge."""
    detection = detect(view)
    elements = _elements_of(detection, area)
    screens = halftones(detection.ink, elements.view, elements.height)
    elements.traces = [trace for trace in elements.traces if not _is_screen(trace, screens, detection)]
    elements.pictures = united(
        elements.pictures + screens + dark_pictures(detection.ink, elements.view, elements.height)
    )
    boxes = sorted(find_areas(elements.maps, "sideways", elements.height), key=lambda box: -np.prod(box[2:] - box[:2]))
    for box in boxes[:MOST_SIDEWAYS]:
        if not any(holds(screen, *(box[:2] + box[2:]) / 2) for screen in screens):
            _add_sideways(elements, box, view)
    _add_loose_ends(elements, detection.ink)
    _add_unread(elements, detection, guess)
    return elements


def _elements_of(detection: FoundLines, area: shapely.Geometry) -> PageElements:
    maps, traces = detection.maps, detection.traces
    height = usual_height(traces) if traces else BEST
    pictures, annotations, tables, initials = (
        find_areas(maps, name, height) for name in ("picture", "annotation", "table", "drop-capital")
    )
    across = find_rules(maps.rules_across, height)
    down = [rule[:, ::-1] for rule in find_rules(np.ascontiguousarray(maps.rules_down.T), height)]
    elements = PageElements(maps, area, height, [], [], across, down, pictures, annotations, tables)
    if traces:  # the edges of the paper look like rules
        boxes = boxes_of([trace for trace in traces if trace.width > 2 * trace.height] or traces)
        text = (
            np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])
            + np.array([-1, -1, 1, 1]) * RULE_REACH * height
        )
        for rules in (across, down):
            rules[:] = [rule for rule in rules if holds(text, *rule.mean(axis=0))]
    for box in initials:
        traces = _add_initial(elements, box, traces)
    for trace in traces:
        trace.line = outlined(trace, maps, area)
    elements.traces = [trace for trace in traces if trace.line.points]
    return elements


def _is_screen(trace: Trace, screens: list[np.ndarray], detection: FoundLines) -> bool:
    """The rows of a coarse screen look like lines. Print on a tint has letters among the dots."""
    if not any(holds(box, *trace.centre) for box in screens):
        return False
    ink = detection.ink
    corners = ink.view.from_page(trace.line.polygon)
    inside = ((ink.centres > corners.min(axis=0)) & (ink.centres < corners.max(axis=0))).all(axis=1)
    return bool(np.sum(inside & ink.letters) * ink.size < np.ptp(corners[:, 0]) / 8)


def _add_initial(elements: PageElements, box: np.ndarray, traces: list[Trace]) -> list[Trace]:
    """A drop capital has lines beside it, and ends where they begin. Gives the traces that are not part of it."""
    inside = [
        trace for trace in traces if holds(box + [-4, 0, 4, 0], trace.left, trace.middle) and trace.right < box[2] + 8
    ]
    beside = [
        trace.left
        for trace in traces
        if box[1] < trace.middle < box[3]
        and (box[0] + box[2]) / 2 < trace.left < box[2] + 2 * elements.height
        and trace not in inside
    ]
    if not beside:
        elements.pictures += [] if inside else [box]
        return traces
    initial = _of_box(np.array([box[0] - 3, box[1] - 3, min(box[2] + 3, min(beside) - 1), box[3] + 3]), elements, 1)
    elements.initials += [initial] if initial.line.points else []
    edge, middle = min(box[2], *beside), (box[:2] + box[2:]) / 2
    # The first line may have run into the initial, which would then be read twice.
    return [
        trace.between(edge, trace.right)
        if trace.left < middle[0] < edge < trace.right and box[1] < trace.middle < middle[1]
        else trace
        for trace in traces
        if trace not in inside
    ]


def _of_box(box: np.ndarray, elements: PageElements, strength: float) -> Trace:
    middle, half = (box[1] + box[3]) / 2, (box[3] - box[1]) / 2
    curve = np.array([(box[0], middle), (box[2], middle)])
    return Trace(
        curve,
        np.array([half, half, 0.6 * half]),
        np.eye(len(KINDS) + 1)[0],
        strength,
        Line(points=elements.points(box)),
    )


def _add_sideways(elements: PageElements, box: np.ndarray, view: View) -> None:
    """It may read upwards or downwards. The network guesses which, and a reading can overrule it."""
    polygon = elements.view.to_page(corners_of(box + np.array([-1, -1, 1, 1]) * elements.height))
    upright = [trace for trace in elements.traces if trace.width > 4 * trace.height]
    if sum(holds(box, *trace.centre) for trace in upright) > (box[3] - box[1]) / elements.height / 3:
        return
    turns = [detect(view.turned(elements.view.orientation + turn, polygon)) for turn in (90, -90)]
    turns.sort(key=lambda found: sum(trace.width * (trace.kinds[-1] - 0.5) for trace in found.traces))
    turned, other = (_elements_of(found, elements.area) for found in turns)
    # A column of numbers looks like a sideways line, but it has been found as upright ones too.
    sure = (trace for trace in elements.all_traces if trace.strength > SURE or trace not in elements.traces)
    taken = _shape_of(sure, shapely.Polygon(polygon))
    for each in (turned, other):
        each.traces = [trace for trace in each.traces if _share_in(taken, trace) < 0.3]
    turned.overturned = other
    if any(trace.width > 2 * trace.height and trace.strength > SURE for trace in turned.traces):
        elements.sideways.append((box, turned))
        taken = _shape_of(turned.traces, elements.area)
        elements.traces = [trace for trace in elements.traces if _share_in(taken, trace) < 0.5]


def _shape_of(traces: Iterable[Trace], near: shapely.Geometry) -> shapely.Geometry:
    shape = shapely.union_all(list(filter(near.intersects, (shapely.Polygon(trace.line.polygon) for trace in traces))))
    shapely.prepare(shape)
    return shape


def _share_in(shape: shapely.Geometry, trace: Trace) -> float:
    outline = shapely.Polygon(trace.line.polygon)
    return outline.intersection(shape).area / outline.area if shape.intersects(outline) else 0.0


def _add_loose_ends(elements: PageElements, ink: Ink) -> None:
    """The network may leave out the first or last letter of a short line, or the minus before a number in a column."""
    loose = ink.clear & ~covered_marks(ink, (trace.line.polygon for trace in elements.all_traces))
    marks, is_letter = ink.boxes_on(elements.view)[loose], text_marks(ink)[loose]
    (_, middles), widths, heights = centres_of(marks).T, widths_of(marks), heights_of(marks)
    short = [(number, trace) for number, trace in enumerate(elements.traces) if trace.width < COLUMN * trace.height]
    for number, trace in short:
        height = trace.height
        level = np.abs(middles - trace.middle) < height / 3
        before, after = trace.left - marks[:, RIGHT], marks[:, LEFT] - trace.right
        letters = is_letter & (np.maximum(before, after) < LETTER_GAP * height) & (np.abs(heights / height - 0.7) < 0.4)
        signs = (np.abs(before) < height) & (np.abs(widths / height - 0.8) < 0.4) & (heights < widths / 2)
        if len(found := marks[level & (letters | signs & (len(short) >= LEAST_NUMBERS))]):
            longer = trace.between(min(trace.left, *found[:, LEFT]), max(trace.right, *found[:, RIGHT]))
            longer.line = outlined(longer, elements.maps, elements.area)
            elements.traces[number] = longer if longer.line.points else trace


def _add_unread(elements: PageElements, detection: FoundLines, guess: bool) -> None:
    ink = detection.ink
    unread = text_marks(ink) & ~covered_marks(ink, (trace.line.polygon for trace in elements.all_traces))
    drawn = covered_marks(
        ink, (elements.view.to_page(corners_of(box)) for box in elements.pictures + elements.annotations)
    )
    rows = [row for row in letter_rows(ink, unread) if len(row) >= IN_PICTURE or not drawn[row].any()]
    boxes = boxes_of(elements.traces)
    for row in rows[:MOST_GUESSES]:
        corners = elements.view.from_page(ink.view.to_page(box_of(ink.boxes[row]).polygon))
        box = np.concatenate([corners.min(axis=0) - 2, corners.max(axis=0) + 2])
        trace = _of_box(box, elements, 0)
        shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1).sum()
        if not trace.line.points or shared > 0.4 * trace.width * trace.height:
            continue
        if guess and trace.height < 2.5 * elements.height:
            trace.in_picture = bool(drawn[row].any())
            elements.traces.append(trace)
        elif len(row) > 2 and not drawn[row].any():
            elements.noise.append(trace.line)
