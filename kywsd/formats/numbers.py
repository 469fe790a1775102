"""Whole columns of numbers as text."""

from __future__ import annotations

from functools import cache

import numpy as np

from kywsd.formats.pieces import Pieces
from kywsd.text.arrays import Array

_DIGITS = 6
_LEAST_EXPONENT, _MOST_EXPONENT = -300, 300
_TABLE_SIZE = 10_000
_WIDTH = 16


@cache
def _small_integers() -> Pieces:
    return Pieces.of([b"%d" % number for number in range(_TABLE_SIZE)])


def integers(values: Array) -> Pieces:
    """Numbers from 0 up."""
    if values.max(initial=0) < _TABLE_SIZE:
        return _small_integers().take(values)
    powers = 10 ** np.arange(len(str(values.max())))
    lengths = powers[1:].searchsorted(values, "right") + 1
    padded = Pieces.of_rows((values[:, None] // powers[::-1] % 10 + ord("0")).astype(np.uint8), lengths)
    return padded._replace(starts=padded.starts + len(powers) - lengths)


@cache
def _triples() -> tuple[Array, Array]:
    """For each number below 1000: its three digits as the low bytes of an integer, and its trailing zeros."""
    texts = [b"%03d" % number for number in range(1000)]
    digits = np.array([int.from_bytes(text, "little") for text in texts], np.uint64)
    return digits, np.array([3 - len(text.rstrip(b"0")) for text in texts])


def decimals(values: Array) -> Pieces:
    """As C's `%g` prints them: six significant digits and no trailing zeros."""
    sizes = np.abs(values)
    is_zero = sizes < 10.0**_LEAST_EXPONENT
    sizes = np.where(is_zero, 1.0, np.minimum(sizes, 10.0**_MOST_EXPONENT))
    exponents = np.floor(np.log10(sizes) + 2.17147e-7).astype(np.intp)  # 0.9999995 rounds up to 1.
    mantissas = np.rint(sizes * _scalings().take(exponents - _LEAST_EXPONENT)).astype(np.intp)
    high, low = np.divmod(np.clip(mantissas, 10 ** (_DIGITS - 1), 10**_DIGITS - 1), 1000)
    triples, zeros = _triples()
    digits = triples.take(high) | triples.take(low) << np.uint64(24)
    significant = _DIGITS - zeros.take(low) - (low == 0) * zeros.take(high)
    layouts = ((exponents - _LEAST_EXPONENT) * _DIGITS + significant - 1) * 2 + (values < 0)
    layouts[is_zero] = _ZERO

    used = np.flatnonzero(np.bincount(layouts))
    table = np.zeros((used.max(initial=0) + 1, 6), np.uint64)
    table[used] = np.array([_layout(layout) for layout in used.tolist()], np.uint64).reshape(-1, 6)
    first, second, lengths, digit_mask, head_mask, shift = table.take(layouts, axis=0).T
    digits &= digit_mask
    digits = digits & head_mask | (digits & ~head_mask) << np.uint64(8)
    text = np.stack(
        (first | digits << shift, second | digits >> np.uint64(1) >> (np.uint64(63) - shift)), axis=1
    )
    return Pieces.of_rows(text.astype("<u8", copy=False).view(np.uint8), lengths.astype(np.intp))


_ZERO = (_MOST_EXPONENT - _LEAST_EXPONENT + 1) * _DIGITS * 2


@cache
def _scalings() -> Array:
    return 10.0 ** (_DIGITS - 1 - np.arange(_LEAST_EXPONENT, _MOST_EXPONENT + 1))


@cache
def _layout(layout: int) -> tuple[int, ...]:
    """How to print numbers of one sign, exponent and count of digits, in two little-endian integers.

    The text with gaps for the digits (two integers); its length; a mask of the digits that are printed; a
    mask of those before the point; and the bit at which they start.
    """
    if layout == _ZERO:
        return ord("0"), 0, 1, 0, 0, 0
    (exponent, significant), negative = divmod(layout // 2, _DIGITS), layout % 2
    sample = b"%g" % float(f"{'-' * negative}9.{'9' * significant}e{exponent + _LEAST_EXPONENT}")
    number, e, power = sample.partition(b"e")
    start, count = number.index(b"9"), number.count(b"9")
    head = number.index(b".") - start if b"." in number[start:] else count
    frame = (number.replace(b"9", b"\0") + e + power).ljust(_WIDTH, b"\0")
    halves = (int.from_bytes(half, "little") for half in (frame[:8], frame[8:]))
    return *halves, len(sample), 256**count - 1, 256**head - 1, 8 * start
