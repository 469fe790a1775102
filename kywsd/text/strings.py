"""Many strings in arrays, so that a model maps them from its file instead of loading them."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kywsd.errors import ModelError
from kywsd.text.arrays import Array, bounds_of, narrowest
from kywsd.text.lazy import lazy

_RECORDS_PER_BLOCK = 128
_MAX_BLOCK_BYTES = 1 << 20
_CACHED_BLOCKS = 8192


@dataclass(frozen=True, eq=False)
class StringPool:
    """Numbered strings, as UTF-8 that writers copy without decoding."""

    data: Array
    bounds: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> StringPool:
        return cls(np.zeros(0, np.uint8), np.zeros(1, np.int32)).extended(strings)

    def extended(self, strings: Iterable[str]) -> StringPool:
        encoded = [string.encode() for string in strings]
        bounds = bounds_of(np.array([len(string) for string in encoded], np.intp)) + len(self.data)
        data = np.concatenate((self.data, np.frombuffer(b"".join(encoded), np.uint8)))
        return StringPool(data, narrowest(np.concatenate((self.bounds[:-1], bounds))))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, number: int) -> str:
        return self.data[self.bounds.item(number) : self.bounds.item(number + 1)].tobytes().decode()

    def tolist(self) -> list[str]:
        data, bounds = self.data.tobytes(), self.bounds.tolist()
        return [data[start:end].decode() for start, end in pairwise(bounds)]

    @lazy
    def numbers(self) -> dict[str, int]:
        return {string: number for number, string in enumerate(self.tolist())}


@dataclass(frozen=True, eq=False)
class Records:
    """Numbered lines of text that are seldom read, compressed in blocks. One past the end is empty."""

    data: Array
    bounds: Array

    @classmethod
    def of(cls, records: Sequence[str]) -> Records:
        blocks = [
            zlib.compress("\n".join(records[start : start + _RECORDS_PER_BLOCK]).encode("utf-8"), 9)
            for start in range(0, len(records), _RECORDS_PER_BLOCK)
        ]
        bounds = bounds_of(np.array([len(block) for block in blocks], np.intp))
        return cls(np.frombuffer(b"".join(blocks), np.uint8), narrowest(bounds))

    def updated(self, records: Mapping[int, str]) -> Records:
        """With some records replaced, or added past the end. Only their blocks are compressed again."""
        data, bounds = self.data.tobytes(), self.bounds.tolist()
        blocks = [data[start:end] for start, end in pairwise(bounds)]
        for block in sorted({number // _RECORDS_PER_BLOCK for number in records}):
            numbers = range(block * _RECORDS_PER_BLOCK, (block + 1) * _RECORDS_PER_BLOCK)
            blocks += [zlib.compress(b"")] * (block + 1 - len(blocks))
            blocks[block] = Records.of([records.get(n, self[n]) for n in numbers]).data.tobytes()
        sizes = np.array([len(block) for block in blocks], np.intp)
        return Records(np.frombuffer(b"".join(blocks), np.uint8), narrowest(bounds_of(sizes)))

    @lazy
    def _blocks(self) -> dict[int, tuple[bytes, Array]]:
        return {}

    def __getitem__(self, number: int) -> str:
        block, index = divmod(number, _RECORDS_PER_BLOCK)
        if not 0 <= block < len(self.bounds) - 1:
            return ""
        text, breaks = self._blocks.get(block) or self._open(block)
        if index + 1 >= len(breaks):
            return ""
        return text[breaks.item(index) + 1 : breaks.item(index + 1)].decode(errors="replace")

    def _open(self, block: int) -> tuple[bytes, Array]:
        """Its text, with an LF before and after each record, and where those are."""
        if len(self._blocks) >= _CACHED_BLOCKS:
            self._blocks.clear()
        compressed = self.data[self.bounds[block] : self.bounds[block + 1]].tobytes()
        try:
            text = b"\n%b\n" % zlib.decompressobj().decompress(compressed, _MAX_BLOCK_BYTES)
        except zlib.error as error:
            raise ModelError(f"the model's dictionary is damaged: {error}") from None
        breaks = (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0][: _RECORDS_PER_BLOCK + 1]
        return self._blocks.setdefault(block, (text, breaks.astype(np.min_scalar_type(len(text)))))
