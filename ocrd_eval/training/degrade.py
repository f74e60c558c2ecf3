"""Making a line image look as another impression or scan of it might."""

from __future__ import annotations

import cv2
import numpy as np

from ocrd_eval.imaging.load import Gray
from ocrd_eval.imaging.view import paper_level

WORKING_HEIGHT = 64  # all sizes below are in pixels at this height


def resized(image: Gray, height: int, stretch: float = 1.0) -> Gray:
    width = max(1, round(image.shape[1] * stretch * height / image.shape[0]))
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if height < len(image) else cv2.INTER_LINEAR)


def degrade(image: Gray, random: np.random.Generator, strength: float = 1.0) -> Gray:
    """Vary margins, size, slant and baseline, then the spread of the ink, then focus and grain."""
    trim = round(len(image) * 0.09 * random.random() ** 3 * min(1, strength * 2))  # Tesseract itself frames tightly
    image = resized(image[trim : len(image) - trim], WORKING_HEIGHT, np.exp(random.uniform(-0.12, 0.12) * strength))
    shades = _inked(_warped(image, random, strength).astype(np.float32), random, strength)
    shades = cv2.GaussianBlur(shades, (0, 0), random.uniform(0.1, 0.1 + 0.7 * strength))
    grain = random.standard_normal(shades.shape, np.float32) * random.uniform(0, 6 * strength)
    return (shades + grain).clip(0, 255).astype(np.uint8)


def aged(image: Gray, random: np.random.Generator) -> Gray:
    """Clean type as in an old book: worn and blotted, on stained paper, with the back of the leaf showing through."""
    margin = len(image) // 6
    image = degrade(np.pad(image, [(0, 0), (margin, margin)], mode="edge"), random, random.uniform(0.5, 1.2))
    ink = 1 - image.astype(np.float32) / 255
    back = cv2.GaussianBlur(np.roll(ink[:, ::-1], random.integers(-12, 13), axis=0), (0, 0), 2)
    grain = _waves(ink.shape, 3, random)
    ink *= 1 - (grain - random.uniform(1, 2.5)).clip(0, 1)
    ink = np.maximum(ink, (-grain - random.uniform(2.8, 4)).clip(0, 0.25) * 3)
    paper = random.uniform(190, 245) + _waves(ink.shape, 60, random) * 4 + grain * 2 - back * random.uniform(0, 35)
    return (paper + (random.uniform(10, 70) - paper) * ink).clip(0, 255).astype(np.uint8)


def _warped(image: Gray, random: np.random.Generator, strength: float) -> Gray:
    height, width = image.shape
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None] - height / 2
    slant, size, shift = (random.uniform(-limit, limit) * strength for limit in (0.08, 0.1, 2))
    baseline = _waves((1, width), 250, random) * 1.2 * strength
    columns = x + slant * y + _waves(image.shape, 14, random) * 0.6 * strength
    rows = height / 2 + y * (1 + size) + shift + baseline + _waves(image.shape, 14, random) * 0.6 * strength
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderValue=(paper_level(image),))


def _inked(shades: np.ndarray, random: np.random.Generator, strength: float) -> np.ndarray:
    """Strokes grow in some places and wear thin in others, as with uneven type."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    spread = (random.uniform(-0.5, 0.5) + _waves(shades.shape, 10, random) * 0.3) * strength
    bolder, thinner = cv2.erode(shades, cross), cv2.dilate(shades, cross)
    return shades + (bolder - shades) * spread.clip(0, 1) + (thinner - shades) * (-spread).clip(0, 1)


def _waves(shape: tuple[int, ...], period: int, random: np.random.Generator) -> np.ndarray:
    """Smooth noise with a spread of about 1."""
    coarse = random.standard_normal([2 + side // period for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
