"""Tables of counts by 64-bit hash, built and read an array at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy import ndarray as Array

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_MIX = np.uint64(0xD6E8FEB86659FD93)
_SHIFT = np.uint64(29)
_END = np.array([2**64 - 1], np.uint64)  # stands behind the last key, so that a search needs no bounds check
_FEW_KEYS = 3000
_STRAGGLERS = 24  # too few for a round of probing


def combine(first: Array, *others: Array | int) -> Array:
    """One hash for a tuple of hashes or small numbers."""
    key = first.astype(np.uint64, copy=False)
    for other in others:
        key = (key ^ (key >> _SHIFT)) * _MIX + np.asarray(other).astype(np.uint64, copy=False)
    return key


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Every number of every range, with the range that it is from: (owners, numbers)."""
    sizes = np.maximum(stops - starts, 0)
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]


def padded(values: Array, filler: float | np.generic) -> Array:
    """With a value for the index -1."""
    return np.concatenate([values, [filler]])


def predecessors(values: Array, firsts: Array, filler: int = 0) -> Array:
    """The value before each one, and `filler` at the places where a sequence begins."""
    shifted = np.concatenate([values[-1:], values[:-1]])
    shifted[firsts] = filler
    return shifted


def best_of_each(groups: Array, costs: Array, limit: int) -> Array:
    """Indices of the `limit` cheapest members of each group, by group and then by cost."""
    order = (groups * 1000.0 + costs.clip(-400, 400)).argsort()  # several times as fast as lexsort
    keep = np.ones(len(order), bool)
    keep[limit:] = groups[order[limit:]] != groups[order[:-limit]]
    return order[keep]


@dataclass(frozen=True)
class CountTable:
    keys: Array  # spread over the whole range and sorted, then _END
    values: Array
    floor: int = 1  # smaller counts were pruned
    left_out: CountTable | None = None

    @classmethod
    def of(cls, keys: Array, weights: Array | None = None) -> CountTable:
        if weights is not None:
            return cls._summed(keys * _SPREAD, weights)
        distinct, counts = np.unique(keys * _SPREAD, return_counts=True)
        return cls(np.append(distinct, _END), np.append(counts, 0).astype(np.int32))

    @classmethod
    def total(cls, parts: Sequence[CountTable], limit: int | None = None) -> CountTable:
        """The sum of tables, less its rarest keys if there are more than `limit`."""
        keys = np.concatenate([part.keys[:-1] for part in parts])
        whole = cls._summed(keys, np.concatenate([part.values[:-1] for part in parts]))
        if limit is None or len(whole.keys) <= limit:
            return whole
        floor = int(np.partition(whole.values, -limit)[-limit]) + 1
        keep = np.append(whole.values[:-1] >= floor, True)
        return cls(whole.keys[keep], whole.values[keep], floor)

    @classmethod
    def _summed(cls, keys: Array, weights: Array) -> CountTable:
        distinct, places = np.unique(keys, return_inverse=True)
        return cls(np.append(distinct, _END), np.bincount(places, weights, len(distinct) + 1).astype(np.int32))

    def without(self, part: CountTable) -> CountTable:
        """The table as it would be had `part` never been added."""
        view = replace(self, left_out=part)
        view.__dict__.update(_buckets=self._buckets, _bitmap=self._bitmap)
        return view

    @cached_property
    def sum(self) -> int:
        return int(self.values.sum()) - (self.left_out.sum if self.left_out else 0)

    def __getitem__(self, keys: Array) -> Array:
        spread = keys.ravel() * _SPREAD
        is_quick = keys.size <= _STRAGGLERS or len(self.keys) + keys.size < _FEW_KEYS
        places = self.keys.searchsorted(spread) if is_quick else self._probe(spread)
        counts = self.values.take(places) * (self.keys.take(places) == spread)
        if self.left_out:
            found = np.flatnonzero(counts)
            counts[found] -= self.left_out[keys.take(found)]
            counts[counts < self.floor] = 0
        return counts.reshape(keys.shape)

    def may_have(self, keys: Array) -> Array:
        """False for most keys that are absent, at a fraction of the cost of a lookup."""
        shift, bitmap = self._bitmap
        slots = ((keys * _SPREAD) >> shift).view(np.int64)
        return (bitmap.take(slots >> 3) >> (slots.astype(np.uint8) & 7)) & 1 > 0

    @cached_property
    def _bitmap(self) -> tuple[np.uint64, Array]:
        bits = len(self.keys).bit_length() + 3
        shift, taken = np.uint64(64 - bits), np.zeros(1 << bits, bool)
        taken[(self.keys >> shift).view(np.int64)] = True
        return shift, np.packbits(taken, bitorder="little")

    @cached_property
    def _buckets(self) -> tuple[np.uint64, Array]:
        """Where the keys with given top bits begin. That saves the cache misses of a binary search."""
        bits = len(self.keys).bit_length()
        shift = np.uint64(64 - bits)
        sizes = np.bincount((self.keys >> shift).view(np.int64), minlength=1 << bits).astype(np.int32)
        return shift, np.cumsum(sizes, dtype=np.int32) - sizes

    def _probe(self, spread: Array) -> Array:
        shift, firsts = self._buckets
        places = firsts.take((spread >> shift).view(np.int64)).astype(np.int64)
        behind = (self.keys.take(places) < spread).nonzero()[0]
        while len(behind) > _STRAGGLERS:
            places[behind] += 1
            behind = behind[self.keys[places[behind]] < spread[behind]]
        places[behind] = self.keys.searchsorted(spread[behind])
        return places
