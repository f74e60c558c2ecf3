"""The .traineddata container, and reading the binary records inside it."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from ocrd_eval.errors import InputError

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


class Damaged(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is truncated or not a Tesseract model; download or copy it again.")


class Cursor:
    """Reads little-endian values one after another. Reading past the end raises struct.error or ValueError."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = data
        self.position = 0

    def values(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self.data, self.position)
        self.position += struct.calcsize(f"<{layout}")
        return values

    def count(self) -> int:
        return self.values("I")[0]

    def string(self) -> str:
        return self.values(f"{self.count()}s")[0].decode()

    def array(self, dtype: str, count: int) -> np.ndarray:
        array = np.frombuffer(self.data, f"<{dtype}", count, self.position)
        self.position += array.nbytes
        return array


def read_components(path: Path) -> dict[int, memoryview]:
    """The components by slot. They are mapped, not read: a dictionary can have 90 MB."""
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        cursor = Cursor(data)
        offsets = cursor.array("i8", cursor.count()).tolist()
    except (ValueError, struct.error) as error:
        raise Damaged(path) from error
    starts = {slot: start for slot, start in enumerate(offsets) if start != -1}
    edges = [*starts.values(), len(data)]
    if edges[0] != cursor.position or edges != sorted(edges) or not starts:
        raise Damaged(path)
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
