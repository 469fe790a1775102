"""Ragged arrays: rows of different lengths, kept flat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kywsd.text.caching import FEW, gather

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


def constant(value: int, dtype: type = np.intp) -> Array:
    """An operand that NumPy need not convert, which halves the time of a call on small arrays."""
    return np.array(value, dtype)


ZERO, ONE = constant(0), constant(1)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def text_of(codes: Array) -> str:
    return str(np.ascontiguousarray(codes, "<u4").data, "utf-32-le")


def bounds_of(counts: Array) -> Array:
    """Where each row starts, and then where the last one ends."""
    bounds = np.zeros(len(counts) + 1, np.intp)
    np.add.accumulate(counts, 0, np.intp, bounds[1:])
    return bounds


def ranges(starts: Array, counts: Array) -> Ragged:
    """`range(start, start + count)` for each pair."""
    bounds = bounds_of(counts)
    if len(counts) < FEW:
        owners = np.arange(len(counts)).repeat(counts)
    else:  # The same, with no branch for the processor to guess wrong.
        owners = np.add.accumulate(np.bincount(bounds[1:])[:-1])
    return Ragged(np.arange(len(owners)) + (starts - bounds[:-1]).take(owners), owners, bounds)


def rows_of(bounds: Array, rows: Array) -> Ragged:
    """The flat indexes of some rows of a ragged array with these bounds."""
    return ranges(*extents(bounds, rows))


def extents(bounds: Array, rows: Array) -> tuple[Array, Array]:
    """Where some rows of a ragged array start, and how many items they have."""
    starts = gather(bounds, rows).astype(np.intp)
    return starts, bounds[1:].take(rows).astype(np.intp) - starts


def places(starts: Array, ends: Array, wanted_starts: Array, wanted_ends: Array) -> Array:
    """The number of each wanted span among some spans in order, or -1."""
    nearest = starts.searchsorted(wanted_starts)
    is_same = (np.append(starts, -1)[nearest] == wanted_starts) & (
        np.append(ends, -1)[nearest] == wanted_ends
    )
    return np.where(is_same, nearest, -1)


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
