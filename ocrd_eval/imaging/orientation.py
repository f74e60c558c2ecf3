"""By how much a page must be turned to stand upright. Angles are degrees clockwise, as in PAGE."""

import os
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from ocrd_eval.imaging.ink import Ink, find_ink
from ocrd_eval.imaging.marks import DOWN, box_of
from ocrd_eval.imaging.view import box_around

MAX_SKEW = 15
MIN_SKEW = 0.1  # less is not worth the blur of turning
SEARCHES = (MAX_SKEW, 0.5, 0.25), (0.6, 0.05, 0.1)  # reach and step in degrees, and blur in letter heights
STRIP = 40  # letter heights
WINDOW = 45  # letter heights around the middle; that is most of a book page, and enough of a newspaper
MIN_PAIRS = 12  # of letters side by side, to speak of a line
GLANCE, CLOSE_LOOK = 40, 150  # letters that Tesseract classifies, each in four orientations
SAMPLE_SIDE = 32  # letter heights of the square that the layout network is shown
OVERTURNED = 0.1  # if it gives no higher chance that the lines stand on their head, Tesseract is not asked
KNOWN_SIZE = 28  # pixels; the height of letters at 300 dpi
SURE = 4.0  # on the scale of Tesseract's confidence; it is wrong by up to 3 on capitals and plates


def measure_skew(ink: Ink) -> float:
    """The angle at which the letters' tops and bottoms line up best."""
    if len(ink.pairs) < MIN_PAIRS:
        return 0.0
    chosen = np.unique(ink.pairs)
    x, edges = ink.centres[chosen, 0], ink.boxes[chosen][:, DOWN]
    # Columns need not share their baselines, so each strip of the page lines up for itself.
    strips = (x // (STRIP * ink.size)).astype(int)
    best = 0.0
    for reach, step, blur in SEARCHES:
        angles = best + np.linspace(-reach, reach, round(2 * reach / step) + 1)
        rows = ((edges + x[:, None] * np.tan(np.radians(angle))) / (blur * ink.size) for angle in angles)
        best = angles[np.argmax([_sharpness(row, strips) for row in rows])]
    return round(float(best), 2) if abs(best) >= MIN_SKEW else 0.0


def _sharpness(rows: np.ndarray, strips: np.ndarray) -> float:
    fine = ((rows - rows.min()) * 4).astype(int)
    counts = np.bincount((fine + strips[:, None] * (fine.max() + 8)).ravel())
    return float(np.square(np.convolve(counts, [1, 2, 3, 4, 3, 2, 1])).sum())


def _turned(ink: Ink, turn: float) -> Ink:
    """The ink after a turn. Beyond the image's edge lies the scanner's dark background."""
    view = ink.view
    margin = max(view.box) // 50 if turn % 90 else 0  # a thin wedge of it would pass for ink
    return find_ink(view.turned(view.orientation + turn, view.corners, margin, fill=0)) if turn else ink


def upright(ink: Ink, latin: bool = False) -> Ink:
    """The ink straightened, and turned by quarters where the letters leave no doubt.

    A page that is known to be in `latin` script is judged faster. Cyrillic on its head would pass that test too.
    """
    level = _turned(ink, measure_skew(ink))
    if _lines_are_level(level):
        if latin and _seems_upright(level):
            return level
        if _uprightness(level, GLANCE) >= SURE / 2 or (evidence := _uprightness(level, CLOSE_LOOK)) >= SURE / 2:
            return level
        if evidence <= -SURE:
            return _turned(level, 180)
    across = _turned(ink, 90)
    across = _turned(across, measure_skew(across))
    evidence = _uprightness(across, CLOSE_LOOK) if _lines_are_level(across) else 0
    return level if abs(evidence) < SURE else _turned(across, 0 if evidence > 0 else 180)


def _lines_are_level(ink: Ink) -> bool:
    """Letters are closer to their neighbours in the line than to those above and below."""
    middle = np.median(ink.centres[ink.letters], axis=0) if ink.letters.any() else np.zeros(2)
    left, top, right, bottom = box_around(np.array([middle - WINDOW * ink.size, middle + WINDOW * ink.size]).clip(0))
    letters = replace(ink, labels=ink.labels[top : bottom + 1, left : right + 1]).mask(ink.letters)
    gap = max(2, round(0.4 * ink.size)) | 1
    along, across = (
        cv2.connectedComponents(cv2.dilate(letters, np.ones(shape, np.uint8)))[0] for shape in ((1, gap), (gap, 1))
    )
    return along <= across


def _seems_upright(ink: Ink) -> bool:
    from ocrd_eval.layout.network import BEST_LETTER, predict

    if len(ink.pairs) < MIN_PAIRS:
        return True
    middle, reach = np.median(ink.centres[ink.pairs[:, 0]], axis=0), SAMPLE_SIDE * ink.size / 2
    sample = ink.view.cropped(box_around(np.array([middle - reach, middle + reach])))
    maps = predict(sample.resized(BEST_LETTER / ink.size))
    cores = cv2.resize(maps.cores, maps.kinds.shape[:0:-1], interpolation=cv2.INTER_AREA) ** 2
    return bool(np.sum(cores * maps.kinds[-1]) < OVERTURNED * cores.sum()) and _ascender_evidence(ink) > 1


def _uprightness(ink: Ink, letters: int) -> float:
    """Evidence that level lines stand upright (above 0) or on their head, from the shapes of so many letters."""
    if len(ink.pairs) < MIN_PAIRS:
        return 0.0
    api, sample = _detector(), _sample(ink, letters)
    api.SetImageBytes(sample.tobytes(), sample.shape[1], sample.shape[0], 1, sample.shape[1])
    api.SetSourceResolution(300)
    found = api.DetectOrientationScript()
    if not found or found["orient_deg"] % 180:  # such as Chinese that is set from top to bottom
        return 0.0
    evidence = found["orient_conf"] * (-1 if found["orient_deg"] else 1)
    return evidence + _ascender_evidence(ink) if found["script_name"] in ("Latin", "Fraktur") else evidence


def _ascender_evidence(ink: Ink) -> float:
    """In upright Latin script, more neighbours share a bottom than a top. In Greek and Cyrillic, fewer do."""
    steps = np.abs(ink.boxes[ink.pairs[:, 0]] - ink.boxes[ink.pairs[:, 1]]) / ink.size
    tops, bottoms = steps[:, DOWN].T
    rising, falling = np.sum((bottoms < 0.12) & (tops > 0.2)), np.sum((tops < 0.12) & (bottoms > 0.2))
    return float(np.clip((rising - falling) / np.sqrt(rising + falling + 1) / 2, -3.5, 3.5))


def _sample(ink: Ink, count: int) -> np.ndarray:
    """The letters around the middle of the text, black on white, at the size that Tesseract knows."""
    letters = np.unique(ink.pairs)
    distances = np.abs(ink.centres[letters] - np.median(ink.centres[letters], axis=0)).max(axis=1)
    letters = letters[np.argsort(distances)[:count]]
    left, top, right, bottom = box_of(ink.boxes[letters])
    chosen = np.isin(ink.labels[top:bottom, left:right], letters + 1).view(np.uint8)
    gray = np.where(cv2.dilate(chosen, np.ones((3, 3), np.uint8)), ink.even[top:bottom, left:right], np.uint8(255))
    gray = cv2.resize(gray, None, fx=KNOWN_SIZE / ink.size, fy=KNOWN_SIZE / ink.size, interpolation=cv2.INTER_CUBIC)
    return np.pad(np.where(gray > ink.level, np.uint8(255), np.uint8(0)), 30, constant_values=255)


@cache
def _detector() -> Any:
    import tesserocr

    from ocrd_eval.engines.tesseract import find_traineddata

    folder = str(find_traineddata("osd").parent)
    variables = {"debug_file": os.devnull, "min_characters_to_try": "20"}
    return tesserocr.PyTessBaseAPI(folder, "osd", tesserocr.PSM.OSD_ONLY, oem=0, variables=variables)
