"""Tables that people write, or save from a spreadsheet: TSV or CSV, by the file's suffix."""

from __future__ import annotations

import csv
import io
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_lines

_DELIMITERS = {".tsv": "\t", ".tab": "\t", ".csv": ","}
_COMPRESSED = ".gz", ".xz", ".bz2"
_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r"
_TEXT_MARK = "'"


def is_table(path: PathLike) -> bool:
    return _suffix(path) in _DELIMITERS


def _suffix(path: PathLike) -> str:
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSED else suffix


def read_rows(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, list[str]]]:
    """(`file:line`, cells) for each row that is not empty. A file not named .csv has tabs between cells.

    Cells lose the spaces around them, and rows their empty cells at the end.
    """
    name, delimiter = os.fspath(path), _DELIMITERS.get(_suffix(path), "\t")
    lines = (line + "\n" for _, line in read_lines(path, encoding))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        origin = f"{name}:{reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            cause = str(error).partition(" - ")[0]
            advice = 'lines end in LF or CRLF, and a cell with a " is in quotes, with its own doubled'
            raise InputError(f"cannot read the row ({cause}); {advice}", origin) from None
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield origin, cells


def read_table(
    path: PathLike,
    columns: Mapping[str, Sequence[str]],
    encoding: str = "utf-8",
    required: Sequence[str] = (),
    needs_header: bool = False,
) -> Iterator[tuple[str, dict[str, str]]]:
    """(`file:line`, cell by column) for each row. `columns` gives each column's other names, in lower case.

    A header row names the `required` columns, by default the first. It may order them freely and add others,
    which are ignored, and may stand under a title. Without one the columns are in the order of `columns`.
    """
    names = {name: column for column, others in columns.items() for name in (column, *others)}
    required, rows = required or list(columns)[:1], read_rows(path, encoding)
    first_rows, header = list[tuple[str, list[str]]](), None
    for origin, cells in rows:
        named = [names.get(unicodedata.normalize("NFKC", cell).lower(), "") for cell in cells]
        # Further down, one name alone is more likely a word that happens to be spelt so.
        if set(required) <= set(named) and (not first_rows or len(set(named) - {""}) > 1):
            if repeated := [name for name in columns if named.count(name) > 1]:
                raise InputError(f"two columns are named {repeated[0]!r}", origin)
            first_rows, header = [], named
            break
        first_rows.append((origin, cells))
        if len(first_rows) > 5:
            break
    if header is None and first_rows:
        _check_delimiter(first_rows)
        if needs_header:
            raise InputError(f"expected a header row that names {', '.join(required)}", first_rows[0][0])
    for origin, cells in chain(first_rows, rows):
        if header is None and len(cells) > len(columns):
            raise InputError(
                f"expected at most {', '.join(columns)}; name the columns in a header row", origin
            )
        if header is not None and len(cells) > len(header):
            raise InputError(
                "the row has more cells than the header; put quotes around one that was split", origin
            )
        row = dict.fromkeys(columns, "") | dict(zip(header or columns, cells, strict=False))
        row.pop("", None)
        if header is None or [names.get(cell.lower(), "") for cell in cells] != header:
            yield origin, row


def _check_delimiter(rows: list[tuple[str, list[str]]]) -> None:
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
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return table.getvalue()
