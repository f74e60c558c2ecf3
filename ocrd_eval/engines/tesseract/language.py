"""What makes a text plausible: the model's word list, and the usual shapes of words."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from ocrd_eval.engines.tesseract.alphabet import Alphabet
from ocrd_eval.engines.tesseract.traineddata import Cursor

MAGIC = 42
LAST_EDGE, WORD_END = 1, 4
FLAG_BITS = 3
ROOT, LEAF = 0, -1
# Factors for the weight of a text. They only settle doubts: a word that is printed clearly is read as printed.
UNKNOWN_WORD = 0.15
UNKNOWN_LETTER = 0.5  # each letter from the one that leaves the word list
CHARACTER = 1.3  # makes up for that, or short readings would win
PUNCTUATION = 0.4  # specks look like it
ODD_SHAPE = 0.3  # "tHe", "th3", "th,e"
MISSPELLED = 1e-6  # codes that make no character

OFF_LIST = -2  # in place of a node of the word list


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


class Kind(IntEnum):
    SPACE = 0
    LOWER = 1
    UPPER = 2
    UNCASED = 3
    DIGIT = 4
    PUNCTUATION = 5


CASED = {Kind.LOWER, Kind.UPPER}
LETTERS = {*CASED, Kind.UNCASED}


class State(NamedTuple):
    kind: Kind = Kind.SPACE  # of the last character
    node: int = ROOT
    whole: bool = True  # the letters so far need no more to be a word
    codes: tuple[int, ...] = ()  # of the last character, if it can have several
    inside: bool = False  # a letter or digit has come since the last space


class WordShapes:
    start = State()

    def __init__(self, alphabet: Alphabet, words: Dawg | None) -> None:
        self._alphabet, self._words = alphabet, words
        self._kinds = [_kind(text) for text in alphabet.texts]
        self.follow = lru_cache(maxsize=100_000)(self._follow)

    def finish(self, state: State) -> float:
        spelled = not state.codes or state.codes in self._alphabet.by_codes
        return (1.0 if state.whole else UNKNOWN_WORD) * (1.0 if spelled else MISSPELLED)

    def _follow(self, state: State, code: int) -> tuple[State, float]:
        if state.codes:
            if (longer := (*state.codes, code)) in self._alphabet.beginnings:
                return state._replace(codes=longer), 1.0
            factor = 1.0 if state.codes in self._alphabet.by_codes else MISSPELLED
            state, rest = self.follow(state._replace(codes=()), code)
            return state, factor * rest
        codes = (code,) if (code,) in self._alphabet.beginnings else ()
        if not self._alphabet.texts[code]:
            return State(Kind.UNCASED, OFF_LIST, True, codes, True), 1.0 if codes else MISSPELLED
        kind = self._kinds[code]
        if kind == Kind.SPACE:
            return self.start, self.finish(state)
        factor = CHARACTER * (ODD_SHAPE if _is_odd(state, kind) else 1.0)
        if kind not in LETTERS:
            inside = state.inside or kind == Kind.DIGIT
            return State(kind, ROOT, True, codes, inside), factor * PUNCTUATION * self.finish(state)
        if self._words is None:
            return State(kind, OFF_LIST, True, codes, True), factor / CHARACTER
        if state.node == OFF_LIST:
            return State(kind, OFF_LIST, True, codes, True), factor * UNKNOWN_LETTER
        if edge := self._words.edges_from(state.node).get(self._alphabet.ids[code]):
            return State(kind, *edge, codes, True), factor
        return State(kind, OFF_LIST, True, codes, True), factor * UNKNOWN_WORD * UNKNOWN_LETTER


def _kind(text: str) -> Kind:
    if not text.strip():
        return Kind.SPACE
    name = category(text[0])
    if name[0] in "LMC":
        return {"Ll": Kind.LOWER, "Lu": Kind.UPPER}.get(name, Kind.UNCASED)
    return Kind.DIGIT if name == "Nd" else Kind.PUNCTUATION


def _is_odd(state: State, kind: Kind) -> bool:
    if kind == Kind.DIGIT:
        return state.kind in CASED
    if kind == Kind.UPPER and state.kind == Kind.LOWER:
        return True
    return kind in CASED and state.inside and state.kind not in LETTERS
