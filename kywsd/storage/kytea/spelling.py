"""The strings of KyTea's tables as the engine's symbols and keys."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from kywsd.engine.hashing import string_keys
from kywsd.engine.segmenter import type_string_keys
from kywsd.storage.kytea.contents import Table
from kywsd.text.alphabet import TYPE_LETTERS, Alphabet
from kywsd.text.arrays import Array, bounds_of, text_of

_TYPE_OF_LETTER = np.zeros(128, np.uint32)
_TYPE_OF_LETTER[[ord(letter) for letter in "KTHRDO"]] = [TYPE_LETTERS.index(letter) for letter in "KTHRDO"]


def type_strings(table: Table) -> Table:
    """Only the strings of type letters: no other can match."""
    strays = bounds_of(_TYPE_OF_LETTER.take(table.codes, mode="clip") == 0)
    return table.only(np.diff(strays[bounds_of(table.lengths)]) == 0)


def symbols(table: Table, kind: str, alphabet: Alphabet) -> Array:
    """For a table of "char" or "type" strings, what a feature of that kind sees for each character."""
    return _TYPE_OF_LETTER.take(table.codes) if kind == "type" else alphabet.symbols_of(_text(table))


def keys(table: Table, kind: str, alphabet: Alphabet) -> Array:
    """For a table of "char" or "type" strings, the key of each."""
    if kind == "char":
        return string_keys(symbols(table, kind, alphabet), table.lengths)
    text, bounds = _text(table), bounds_of(table.lengths).tolist()
    return type_string_keys([text[start:end] for start, end in pairwise(bounds)])


def _text(table: Table) -> str:
    return text_of(table.codes)
