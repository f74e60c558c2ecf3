"""Lines put back between neighbours, spoiled as microfilm is, and cut out again as a careless segmenter would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
import packs
from transcription import level_2

from ocrd_eval.imaging.lines import cut_image

SOURCES = {
    "archiscribe": 6, "pionier": 5, "fraktur19": 2, "books": 3, "catalogues": 1.5, "brevets": 0.5, "rendered.0": 4,
    "rare": 1,
}  # fmt: skip
ZOOM = 1.3  # so that damage is finer than the network's pixels
LEAST_WIDTH = 3  # in heights


def recut(folder: Path, count: int) -> Iterator[tuple[np.ndarray, str, str]]:
    chance = Random(0)
    for source, share in SOURCES.items():
        lines = [
            line for line in packs.read(folder / f"{source}.json") if line[0].shape[1] > LEAST_WIDTH * packs.HEIGHT
        ]
        for _ in range(round(count * share / sum(SOURCES.values()))):
            place = chance.randrange(len(lines) - 3)
            own, *others = (cv2.resize(image, None, None, ZOOM, ZOOM) for image, _, _ in lines[place : place + 4])
            if (image := cut_image(255 - _box(own, others, chance)).image).size:
                yield image, level_2(lines[place][1], source), ""


def _box(own: np.ndarray, others: Sequence[np.ndarray], chance: Random) -> np.ndarray:
    """Bright ink. The line's middle always stays nearest to the middle of the box."""
    height, width = own.shape
    page = np.zeros((4 * height, width + height), np.float32)
    pitch, left = round(height * chance.triangular(0.78, 1.2, 0.9)), height // 2
    for image, top in zip((own, *others[:2]), 3 * height // 2 + np.array([0, -pitch, pitch]), strict=True):
        place = page[top : top + height, left : left + image.shape[1]]
        np.maximum(place, image[:, : place.shape[1]], out=place)
    if chance.random() < 0.15:  # the rule between two columns
        x = chance.choice([chance.randint(0, left // 2), width + height - 1 - chance.randint(0, left // 2)])
        cv2.line(page, (x, 0), (x, len(page)), (255,), chance.randint(1, 3))
    if chance.random() < 0.6:
        page = _filmed(page, others[2], chance)
    above, below = chance.choice([((-0.15, 0.1), (-0.27, 0)), ((0, 0.55), (-0.25, 0.1)), ((0, 0.45), (0, 0.4))])
    above, below = chance.uniform(*above) * height, chance.uniform(*below) * height
    slope = chance.gauss(0, 0.1) * height / width
    shift = np.array([[1, 0, 0], [slope, 1, above - 3 * height // 2 - slope * width / 2]])
    return cv2.warpAffine(page, shift, (width + height, round(height + above + below))).astype(np.uint8)


def _filmed(page: np.ndarray, back: np.ndarray, chance: Random) -> np.ndarray:
    """Blurred, with the back of the leaf and the grain of the film in it, and then made black and white."""
    rows, columns = page.shape
    grain = np.random.default_rng(chance.getrandbits(32)).standard_normal((rows // 2, columns // 2), np.float32)
    back = np.tile(back[:, ::-1], (5, columns // back.shape[1] + 1))[chance.randrange(len(back)) :][:rows, :columns]
    page = np.maximum(page, back * np.float32(chance.choice([0, 0, chance.uniform(0.2, 0.42)])))
    page += cv2.resize(grain, (columns, rows)) * chance.uniform(10, 60)
    page = cv2.GaussianBlur(page, (0, 0), chance.uniform(0.7, 1.5))
    light = cv2.resize(grain[:3, : 2 + columns // 200], (columns, rows)) * chance.uniform(0, 18)
    return np.clip((page + light - chance.triangular(70, 165, 110)) * chance.choice([3, 8, 20]) + 128, 0, 255)
