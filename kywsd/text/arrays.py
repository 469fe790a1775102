"""Ragged arrays: rows of different lengths, kept flat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")


class Ragged(NamedTuple):
    """Several ranges laid end to end."""

    items: Array
    """The members of the first range, then those of the second, and so on."""
    owners: Array
    """For each item, the number of its range."""
    bounds: Array
    """Range i is `items[bounds[i]:bounds[i + 1]]`."""


def bounds_of(counts: Array) -> Array:
    """Where each row starts, and then where the last one ends."""
    bounds = np.zeros(len(counts) + 1, np.intp)
    counts.cumsum(out=bounds[1:])
    return bounds


def ranges(starts: Array, counts: Array) -> Ragged:
    """`range(start, start + count)` for each pair."""
    bounds = bounds_of(counts)
    owners = np.arange(len(counts)).repeat(counts)
    return Ragged(np.arange(len(owners)) + (starts - bounds[:-1]).take(owners), owners, bounds)


def rows_of(bounds: Array, rows: Array) -> Ragged:
    """The flat indexes of some rows of a ragged array with these bounds."""
    starts = bounds.take(rows).astype(np.intp)
    return ranges(starts, bounds[1:].take(rows) - starts)


def numbered(items: Iterable[Item]) -> tuple[Array, list[Item]]:
    """Each item's place among the distinct items, and those in the order in which they first come."""
    numbers: dict[Item, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, items), np.intp), list(numbers)


def softmax(scores: Array, owners: Array, bounds: Array) -> Array:
    """Probabilities that add up to 1 in each row. No row may be empty."""
    weights = np.exp(scores - np.maximum.reduceat(scores, bounds[:-1]).take(owners))
    return weights / np.add.reduceat(weights, bounds[:-1]).take(owners)


def narrowest(values: Array) -> Array:
    """The same integers in the smallest signed type that holds them."""
    low, high = int(values.min(initial=0)), int(values.max(initial=0))
    return values.astype(np.min_scalar_type(min(low, -high - 1)))
