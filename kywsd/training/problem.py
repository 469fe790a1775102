"""Binary features laid out as LIBLINEAR reads them, and so that it seldom misses the processor's cache."""

from __future__ import annotations

import numpy as np

from kywsd.text.arrays import Array, bounds_of

ABSENT, BIAS = 0, 1
"""Feature numbers with a meaning of their own. Others start at FIRST_FEATURE."""
FIRST_FEATURE = 2
_END_OF_EXAMPLE = -1


class Problem:
    """Most features occur in one example only. An example's are alike to the solver, so they share a column.

    They split its weight evenly. That also keeps a crowd of them from learning the example by heart.
    """

    def __init__(self, features: Array, size: int, has_bias: bool, node_type: np.dtype[np.void]) -> None:
        counts = np.bincount(features.ravel("K"), minlength=size)
        counts[:FIRST_FEATURE] = 0
        shared = np.flatnonzero(counts > 1)
        first_own = FIRST_FEATURE + len(shared)
        self.size = first_own + len(features)
        self._columns = np.zeros(size, np.int32)
        self._columns[shared[np.argsort(-counts[shared], kind="stable")]] = np.arange(FIRST_FEATURE, first_own)
        table = np.empty((len(features), features.shape[1] + 3), np.int32)
        table[:, :-3], table[:, -3] = self._columns[features], BIAS if has_bias else ABSENT
        table[:, -2], table[:, -1] = np.arange(first_own, self.size), _END_OF_EXAMPLE

        is_lone = (counts == 1)[features]
        lone_counts = is_lone.sum(axis=1)
        lone = features[is_lone]
        table[lone_counts == 0, -2] = ABSENT
        self._columns[lone], self._columns[BIAS] = table[:, -2].repeat(lone_counts), BIAS
        self._shares = np.ones((size, 1), np.float32)
        self._shares[lone, 0] = 1 / lone_counts.repeat(lone_counts)

        present = table != ABSENT
        bounds, indexes = bounds_of(present.sum(axis=1)), table[present]
        del table, present
        self._nodes = np.empty(bounds[-1], node_type)
        self._nodes["index"], self._nodes["value"] = indexes, 1.0
        self.pointers = (bounds[:-1] * node_type.itemsize + self._nodes.ctypes.data).astype(np.uintp)
        """To each example's list of (column, value), which need not be sorted."""

    def by_feature(self, weights: Array) -> Array:
        """From a row for each column to a row for each feature."""
        spread: Array = weights.take(self._columns, axis=0) * self._shares
        return spread
