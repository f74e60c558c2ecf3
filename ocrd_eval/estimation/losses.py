"""What the layout has lost of a page. Confidences cannot show it, since each line may be read well."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from unicodedata import bidirectional

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrd_eval.document import Line, Page
from ocrd_eval.formats.levels import best_text
from ocrd_eval.imaging.border import find_border
from ocrd_eval.imaging.ink import FAINT, legible_ink
from ocrd_eval.imaging.view import View, rotated
from ocrd_eval.layout.blocks import find_runs
from ocrd_eval.layout.tracing import Trace, boxes_of
from ocrd_eval.layout.unread import covered_marks, letter_rows, reads_like_text, text_marks

LEAST_UNREAD = 20  # letters; fewer may be a stamp or dirt
RUNNING_TEXT = ("", "paragraph", "heading")  # notes and the like may stand anywhere in the order
COLUMN_WIDTH = 7  # line heights; what is narrower may be a column of numbers or a marginal note
GUTTER_LINES = 8  # so many blanks below each other are no accident
INSET = 0.25  # of a column's height; a shorter block before it may be a caption, and may be read after it
MOST_RUNS = 500  # on a page; their pairs are compared


def unread_letters(page: Page, view: View) -> tuple[int, int]:
    """How many marks look like text and lie neither in a line with text nor in a picture, and how many lie in one."""
    _, ink = legible_ink(view)
    left, top, right, bottom = find_border(ink)
    marks = text_marks(ink) & ((ink.centres >= (left, top)) & (ink.centres <= (right, bottom))).all(axis=1)
    texts = [*page.lines, *(region for region in page.regions if not region.lines)]
    read = covered_marks(ink, (segment.polygon for segment in texts if best_text(segment)))
    textual = ("Table",) if FAINT in ink.view.features else ("Table", "Noise")  # faint noise shows through
    drawn = covered_marks(ink, (zone.polygon for zone in page.zones if zone.kind not in textual))
    unread = sum(len(row) for row in letter_rows(ink, marks & ~read & ~drawn) if reads_like_text(ink, row))
    return unread if unread >= LEAST_UNREAD else 0, int(np.sum(marks & read))


def misplaced_share(page: Page) -> float:
    """The share of lines that must be deleted, inserted or replaced so that columns are read down and in turn."""
    lines = [
        line for region in page.regions if region.kind in RUNNING_TEXT and not region.cell for line in region.lines
    ]
    traces = [trace for line in lines if best_text(line) and (trace := _trace(line, page.orientation or 0))]
    letters = [bidirectional(character) for trace in traces for character in best_text(trace.line)[:5]]
    backwards = letters.count("R") + letters.count("AL") > letters.count("L")
    parts = {trace: cut for run in find_runs(traces, []) for trace, cut in _cut_at_gutters(run, page.orientation or 0)}
    traces = [part for trace in traces for part in parts[trace][:: -1 if backwards else 1]]
    places = {trace: place for place, trace in enumerate(traces)}
    runs = [run for run in _close_runs(traces) if len(run) > 2 and max(_width(trace) for trace in run) > COLUMN_WIDTH]
    runs = sorted(sorted(runs, key=len)[-MOST_RUNS:], key=lambda run: np.median([places[trace] for trace in run]))
    mended = [places[trace] for run in _in_possible_order(runs, backwards) for trace in run]
    return Levenshtein.distance(sorted(mended), mended) / max(1, len(traces))


def _close_runs(traces: list[Trace]) -> Iterator[list[Trace]]:
    """After a wider gap, another article may begin."""
    for run in find_runs(traces, []):
        steps = np.diff([trace.middle for trace in run])
        wide = np.flatnonzero(steps > 1.4 * (np.median(steps) if len(steps) else 0)) + 1
        yield from (list(part) for part in np.split(np.array(run), wide))


def _width(trace: Trace) -> float:
    return trace.width / trace.height


def _trace(line: Line, orientation: float) -> Trace | None:
    """None for a line that has no outline or lies sideways."""
    if len(line.polygon) < 3:
        return None
    points = rotated(line.polygon, orientation)
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    area, middle = cv2.contourArea(points.astype(np.float32)), (top + bottom) / 2
    if not area or right - left < bottom - top:
        return None
    curve = np.array([(left, middle), (right, middle)])
    return Trace(curve, np.full(3, area / (right - left) / 2), np.zeros(0), line=line)


def _cut_at_gutters(run: list[Trace], orientation: float) -> Iterator[tuple[Trace, list[Trace]]]:
    """Each line with its parts. Lines that run across two columns all have a blank at the same place."""
    for lines in np.array_split(np.array(run), max(1, len(run) // GUTTER_LINES)):
        outlines = [word.polygon for trace in lines for word in trace.line.words if word.points]
        gutters: list[float] = []
        if len(lines) >= GUTTER_LINES and outlines and all(trace.line.words for trace in lines):
            spans = np.array(
                sorted((xs.min(), xs.max()) for xs in (rotated(each, orientation)[:, 0] for each in outlines))
            )
            ends, starts, height = np.maximum.accumulate(spans[:, 1]), spans[1:, 0], lines[0].height
            inside = np.minimum(ends[:-1] - spans[0, 0], ends[-1] - starts) > COLUMN_WIDTH * height
            gutters = (starts[inside & (starts - ends[:-1] > height / 3)] - height / 6).tolist()
        for trace in lines:
            edges = [trace.left, *(x for x in gutters if trace.left < x < trace.right), trace.right]
            yield (
                trace,
                [replace(trace.between(*span), line=trace.line) for span in zip(edges, edges[1:], strict=False)],
            )


def _in_possible_order(runs: list[list[Trace]], backwards: bool) -> Iterator[list[Trace]]:
    """The runs as given, except that each waits for those above it and for the columns before it."""
    boxes = [boxes_of(run) for run in runs]
    left, right = (np.array([np.median(box[:, side]) for box in boxes])[:, None] for side in (0, 2))
    top, bottom = (np.array([run[end].middle for run in runs])[:, None] for end in (0, -1))
    across = (np.minimum(right, right.T) - np.maximum(left, left.T)) / np.minimum(right - left, (right - left).T)
    down = (np.minimum(bottom, bottom.T) - np.maximum(top, top.T)) / np.minimum(bottom - top, (bottom - top).T)
    beside = (across < 0.1) & (down > 0.5) & ((left > left.T) if backwards else (left < left.T))
    beside &= bottom - top > INSET * (bottom - top).T
    before = ((across > 0.5) & (bottom < top.T)) | beside
    waiting = np.ones(len(runs), bool)
    for _ in runs:
        free = waiting & ~before[waiting].any(axis=0)
        waiting[number := (free if free.any() else waiting).argmax()] = False
        yield runs[number]
