"""A score from word vectors: a sum of table rows for the context, times a vector for each tag.

Tags that mean alike have like vectors, so this reaches words that no example has taught.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kywsd.text.arrays import Array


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

    def parts(self, values: Array) -> Array:
        """From the atoms' values (atoms, words) to their rows (atoms, words, dimensions)."""
        return self.context_rows.take(values.view(np.intp) + self.first_rows[:, None], axis=0, mode="clip")

    def vectors_of(self, tags: Array) -> Array:
        return self.tag_vectors.take(self.tag_rows.take(tags, mode="clip"), axis=0)

    def scores(self, values: Array, owners: Array, tags: Array) -> Array:
        """For each candidate, given its word's number and its tag."""
        # Every sum is a whole number below 2**24, so floating point is exact, in whatever order.
        contexts = np.add.reduce(self.parts(values), axis=0, dtype=np.int16).astype(np.float32)
        products = np.einsum(
            "cd,cd->c", contexts.take(owners, axis=0), self.vectors_of(tags).astype(np.float32)
        )
        return np.rint(products * np.float32(self.unit)).astype(np.intp)

    def terms(self, values: Array, tags: Array) -> Array:
        """One word's `scores` by (tag, atom). The largest term takes up the rounding."""
        terms = self.vectors_of(tags) @ self.parts(values[:, None])[:, 0].T.astype(float) * self.unit
        totals = self.scores(values[:, None], np.zeros(len(tags), np.intp), tags)
        terms[np.arange(len(tags)), np.abs(terms).argmax(axis=1)] += totals - terms.sum(axis=1)
        return np.asarray(terms)
