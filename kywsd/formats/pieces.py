"""Builds output from columns of byte strings, without making a Python object for each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kywsd.text.arrays import Array, bounds_of, text_of
from kywsd.text.caching import gather, prefetch
from kywsd.text.lazy import lazy

_PADDED_BYTES = 1 << 21
_SLACK = bytes(256)
"""At the end of a pool. It usually spares `join` a copy."""


class Pieces(NamedTuple):
    """A byte string for each row, all within one pool."""

    pool: Array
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
        return Pieces(self.pool, gather(self.starts, rows), gather(self.lengths, rows))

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
        return self.pool[: int(self.starts[-1] + self.lengths[-1]) if len(self.starts) else 0].data


class Mark:
    """The same bytes in every row, or in the rows where a mask is true."""

    def __init__(self, text: bytes, where: Array | None = None) -> None:
        self.text, self.where = text, where

    @lazy
    def lengths(self) -> Array:
        size = np.array(len(self.text), np.min_scalar_type(len(self.text)))
        return size if self.where is None else self.where.view(np.uint8) * size


def join(rows: int, columns: Sequence[Pieces | Mark]) -> Pieces:
    """Each row's pieces and marks, left to right.

    NumPy copies items of one size much faster than ragged ones. So everything is copied at the size of the
    longest of its kind, in order of place, and what spills past its end is overwritten by what belongs there.
    """
    filled = [_with_slack(column) if isinstance(column, Pieces) else column for column in columns]
    filled = [column for column in filled if column.lengths.any()]
    lengths = np.zeros(rows, np.intp)
    for column in filled:
        lengths += column.lengths
    bounds = bounds_of(lengths)
    output = np.empty(bounds[-1] + lengths.max(initial=0), np.uint8)
    for part, longest in _even_parts(lengths, 0, rows):
        if sum(isinstance(column, Pieces) for column in filled) > 1:
            _windows(output, longest)[bounds[part]] = _padded_rows(filled, part, longest)
        else:
            _fill(output, bounds[part], filled, part)
    return Pieces(output, bounds[:-1], lengths)


def _with_slack(pieces: Pieces) -> Pieces:
    """With a pool from which the size of the longest piece can be read at any start."""
    prefetch(len(pieces.starts), pieces.pool)
    lacking = pieces.starts.max(initial=0) + pieces.lengths.max(initial=0) - len(pieces.pool)
    return pieces._replace(pool=np.pad(pieces.pool, (0, lacking))) if lacking > 0 else pieces


def _even_parts(lengths: Array, start: int, stop: int) -> Iterator[tuple[slice, int]]:
    """Runs of rows, each with its greatest length. A very long row shares its run with few others."""
    longest = int(lengths[start:stop].max(initial=0))
    if stop - start > 1 and (stop - start) * longest > _PADDED_BYTES:
        yield from _even_parts(lengths, start, (start + stop) // 2)
        yield from _even_parts(lengths, (start + stop) // 2, stop)
    elif longest:
        yield slice(start, stop), longest


def _padded_rows(columns: list[Pieces | Mark], part: slice, longest: int) -> Array:
    """Some joined rows, as items of `longest` bytes. They are made far apart, so none spills on the next."""
    pitch = 2 * longest
    padded = np.empty((part.stop - part.start) * pitch, np.uint8)
    _fill(padded, np.arange(0, len(padded), pitch), columns, part)
    return _windows(padded, longest)[::pitch]


def _fill(output: Array, places: Array, columns: list[Pieces | Mark], part: slice) -> None:
    """Write some rows at these places. Marks come last, as they never spill."""
    marks = []
    for column in columns:
        lengths = column.lengths[part] if column.lengths.ndim else column.lengths
        if isinstance(column, Mark):
            marks.append(
                (column.text, places if column.where is None else places.compress(column.where[part]))
            )
        elif size := int(lengths.max()):
            rows = lengths.nonzero()[0] if 4 * np.count_nonzero(lengths) < len(lengths) else slice(None)
            _windows(output, size)[places[rows]] = _windows(column.pool, size)[column.starts[part][rows]]
        places = places + lengths
    for text, places in marks:
        if len(places):
            _windows(output, len(text))[places] = _windows(text, len(text))


def _windows(data: Array | bytes, size: int) -> Array:
    """The `size` bytes from each offset, as overlapping items."""
    return np.ndarray(len(data) - size + 1, f"V{size}" if size > 1 else np.uint8, data, strides=(1,))


def escape(data: bytes, bounds: Array, escapes: Mapping[bytes, bytes]) -> tuple[bytes, Array]:
    """Replace single characters in UTF-8, and move `bounds` to match. A backslash is always done first."""
    for character in sorted((c for c in escapes if c[0] in data), key=lambda c: c != b"\\"):
        array, replacement = np.frombuffer(data, np.uint8), escapes[character]
        places = (array == character[0]).nonzero()[0]
        for index in range(1, len(character)):
            places = places[array.take(places + index, mode="clip") == character[index]]
        if not len(places):
            continue
        growth = np.zeros(len(bounds) + 1, np.intp)
        np.add.at(growth, bounds.searchsorted(places, "right"), len(replacement) - len(character))
        data, bounds = data.replace(character, replacement), bounds + growth[:-1].cumsum()
    return data, bounds


def marked(text: Array, marks: Sequence[tuple[str, Array]]) -> Pieces:
    """Code points, with each mark put in at its offsets. Marks at the same offset keep their order.

    This is faster than joining slices, but gives just one row.
    """
    places = np.ones(len(text) + 1, np.intp)
    for mark, offsets in marks:
        places[offsets] += len(mark)
    np.add.accumulate(places, out=places)
    codes = np.empty(places[-1], "<u4")
    codes[places[:-1]] = text
    for mark, offsets in reversed(marks):
        places[offsets] = starts = places.take(offsets) - len(mark)
        for index, character in enumerate(mark):
            codes[index:][starts] = ord(character)
    return Pieces.of([text_of(codes[1:]).encode()])


def slices(text: str, bounds: Array, escapes: Mapping[bytes, bytes]) -> Pieces:
    """The text between each two neighbouring character offsets."""
    data = text.encode()
    character_starts = (np.frombuffer(data + b"\0", np.int8) >= -64).nonzero()[0]
    return Pieces.between(*escape(data, character_starts.take(bounds), escapes))
