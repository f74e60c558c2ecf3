"""Intervals and tests that resample whole units, such as pages or books, since errors cluster within them.

All are seeded: the same counts give the same figures.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
BOOTSTRAP_SAMPLES = 2000
FEWEST_UNITS = 6  # fewer say next to nothing of the spread
# A few wrecked pages make much of a collection's errors, and a small sample seldom has one. The unseen unit lies
BEYOND_SEEN = 2  # this many times as far from the mean as the farthest seen,
WRECKED = 10  # and at least this many times the mean above it, unless that is more than all wrong
WRECKED_IN_FULL_FROM = 50  # units; with fewer it lies nearer, as the spread of those seen weighs more
SIGN_FLIPS = 9999
PERMUTATIONS = 999
MAX_UNITS = 400  # more are pooled at random into this many, which are independent units too
MAX_PERMUTED = 2000  # of more, a random sample is tested
_TIE = 1e-9


def _chance() -> np.random.Generator:
    return np.random.default_rng(1992)


def pooled(rows: ArrayLike) -> Floats:
    """The same counts, a column for each unit, in at most MAX_UNITS columns."""
    counts = np.asarray(rows, dtype=float)
    if counts.shape[1] <= MAX_UNITS:
        return counts
    pool = _chance().permutation(counts.shape[1]) % MAX_UNITS
    return np.array([np.bincount(pool, row) for row in counts])


def ratio_intervals(
    numerators: Floats, sizes: Floats, signed: bool = False, pooled_from: int = 0
) -> list[tuple[float, float] | None]:
    """For each row, an interval for its sum divided by that of the sizes. None for too few units.

    The rows are counts of errors or, if `signed`, differences between such counts. This is the Bayesian bootstrap with
    one more unit of average size: for the upper end a worse one than any seen, and for the lower end a better one.
    `pooled_from` is the number of units before pooling.
    """
    if np.count_nonzero(sizes) < FEWEST_UNITS:
        return [None] * len(numerators)
    weights = _chance().standard_exponential((BOOTSTRAP_SAMPLES, len(sizes) + 1))
    size = sizes.sum() / np.count_nonzero(sizes)
    lengths = weights @ np.append(sizes, size)
    units = max(pooled_from, len(sizes))
    wrecked = WRECKED * min(1, np.sqrt(units / WRECKED_IN_FULL_FROM)) * len(sizes) / units
    tail = int(BOOTSTRAP_SAMPLES * (1 - CONFIDENCE) / 2)

    def interval(values: Floats) -> tuple[float, float]:
        ratio = values.sum() / sizes.sum()
        residuals, usual = values - ratio * sizes, ratio * size
        worst = usual + max(BEYOND_SEEN * residuals.max(), 0 if signed else min(wrecked * usual, size - usual), 1)
        best = max(usual + min(BEYOND_SEEN * residuals.min(), -1), -np.inf if signed else 0)
        low, high = (np.sort(weights @ np.append(values, unseen) / lengths) for unseen in (best, worst))
        return round(float(low[tail]), 12) + 0.0, round(float(high[-1 - tail]), 12) + 0.0  # never -0.0

    return list(map(interval, numerators))


def sign_flip_tests(differences: Floats) -> list[float]:
    """For each row of paired differences, the two-sided p of its sum if each sign were a toss of a coin."""
    units = differences.shape[1]
    if 2**units <= SIGN_FLIPS:
        flipped = np.arange(2**units)[:, None] >> np.arange(units) & 1
    else:
        flipped = _chance().integers(2, size=(SIGN_FLIPS + 1, units), dtype=np.int8)
        flipped[0] = 0  # what was observed is one of the outcomes
    totals = differences.sum(axis=1)
    sums = np.concatenate([totals - 2 * (part @ differences.T) for part in np.array_split(flipped, 10)])
    return [float(p) for p in (np.abs(sums) >= np.abs(totals) - _TIE).mean(axis=0)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false alarm among all the tests is as stated."""
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return corrected


def group_test(groups: Sequence[str], errors: Sequence[int], sizes: Sequence[int]) -> float | None:
    """The p of error rates that differ this much between groups, if units fell into groups by chance."""
    chance = _chance()
    sample = chance.permutation(np.flatnonzero(sizes))[:MAX_PERMUTED]
    names, members = np.unique([groups[index] for index in sample], return_inverse=True)
    counts, lengths = np.asarray(errors, dtype=float)[sample], np.asarray(sizes, dtype=float)[sample]
    if not 1 < len(names) < len(sample):
        return None
    excess = counts - lengths * counts.sum() / lengths.sum()

    def chi_square(of: NDArray[np.intp]) -> float:
        return float((np.bincount(of, excess) ** 2 / np.maximum(np.bincount(of, lengths), 1)).sum())

    observed = chi_square(members)
    as_extreme = sum(chi_square(chance.permutation(members)) >= observed - _TIE for _ in range(PERMUTATIONS))
    return (as_extreme + 1) / (PERMUTATIONS + 1)


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> tuple[float, float] | None:
    """Spearman's coefficient and its two-sided permutation p."""
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    chance = _chance()
    sample = chance.permutation(len(first))[:MAX_PERMUTED]
    x, y = (_standard_ranks(np.asarray(values)[sample]) for values in (first, second))
    shuffled = chance.permuted(np.tile(y, (PERMUTATIONS, 1)), axis=1)
    as_extreme = int((np.abs(shuffled @ x) >= abs(x @ y) - _TIE).sum())
    return round(float(x @ y), 12), (as_extreme + 1) / (PERMUTATIONS + 1)


def _standard_ranks(values: Floats) -> Floats:
    _, inverse, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[inverse]
    centred = ranks - ranks.mean()
    return centred / (np.linalg.norm(centred) or 1)
