"""A training page, real or composed, and the names of what the network tells apart."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

KINDS = (
    "paragraph", "heading", "header", "page-number", "footnote", "marginalia", "caption", "catch-word",
    "signature-mark", "cell",
)  # fmt: skip
AREAS = ("paper", "picture", "table", "sideways", "drop-capital", "annotation")
ANY_KIND = 2 ** len(KINDS) - 1
OVERTURNED = 2 ** len(KINDS)  # the bit of a line that stands on its head
KNOTS = 7  # points on a line's centre curve
STORED_HEIGHT = 24  # pixels of a usual line on a stored page
RIBBON = 2.0  # a word's image is this many line heights high, with the line's centre in the middle


def kinds(*names: str) -> int:
    """The kinds that a label allows, as bits: a corpus may not tell a footnote from a marginal note."""
    return sum(1 << KINDS.index(name) for name in names)


@dataclass
class Face:
    """Words in one type, as ink from 0 to 255. The measures are pixels from the middle of the small letters."""

    words: list[np.ndarray]
    up: float
    down: float
    base: float
    numbers: list[np.ndarray] = field(default_factory=list)


@dataclass
class Sheet:
    image: np.ndarray
    source: str
    curves: list[np.ndarray] = field(default_factory=list)  # through the middle of the small letters
    measures: list[tuple[float, float, float]] = field(default_factory=list)  # up, down and base
    kinds: list[int] = field(default_factory=list)
    areas: list[tuple[str, np.ndarray]] = field(default_factory=list)
    rules: list[np.ndarray] = field(default_factory=list)  # polylines
    unknown: list[np.ndarray] = field(default_factory=list)  # where the truth is silent about lines
    knows_areas: bool = True
    knows_rules: bool = True
    height: float = STORED_HEIGHT  # of a usual line
    face: Face | None = None

    def add(self, curve: np.ndarray, measures: tuple[float, float, float], allowed: int) -> None:
        self.curves.append(curve.astype(np.float32))
        self.measures.append(measures)
        self.kinds.append(allowed)
