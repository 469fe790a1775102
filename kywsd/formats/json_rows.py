"""The rows of a JSON Lines file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_records


def read_rows(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, Any]]:
    """(`file:line`, value) for each line that is not blank."""
    lines = ((origin, line.strip()) for origin, line in read_records(path, encoding))
    return ((origin, parse_row(line, origin)) for origin, line in lines if line)


def parse_row(line: str | bytes, origin: str) -> Any:
    try:
        return json.loads(line, parse_float=_number)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a line of JSON: {getattr(error, 'msg', 'unreadable')}", origin) from None


def _number(text: str) -> float:
    """Data frames write whole numbers as 3.0."""
    number = float(text)
    return int(number) if number.is_integer() else number
