"""Keeps NumPy's work within the processor's caches, where it runs several times faster."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kywsd.text.arrays import Array

_LINE_BYTES = 64
_BYTES_WORTH_A_LOOKUP = 100
"""Reading this much in order takes as long as one look-up loses by waiting for memory."""
PART_ITEMS = 1 << 17
"""Arrays of so many 8-byte items stay in cache between one step and the next."""
FEW = 2000
"""With fewer items, the number of calls to NumPy matters more than the work in them."""
_WHOLE = [slice(None)]


def prefetch(lookups: int, *tables: Array) -> None:
    """Read through tables before many look-ups in them. The rest of a batch will have pushed them out."""
    for table in tables if lookups > FEW else ():
        if table.nbytes < lookups * _BYTES_WORTH_A_LOOKUP:
            table.ravel()[:: _LINE_BYTES // table.itemsize].copy()


def gather(table: Array, rows: Array) -> Array:
    """`table[rows]`, for a large table."""
    if rows.size > FEW:
        prefetch(rows.size, table)
    return table.take(rows, 0)


def parts(size: int, width: int = 1) -> list[slice]:
    """Slices of `range(size)`, for work that takes `width` 8-byte items for each."""
    if size * width <= PART_ITEMS:
        return _WHOLE
    step = max(1, PART_ITEMS // width)
    return [slice(start, start + step) for start in range(0, size, step)]
