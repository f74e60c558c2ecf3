"""Many line images in one file, which is mapped into memory and not read."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from ocrd_eval.engines.calamari.framing import trimmed

HEIGHT = 40  # a little more than the network's, so that warping loses nothing


def write(path: Path, lines: Iterable[tuple[np.ndarray, str, str]]) -> None:
    """The index is written last, so that a pack with an index is whole."""
    index = []
    with path.with_suffix(".pixels").open("wb") as pixels:
        for image, text, origin in lines:
            image = trimmed(image)
            width = max(1, round(image.shape[1] * HEIGHT / len(image)))
            how = cv2.INTER_AREA if len(image) > HEIGHT else cv2.INTER_LINEAR
            pixels.write(cv2.resize(image, (width, HEIGHT), interpolation=how).tobytes())
            index.append((width, text, origin))
    path.write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8")


def read(path: Path) -> list[tuple[np.ndarray, str, str]]:
    """The images have bright ink on black."""
    pixels, start, lines = np.asarray(np.memmap(path.with_suffix(".pixels"), np.uint8, "r")), 0, []
    for width, text, origin in json.loads(path.read_text(encoding="utf-8")):
        lines.append((pixels[start : start + HEIGHT * width].reshape(HEIGHT, width), text, origin))
        start += HEIGHT * width
    return lines
