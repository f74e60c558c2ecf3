"""Mean and standard deviation that can be merged without the values."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, sqrt
from typing import NamedTuple


class Moments(NamedTuple):
    size: int = 0
    mean: float = 0.0
    squares: float = 0.0  # the sum of squared distances from the mean

    @classmethod
    def of(cls, values: Sequence[float]) -> Moments:
        mean = fsum(values) / (len(values) or 1)
        return cls(len(values), mean, fsum([(value - mean) ** 2 for value in values]))

    def merged(self, other: Moments) -> Moments:
        """By the formula of Chan, Golub and LeVeque."""
        if not self.size or not other.size:
            return self if self.size else other
        size = self.size + other.size
        shift = other.mean - self.mean
        squares = self.squares + other.squares + shift**2 * self.size * other.size / size
        return Moments(size, self.mean + shift * other.size / size, squares)

    @property
    def standard_deviation(self) -> float | None:
        """That of a sample, with n - 1 below the line."""
        return sqrt(self.squares / (self.size - 1)) if self.size > 1 else None
