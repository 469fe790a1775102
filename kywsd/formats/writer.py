"""What every output format shares: tags as bytes, and the lines that one input line gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import IO, NamedTuple

import numpy as np

from kywsd.formats.delimiters import Delimiters
from kywsd.formats.pieces import Mark, Pieces, escape, join, slices
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.strings import StringPool
from kywsd.text.tagged import NO_SENSE, NO_TAG, UNKNOWN_TAG, Column, Tagged

Output = Iterator[bytes | memoryview]

_SPOOL_BYTES = 1 << 20
_LINES_AT_ONCE = 200


class Style(NamedTuple):
    """KyTea's flags that shape output."""

    delimiters: Delimiters = Delimiters()
    deftag: str = UNKNOWN_TAG
    unktag: str = ""
    tagmax: int = 3
    lemmas: bool = False
    """Whether each word's dictionary form follows its tags."""
    expressions: bool = False


class Writer:
    """Turns tagged text into UTF-8.

    A format is one or more *sections*, each with a row of bytes for each token, LFs included. A line's
    output is its rows of the first section, then its rows of the second, and so on.
    A sole section may be one row.
    """

    counts_lines = False
    """Whether `sections` must be called in order, rather than from any thread."""
    batch_shares = 1.0, 1.0
    """Of the usual batch, on one thread and on several. A verbose format takes less, to save memory."""
    whole_words = False
    """Whether the format needs stems joined to their desinences."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.escapes: Mapping[bytes, bytes] = {}
        self._escaped_pools: dict[StringPool, Pieces] = {}
        self._spools: list[IO[bytes]] = []

    def sections(self, tagged: Tagged) -> list[Pieces]:
        raise NotImplementedError

    def write(self, tagged: Tagged) -> Output:
        """Any thread may call this, but the results must be read in order of input."""
        if not len(tagged.starts):
            return iter(())
        if self.counts_lines:
            return self._write_when_read(tagged)
        return self.arranged(self.sections(tagged), tagged.ends_line)

    def _write_when_read(self, tagged: Tagged) -> Output:
        yield from self.arranged(self.sections(tagged), tagged.ends_line)

    def arranged(self, sections: list[Pieces], ends_line: Array) -> Output:
        """Line after line. If a line spans several calls, its later sections wait on disk."""
        if len(sections) == 1:
            yield sections[0].data
            return
        line_bounds = np.concatenate(([0], ends_line.nonzero()[0] + 1, [len(ends_line)]))
        parts = []
        for section in sections:
            edges, data = bounds_of(section.lengths).take(line_bounds).tolist(), section.data
            parts.append([data[start:end] for start, end in pairwise(edges)])
        *lines, unfinished = zip(*parts, strict=True)
        if self._spools and lines:
            yield from self._spool(lines.pop(0))
            yield from self._empty_spools()
        for start in range(0, len(lines), _LINES_AT_ONCE):
            yield b"".join(chain.from_iterable(lines[start : start + _LINES_AT_ONCE]))
        if not ends_line[-1]:
            yield from self._spool(unfinished)

    def _spool(self, parts: tuple[memoryview, ...]) -> Iterator[memoryview]:
        from tempfile import SpooledTemporaryFile

        self._spools = self._spools or [SpooledTemporaryFile(_SPOOL_BYTES) for _ in parts[1:]]  # noqa: SIM115
        for spool, part in zip(self._spools, parts[1:], strict=True):
            spool.write(part)
        yield parts[0]

    def _empty_spools(self) -> Iterator[bytes]:
        spools, self._spools = self._spools, []
        for spool in spools:
            with spool:
                spool.seek(0)
                while data := spool.read(_SPOOL_BYTES):
                    yield data

    def surfaces(self, tagged: Tagged) -> Pieces:
        """Empty for an LF."""
        bounds = np.concatenate((tagged.starts, tagged.ends[-1:]))
        return slices(tagged.text, bounds, self.escapes).only(~tagged.ends_line)

    def escaped(self, strings: list[str]) -> Pieces:
        return self._escaped(StringPool.of(strings))

    def _escaped(self, pool: StringPool) -> Pieces:
        return Pieces.between(*escape(pool.data.tobytes(), pool.bounds, self.escapes))

    def names(self, column: Column, tags: Array) -> list[Pieces]:
        """Columns that together spell each tag. Empty for NO_TAG."""
        size, spelt = len(column.pool), []
        if size:
            # An empty last row serves NO_TAG, and the tags that are not in the pool.
            if column.pool not in self._escaped_pools:
                self._escaped_pools[column.pool] = self._escaped(column.pool.extended([""]))
            in_pool = np.minimum(tags, size) if column.extra else tags
            spelt.append(self._escaped_pools[column.pool].take(in_pool))
        if column.extra:
            spelt.append(self.escaped(list(column.extra)).take(np.maximum(tags - size, 0)).only(tags >= size))
        return spelt


def lists(counts: Array, separator: bytes, columns: list[Pieces | Mark]) -> Pieces:
    """Join `columns`, then make one row of every so many rows, with a separator between them."""
    bounds = bounds_of(counts)
    is_later = np.ones(bounds[-1] + 1, bool)
    is_later[bounds] = False
    return join(int(bounds[-1]), [Mark(separator, is_later[:-1]), *columns]).merged(bounds)


def tag_keys(column: Column, tags: Array) -> Array:
    """For `Memo`. A tag that is not the model's has its number only within one batch, so it has no key."""
    return np.where(tags < len(column.pool), tags + 2, 0)


def sense_and_gloss(tagged: Tagged, column: Column, tag: int) -> tuple[str | None, str | None]:
    name = NO_SENSE if tag == NO_TAG else column.name(tag)
    sense = None if name in (NO_SENSE, UNKNOWN_TAG) else name
    return sense, tagged.lexicon.gloss(tag) if sense and tag < len(column.pool) else None


def entry_keys(tagged: Tagged) -> Array:
    """For `Memo`: equal for tokens with the same `Tagged.entry`, and 1 for desinences and LFs."""
    return np.where(
        (tagged.words < 0) | tagged.ends_line, np.uint64(1), tagged.lexicon.keys().take(tagged.words)
    )
