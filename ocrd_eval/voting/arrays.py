"""Encoded text as an array of codes, and the sums over such arrays that several steps need."""

import numpy as np

NOTHING, BLANK, LINE_END = 0, ord(" "), ord("\n")
CODE_BITS = 21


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
