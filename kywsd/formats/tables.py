"""Tables that people write, or save from a spreadsheet: TSV or CSV, by the file's suffix."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from kywsd.errors import InputError
from kywsd.formats.headers import (
    MOST_TITLE_ROWS,
    Columns,
    Row,
    column_names,
    find_header,
    folded,
    warn_of_doubtful_order,
)
from kywsd.formats.lines import COMPRESSIONS, PathLike, read_records

_DELIMITERS = {".tsv": "\t", ".tab": "\t", ".csv": ","}
_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r"
_TEXT_MARK = "'"
_FENCE = re.compile("```[a-z]*")

Item = TypeVar("Item")


def is_table(path: PathLike) -> bool:
    return _suffix(path) in _DELIMITERS


def _suffix(path: PathLike) -> str:
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSIONS else suffix


def unfenced(items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[Item]:
    """Without the Markdown code fence that a pasted table brings with it."""
    is_fenced = False
    for number, item in enumerate(items):
        if (is_fenced or number <= MOST_TITLE_ROWS) and _FENCE.fullmatch(text_of(item)):
            is_fenced = True
        else:
            yield item


def read_rows(path: PathLike, encoding: str = "utf-8") -> Iterator[Row]:
    """(`file:line`, cells) for each row that is not empty. A file not named .csv has tabs between cells.

    Cells lose the spaces around them, and rows their empty cells at the end.
    """
    return unfenced(_rows(path, encoding), lambda row: "" if row[1][1:] else row[1][0])


def _rows(path: PathLike, encoding: str) -> Iterator[Row]:
    name, delimiter = os.fspath(path), _DELIMITERS.get(_suffix(path), "\t")
    lines = (line + "\n" for _, line in read_records(path, encoding))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        origin = f"{name}:{reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cause = str(error).partition(" - ")[0].replace("\t", "\\t")
            advice = 'lines end in LF or CRLF, and a cell with a " is in quotes, with its own doubled'
            raise InputError(f"cannot read the row ({cause}); {advice}", origin) from None
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield origin, cells


def read_table(
    path: PathLike,
    columns: Columns,
    encoding: str = "utf-8",
    required: Sequence[str] = (),
    needs_header: bool = False,
) -> Iterator[tuple[str, dict[str, str]]]:
    """(`file:line`, cell by column) for each row.

    A header row names the `required` columns, by default the first. It may order them freely and add others,
    which are ignored with a warning, and may stand under a title. Without one the columns are in the
    order of `columns`.
    """
    order, rows = list(filter(None, columns)), read_rows(path, encoding)
    required, first_rows = required or order[:1], list(islice(rows, MOST_TITLE_ROWS + 1))
    if not first_rows:
        return
    header, heading, names = None, list[str](), column_names(columns)
    if found := find_header(first_rows, columns, required):
        number, header = found
        heading, first_rows = folded(first_rows[number][1]), first_rows[number + 1 :]
    else:
        _check_delimiter(first_rows[:1] if needs_header else first_rows)
        if needs_header:
            raise InputError(f"expected a header row that names {', '.join(required)}", first_rows[0][0])
        warn_of_doubtful_order(first_rows, order)
    for origin, cells in chain(first_rows, rows):
        if header is None and len(cells) > len(order):
            raise InputError(f"expected at most {', '.join(order)}; name the columns in a header row", origin)
        if header is not None and len(cells) > len(header):
            raise InputError(
                "the row has more cells than the header; put quotes around one that was split", origin
            )
        row = dict.fromkeys(order, "") | dict(zip(header or order, cells, strict=False))
        row.pop("", None)
        if header is None or not _repeats_header(cells, heading, header, names):
            yield origin, row


def _repeats_header(cells: list[str], heading: list[str], header: list[str], names: dict[str, str]) -> bool:
    """Joined files do, perhaps by other names. One name alone may be a word."""
    cells = folded(cells)
    named = [names.get(cell, "") for cell in cells]
    return named == header and (sum(map(bool, named)) > 1 or cells == heading)


def _check_delimiter(rows: list[Row]) -> None:
    """A row that has another delimiter would be taken for one long cell."""
    for mark, called in (("\t", "tabs"), (";", "semicolons"), (",", "commas"), ("|", "bars")):
        if 2 * sum(len(cells) == 1 and mark in cells[0] for _, cells in rows) > len(rows):
            advice = "save it with commas as .csv, or with tabs as .tsv"
            raise InputError(f"the table seems to have {called} between its cells; {advice}", rows[0][0])


def as_text(cell: str) -> str:
    """Marked, if a spreadsheet would take it for a formula."""
    return _TEXT_MARK + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def write_table(rows: Iterable[Sequence[str]]) -> str:
    """TSV in which no cell is a formula."""
    return "".join(_line_of(map(as_text, row)) for row in rows)


def _line_of(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter="\t").writerow(cells)  # It quotes a CR only if its lines end in one.
    return line.getvalue().removesuffix("\r\n") + "\n"
