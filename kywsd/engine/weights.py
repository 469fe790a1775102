"""Integer weights, looked up by key."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kywsd.engine.hashing import KeyIndex
from kywsd.text.arrays import Array, narrowest
from kywsd.text.caching import prefetch


@dataclass(frozen=True, eq=False)
class WeightTable:
    """One row of weights for each key. Sums of integers do not depend on their order, so nor do answers."""

    index: KeyIndex
    rows: Array
    """Shape (len(index), lanes)."""

    @property
    def lanes(self) -> int:
        return int(self.rows.shape[1])

    @classmethod
    def of(cls, keys: Array, rows: Array) -> WeightTable:
        """Rounds the weights, adds up those of a repeated key, and drops rows of zeros."""
        rows = np.rint(rows).astype(np.int32) if rows.dtype.kind == "f" else rows
        kept = rows.any(axis=1)
        keys, rows = keys[kept], rows[kept]
        index = KeyIndex.of(keys)
        table, found = np.zeros((rows.shape[1], len(index)), np.int32), index.find(keys)
        for lane, weights in zip(table, rows.T, strict=True):
            np.add.at(lane, found, weights.astype(np.int32))
        table[:, 0] = 0
        return cls(index, np.ascontiguousarray(narrowest(table).T))

    @classmethod
    def empty(cls, lanes: int) -> WeightTable:
        return cls.of(np.zeros(0, np.uint64), np.zeros((0, lanes), np.int8))

    def plus(self, keys: Array, rows: Array) -> WeightTable:
        if not len(keys):
            return self
        used = self.index.used_rows()
        rows = np.concatenate((self.rows.take(used, axis=0), np.rint(rows).astype(np.int32)))
        return WeightTable.of(np.concatenate((self.index.keys[used], keys)), rows)

    def gather(self, keys: Array) -> Array:
        """The row of each key: shape (*keys.shape, lanes)."""
        return self.rows.take(self.index.find(keys), 0)

    def prefetch(self, lookups: int) -> None:
        self.index.prefetch(lookups)
        prefetch(lookups, self.rows)

    def total(self, keys: Array) -> Array:
        """From keys of shape (features, items) to sums of shape (items, lanes)."""
        fits_int16 = self.rows.itemsize == 1 and len(keys) < 256
        return np.add.reduce(self.gather(keys), 0, np.int16 if fits_int16 else np.int32)
