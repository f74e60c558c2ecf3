"""Damaged crops of sheets, with what the network is to give for them."""

from __future__ import annotations

from random import choice, choices, randint, uniform

import cv2
import numpy as np
from sheets import ANY_KIND, AREAS, KNOTS, OVERTURNED, Sheet
from typesetting import chance

SIDE = 384
CORE = 0.34  # of a line's height
END = 0.3  # of a line's height, outside each of its ends
SHIFT = 4  # bits of a drawn point's fraction
GRAIN = np.random.default_rng(0).normal(0, 1, (2 * SIDE, 2 * SIDE)).astype(np.float32)


def crop(sheet: Sheet) -> tuple[np.ndarray, ...]:
    """Image; marks and their weights at a half; measures at a quarter; allowed kinds and areas at an eighth."""
    height = np.exp(uniform(np.log(12), np.log(23))) if chance(0.92) else np.exp(uniform(np.log(8), np.log(48)))
    zoom = height / sheet.height
    size = np.array(sheet.image.shape[::-1])
    reach = np.minimum(size / 2, 0.42 * SIDE / zoom)
    centre = np.random.uniform(-0.03 * size, 1.03 * size)
    if sheet.curves and chance(0.4):  # page numbers, notes, catchwords and cells have few pixels
        short = min(choices(sheet.curves, k=12), key=lambda curve: curve[-1, 0] - curve[0, 0])
        centre = short.mean(axis=0) + np.random.uniform(-0.3, 0.3, 2) * SIDE / zoom
    if (initials := [polygon for name, polygon in sheet.areas if name == "drop-capital"]) and chance(0.3):
        centre = choice(initials).mean(axis=0) + np.random.uniform(-0.3, 0.3, 2) * SIDE / zoom
    centre = centre.clip(reach, size - reach)
    matrix = cv2.getRotationMatrix2D(centre.tolist(), np.random.normal(0, choice((0.3, 0.6, 2))), zoom)
    matrix[0] *= uniform(0.88, 1.12)
    matrix[:, 2] = SIDE / 2 - matrix[:, :2] @ centre
    parts = (_damaged(_warped(sheet.image, matrix, zoom), height), *_targets(sheet, matrix, zoom))
    parts = _curled(parts) if chance(0.12) else parts
    quarters = 2 if chance(0.06) else choice((1, 3)) if chance(0.04) and not (sheet.unknown or sheet.areas) else 0
    return _turned(parts, quarters) if quarters else parts


def _curled(parts: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
    """Lines bend sharply where a page runs into the spine."""
    reach, slope, side = uniform(25, 70), uniform(-0.6, 0.6), choice((1, -1))
    lift = np.cumsum(slope * np.exp(np.minimum(0, (np.arange(SIDE) - uniform(0.6, 1) * SIDE) / reach)))[::side]
    curled = []
    for part in parts:
        step, places = SIDE // part.shape[-1], np.arange(part.shape[-1])
        rows = places[:, None] + (lift[step // 2 :: step] / step).round().astype(int)
        curled.append(part[..., rows % len(places), places])
    return tuple(curled)


def _turned(parts: tuple[np.ndarray, ...], quarters: int) -> tuple[np.ndarray, ...]:
    image, marks, weights, measures, allowed, areas = (np.rot90(part, quarters, (-2, -1)).copy() for part in parts)
    if quarters == 2:
        return image, marks, weights, measures[[1, 0, 2]], (allowed > 0) * (ANY_KIND + OVERTURNED), areas
    text = cv2.dilate((allowed > 0).view(np.uint8), np.ones((3, 3), np.uint8))
    marks[:2] = 0
    return image, marks[[0, 1, 3, 2]], weights, 0 * measures, 0 * allowed, text * np.uint8(AREAS.index("sideways"))


def _warped(image: np.ndarray, matrix: np.ndarray, zoom: float) -> np.ndarray:
    over = 2 if zoom < 0.75 else 1  # or thin strokes would be skipped
    pixels = matrix * over
    pixels[:, 2] += pixels[:, :2].sum(axis=1) / 2 - 0.5
    outside = choice((255, int(np.median(image[::40, ::40])), int(np.median(image[::40, ::40])), 20))
    warped = cv2.warpAffine(image, pixels, (SIDE * over, SIDE * over), borderValue=outside)
    return cv2.resize(warped, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _damaged(image: np.ndarray, height: float) -> np.ndarray:
    dark, paper = np.percentile(image[::5, ::5], (2, 70)).tolist()
    printed = paper - dark > 90  # on an empty crop, a threshold would make print of what shows through
    if chance(0.2):
        image = cv2.addWeighted(
            image, 0.4, choice((cv2.erode, cv2.erode, cv2.dilate))(image, np.ones((2, 2), np.uint8)), 0.6, 0
        )
    if chance(0.2):
        image = image.copy()
        for _ in range(choice((8, 30, 200))):
            cv2.circle(image, (randint(0, SIDE), randint(0, SIDE)), choice((0, 0, 0, 1, 1, 2)), int(dark), -1)
    gray = image.astype(np.float32)
    if chance(0.25):
        gray = cv2.GaussianBlur(gray, (0, 0), uniform(0.02, 0.055) * height)
    x, y = randint(0, SIDE), randint(0, SIDE)
    gray += GRAIN[y : y + SIDE, x : x + SIDE] * choice((0, 1, 3, 8))
    if printed and chance(0.25):
        gray = ((gray - dark - (paper - dark) * uniform(0.55, 0.75)) * uniform(3, 8) + 128).clip(0, 255)
    elif chance(0.7):
        gray = (gray - paper) * uniform(0.6, 1.25) + min(270, paper * uniform(0.75, 1.2))
        gray *= cv2.resize(np.random.uniform(0.85, 1.05, (3, 3)).astype(np.float32), (SIDE, SIDE))
    return gray.clip(0, 255).astype(np.float32)[None]


def _targets(sheet: Sheet, matrix: np.ndarray, zoom: float) -> tuple[np.ndarray, ...]:
    def drawn(points: np.ndarray, step: int) -> np.ndarray:
        return ((points / step - 0.5) * 2**SHIFT).round().astype(np.int32)

    def moved(points: np.ndarray) -> np.ndarray:
        return points @ matrix[:, :2].T + matrix[:, 2]

    half = SIDE // 2
    curves = moved(np.array(sheet.curves).reshape(-1, KNOTS, 2))
    seen = np.flatnonzero(((curves.max(axis=1) > -20) & (curves.min(axis=1) < SIDE + 20)).all(axis=1))
    curves, measures = curves[seen], np.array(sheet.measures).reshape(-1, 3)[seen] * zoom
    heights = measures[:, :2].sum(axis=1)
    # A filled polygon takes its edge along, which adds a pixel at this resolution.
    thick = np.maximum(0.6, CORE * heights / 2 - 0.8)[:, None, None] * (0, 1)
    ids, marks = np.zeros((half, half), np.uint16), np.zeros((4, half, half), np.uint8)
    tips = np.maximum(2, END * heights)[:, None, None] * np.array([(0.2, 0), (-1, 0), (-1, 0), (0.2, 0)])
    tips = tips + thick * np.array([1.5, 1.5, -1.5, -1.5])[:, None]
    for index, outline in enumerate(drawn(np.hstack([curves - thick, (curves + thick)[:, ::-1]]), 2), 1):
        cv2.fillPoly(ids, [outline], index, shift=SHIFT)
    for tip in drawn(np.vstack([curves[:, :1] + tips, curves[:, -1:] - tips]), 2):
        cv2.fillConvexPoly(marks[1], tip, 1, shift=SHIFT)
    marks[0] = ids > 0
    for rule in map(moved, sheet.rules):
        across, down = np.ptp(rule, axis=0)
        cv2.polylines(marks[2 + int(down > across)], [drawn(rule, 2)], False, 1, 2, shift=SHIFT)

    weights = np.ones((4, half, half), np.uint8)
    areas = np.full((SIDE // 8, SIDE // 8), 0 if sheet.knows_areas else 255, np.uint8)
    for polygon in map(moved, sheet.unknown):
        for plane in weights:
            cv2.fillPoly(plane, [drawn(polygon, 2)], 0, shift=SHIFT)
        if len(sheet.curves):
            cv2.fillPoly(areas, [drawn(polygon, 8)], 255, shift=SHIFT)
    if not len(sheet.curves) and sheet.unknown:  # regions without lines: their edges are loose, but rules are known
        weights[:2], weights[2:] = cv2.erode(weights[0], np.ones((5, 5), np.uint8)), 1
    weights[2:] *= sheet.knows_rules
    for name, polygon in sorted(sheet.areas, key=lambda area: AREAS.index(area[0])):
        cv2.fillPoly(areas, [drawn(moved(polygon), 8)], AREAS.index(name), shift=SHIFT)
        for plane in weights[2:] if name in ("picture", "sideways") else ():
            cv2.fillPoly(plane, [drawn(moved(polygon), 2)], 0, shift=SHIFT)

    quarter = np.maximum.reduce([ids[::2, ::2], ids[1::2, ::2], ids[::2, 1::2], ids[1::2, 1::2]])
    eighth = np.maximum(quarter[::2, ::2], quarter[1::2, 1::2])
    logs = np.vstack([np.zeros((1, 3)), np.log(measures.clip(1.05))]).astype(np.float32)
    allowed = np.concatenate([[0], np.array(sheet.kinds, int)[seen]])
    return marks, weights, logs[quarter].transpose(2, 0, 1), allowed[eighth], areas
