"""Takes from a corpus's or dictionary's lines what an editor, an input method or a spreadsheet has added."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from kywsd.errors import warn
from kywsd.formats.delimiters import OTHER_SPACES, Delimiters

_QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')


def tidied(
    lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters
) -> Iterator[tuple[str, str]]:
    """What stands next to a delimiter or a backslash is a word or a tag, and stays."""
    marks = "\\" + "".join(delimiters.used_in(format))
    spaces = "".join(space for space in OTHER_SPACES if space not in marks)
    doubtful = re.compile(rf"\S[{spaces}]+\S") if format == "tok" else None
    for origin, line in lines:
        line = _without_last_spaces(line, escape_length=2 if format == "tok" else 1)
        has_tags = format != "tok" and delimiters.tagbound in line.rpartition(delimiters.wordbound or " ")[2]
        # A spreadsheet writes a comma for each empty column.
        if (kept := line.rstrip(spaces + "," * has_tags))[-1:] not in marks:
            line = kept
        quoted = format != "tok" and _QUOTED.fullmatch(line)
        if quoted and line[1] not in marks and line[-2] not in marks:
            line = quoted[1].replace('""', '"')
        if (kept := line.lstrip(spaces))[:1] not in marks:
            line = kept
        if doubtful and (found := doubtful.search(line)):
            warn(f"{found[0]!r} is read as part of one word; put {delimiters.wordbound!r} between", origin)
            doubtful = None
        yield origin, line


def _without_last_spaces(line: str, escape_length: int) -> str:
    """Or tabs, unless one is escaped."""
    trimmed = line.rstrip(" \t")
    is_escape = (len(trimmed) - len(trimmed.rstrip("\\"))) % 2 or (escape_length > 1 and trimmed[-1:] == "\\")
    return line[: len(trimmed) + escape_length] if is_escape else trimmed
