"""Which column of a table is which: by a header row if there is one, and otherwise by order."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from kywsd.errors import InputError, warn
from kywsd.formats.slips import misspelt

Row = tuple[str, list[str]]
"""`file:line`, and cells."""
Columns = Mapping[str, Sequence[str]]
"""Each column's other names, in lower case. Those under "" are expected, but not read."""

MOST_TITLE_ROWS = 5
WORD_NAMES = "words", "surface", "term", "単語", "語", "表記", "表層形", "見出し", "見出し語", "用語"
UNIDIC_POS = re.compile(r"(?:名詞|固有名詞|動詞|形容詞|形状詞|副詞|助詞|感動詞|接尾辞|補助記号)(?:-\w+)*")
_NOTES = ("", "note", "notes", "comment", "comments", "remarks", "memo", "備考", "メモ", "注", "コメント")
_SENSE_ID = re.compile("[0-9]{7}-[0-9]+")
_REMARK = re.compile(r"(?<=\S) ?(\([^()]*\)|\*)$")


def folded(cells: Iterable[str]) -> list[str]:
    """As columns' names, without a remark such as "(required)"."""
    return [_REMARK.sub("", unicodedata.normalize("NFKC", cell).lower()) for cell in cells]


def column_names(columns: Columns) -> dict[str, str]:
    """The column that each name stands for."""
    return {name: column for column, others in columns.items() for name in (column, *others)}


def find_header(
    rows: Sequence[Row], columns: Columns, required: Sequence[str], are_others_usual: bool = False
) -> tuple[int, list[str]] | None:
    """The header's place among the first rows, and the column that each of its cells names, or ""."""
    names = column_names(columns)
    # 単語,名詞 is an entry.
    named = [
        [] if any(map(_column_for, cells)) else [names.get(cell, "") for cell in folded(cells)]
        for _, cells in rows
    ]
    # Further down, one name alone is more likely a word that happens to be spelt so.
    several = [number for number, row in enumerate(named) if len(set(row) - {""}) > 1]
    has_notes = len(rows[0][1]) > 1 and set(folded(rows[0][1])) <= {*names, *_NOTES}
    for number in (0, *several) if has_notes else (*several, 0):
        if set(required) <= set(named[number]):
            if not are_others_usual:
                _check_header(rows[number], named[number], columns)
            warn_of_rows_above(rows[:number], len(named[number]))
            return number, named[number]
    if 0 in several:
        missing = next(column for column in required if column not in named[0])
        raise InputError(f"the header row has no column {missing!r}", rows[0][0])
    return None


def _check_header(row: Row, header: list[str], columns: Columns) -> None:
    origin, cells = row
    if repeated := [column for column in columns if column and header.count(column) > 1]:
        raise InputError(f"two columns are named {repeated[0]!r}", origin)
    others = [cell for cell, column in zip(folded(cells), header, strict=True) if not column]
    unread = [name for name in others if name not in (*_NOTES, *columns.get("", ()))]
    for name in unread:
        if meant := misspelt(name, (column for column in columns if column not in header)):
            raise InputError(f"the column {name!r} would not be read; did you mean {meant!r}?", origin)
    warn_of_unread(unread, ", ".join(filter(None, columns)), origin)


def warn_of_unread(names: Iterable[str], wanted: str, origin: str) -> None:
    if unread := [repr(name[:40]) for name in names if name not in _NOTES]:
        warn(f"ignored the column {' and '.join(unread[:5])}; only {wanted} are read", origin)


def warn_of_rows_above(rows: Sequence[Row], width: int) -> None:
    """A title is narrower than the table."""
    for origin, cells in rows:
        if len(cells) >= width or any(map(_column_for, cells[1:])):
            warn("ignored the rows above the header; if this one is no title, move it below", origin)
            return


def warn_of_doubtful_order(rows: Sequence[Row], order: Sequence[str]) -> None:
    """For the first rows of a table that has no header."""
    widths = [len(cells) > 1 for _, cells in rows]
    if not widths[0] and widths[-1] and widths == sorted(widths):
        origin, (cell,) = rows[0]
        warn(f"{cell[:40]!r} is read as a {order[0]}; if it is a title, put a header row under it", origin)
    for origin, cells in rows:
        for column, cell in zip(order, cells, strict=False):
            fitting, may_be_word = _column_for(cell), "-" not in cell and column == order[0]  # As 名詞 is.
            if fitting in order and fitting not in column and not may_be_word:
                cause = f"{cell[:40]!r} looks like a {fitting}, but is read as a {column}"
                warn(f"{cause}; without a header row the columns are {', '.join(order)}", origin)
                return


def _column_for(cell: str) -> str:
    """Only the bundled model's tags can be told by their looks."""
    return "sense" if _SENSE_ID.fullmatch(cell) else "pos" if UNIDIC_POS.fullmatch(cell) else ""
