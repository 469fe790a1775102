"""A user's spelling groups: a row for each word, a cell for each of its spellings."""

from __future__ import annotations

import os
import re
import unicodedata

from kywsd.errors import InputError
from kywsd.formats.headers import MOST_TITLE_ROWS, folded, warn_of_rows_above, warn_of_unread
from kywsd.formats.lines import PathLike
from kywsd.formats.tables import read_rows

MAX_SPELLINGS = 8
_HEADING = re.compile(r"(spelling|variant|word|表記)[ _]?\d*")


def read_spelling_table(path: PathLike, encoding: str = "utf-8") -> dict[tuple[str, ...], str]:
    """Each group, with its `file:line`. A header row names the columns to read, and may have a title."""
    rows = [
        (origin, [unicodedata.normalize("NFKC", cell) for cell in cells])
        for origin, cells in read_rows(path, encoding)
    ]
    for number, (origin, cells) in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        columns = [column for column, cell in enumerate(cells) if _HEADING.fullmatch(cell.lower())]
        if len(columns) > 1:
            others = (cell for column, cell in enumerate(folded(cells)) if column not in columns)
            warn_of_unread(others, "spelling1, spelling2 and so on", origin)
            warn_of_rows_above(rows[:number], len(cells))
            rows = [(origin, [row[n] for n in columns if n < len(row)]) for origin, row in rows[number + 1 :]]
            break
    groups: dict[tuple[str, ...], str] = {}
    for origin, cells in rows:
        spellings = tuple(sorted(set(cells) - {""}))
        if not 2 <= len(spellings) <= MAX_SPELLINGS:
            advice = "with tabs between, or commas in a .csv; a title needs a header row under it"
            raise InputError(f"expected 2 to {MAX_SPELLINGS} different spellings of a word, {advice}", origin)
        groups.setdefault(spellings, origin)
    if not groups:
        raise InputError(f"the table {os.fspath(path)} lists no spellings")
    return groups
