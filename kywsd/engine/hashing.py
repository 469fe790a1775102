"""64-bit keys for strings, and a perfect hash table from keys to row numbers."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from kywsd.text.arrays import Array, bounds_of, constant
from kywsd.text.caching import PART_ITEMS, parts, prefetch
from kywsd.text.lazy import lazy

_BASE = 0x9E3779B97F4A7C15
_SPREAD, _SCRAMBLE = constant(_BASE, np.uint64), constant(0xBF58476D1CE4E5B9, np.uint64)
_HALF = constant(32, np.uint64)
_LOAD = 0.95
_MAX_KEYS_PER_BUCKET = 2.8

MISSING = 0
"""The row of every key that an index lacks. Tables hold zeros there."""


def scramble(values: Array) -> Array:
    """Map integers one to one onto keys that look random."""
    keys = values.astype(np.uint64)
    keys *= _SPREAD
    keys ^= keys >> _HALF
    keys *= _SCRAMBLE
    return keys


def salt(name: str) -> int:
    """A key for a name that we choose, such as a feature template's."""
    data = name.encode()
    key = (zlib.crc32(data) << 32 | zlib.crc32(data[::-1] + b"\0")) * _BASE % 2**64
    return (key ^ key >> 32) * int(_SCRAMBLE) % 2**64 | 1


@lru_cache(maxsize=4)
def _powers(bits: int) -> tuple[Array, Array]:
    """The first 2**bits powers of the base, and of its inverse."""
    factors = np.empty((2, 1 << bits), np.uint64)
    factors[0], factors[1], factors[:, 0] = _BASE, pow(_BASE, -1, 2**64), 1
    powers, inverses = factors.cumprod(axis=1)
    return powers, inverses


class SpanHasher:
    """The key of any span of a text, in constant time: a polynomial in its symbols, modulo 2**64."""

    def __init__(self, symbols: Array) -> None:
        self._terms = scramble(symbols)
        self._powers, self._inverses = _powers(max(15, len(symbols).bit_length()))
        self._sums = np.zeros(len(symbols) + 1, np.uint64)
        np.add.accumulate(self._terms * self._powers[: len(symbols)], out=self._sums[1:])

    def spans(self, starts: Array, ends: Array) -> Array:
        """A span that runs past the text stops at its end."""
        return (self._sums.take(ends, mode="clip") - self._sums.take(starts)) * self._inverses.take(starts)

    def between(self, bounds: Array) -> Array:
        """`spans` that lie end to end."""
        sums = self._sums.take(bounds)
        return (sums[1:] - sums[:-1]) * self._inverses.take(bounds[:-1])

    def ngrams(self, longest: int) -> Array:
        """Row n - 1 holds the key of the n symbols from each position, or of as many as are left."""
        size = len(self._terms)
        keys = np.empty((longest, size), np.uint64)
        keys[:1], keys[1:, -1:] = self._terms, 0
        for shorter, longer in pairwise(keys):
            np.multiply(shorter[1:], _SPREAD, longer[:-1])
            longer += self._terms
        return keys


def string_keys(symbols: Array, lengths: Array) -> Array:
    """The key of each of several strings whose symbols are laid end to end."""
    return SpanHasher(symbols).between(bounds_of(lengths))


@dataclass(frozen=True, eq=False)
class KeyIndex:
    """Gives each of a fixed set of keys a row of its own, by hashing and displacing.

    A key's top bits choose a bucket. Each bucket has a multiplier that sends its keys to unshared rows.
    """

    keys: Array
    """The key in each row; 0 in unused rows."""
    multipliers: Array

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Array) -> Array:
        """The row of each key, or MISSING. Any shape."""
        if keys.size > PART_ITEMS:
            self.prefetch(keys.size)
            flat = keys.ravel()
            return np.concatenate([self.find(flat[part]) for part in parts(len(flat))]).reshape(keys.shape)
        rows = self.places(keys)
        rows *= self.keys.take(rows) == keys
        return rows

    def places(self, keys: Array) -> Array:
        """The only row that each key could have."""
        shift, size = self._shift_and_size
        return _rows(keys, self.multipliers.take((keys >> shift).view(np.intp)), size)

    def prefetch(self, lookups: int) -> None:
        prefetch(lookups, self.multipliers, self.keys)

    @lazy
    def _shift_and_size(self) -> tuple[Array, Array]:
        return constant(65 - len(self.multipliers).bit_length(), np.uint64), constant(len(self), np.uint64)

    def used_rows(self) -> Array:
        return self.keys.nonzero()[0]

    def spread(self, keys: Array, values: Array) -> Array:
        """A table with each key's value in its row, and zeros elsewhere."""
        table = np.zeros((len(self), *values.shape[1:]), values.dtype)
        table[self.find(keys)] = values
        table[MISSING] = 0
        return table

    @classmethod
    def of(cls, keys: Array) -> KeyIndex:
        """Repeated keys share a row. The same keys always give the same index."""
        keys = distinct(keys)
        keys = keys[keys != 0]
        bucket_bits = max(1, int(len(keys) / _MAX_KEYS_PER_BUCKET).bit_length())
        size = int(len(keys) / _LOAD) + 8
        while (index := _place(keys, bucket_bits, size)) is None:
            size += size // 8 + 1
        return index


def distinct(keys: Array) -> Array:
    """Sorted and without repeats. On random keys this is several times faster than `np.unique`."""
    ordered = np.sort(keys, axis=None)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))[: len(ordered)]]


def _rows(keys: Array, multipliers: Array, size: Array) -> Array:
    rows = multipliers.astype(np.uint64)
    rows *= keys
    rows *= _SCRAMBLE  # A 16-bit multiplier alone cannot part two keys that are close together.
    rows >>= _HALF
    rows *= size
    rows >>= _HALF
    return rows.view(np.intp)


def _place(keys: Array, bucket_bits: int, size: int) -> KeyIndex | None:
    """Fill the largest buckets first; all those of one size try each multiplier together."""
    bucket_sizes = np.bincount(
        (keys >> np.uint64(64 - bucket_bits)).view(np.intp), minlength=1 << bucket_bits
    )
    bounds = bounds_of(bucket_sizes)
    index = KeyIndex(np.zeros(size, np.uint64), np.ones(1 << bucket_bits, np.uint16))
    taken, claims = np.zeros(size, bool), np.zeros(size, np.int32)
    taken[MISSING] = True
    for bucket_size in range(bucket_sizes.max(), 0, -1):
        buckets = np.flatnonzero(bucket_sizes == bucket_size)
        members = keys[bounds[buckets] + np.arange(bucket_size)[:, None]]
        for attempt in range(1 << 15):
            if not len(buckets):
                break
            multiplier = (2 * attempt + 1) * 40503 % (1 << 16)
            rows = _rows(members, np.broadcast_to(multiplier, members.shape), constant(size, np.uint64))
            fitting = np.flatnonzero(~taken.take(rows).any(axis=0))
            rows = rows[:, fitting]
            tickets = np.arange(rows.size, dtype=np.int32).reshape(rows.shape)
            claims[rows] = tickets
            unopposed = (claims.take(rows) == tickets).all(axis=0)
            placed, rows = fitting[unopposed], rows[:, unopposed]
            taken[rows], index.keys[rows] = True, members[:, placed]
            index.multipliers[buckets[placed]] = multiplier
            waiting = np.ones(len(buckets), bool)
            waiting[placed] = False
            buckets, members = buckets[waiting], members.compress(waiting, axis=1)
        if len(buckets):
            return None
    return index
