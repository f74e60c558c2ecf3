"""What a checkpoint does to the text that its network has read. The symbols keep their places through it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.bidi import to_logical


@dataclass
class TextSteps:
    reorders: bool = False
    rules: list[Callable[[str], str]] = field(default_factory=list)

    def add_normalization(self, form: str) -> None:
        if form not in ("NFC", "NFD", "NFKC", "NFKD"):
            raise ValueError(f"{form} is not a Unicode normalization")
        if "K" in form:  # the others end as NFC, like all recognized text
            self.rules.append(partial(unicodedata.normalize, "NFKC"))

    def __call__(self, symbols: list[Symbol]) -> list[Symbol]:
        if self.reorders:
            symbols = to_logical(symbols)
        read = text = "".join(symbol.text for symbol in symbols)
        for rule in self.rules:
            text = rule(text)
        return symbols if text == read or not symbols else respell(symbols, text)


def respell(symbols: list[Symbol], text: str) -> list[Symbol]:
    """Share a changed text out among the symbols that it came from."""
    from rapidfuzz.distance import Indel

    owners = [index for index, symbol in enumerate(symbols) for _ in symbol.text]
    shares: list[list[str]] = [[] for _ in symbols]
    read = "".join(symbol.text for symbol in symbols)
    start = text_start = 0
    for same, text_same, size in Indel.opcodes(read, text).as_matching_blocks():
        # What replaced a stretch goes to its symbols in turn, and what is new to the symbol before it.
        replaced = owners[start:same] or [owners[max(0, start - 1)]]
        for number, character in enumerate(text[text_start:text_same]):
            shares[replaced[number * len(replaced) // (text_same - text_start)]].append(character)
        for offset in range(size):
            shares[owners[same + offset]].append(text[text_same + offset])
        start, text_start = same + size, text_same + size
    return [symbol._replace(text="".join(share)) for symbol, share in zip(symbols, shares, strict=True) if share]
