"""Networks read from left to right; text is stored in the order in which people read it."""

from __future__ import annotations

from collections.abc import Sequence
from unicodedata import bidirectional

from ocrd_eval.document import Reading
from ocrd_eval.engines.base import Symbol

RIGHT_TO_LEFT = {"R", "AL"}
FIRST_LEFTWARD, LAST_ARABIC = "\u0590", "\u08ff"  # the blocks from Hebrew to Arabic Extended
VISIBLE = {"L", "R", "AL", "EN", "AN", "ES", "ET", "CS", "WS"}


def is_right_to_left(text: str) -> bool:
    """Whether most of its letters run so."""
    if max(text, default="") < FIRST_LEFTWARD:
        return False
    classes = [bidirectional(character) for character in text]
    return sum(kind in RIGHT_TO_LEFT for kind in classes) > classes.count("L")


def reorder(texts: Sequence[str]) -> list[tuple[int, bool]]:
    """Turn the pieces of a line from logical into visual order, or back: their indices, and which run to the left."""
    line = "".join(texts)
    if max(line, default="") < FIRST_LEFTWARD or RIGHT_TO_LEFT.isdisjoint(map(bidirectional, line)):
        return [(index, False) for index in range(len(texts))]
    from bidi import algorithm

    storage = algorithm.get_empty_storage()
    storage["base_level"] = int(is_right_to_left(line))
    storage["base_dir"] = "LR"[storage["base_level"]]
    stand_ins = "".join(_stand_in(text[:1]) for text in texts)
    algorithm.get_embedding_levels(stand_ins, storage)
    for index, character in enumerate(storage["chars"]):
        character["index"] = index
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    algorithm.reorder_resolved_levels(storage, False)
    return [(character["index"], character["level"] % 2 == 1) for character in storage["chars"]]


def _stand_in(character: str) -> str:
    """A character that the algorithm accepts. Networks read a mark before its letter where the line runs left."""
    kind = bidirectional(character) if character else ""
    if kind == "NSM":
        return "\u05d0" if FIRST_LEFTWARD <= character <= LAST_ARABIC else "a"
    return character if kind in VISIBLE else "!"


def to_logical(symbols: Sequence[Symbol], mirror: bool = True) -> list[Symbol]:
    """`mirror` is for models that name a bracket after its shape, not after its meaning."""
    order = reorder([symbol.text for symbol in symbols])
    return [_mirrored(symbols[index]) if mirror and leftward else symbols[index] for index, leftward in order]


def _mirrored(symbol: Symbol) -> Symbol:
    from bidi.mirror import MIRRORED

    alternatives = [Reading(MIRRORED.get(text, text), confidence) for text, confidence in symbol.alternatives]
    return symbol._replace(text=MIRRORED.get(symbol.text, symbol.text), alternatives=alternatives)
