"""Integer corrections to frozen scores: a regularised fit, then the least that makes each label hold."""

from __future__ import annotations

import numpy as np

from kywsd.engine.confinement import ABROAD
from kywsd.engine.hashing import MISSING, KeyIndex
from kywsd.text.arrays import Array, bounds_of
from kywsd.training.online import Examples, Schedule, learn

_LENIENCE = 1.0
"""Nats that the fit credits to right answers, so that it leaves alone what is right already."""
_MARGIN = 0.7
"""In nats: by how much a label that the fit left wrong is made to win."""
_MOST_REPAIRS = 12
"""Labels that contradict each other cannot all hold."""


class Correction:
    """A row of weights for each key of some examples. Each of their candidates has at most one cell."""

    def __init__(self, examples: Examples, lanes: int, schedule: Schedule, units: Array) -> None:
        """`units` is the nats in a weight of 1, for each block."""
        self.examples, self.lanes, self.units = examples, lanes, units
        self.index = KeyIndex.of(examples.keys)
        self.rows, row_units = self.index.find(examples.keys), np.ones(len(self.index))
        row_units[self.rows] = units[:, None]
        lenient = examples.offsets + _LENIENCE * examples.right
        fitted = self.index.spread(*learn(examples._replace(offsets=lenient), lanes, schedule))
        self.weights: Array = np.rint(fitted / row_units[:, None]).astype(np.int32)

    def copy_abroad(self, share: float, foreign: Array) -> None:
        """Add a share of the weights under keys greater by ABROAD, which the `foreign` blocks now use."""
        weights = np.concatenate((self.weights, np.rint(self.weights * share).astype(np.int32)))
        keys, used = np.concatenate((self.index.keys, self.index.keys + ABROAD)), weights.any(axis=1)
        own = self.examples.keys
        own = np.where(foreign[:, None] & (own != 0), own + ABROAD, own)
        self.index = KeyIndex.of(np.concatenate((keys[used], own.ravel())))
        self.weights, self.rows = self.index.spread(keys[used], weights[used]), self.index.find(own)

    def repair(self, rarities: Array) -> None:
        """Put wrong examples right, through their features in proportion to `rarities`, if they have any."""
        examples, bounds = self.examples, bounds_of(self.examples.candidate_counts)
        owners = np.arange(len(examples.weights)).repeat(examples.candidate_counts)
        cells, repairable = examples.cells[:, 0], rarities.any(axis=1)
        cells = np.where(cells < 0, -1, cells + bounds_of(examples.block_counts).take(owners) * self.lanes)
        for _ in range(_MOST_REPAIRS):
            sums = sum(self.weights.take(rows, axis=0) for rows in self.rows.T)
            scores = examples.offsets + np.append(sums * self.units[:, None], 0).take(cells)
            # In each example: the wrong candidates from the best down, then the right ones from the worst up.
            order = np.lexsort((np.where(examples.right, scores, -scores), examples.right, owners))
            rival, right = order.take(bounds[:-1]), order.take(bounds[1:] - 1)
            lead, raises = scores.take(right) - scores.take(rival), cells.take(right) >= 0
            cell = np.where(raises, cells.take(right), cells.take(rival))
            wrong = np.flatnonzero((lead < _MARGIN / 4) & (cell >= 0) & repairable.take(cell // self.lanes))
            if not len(wrong):
                break
            blocks, lanes = np.divmod(cell.take(wrong), self.lanes)
            needed = np.ceil((_MARGIN - lead[wrong]) / self.units[blocks]) * np.where(raises[wrong], 1, -1)
            # Rounding the running total loses nothing, however thinly a repair is spread.
            shares = rarities.take(blocks, axis=0).cumsum(axis=1)
            steps = np.diff(np.rint(shares / shares[:, -1:] * needed[:, None]), prepend=0).astype(np.int32)
            repairs, features = steps.nonzero()
            self.weights[self.rows[blocks[repairs], features], lanes[repairs]] += steps[repairs, features]
            self.weights[MISSING] = 0


def occurrences(keys: Array, among: Array) -> Array:
    """How often each key is among some others."""
    index = KeyIndex.of(among)
    counts = np.bincount(index.find(among).ravel(), minlength=len(index))
    counts[MISSING] = 0
    return counts.take(index.find(keys))
