"""The .traineddata container, and reading the binary records inside it."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

SLOT_COUNT = 24


class Slot(IntEnum):
    CONFIG = 0
    NETWORK = 17
    PUNCTUATION = 18
    WORDS = 19
    NUMBERS = 20
    UNICHARSET = 21
    RECODER = 22
    VERSION = 23


class Cursor:
    """Reads little-endian values one after another. Reading past the end raises ValueError."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = memoryview(data)
        self.position = 0

    def values(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self._take(struct.calcsize(f"<{layout}")))

    def count(self) -> int:
        return self.values("I")[0]

    def string(self) -> str:
        return bytes(self._take(self.count())).decode()

    def array(self, dtype: str, count: int) -> np.ndarray:
        return np.frombuffer(self._take(count * np.dtype(dtype).itemsize), f"<{dtype}")

    def _take(self, size: int) -> memoryview:
        start, self.position = self.position, self.position + size
        if self.position > len(self.data):
            raise ValueError("it ends too early")
        return self.data[start : self.position]


def read_components(path: Path) -> dict[int, memoryview]:
    """The components by slot. They are mapped, not read: a dictionary can have 90 MB."""
    with path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    cursor = Cursor(data)
    offsets = cursor.array("i8", cursor.count()).tolist()
    starts = {slot: start for slot, start in enumerate(offsets) if start != -1}
    edges = [*starts.values(), len(data)]
    if edges[0] != cursor.position or edges != sorted(edges) or not starts:
        raise ValueError("its list of components does not fit its size")
    return {slot: data[start:end] for (slot, start), end in zip(starts.items(), edges[1:], strict=True)}


def write_components(components: Mapping[int, bytes | memoryview]) -> bytes:
    offsets = [-1] * SLOT_COUNT
    position = 4 + 8 * SLOT_COUNT
    for slot in sorted(components):
        offsets[slot] = position
        position += len(components[slot])
    return b"".join(
        [struct.pack(f"<I{SLOT_COUNT}q", SLOT_COUNT, *offsets), *map(components.__getitem__, sorted(components))]
    )
