"""Errors against a reference, in characters or in words."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import Editops

_kind = itemgetter(0)


def error_rate(errors: float, reference: float) -> float | None:
    """None stands for errors against an empty reference."""
    return errors / reference if reference else None if errors else 0.0


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Counts(NamedTuple):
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
