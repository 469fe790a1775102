"""What an editor, an input method or a spreadsheet adds to the lines of a corpus or dictionary."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from kywsd.errors import warn
from kywsd.formats.delimiters import OTHER_SPACES, Delimiters
from kywsd.text.annotation import Annotation

_CSV_ROW = re.compile(r'"([^"]*(?:""[^"]*)*)",*|([^",]+),+')
"""One cell, then a comma for each empty column."""
_OTHER_SPACE = re.compile(f"[{OTHER_SPACES}]")


def tidied(
    lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters
) -> Iterator[tuple[str, str]]:
    marks = "\\" + "".join(delimiters.used_in(format))
    for origin, line in lines:
        line = _without_last_spaces(line, escape_length=2 if format == "tok" else 1)
        if format != "tok" and line.endswith(('"', ",")) and (row := _CSV_ROW.fullmatch(line)):
            cell = row[2] or row[1].replace('""', '"')
            # Next to a delimiter, a quote or comma is a word or tag.
            if cell[:1] not in marks and cell[-1] not in marks + '"' and delimiters.tagbound in cell:
                line = cell
        yield origin, line


def _without_last_spaces(line: str, escape_length: int) -> str:
    """Or tabs, unless one is escaped."""
    trimmed = line.rstrip(" \t")
    is_escape = (len(trimmed) - len(trimmed.rstrip("\\"))) % 2 or (escape_length > 1 and trimmed[-1:] == "\\")
    return line[: len(trimmed) + escape_length] if is_escape else trimmed


def warning_of_spaces(sentences: Iterable[Annotation]) -> Iterator[Annotation]:
    """Warns once of a word that holds a tab or the like. It is kept, since some models do cut such words."""
    has_warned = False
    for sentence in sentences:
        words = sentence.words if not has_warned and _OTHER_SPACE.search(sentence.text) else ()
        surfaces = (sentence.text[word.start : word.end] for word in words)
        if doubtful := next((word for word in surfaces if _OTHER_SPACE.search(word) and word.strip()), ""):
            warn(f"{doubtful[:40]!r} is read as one word, white space and all", sentence.origin)
            has_warned = True
        yield sentence
