"""Counts that add up, and the records that hold what is computed from them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum, sqrt
from operator import itemgetter
from typing import Any, NamedTuple

from rapidfuzz.distance import Editops

_kind = itemgetter(0)


def error_rate(errors: float, reference: float) -> float | None:
    """None stands for errors against an empty reference."""
    return errors / reference if reference else None if errors else 0.0


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Record(Mapping[str, Any]):
    """Base of dataclasses whose fields can also be read by key, under the names that they have in the JSON."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


class Counts(NamedTuple):
    """Errors against a reference, in characters or in words."""

    reference: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @classmethod
    def along(cls, path: Editops) -> Counts:
        substitutions = list(map(_kind, path.as_list())).count("replace")
        gaps = len(path) - substitutions
        deletions = (gaps + path.src_len - path.dest_len) // 2
        return cls(path.src_len, substitutions, deletions, gaps - deletions)

    @classmethod
    def sum(cls, parts: Iterable[Counts]) -> Counts:
        listed = list(parts)
        return cls(*(sum(map(itemgetter(field), listed)) for field in range(len(cls._fields))))

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def correct(self) -> int:
        return self.reference - self.substitutions - self.deletions

    @property
    def rate(self) -> float | None:
        return error_rate(self.errors, self.reference)

    @property
    def normalized_rate(self) -> float:
        """Errors for each step of the alignment path, which cannot pass 1."""
        return self.errors / (self.reference + self.insertions or 1)

    @property
    def accuracy(self) -> float | None:
        return None if self.rate is None else 1 - self.rate

    @property
    def normalized_accuracy(self) -> float:
        return 1 - self.normalized_rate


class Moments(NamedTuple):
    """Mean and standard deviation that can be merged without the values."""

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
