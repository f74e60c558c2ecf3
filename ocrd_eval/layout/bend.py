"""Lines curve toward a book's spine, but Tesseract follows only straight ones. So it is shown a flattened page."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ocrd_eval.imaging.ink import Ink, find_ink

MIN_PAIRS = 150
NOTABLE = 0.6  # letter heights by which lines must leave the straight


@dataclass(frozen=True)
class Bend:
    """How far each point of the flat page lies lower on the real one: a polynomial over the text's box."""

    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray

    def terms(self, points: np.ndarray) -> np.ndarray:
        x, y = ((points - self.low) / (self.high - self.low) * 2 - 1).clip(-1, 1).T
        return np.column_stack([x**i * y**j for i in range(1, 6) for j in range(3)])

    def drop(self, points: np.ndarray) -> np.ndarray:
        return self.terms(points) @ self.weights

    def restored(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([points[:, 0], points[:, 1] + self.drop(points)])

    def flattened(self, ink: Ink) -> Ink:
        height, width = ink.labels.shape
        xs, ys = np.meshgrid((np.arange(32) + 0.5) * width / 32, (np.arange(32) + 0.5) * height / 32)
        coarse = self.drop(np.column_stack([xs.ravel(), ys.ravel()])).reshape(32, 32).astype(np.float32)
        rows, columns = np.indices((height, width), np.float32)
        rows += cv2.resize(coarse, (width, height))
        image = cv2.remap(ink.view.image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return find_ink(replace(ink.view, image=image))


def measure_bend(ink: Ink) -> Bend | None:
    """Fits the steps between neighbouring letters of one height. None if the lines are straight enough."""
    left, right = ink.pairs.T
    alike = np.abs(ink.heights[left] - ink.heights[right]) < 0.2 * ink.size
    alike &= np.abs(ink.centres[left, 1] - ink.centres[right, 1]) < 0.35 * ink.size
    if alike.sum() < MIN_PAIRS:
        return None
    starts, ends = ink.centres[left[alike]], ink.centres[right[alike]]
    bend = Bend(starts.min(axis=0) - 1, ends.max(axis=0) + 1, np.empty(0))
    terms, steps = bend.terms(ends) - bend.terms(starts), ends[:, 1] - starts[:, 1]
    trust = np.ones(len(steps))
    for _ in range(3):  # later fits discount the odd pairs
        weights = np.linalg.solve((terms.T * trust) @ terms + 1e-3 * np.eye(terms.shape[1]), (terms.T * trust) @ steps)
        trust = 1 / (1 + ((terms @ weights - steps) / (0.08 * ink.size)) ** 2)
    bend = replace(bend, weights=weights)
    return bend if np.ptp(np.percentile(bend.drop(starts), [1, 99])) > NOTABLE * ink.size else None
