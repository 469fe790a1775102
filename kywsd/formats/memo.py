"""Bytes that take Python to make, such as a word's lemma and reading, kept so that each is made once."""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from kywsd.formats.pieces import Pieces
from kywsd.text.arrays import Array
from kywsd.text.caching import gather

_POOL_BYTES = 4 << 20
"""When the pool is full, all is forgotten."""
_SLOT_BITS = 17
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_LENGTH_BITS = 32


class Memo:
    """A *place* is a start in the pool and a length, as one number."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._pool, self._used = np.empty(_POOL_BYTES, np.uint8), 0
        self._places: dict[int, int] = {}
        self._slots = np.zeros((1 << _SLOT_BITS, 2), np.int64)
        """The key last seen in each slot, and its place. Most keys are found here, with no Python loop."""

    def pieces(self, keys: Array, make: Callable[[int], bytes]) -> Pieces:
        """`make` is given a row. What it makes for key 0 is not used again."""
        keys = keys.astype(np.int64)
        slots = (keys.view(np.uint64) * _SPREAD >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
        with self._lock:
            if self._used > _POOL_BYTES:
                self._forget()
            seen, places = gather(self._slots, slots).T
            missed = ((seen != keys) | (keys == 0)).nonzero()[0]
            places[missed] = self._look_up(keys.take(missed).tolist(), missed.tolist(), make)
            self._slots[slots.take(missed)] = np.stack((keys.take(missed), places.take(missed)), axis=1)
            return Pieces(self._pool, places >> _LENGTH_BITS, places & (1 << _LENGTH_BITS) - 1)

    def _look_up(self, keys: list[int], rows: list[int], make: Callable[[int], bytes]) -> list[int]:
        known, made, places, end = self._places, [], [], self._used
        for key, row in zip(keys, rows, strict=True):
            place = known.get(key) if key else None
            if place is None:
                made.append(data := make(row))
                place = known[key] = end << _LENGTH_BITS | len(data)
                end += len(data)
            places.append(place)
        if end > len(self._pool):
            self._pool = np.pad(self._pool, (0, end - len(self._pool)))
        self._pool[self._used : end], self._used = np.frombuffer(b"".join(made), np.uint8), end
        return places
