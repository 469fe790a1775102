"""How much room text takes in a terminal, where most Japanese characters are two cells wide."""

from __future__ import annotations

import unicodedata


def width(text: str) -> int:
    return sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
