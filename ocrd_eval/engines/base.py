"""What every engine takes and gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol
from unicodedata import normalize

from ocrd_eval.document import Reading

if TYPE_CHECKING:
    import numpy as np

    from ocrd_eval.imaging.lines import Cut

# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese put no spaces between words.
UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uff00-\uffef]")
HAN = re.compile("[\u3400-\u9fff]")


class Symbol(NamedTuple):
    """One output of an engine: a letter, a mark, a cluster or a space."""

    text: str
    left: float  # in pixels of the line image; a network marks only a sliver of each letter
    right: float
    confidence: float  # a probability
    alternatives: Sequence[Reading] = ()  # likeliest first; "" means that nothing stands here


class Engine(Protocol):
    provenance: dict[str, str]  # engine, runtime, model, model-hash
    cut: Cut  # how it wants lines cut out of a page

    def read(self, image: np.ndarray) -> list[Symbol]:
        """Read a gray image of one line. Symbols come in logical order, also in right-to-left text."""

    def suited_to(self, images: Sequence[np.ndarray]) -> Engine:
        """The engine for lines like these, which are those of one page or folder. Some may have no pixels."""


def is_mostly(script: re.Pattern[str], characters: Sequence[str]) -> bool:
    return 2 * len(script.findall("".join(characters))) > len(characters)


def text_of(symbols: Iterable[Symbol]) -> str:
    return normalize("NFC", " ".join("".join(symbol.text for symbol in symbols).split()))
