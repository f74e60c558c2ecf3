"""Intervals and tests that resample whole units, such as pages or books, since errors cluster within them.

All are seeded: the same counts give the same figures.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
BOOTSTRAP_SAMPLES = 2000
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


def ratio_intervals(numerators: Floats, sizes: Floats, signed: bool = False) -> list[tuple[float, float] | None]:
    """For each row, an interval for its sum divided by that of the sizes, by the bootstrap-t.

    The rows are counts of errors or, if `signed`, differences between such counts.
    """
    units = len(sizes)
    if np.count_nonzero(sizes) < 2:
        return [None] * len(numerators)
    draws = _chance().integers(units, size=(BOOTSTRAP_SAMPLES, units)) + units * np.arange(BOOTSTRAP_SAMPLES)[:, None]
    weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
    weights = weights[weights @ sizes > 0]
    return [_interval(row, sizes, weights, signed) for row in numerators]


def _interval(values: Floats, sizes: Floats, weights: Floats, signed: bool) -> tuple[float, float]:
    ratio = values.sum() / sizes.sum()
    residuals = values - ratio * sizes
    units = int(np.count_nonzero(sizes))
    standard_error = np.sqrt((residuals**2).sum()) / sizes.sum()
    # Resamples of few units may have next to no spread, which would leave the margins without a bound.
    widest = min(2 * _student(units), _student(2))
    below, above = (min(margin, widest) for margin in _margins(_t_values(residuals, sizes, weights)))
    if signed or not ratio:
        low = ratio - below * standard_error
    else:  # A rate's surprises lie above it. Below it, Student's margin on a logarithmic scale is enough.
        low = ratio * np.exp(-min(below, _student(units)) * standard_error / ratio)
    low, high = np.round([low, ratio + above * standard_error], 12) + 0.0  # never -0.0
    return float(low), float(high)


def _t_values(residuals: Floats, sizes: Floats, weights: Floats) -> Floats:
    """How far each resample's ratio lies from the sample's, in its own standard errors."""
    deviation, size, squares, products, size_squares = (
        weights @ np.array([residuals, sizes, residuals**2, residuals * sizes, sizes**2]).T
    ).T
    shift = deviation / size
    return deviation / np.sqrt(np.maximum(squares - 2 * shift * products + shift**2 * size_squares, _TIE))


def _margins(t_values: Floats) -> tuple[float, float]:
    """Below and above. Errors are skewed, so each side takes the wider of the symmetric and the equal-tailed one."""
    tail = int(len(t_values) * (1 - CONFIDENCE) / 2)
    ordered, symmetric = np.sort(t_values), np.sort(np.abs(t_values))[-2 * tail]
    return max(symmetric, ordered[-tail]), max(symmetric, -ordered[tail - 1])


def _student(units: int) -> float:
    """Student's 95% margin for a standard error that divides by n. This series is within 2%, and spares SciPy."""
    freedom = units - 1
    return float(np.polyval([2.995, 2.556, 2.823, 2.372, 1.96], 1 / freedom) * np.sqrt(units / freedom))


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
