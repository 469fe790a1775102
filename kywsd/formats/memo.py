"""Bytes that take Python to make, such as a word's lemma and reading, kept so that each is made once."""

from __future__ import annotations

import threading
from collections.abc import Callable

import numpy as np

from kywsd.formats.pieces import Pieces
from kywsd.text.arrays import Array
from kywsd.text.caching import gather

_POOL_BYTES, _MOST_KEYS = 6 << 20, 150_000
"""Past either, all is forgotten."""
_HEADROOM = 1 << 19
"""So that the batch which fills the pool seldom has to copy it."""
_SLOT_BITS = 15
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_LENGTH_BITS = 32


class Memo:
    """A *place* is a start in the pool and a length, as one number."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._pool, self._used = np.empty(_POOL_BYTES + _HEADROOM, np.uint8), 0
        self._keys, self._places = np.zeros(1, np.int64), np.zeros(1, np.int64)
        """In order of key. Key 0 is never looked for, and only keeps them from being empty."""
        self._slots = np.zeros((1 << _SLOT_BITS, 2), np.int64)
        """The key last seen in each slot, and its place. Most keys are found here, with no search."""
        self._last_spare_key = 1 << 62

    def pieces(self, keys: Array, make: Callable[[int], bytes]) -> Pieces:
        """`make` is given a row. What it makes for key 0 is not used again."""
        keys = keys.astype(np.int64)
        with self._lock:
            if self._used > _POOL_BYTES or len(self._keys) > _MOST_KEYS:
                self._forget()
            keyless = (keys == 0).nonzero()[0]
            keys[keyless] = self._last_spare_key + 1 + np.arange(len(keyless))
            self._last_spare_key += len(keyless)
            slots = (keys.view(np.uint64) * _SPREAD >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
            seen, places = gather(self._slots, slots).T
            missed = (seen != keys).nonzero()[0]
            if len(missed):
                places[missed] = self._look_up(keys.take(missed), missed, make)
                self._slots[slots.take(missed)] = np.stack((keys.take(missed), places.take(missed)), axis=1)
            return Pieces(self._pool, places >> _LENGTH_BITS, places & (1 << _LENGTH_BITS) - 1)

    def _look_up(self, keys: Array, rows: Array, make: Callable[[int], bytes]) -> Array:
        distinct, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        ranks = self._keys.searchsorted(distinct)
        places, is_new = (
            self._places.take(ranks, mode="clip"),
            self._keys.take(ranks, mode="clip") != distinct,
        )
        if is_new.any():
            places[is_new] = self._store(list(map(make, rows.take(firsts[is_new]).tolist())))
            self._keys = np.insert(self._keys, ranks[is_new], distinct[is_new])
            self._places = np.insert(self._places, ranks[is_new], places[is_new])
        return places.take(numbers)

    def _store(self, made: list[bytes]) -> Array:
        new, start = Pieces.of(made), self._used
        self._used += len(new.data)
        if self._used > len(self._pool):
            self._pool = np.pad(self._pool, (0, self._used - len(self._pool)))
        self._pool[start : self._used] = new.data
        return (new.starts + start) << _LENGTH_BITS | new.lengths
