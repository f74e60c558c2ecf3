"""Text as arrays of codes, in which ſ and s, uͤ and ü, a ligature and its letters, and all hyphens are one reading."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ocrd_eval.align import decode, encode
from ocrd_eval.align.clusters import on_forgetting
from ocrd_eval.normalization import load_profile

NOTHING, BLANK, LINE_END = 0, ord(" "), ord("\n")
CODE_BITS = 21
PROFILE = "ocrd-level1+quotes+dashes"


def codes(encoded: str) -> np.ndarray:
    return np.frombuffer(encoded.encode("utf-32-le", "surrogatepass"), np.int32)


def characters(numbers: np.ndarray) -> str:
    return numbers.astype(np.int32).tobytes().decode("utf-32-le", "surrogatepass")


def separates(signs: np.ndarray) -> np.ndarray:
    return (signs == BLANK) | (signs == LINE_END)


def packed(*parts: np.ndarray) -> np.ndarray:
    """Up to three codes as one number. The numbers sort by the first code, then by the second."""
    key = parts[0].astype(np.int64)
    for part in parts[1:]:
        key = key << CODE_BITS | part
    return key


def triples(text: np.ndarray) -> np.ndarray:
    """Each three codes in a row, packed."""
    return packed(text[:-2], text[1:-1], text[2:])


def occurrences(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    among = np.sort(among, axis=None)
    return np.searchsorted(among, keys, "right") - np.searchsorted(among, keys)


def known_mean(values: np.ndarray, otherwise: float) -> np.ndarray:
    """Over the first axis, leaving out NaN."""
    known = ~np.isnan(values)
    counts = known.sum(axis=0)
    return np.where(counts > 0, np.where(known, values, 0).sum(axis=0) / np.maximum(1, counts), otherwise)


def logit(chances: np.ndarray) -> np.ndarray:
    """Nothing counts as certain."""
    chances = chances.clip(0.002, 0.998)
    return np.log(chances / (1 - chances))


class Translation(dict[int, str]):
    """A table for `str.translate` over encoded text that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self.convert = convert
        on_forgetting(self.clear)

    def __missing__(self, code: int) -> str:
        self[code] = self.convert(decode(chr(code)))
        return self[code]


def _in_profile(name: str, cluster: str) -> str:
    if cluster.isascii() and (cluster.isalnum() or cluster.isspace()):
        return cluster
    # A blank with a stray mark on it is one cluster, but must still part its words.
    return " ".join(encode(load_profile(name).apply(part)) for part in cluster.split(" "))


FOLDED = Translation(lambda cluster: _in_profile(PROFILE, cluster))
_COMPOSED = Translation(lambda cluster: "\0" if " " in cluster else _in_profile("default", cluster)[:1] or "\0")
_FOLDED_LENGTH = Translation(lambda cluster: chr(len(FOLDED[ord(encode(cluster))])))
_CODE_POINTS = Translation(lambda cluster: chr(len(cluster.strip(" \n"))))


@lru_cache(maxsize=1 << 12)
def fold(text: str) -> str:
    """One code point for each character of the plainest spelling."""
    return encode(text).translate(FOLDED)


on_forgetting(fold.cache_clear)


def unfold(text: str) -> tuple[str, np.ndarray, np.ndarray]:
    """The folded text, and for each of its characters the spelling and the offset in `text` without blanks.

    A ligature is the spelling of its first letter, and the others have 0.
    """
    encoded = encode(text)
    lengths, sizes = (codes(encoded.translate(table)) for table in (_FOLDED_LENGTH, _CODE_POINTS))
    origins = np.repeat(np.arange(len(encoded)), lengths)
    spellings = codes(encoded.translate(_COMPOSED))[origins]
    spellings[1:][origins[1:] == origins[:-1]] = 0
    return encoded.translate(FOLDED), spellings, (sizes.cumsum() - sizes)[origins]
