"""KyTea's binary layout."""

from __future__ import annotations

import mmap
import struct
from array import array
from typing import Any

import numpy as np

from kywsd.storage.kytea.characters import numbered_characters
from kywsd.storage.kytea.contents import LanguageModel, Settings, SubwordEntry, Trie, WordEntry
from kywsd.storage.kytea.reader import Reader
from kywsd.text.arrays import Array, ranges

_u32_at = struct.Struct("<I").unpack_from
_EDGE_BYTES = 6


class BinaryReader(Reader):
    def __init__(self, data: bytes | mmap.mmap, position: int, encoding: str) -> None:
        self._data, self._position, self._encoding = data, position, encoding
        # The number that starts at each byte, as nothing in the file is aligned.
        self._u8, self._u16, self._u32 = (
            np.ndarray(len(data) - size + 1, f"<u{size}", data, strides=(1,)) for size in (1, 2, 4)
        )

    def _advance(self, size: int) -> int:
        start = self._position
        self._position += size
        if self._position > len(self._data):
            raise EOFError
        return start

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack_from(layout, self._data, self._advance(struct.calcsize(layout)))

    def _byte(self) -> int:
        return self._data[self._advance(1)]

    def _string(self) -> str:
        length = self.count()
        numbers = struct.unpack_from(f"<{length}H", self._data, self._advance(2 * length))
        return "".join(map(self.characters.__getitem__, numbers))

    def count(self) -> int:
        return int(_u32_at(self._data, self._advance(4))[0])

    def settings(self) -> Settings:
        *values, _no_bias, _eps, solver = self._unpack("<??I5b?db")
        end = self._data.find(b"\0", self._position)
        if end < 0:
            raise EOFError
        self.characters = numbered_characters(self._data[self._position : end], self._encoding)
        self._codes = np.array([ord(character) for character in self.characters], np.uint32)
        self._position = end + 1
        return Settings._make([*values, solver])

    def classifier_head(self) -> tuple[int, float, bool] | None:
        classes = self.count()
        if not classes:
            return None
        self._advance(1 + 4 * classes + 1)  # The solver, labels and bias flag, which tagging ignores.
        multiplier, has_tables = self._unpack("<d?")
        return classes, multiplier, has_tables

    def automaton_head(self) -> int:
        self._advance(1)
        return self.count()

    def skip_states(self, states: int) -> Array:
        """Where each state's list of edges starts. The only loop that runs once for every n-gram."""
        data, position, starts = self._data, self._position + 4, array("q")
        try:
            for _ in range(states):
                starts.append(position)
                position += 4 + _EDGE_BYTES * _u32_at(data, position)[0]
                position += 9 + 4 * _u32_at(data, position)[0]
        except struct.error:
            raise EOFError from None
        self._advance(position - 4 - self._position)
        return np.frombuffer(starts, np.int64)

    def trie(self, states: int) -> Trie:
        starts = self.skip_states(states)
        edge_counts = self._u32[starts].astype(np.intp)
        numbers, parents, _ = ranges(np.zeros(states, np.intp), edge_counts)
        edges = starts[parents] + 4 + _EDGE_BYTES * numbers
        entry_lists = starts + 4 + _EDGE_BYTES * edge_counts
        finals = self._u8[entry_lists + 4 + 4 * self._u32[entry_lists].astype(np.intp)].nonzero()[0]
        codes, children = self._codes[self._u16[edges]], self._u32[edges + 2]
        return Trie(parents, codes, children, finals, self._u32[entry_lists[finals] + 4])

    def vector(self) -> Array:
        return self.vectors(1)[0].copy()

    def vectors(self, count: int) -> Array:
        length = self.count() if count else 0
        self._position -= 4 if count else 0
        start, size = self._advance(count * (4 + 2 * length)), 4 + 2 * length
        if (self._u32[start : self._position : size] != length).any():
            raise ValueError("a table's vectors differ in length")
        return np.ndarray((count, 2 + length), "<i2", self._data, start)[:, 2:]

    def strings(self) -> list[str]:
        return [self._string() for _ in range(self.count())]

    def word(self, levels: int) -> WordEntry:
        word = self._string()
        pairs = [[(self._string(), self._byte()) for _ in range(self.count())] for _ in range(levels)]
        tags = [[tag for tag, _ in level] for level in pairs]
        masks = [mask for level in pairs[:1] for _, mask in level]
        return WordEntry(word, self._byte(), tags, masks, [self.classifier() for _ in range(levels)])

    def subword(self, levels: int) -> SubwordEntry:
        return SubwordEntry(
            self._string(),
            [[(self._string(), self._unpack("<d")[0]) for _ in range(self.count())] for _ in range(levels)],
        )

    def language_model(self) -> LanguageModel | None:
        order = self.count()
        if not order:
            return None
        model = LanguageModel(order, self.count(), {}, {})
        for _ in range(self.count()):
            key = self._string()
            model.add(key, *self._unpack("<d" if len(key) == order else "<dd"))
        return model

    def at_end(self) -> bool:
        return self._position == len(self._data)
