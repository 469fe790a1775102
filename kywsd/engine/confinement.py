"""Keeps what a model has learnt from one style of text from swaying it as much in the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kywsd.engine.hashing import KeyIndex, salt
from kywsd.text.arrays import Array

STYLE = "style"
"""The property of a word that says what kind of sentence it is in: a number below 16."""
ABROAD = np.uint64(salt("abroad"))


@dataclass(frozen=True, eq=False)
class Confinement:
    """Some blocks have a second set of weights, for foreign styles. Its salt is greater by ABROAD."""

    salts: KeyIndex
    foreign: Array
    """For each salt, bit s is set if style s is foreign to it."""

    def applied(self, salts: Array, styles: Array) -> Array:
        is_foreign = self.foreign.take(self.salts.find(salts)) >> styles & 1
        return np.where(is_foreign, salts + ABROAD, salts)

    @classmethod
    def of(cls, salts: Array, foreign: int, earlier: Confinement | None) -> Confinement:
        index = KeyIndex.of(salts if earlier is None else np.concatenate((earlier.salts.keys, salts)))
        masks = index.spread(salts, np.full(len(salts), foreign, np.uint16))
        return cls(
            index, masks if earlier is None else masks | index.spread(earlier.salts.keys, earlier.foreign)
        )
