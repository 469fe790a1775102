"""A score from word vectors: a sum of table rows for the context, times a vector for each tag.

Tags that mean alike have like vectors, so this reaches words that no example has taught.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kywsd.text.arrays import Array
from kywsd.text.caching import parts, prefetch


@dataclass(frozen=True, eq=False)
class VectorTerm:
    atoms: list[str]
    """As in feature templates. Each has small integer values."""
    first_rows: Array
    """Where each atom's table starts in `context_rows`."""
    context_rows: Array
    tag_rows: Array
    """Each tag's row in `tag_vectors`. The last serves any later tag, and is a row of zeros."""
    tag_vectors: Array
    unit: float
    """From a product of the two vectors to the level's integer scores."""

    def context_parts(self, values: Array) -> Array:
        """From the atoms' values (atoms, words) to their rows (atoms, words, dimensions)."""
        return self.context_rows.take(values.view(np.intp) + self.first_rows[:, None], 0, mode="clip")

    def vectors_of(self, tags: Array) -> Array:
        return self.tag_vectors.take(self._rows_of(tags), axis=0)

    def _rows_of(self, tags: Array) -> Array:
        prefetch(len(tags), self.tag_rows)
        return self.tag_rows.take(tags, mode="clip")

    def scores(self, values: Array, owners: Array, tags: Array) -> Array:
        """For each candidate, given its word's number and its tag."""
        # Every sum is a whole number below 2**24, so floating point is exact, in whatever order.
        size = self.tag_vectors.shape[1]
        contexts, products = np.empty((values.shape[1], size), np.float32), np.empty(len(tags), np.float32)
        prefetch(values.size, self.context_rows)
        for part in parts(len(contexts), len(values) * size // 8):
            contexts[part] = np.add.reduce(self.context_parts(values[:, part]), 0, np.int16)
        rows = self._rows_of(tags)
        prefetch(len(rows), self.tag_vectors)
        for part in parts(len(rows), size // 2):
            vectors = self.tag_vectors.take(rows[part], 0).astype(np.float32)
            np.einsum("cd,cd->c", contexts.take(owners[part], 0), vectors, out=products[part])
        return np.rint(products * np.float32(self.unit)).astype(np.intp)

    def terms(self, values: Array, tags: Array) -> Array:
        """One word's `scores` by (tag, atom). The largest term takes up the rounding."""
        terms = self.vectors_of(tags) @ self.context_parts(values[:, None])[:, 0].T.astype(float) * self.unit
        totals = self.scores(values[:, None], np.zeros(len(tags), np.intp), tags)
        terms[np.arange(len(tags)), np.abs(terms).argmax(axis=1)] += totals - terms.sum(axis=1)
        return np.asarray(terms)
