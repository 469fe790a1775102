"""Integer corrections to frozen scores: a regularised fit, then the least that makes each label hold."""

from __future__ import annotations

import numpy as np

from kywsd.engine.hashing import MISSING, KeyIndex
from kywsd.text.arrays import Array, bounds_of
from kywsd.training.online import Examples, Schedule, learn

_MARGIN = 0.7
"""In nats: by how much a label that the fit left wrong is made to win."""
_MOST_REPAIRS = 12
"""Labels that contradict each other cannot all hold."""


def corrections(
    examples: Examples, lanes: int, schedule: Schedule, units: Array, rarities: Array
) -> tuple[KeyIndex, Array]:
    """Keys, and a row of weights for each. Each candidate has at most one cell.

    `units` is the nats in a weight of 1, for each block. A repair is shared among an example's features in
    proportion to their `rarities`, which are shaped like its keys; an example with none is not repaired.
    """
    keys, rows = learn(examples, lanes, schedule)
    index = KeyIndex.of(keys)
    found, row_units = index.find(examples.keys), np.ones(len(index))
    row_units[found] = units[:, None]
    weights = np.rint(index.spread(keys, rows) / row_units[:, None]).astype(np.int32)

    bounds = bounds_of(examples.candidate_counts)
    owners = np.arange(len(examples.weights)).repeat(examples.candidate_counts)
    cells = examples.cells[:, 0]
    cells = np.where(cells < 0, -1, cells + bounds_of(examples.block_counts).take(owners) * lanes)
    for _ in range(_MOST_REPAIRS):
        sums = sum(weights.take(column, axis=0) for column in found.T) * units[:, None]
        scores = examples.offsets + np.append(sums, 0).take(cells)
        # Within each example: the wrong candidates from the best down, then the right ones from the worst up.
        order = np.lexsort((np.where(examples.right, scores, -scores), examples.right, owners))
        rival, right = order.take(bounds[:-1]), order.take(bounds[1:] - 1)
        lead = scores.take(right) - scores.take(rival)
        raises = cells.take(right) >= 0
        cell = np.where(raises, cells.take(right), cells.take(rival))
        wrong = np.flatnonzero((lead < _MARGIN / 4) & (cell >= 0) & rarities.any(axis=1).take(cell // lanes))
        if not len(wrong):
            break
        blocks, lane = np.divmod(cell.take(wrong), lanes)
        shares = rarities.take(blocks, axis=0).cumsum(axis=1)
        needed = np.ceil((_MARGIN - lead.take(wrong)) / units.take(blocks))
        # Rounding the running total loses nothing, however thinly a repair is spread.
        steps = np.diff(np.rint(shares / shares[:, -1:] * needed[:, None]), prepend=0).astype(np.int32)
        repair, feature = steps.nonzero()
        signs = np.where(raises.take(wrong), 1, -1).astype(np.int32)
        weights[found[blocks[repair], feature], lane[repair]] += steps[repair, feature] * signs[repair]
        weights[MISSING] = 0
    return index, weights


def occurrences(keys: Array, among: Array) -> Array:
    """How often each key is among some others."""
    index = KeyIndex.of(among)
    counts = np.bincount(index.find(among).ravel(), minlength=len(index))
    counts[MISSING] = 0
    return counts.take(index.find(keys))
