"""Spellings that count as one reading: ſ and s, uͤ and ü, a ligature and its letters, the kinds of hyphen."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ocrd_eval.align import decode, encode
from ocrd_eval.normalization import load_profile
from ocrd_eval.voting.arrays import codes

PROFILE = "ocrd-level1+quotes+dashes"


class Translation(dict[int, str]):
    """A table for `str.translate` over encoded text that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self.convert = convert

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
