"""Where given lines lie on an image, if their file says it only in part."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ocrd_eval.document import Page
from ocrd_eval.imaging.load import Gray

LEAST_SLOPE = 15  # degrees; the line cutter straightens a flatter line by its ink
OFF_CENTRE = 0.1  # of a line's height; a baseline that is nearer to the middle does not tell up from down
ASCENT, DESCENT = 1.75, 0.65  # of a line, in heights of its small letters
DESCENDER_ROOM = 0.2  # of a line's height; usual outlines have so much below the baseline
LEAST_ROOM = 0.07  # an outline with more is left alone, as in close setting it would gain only the next line's ink
TALLEST_LETTER = 1 / 12  # of the image's longer side
FEW_STROKES = 0.45  # of the most in any row; a row with fewer lies above the small letters
SKETCH_SIDE = 1600  # pixels at which lines and the gaps between them still show
LEAST_FILLED, LEAST_INKED = 0.3, 0.9  # so many of a line's columns have ink, in so many of the lines
MOST_CROSSING = 0.5  # outlines at the right place cross less ink than this share of what they hold; by chance, as much


def baseline_turn(baseline: np.ndarray, outline: np.ndarray) -> float:
    """Degrees clockwise that set a line upright. Transkribus and eScriptorium tell them by the baseline alone."""
    along = baseline[-1] - baseline[0]
    slope, length = math.degrees(math.atan2(along[1], along[0])), math.hypot(*along)
    if abs(slope) < LEAST_SLOPE:
        return 0
    down = np.array([-along[1], along[0]]) / length
    top, bottom = (outline @ down).min(), (outline @ down).max()
    if length < bottom - top:  # the baseline of one or two letters may point anywhere
        return 0
    # Letters stand on their baseline, whichever way it was drawn. In right-to-left scripts that is often leftwards.
    depth = ((baseline @ down).mean() - (top + bottom) / 2) / max(1, bottom - top)
    backwards = depth < (OFF_CENTRE if abs(slope) > 180 - LEAST_SLOPE else -OFF_CENTRE)
    turn = (180 * backwards - slope + 180) % 360 - 180
    return turn if abs(turn) >= LEAST_SLOPE else 0


def with_descenders(outline: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Of an upright line. Outlines from Transkribus and FineReader often end at the baseline."""
    top, bottom = outline[:, 1].min(), outline[:, 1].max()
    room = (bottom - baseline[:, 1].mean()) / max(1, bottom - top)
    if room >= LEAST_ROOM:
        return outline
    lacking = (DESCENDER_ROOM - max(0, room)) * (bottom - top)
    return outline + np.outer(outline[:, 1] > (top + bottom) / 2, (0, lacking))


def outline_on(baseline: np.ndarray, image: Gray) -> np.ndarray:
    """A polygon around the letters that stand on a baseline."""
    along = baseline[-1] - baseline[0]
    up = np.array([along[1], -along[0]]) / max(1, math.hypot(*along))
    distances = np.append(0, np.hypot(*np.diff(baseline, axis=0).T).cumsum())
    steps = np.linspace(0, distances[-1], int(min(distances[-1], max(image.shape))) + 2)
    reach = round(TALLEST_LETTER * max(image.shape)) + 8
    rows = np.arange(-reach, reach + 1)[:, None]
    xs, ys = ((np.interp(steps, distances, baseline[:, axis]) + rows * up[axis]).astype(np.float32) for axis in (0, 1))
    strip = cv2.remap(image, xs, ys, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    ink = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    strokes = np.convolve(np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1), np.ones(3), "same")
    dense = np.flatnonzero(strokes >= FEW_STROKES * np.percentile(strokes[strokes >= min(1, strokes.max())], 95))
    bands = np.split(dense - reach, np.flatnonzero(np.diff(dense) > 2) + 1)
    band = min(bands, key=lambda rows: np.abs(rows).min())  # the small letters
    foot, size = (band[0], len(band)) if band.sum() >= 0 else (band[-1], -len(band))
    return np.vstack([baseline + (foot + ASCENT * size) * up, baseline[::-1] + (foot - DESCENT * size) * up])


def find_placement(page: Page, image: Gray) -> np.ndarray | None:
    """The map from a page to an image of other proportions, such as a smaller copy with a library's footer."""
    height, width = image.shape
    across, down = width / page.width, height / page.height
    scales = [(1, 1, 0), (across, across, 0), (across, across, height - across * page.height), (down, down, 0)]
    maps = [np.array([[x, 0, 0], [0, y, top], [0, 0, 1]], float) for x, y, top in [*scales, (across, down, 0)]]
    polygons = [np.array(part.polygon) for part in page.lines or page.regions if part.points]
    if not polygons:
        return maps[-1]
    factor = min(1, SKETCH_SIDE / max(width, height))
    sketch = cv2.resize(image, (math.ceil(factor * width), math.ceil(factor * height)), interpolation=cv2.INTER_AREA)
    strokes = cv2.morphologyEx(sketch, cv2.MORPH_BLACKHAT, np.ones((15, 15), np.uint8))
    ink = cv2.threshold(strokes, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    fits = [_fit([factor * (points @ each[:2, :2] + each[:2, 2]) for points in polygons], ink) for each in maps]
    return maps[int(np.argmin(fits))] if min(fits) < math.inf else None


def _fit(polygons: list[np.ndarray], ink: Gray) -> float:
    """A rank, lowest for the outlines that hold most ink and cross least. Infinite if they do not fit."""
    areas, rims = np.zeros((2, *ink.shape), np.uint8)
    inked = 0
    for polygon in (points.round().astype(np.int32) for points in polygons):
        (left, top), (right, bottom) = polygon.min(axis=0).clip(0), polygon.max(axis=0).clip(0)
        inked += np.count_nonzero(ink[top:bottom, left:right].any(axis=0)) > LEAST_FILLED * (right - left)
        cv2.fillPoly(areas, [polygon], (1,))
        cv2.polylines(rims, [polygon], True, (1,))
    held = cv2.countNonZero(ink & areas)
    if not held or inked < LEAST_INKED * len(polygons):
        return math.inf
    crossing = cv2.mean(ink, rims)[0] / cv2.mean(ink, areas)[0]
    return crossing - held / cv2.countNonZero(ink) if crossing < MOST_CROSSING else math.inf
