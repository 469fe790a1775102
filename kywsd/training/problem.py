"""Binary features laid out as LIBLINEAR reads them, and so that it seldom misses the processor's cache."""

from __future__ import annotations

import numpy as np

from kywsd.text.arrays import Array, bounds_of
from kywsd.training.settings import Settings

ABSENT, BIAS = 0, 1
"""Feature numbers with a meaning of their own. Others start at FIRST_FEATURE."""
FIRST_FEATURE = 2
_END_OF_EXAMPLE = -1


class Problem:
    """Most features are *lone*: only one example has them. An example's get equal weights, so share a column.

    For k of them its value is the square root of k, which leaves an L2-regularised solution as it was.
    """

    def __init__(
        self,
        features: Array,
        size: int,
        settings: Settings,
        node_type: np.dtype[np.void],
        scales: Array | None = None,
    ) -> None:
        """With `scales`, each feature has that value rather than 1, and a column of its own."""
        counts = np.bincount(features.ravel("K"), minlength=size)
        counts[:FIRST_FEATURE] = 0
        is_lone = (counts == 1) & (not settings.is_sparse and scales is None)
        shared = np.flatnonzero((counts > 0) & ~is_lone)
        first_own = FIRST_FEATURE + len(shared)
        self.size = first_own + len(features)
        self._columns = np.zeros(size, np.int32)
        commonest_first = shared[np.argsort(-counts[shared], kind="stable")]
        self._columns[commonest_first] = np.arange(FIRST_FEATURE, first_own)

        lone_places = is_lone[features]
        lone, lone_counts = features[lone_places], lone_places.sum(axis=1)
        owners = np.flatnonzero(lone_counts)
        lone_counts = lone_counts[owners]
        values = np.sqrt(lone_counts)
        table = np.full((len(features), features.shape[1] + 3), ABSENT, np.int32)
        table[:, :-3], table[:, -3] = self._columns[features], ABSENT if settings.nobias else BIAS
        table[owners, -2], table[:, -1] = first_own + owners, _END_OF_EXAMPLE
        self._columns[lone], self._columns[BIAS] = (first_own + owners).repeat(lone_counts), BIAS
        self._shares = np.ones((size, 1), np.float32)
        self._shares[lone, 0] = (values / lone_counts).repeat(lone_counts)

        present = table != ABSENT
        bounds, indexes = bounds_of(present.sum(axis=1)), table[present]
        del table, present
        self._nodes = np.empty(bounds[-1], node_type)
        self._nodes["index"], self._nodes["value"] = indexes, 1.0
        self._nodes["value"][bounds[owners + 1] - 2] = values
        if scales is not None:
            by_column = np.ones(self.size)
            by_column[self._columns] = self._shares[:, 0] = scales
            self._nodes["value"] = by_column.take(indexes)
        self.pointers = (bounds[:-1] * node_type.itemsize + self._nodes.ctypes.data).astype(np.uintp)
        """To each example's list of (column, value), which need not be sorted."""

    def by_feature(self, weights: Array) -> Array:
        """From a row for each column to a row for each feature."""
        spread: Array = weights.take(self._columns, axis=0) * self._shares
        return spread
