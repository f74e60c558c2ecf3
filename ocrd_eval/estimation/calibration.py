"""Bringing estimates into line with a few pages whose errors are known.

The logarithm of a page's error rate is taken to be the default estimate, plus a shift and a change of slope that all
pages share, plus a shift for its book, plus noise. All four are normal, with a common scale that the pages adjust.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

COVERAGE = 0.9
SHIFT, SLOPE = 1.0, 0.3  # deviations before any page is seen: engines and profiles differ this much from ours
BOOK, NOISE = 0.25, 0.25
BURST = 100  # characters; so short a text tells no more than was known before
SCALE_PAGES = 4  # what those deviations are worth against the pages
TYPICAL = log(0.05)


class Guesses(NamedTuple):
    logs: np.ndarray  # of the default estimates
    sizes: np.ndarray  # characters
    books: np.ndarray  # numbers

    def at(self, index: np.ndarray | slice) -> Guesses:
        return Guesses(*(values[index] for values in self))

    @property
    def noise(self) -> np.ndarray:
        """As a variance. Few errors are a noisy count, and in a line or two they come in bursts."""
        return NOISE**2 + 1 / (1 + self.sizes * np.exp(self.logs)) + (BURST / self.sizes) ** 2

    def covariance(self, other: Guesses) -> np.ndarray:
        slopes = np.outer(self.logs - TYPICAL, other.logs - TYPICAL)
        return SHIFT**2 + SLOPE**2 * slopes + BOOK**2 * (self.books[:, None] == other.books)


class Calibration:
    def __init__(self, known: Guesses, true_logs: np.ndarray) -> None:
        self.known, self.residuals = known, true_logs - known.logs
        self.precision = np.linalg.inv(known.covariance(known) + np.diag(known.noise))
        self.pulls = self.precision @ self.residuals
        freedom = SCALE_PAGES + len(true_logs)
        self.reach = stdtrit(freedom, (1 + COVERAGE) / 2) * np.sqrt(
            (SCALE_PAGES + self.residuals @ self.pulls) / freedom
        )

    def pages(self, pages: Guesses) -> tuple[np.ndarray, np.ndarray]:
        """The logarithm of each page's estimate, and how far its interval reaches to either side."""
        shared = pages.covariance(self.known)
        own = SHIFT**2 + SLOPE**2 * (pages.logs - TYPICAL) ** 2 + BOOK**2 + pages.noise
        variance = own - ((shared @ self.precision) * shared).sum(axis=1)
        return pages.logs + shared @ self.pulls, self.reach * np.sqrt(variance)

    def known_pages(self) -> tuple[np.ndarray, np.ndarray]:
        """The same for the pages of the calibration, each as the others predict it."""
        variance = 1 / self.precision.diagonal()
        return self.known.logs + self.residuals - self.pulls * variance, self.reach * np.sqrt(variance)

    def book_reach(self, pages: Guesses, errors: Sequence[float]) -> float:
        """The noise of its pages averages out, but what they share does not."""
        shares = np.divide(errors, sum(errors))
        mean = Guesses(np.array([shares @ pages.logs]), np.array([np.inf]), pages.books[:1])
        shared = (self.pages(mean)[1][0] / self.reach) ** 2 - NOISE**2
        return float(self.reach * np.sqrt(shared + shares**2 @ pages.noise))
