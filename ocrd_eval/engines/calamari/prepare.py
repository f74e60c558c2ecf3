"""Making a line look as the lines did on which a model was trained: centred, scaled, inverted and padded."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ocrd_eval.engines.calamari.framing import framed, trimmed

GRAYS = np.arange(256, dtype=np.float32) / 255
SAMPLES_PER_SIGMA = 8  # a blur this wide loses nothing when it is computed on so few columns


class Prepared(NamedTuple):
    image: np.ndarray  # float32 [row, column], 0 to 1
    pad: int
    scale: float  # of the width


@dataclass(frozen=True)
class Preparation:
    height: int
    centring: tuple[float, float, float] | None = (4, 1.0, 0.3)  # reach, blur of the ink, blur of the centre line
    normalize: bool = True
    invert: bool = True
    pad: int = 16
    pad_value: float = 0
    legacy: bool = False  # Calamari 1.x resamples differently
    framed: bool = False  # as for `print`: the line is cut clean, and its letters are brought to one size

    def __call__(self, image: np.ndarray) -> Prepared:
        width = image.shape[1]
        if self.framed:
            image = framed(trimmed(image), self.height)
            padded = cv2.copyMakeBorder(image, 0, 0, self.pad, self.pad, cv2.BORDER_CONSTANT, value=(0,))
            return Prepared(padded * np.float32(1 / 255), self.pad, image.shape[1] / width)
        if self.legacy:
            image = image.astype(np.float32) / 255
        if self.centring:
            tallest = int(1.5 * self.height)
            if len(image) > tallest:
                image = self._resized(image, tallest)
            image = _centred(image, *self.centring, legacy=self.legacy)
        image = self._resized(image, self.height)
        return Prepared(self._finished(image), self.pad, image.shape[1] / width)

    def _resized(self, image: np.ndarray, height: int) -> np.ndarray:
        scale = height / len(image)
        if self.legacy:
            rows = _sampled(image, height, scale, image.max())
            return _sampled(rows.T, max(1, int(scale * image.shape[1])), scale, image.max()).T
        size = max(1, round(scale * image.shape[1])), height
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale <= 1 else cv2.INTER_LINEAR)

    def _finished(self, image: np.ndarray) -> np.ndarray:
        """Bytes go through a table of their grays, which is far shorter than they are."""
        if self.legacy:
            values = self._levels(image)
        else:
            values = cv2.LUT(image, self._levels(GRAYS.clip(max=GRAYS[image.max()])))
        level = int(self.pad_value * 255) / 255
        return cv2.copyMakeBorder(values, 0, 0, self.pad, self.pad, cv2.BORDER_CONSTANT, value=(level,))

    def _levels(self, values: np.ndarray) -> np.ndarray:
        if self.normalize and values.max() > 0:
            values = values / values.max()
        if self.invert:
            values = values.max() - values
        return np.floor(values * 255) / 255


def _sampled(image: np.ndarray, count: int, scale: float, outside: float) -> np.ndarray:
    """Row n is interpolated at n / scale, without averaging."""
    places = np.arange(count) / scale
    below = places.astype(int)
    first = image.take(below, axis=0, mode="clip")
    rows = first + (image.take(below + 1, axis=0, mode="clip") - first) * (places - below).astype(np.float32)[:, None]
    rows[places > len(image) - 1] = outside
    return rows


def _centred(image: np.ndarray, reach: float, ink_blur: float, line_blur: float, legacy: bool) -> np.ndarray:
    """A band of rows along the line's middle, as high as `reach` times the ink's mean distance from it, each way."""
    paper = image.max()
    ink = paper - image
    centre = _smoothed(_densest_rows(ink, ink_blur * len(image)), line_blur * len(image), legacy)
    distances = np.abs(np.arange(len(image), dtype=np.int16)[:, None] - centre)
    radius = int(1 + reach * cv2.mean(distances, mask=(ink != 0).view(np.uint8) if legacy else ink)[0])
    padded = cv2.copyMakeBorder(image, radius, radius, 0, 0, cv2.BORDER_CONSTANT, value=(float(paper),))
    band = np.empty((2 * radius, len(centre)), image.dtype)
    edges = [0, *(np.flatnonzero(centre[1:] != centre[:-1]) + 1).tolist(), len(centre)]
    for start, end in zip(edges, edges[1:], strict=False):
        band[:, start:end] = padded[centre[start] : centre[start] + 2 * radius, start:end]
    return band


def _densest_rows(ink: np.ndarray, sigma: float) -> np.ndarray:
    """For each column, the row in which the blurred ink peaks."""
    height, width = ink.shape
    step = max(1, int(sigma / SAMPLES_PER_SIGMA))
    padded = cv2.copyMakeBorder(ink, 0, 0, step, step + -width % step, cv2.BORDER_CONSTANT, value=(0,))
    coarse = cv2.resize(padded.astype(np.float32), (padded.shape[1] // step, height), interpolation=cv2.INTER_AREA)
    rest = np.sqrt(max(0.01, (sigma / step) ** 2 - 1 / 4))  # shrinking and enlarging blur as well
    coarse = cv2.GaussianBlur(_row_blur(height) @ coarse, (0, 1), rest, borderType=cv2.BORDER_CONSTANT)
    # A trace of the whole line's blur carries the centre across wide gaps.
    window = max(1, round(width / step)), max(1, height // 2)
    coarse += cv2.blur(coarse, window, borderType=cv2.BORDER_CONSTANT) / 1000
    fine = cv2.resize(cv2.transpose(coarse), (height, padded.shape[1]), interpolation=cv2.INTER_LINEAR)
    return fine[step : step + width].argmax(axis=1)


@lru_cache(maxsize=128)
def _row_blur(height: int) -> np.ndarray:
    rows = np.arange(height)
    return np.exp(-2 * ((rows[:, None] - rows) / height) ** 2).astype(np.float32)


def _smoothed(rows: np.ndarray, sigma: float, legacy: bool) -> np.ndarray:
    if legacy:  # it truncates, so that SciPy's last bit decides over whole stretches
        from scipy.ndimage import gaussian_filter1d

        return gaussian_filter1d(rows, sigma).astype(np.int16)
    kernel = cv2.getGaussianKernel(int(8 * sigma + 1), sigma)
    smooth = cv2.sepFilter2D(rows[None].astype(np.float32), -1, kernel, np.ones(1), borderType=cv2.BORDER_REFLECT)
    return smooth[0].round().astype(np.int16)
