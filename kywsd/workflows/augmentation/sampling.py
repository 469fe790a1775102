"""Cuts new examples down to a word's real proportions of senses."""

from __future__ import annotations

import heapq
import math
from collections.abc import Mapping
from hashlib import blake2b
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Sample(Generic[Item]):
    """The distinct items with the lowest hashes: a fair sample, whatever order they come in."""

    def __init__(self, size: int) -> None:
        self.size, self.offered = size, 0
        self._heap: list[int] = []
        self._items: dict[int, Item] = {}

    def offer(self, name: str, item: Item) -> None:
        """Of items with the same name, only the first counts."""
        self.offered += 1
        key = -int.from_bytes(blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest(), "big")
        if key not in self._items and (len(self._heap) < self.size or key > self._heap[0]):
            self._items[key] = item
            heapq.heappush(self._heap, key)
            if len(self._heap) > self.size:
                del self._items[heapq.heappop(self._heap)]

    def items(self) -> list[Item]:
        """Any first part of the list is a fair sample too."""
        return [self._items[key] for key in sorted(self._items, reverse=True)]


def quotas(found: Mapping[str, int], weights: Mapping[str, float], most: int) -> dict[str, int]:
    """How many to keep of each sense: as many as keeps them in proportion to `weights`, and `most` in all.

    A sense with no example at all cannot be matched, and does not hold back the others.
    """
    live = {sense: weights[sense] for sense, count in found.items() if count and weights.get(sense)}
    kept = dict.fromkeys(found, 0)
    if live:
        scale = min(most / sum(live.values()), *(found[sense] / weight for sense, weight in live.items()))
        exact = {sense: round(scale * weight, 6) for sense, weight in live.items()}
        kept |= {sense: math.floor(share) for sense, share in exact.items()}
        spare = round(sum(exact.values())) - sum(kept.values())
        for sense in sorted(exact, key=lambda sense: (kept[sense] - exact[sense], sense))[:spare]:
            kept[sense] += 1
    return kept
