"""Showing a page to the network: level, dark on light, and at the size that its lines call for."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ocrd_eval.imaging.ink import Ink, legible_ink
from ocrd_eval.imaging.marks import box_of, centres_of, heights_of
from ocrd_eval.imaging.orientation import measure_skew
from ocrd_eval.imaging.view import View
from ocrd_eval.layout.gaps import mended
from ocrd_eval.layout.network import BEST_LETTER, Maps, predict
from ocrd_eval.layout.tracing import SURE, Trace, trace_lines, usual_height

NOTABLE_SKEW = 0.3  # degrees
# Heights of lines in the network's pixels.
BEST, LEAST, MOST = 18, 13, 25
SMALL_PRINT = 10  # a twentieth of the text may be smaller
HEADLINE = 48  # a larger one is looked at again from afar
AFAR = 3
HEADLINE_LETTER, STOP = 0.35, 0.25  # of its height: its least letter, and the room for a full stop or a quotation mark
IN_LETTERS, BESIDE_DESCENDERS = 1, 2  # places in a headline's box; a masthead has small print in the second
BLIND_SIDE = 1000  # pixels of a page that shows no letters to go by
MOST_PIXELS = 14e6  # a broadsheet has 9 million; this bounds time and memory
MOST_ZOOM = 3


@dataclass(frozen=True)
class FoundLines:
    maps: Maps
    traces: list[Trace]
    ink: Ink

    @property
    def view(self) -> View:
        return self.maps.view


def detect(view: View) -> FoundLines:
    view, ink = legible_ink(view)
    skew = measure_skew(ink)
    orientation = view.orientation + (skew if abs(skew) >= NOTABLE_SKEW else 0)
    most = min(MOST_ZOOM, (MOST_PIXELS / view.image.size) ** 0.5)
    letter = ink.size * view.box.right / ink.view.box.right
    factor = BEST_LETTER / letter if len(ink.pairs) > 20 else min(1, BLIND_SIDE / max(view.box))

    def at(factor: float) -> tuple[Maps, list[Trace]]:
        step = max(1, int(0.8 / factor))
        scaled = (ink.view if step == view.box.right // ink.view.box.right else view.reduced(step)).resized(
            factor * step
        )
        maps = predict(scaled if orientation == view.orientation else scaled.turned(orientation, scaled.corners))
        return maps, mended(trace_lines(maps), maps)

    maps, traces = at(factor := min(factor, most))
    better = min(most, factor * _better_zoom(traces))
    if abs(better / factor - 1) > 0.15:
        maps, traces = at(better)
    return FoundLines(maps, _with_headlines(traces, maps, ink), ink)


def _better_zoom(traces: list[Trace]) -> float:
    if not traces:
        return 1
    usual, small = usual_height(traces), usual_height(traces, 0.05)
    if LEAST <= usual <= MOST and small >= SMALL_PRINT:
        return 1
    return max(BEST / usual, min(LEAST / small, 1.5 * MOST / usual))


def _as_wide_as_its_letters(headline: Trace, marks: np.ndarray) -> Trace:
    """From afar, the small print beside a title looks like more of it."""
    (x, y), height = centres_of(marks).T, headline.height
    inside = (x > headline.left) & (x < headline.right) & (np.abs(y - headline.middle) < height / 2)
    letters = marks[inside & (heights_of(marks) > HEADLINE_LETTER * height)]
    if not len(letters):
        return headline
    left, _, right, _ = box_of(letters)
    return headline.between(max(headline.left, left - STOP * height), min(headline.right, right + STOP * height))


def _with_headlines(traces: list[Trace], maps: Maps, ink: Ink) -> list[Trace]:
    """Type that is too large for the network replaces the scraps that it was taken for."""
    view = maps.view
    zoom = view.box.right / ink.view.box.right
    large = ink.boxes[ink.clear & (ink.heights * zoom > 0.8 * HEADLINE) & (ink.areas > 0.2 * ink.heights * ink.widths)]
    if len(large) < 2:
        return traces
    afar = predict(view.reduced(AFAR))
    marks = ink.boxes_on(view)[ink.clear]
    seen = (
        replace(trace, curve=trace.curve * AFAR, measures=trace.measures * AFAR)
        for trace in mended(trace_lines(afar), afar)
        if trace.height * AFAR > HEADLINE and trace.width > 1.5 * trace.height and trace.strength > 0.75
    )
    headlines = [_as_wide_as_its_letters(trace, marks) for trace in seen]
    covered = np.zeros(view.image.shape, np.uint8)
    for headline in headlines:
        left, top, right, bottom = map(round, headline.box)
        cv2.rectangle(covered, (left, top), (right, bottom), (BESIDE_DESCENDERS,), -1)
        cv2.rectangle(covered, (left, top), (right, round(headline.middle + headline.measures[2])), (IN_LETTERS,), -1)
    places = np.array([trace.centre for trace in traces]).reshape(-1, 2)
    x, y = places.astype(int).clip(0, np.array(view.box[2:]) - 1).T
    return headlines + [
        trace
        for trace, place in zip(traces, covered[y, x], strict=True)
        if not place or (place == BESIDE_DESCENDERS and trace.strength > SURE and trace.width > 3 * trace.height)
    ]
