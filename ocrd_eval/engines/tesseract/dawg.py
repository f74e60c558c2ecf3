"""A Tesseract model's word list: a graph whose edges are character ids."""

from __future__ import annotations

from functools import lru_cache

from ocrd_eval.engines.tesseract.traineddata import Cursor

MAGIC = 42
LAST_EDGE, WORD_END = 1, 4
FLAG_BITS = 3
ROOT, LEAF = 0, -1


class Dawg:
    """A node is the index of its first edge. An edge holds, from the low bits up: character, flags, next node."""

    def __init__(self, data: memoryview) -> None:
        cursor = Cursor(data)
        magic, characters, count = cursor.values("hII")
        if magic != MAGIC:
            raise ValueError("its word list does not start as one")
        self._edges = cursor.array("u8", count)
        self._character_bits = characters.bit_length()
        self._most_edges = 2 * characters
        self.edges_from = lru_cache(maxsize=20_000)(self._edges_from)

    def _edges_from(self, node: int) -> dict[int, tuple[int, bool]]:
        """For each character that may follow: the next node, and whether a word ends with it."""
        found = {}
        for edge in map(int, self._edges[node : node + self._most_edges] if node != LEAF else ()):
            rest, character = divmod(edge, 1 << self._character_bits)
            found[character] = rest >> FLAG_BITS or LEAF, bool(rest & WORD_END)
            if rest & LAST_EDGE:
                break
        return found
