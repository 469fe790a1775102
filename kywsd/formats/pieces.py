"""Builds output from columns of byte strings, without making a Python object for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kywsd.text.arrays import Array, bounds_of, ranges

_CHUNK = 32
_SLACK = bytes(_CHUNK)


class Pieces(NamedTuple):
    """A byte string for each row, all within one pool."""

    pool: Array
    """Ends in a chunk of slack, so that a whole chunk can be read from any start."""
    starts: Array
    lengths: Array

    @classmethod
    def between(cls, data: bytes, bounds: Array) -> Pieces:
        bounds = bounds.astype(np.intp, copy=False)
        return cls(np.frombuffer(data + _SLACK, np.uint8), bounds[:-1], bounds[1:] - bounds[:-1])

    @classmethod
    def of(cls, strings: Sequence[bytes]) -> Pieces:
        return cls.between(
            b"".join(strings), bounds_of(np.fromiter(map(len, strings), np.intp, len(strings)))
        )

    @classmethod
    def of_rows(cls, matrix: Array, lengths: Array) -> Pieces:
        """The first so many bytes of each row of a matrix."""
        pool = np.frombuffer(matrix.tobytes() + _SLACK, np.uint8)
        return cls(pool, np.arange(len(matrix)) * matrix.shape[1], lengths)

    def take(self, rows: Array) -> Pieces:
        return Pieces(self.pool, self.starts.take(rows), self.lengths.take(rows))

    def only(self, wanted: Array) -> Pieces:
        """Empty in the other rows."""
        return Pieces(self.pool, self.starts, self.lengths * wanted)

    def merged(self, bounds: Array) -> Pieces:
        """One row for each run of rows, which must lie end to end, as `join` leaves them."""
        edges = bounds_of(self.lengths).take(bounds)
        return Pieces(self.pool, edges[:-1], edges[1:] - edges[:-1])

    @property
    def data(self) -> memoryview:
        """All the rows, if they lie end to end."""
        return self.pool[:-_CHUNK].data


class Mark(NamedTuple):
    """The same bytes in every row, or in the rows where a mask is true."""

    text: bytes
    where: Array | None = None


def join(rows: int, columns: Sequence[Pieces | Mark]) -> Pieces:
    """Each row's pieces and marks, left to right.

    NumPy copies fixed-size items much faster than ragged ones. So each piece is copied as a whole chunk, in
    order of place, and what a chunk spills past its piece is overwritten by what belongs there.
    """
    columns = [column for column in columns if isinstance(column, Pieces) or column.text]
    offsets, lengths = [], np.zeros(rows, np.intp)
    for column in columns:
        offsets.append(lengths)
        if isinstance(column, Pieces):
            lengths = lengths + column.lengths
        else:
            lengths = lengths + (
                len(column.text) if column.where is None else column.where * len(column.text)
            )
    bounds = bounds_of(lengths)
    output, starts = np.empty(bounds[-1] + _CHUNK, np.uint8), bounds[:-1]
    placed = list(zip(columns, offsets, strict=True))
    pieces = [(column, offset) for column, offset in placed if isinstance(column, Pieces)]
    chunks, places = np.empty((rows, len(pieces)), f"V{_CHUNK}"), np.empty((rows, len(pieces)), np.intp)
    for number, (column, offset) in enumerate(pieces):
        chunks[:, number] = _windows(column.pool)[column.starts]
        np.add(starts, offset, out=places[:, number])
    _windows(output)[places.ravel()] = chunks.ravel()
    for number, (column, _) in enumerate(pieces):
        _copy_tails(column, output, places[:, number])
    for column, offset in placed:
        if isinstance(column, Mark):
            at = starts + offset if column.where is None else (starts + offset).compress(column.where)
            if len(column.text) == 1:
                output[at] = column.text[0]
            elif len(at):
                _windows(output, len(column.text))[at] = np.void(column.text)
    return Pieces(output, starts, lengths)


def _windows(data: Array, size: int = _CHUNK) -> Array:
    """The `size` bytes from each offset, as overlapping items."""
    return np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))


def _copy_tails(pieces: Pieces, output: Array, places: Array) -> None:
    """What follows the first chunk of long pieces. The last chunk ends with its piece, and spills nothing."""
    long = (pieces.lengths > _CHUNK).nonzero()[0]
    if len(long):
        lengths = pieces.lengths.take(long)
        chunks = ranges(np.ones(len(long), np.intp), (lengths - 1) // _CHUNK)
        steps, rows = (
            np.minimum(chunks.items * _CHUNK, lengths.take(chunks.owners) - _CHUNK),
            long[chunks.owners],
        )
        _windows(output)[places[rows] + steps] = _windows(pieces.pool)[pieces.starts.take(rows) + steps]


def escape(data: bytes, bounds: Array, escapes: Mapping[bytes, bytes]) -> tuple[bytes, Array]:
    """Replace single characters in UTF-8, and move `bounds` to match. A backslash is always done first."""
    for character in sorted((c for c in escapes if c in data), key=lambda c: c != b"\\"):
        array, replacement = np.frombuffer(data, np.uint8), escapes[character]
        places = (array == character[0]).nonzero()[0]
        for index in range(1, len(character)):
            places = places[array.take(places + index, mode="clip") == character[index]]
        growth = np.bincount(bounds.searchsorted(places, "right"), minlength=len(bounds) + 1)[:-1].cumsum()
        data, bounds = (
            data.replace(character, replacement),
            bounds + growth * (len(replacement) - len(character)),
        )
    return data, bounds


def slices(text: str, bounds: Array, escapes: Mapping[bytes, bytes]) -> Pieces:
    """The text between each two neighbouring character offsets."""
    data = text.encode()
    character_starts = (np.frombuffer(data + b"\0", np.int8) >= -64).nonzero()[0]
    return Pieces.between(*escape(data, character_starts.take(bounds), escapes))
