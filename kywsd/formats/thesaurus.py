"""A table from words to the class numbers of a thesaurus, such as Bunrui Goi Hyou's 1.1960."""

from __future__ import annotations

import os
import re
import unicodedata
from itertools import chain, islice

from kywsd.errors import InputError
from kywsd.formats.headers import MOST_TITLE_ROWS, WORD_NAMES, find_header
from kywsd.formats.lines import PathLike
from kywsd.formats.tables import read_rows

_NUMBER = re.compile(r"[0-9]+(?:[.,-][0-9]+)*")
_DECIMAL = re.compile(r"[0-9](?:[.,][0-9]{1,3})?")
_COLUMNS = {"word": WORD_NAMES, "class": ("分類番号",)}


def read_thesaurus(path: PathLike, encoding: str = "utf-8") -> dict[str, str]:
    """Each word's first class, as digits. A row starts with the word and ends with the class.

    A header row may instead name the columns `word` and `class`, wherever they stand.
    """
    rows = read_rows(path, encoding)
    first_rows, word, number = list(islice(rows, MOST_TITLE_ROWS + 1)), 0, -1
    # Published thesauri have many more columns, and both of ours are required, so none can be missed.
    if first_rows and (found := find_header(first_rows, _COLUMNS, list(_COLUMNS), are_others_usual=True)):
        row, header = found
        first_rows, word, number = first_rows[row + 1 :], header.index("word"), header.index("class")
    classes: dict[str, str] = {}
    for origin, cells in chain(first_rows, rows):
        if (
            len(cells) <= max(word, number, 1)
            or not cells[word]
            or not _NUMBER.fullmatch(_narrow(cells[number]))
        ):
            advice = (
                "with tabs between, or commas in a .csv; a header row, under any title, names word and class"
            )
            raise InputError(f"expected a word and a class number such as 1.1960, {advice}", origin)
        classes.setdefault(cells[word], _narrow(cells[number]))
    if not classes:
        raise InputError(f"the thesaurus {os.fspath(path)} is empty")
    # A spreadsheet saves 1.1960 as 1.196, and 1.0000 as 1.
    are_decimals = any(text[1:2] in (".", ",") for text in classes.values())
    return {
        spelling: re.sub("[.,-]", "", text).ljust(5 if are_decimals and _DECIMAL.fullmatch(text) else 0, "0")
        for spelling, text in classes.items()
    }


def _narrow(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell)
