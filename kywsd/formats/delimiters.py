"""The marks of KyTea's text formats."""

from __future__ import annotations

from typing import NamedTuple

OTHER_SPACES = "\t\u3000\xa0"
"""Typed in place of a space, or beside one, without being seen."""


class Delimiters(NamedTuple):
    """Each is named after its flag. The escape character is always a backslash."""

    wordbound: str = " "
    tagbound: str = "/"
    elembound: str = "&"
    hasbound: str = "|"
    nobound: str = "-"
    unkbound: str = " "
    skipbound: str = "?"

    def used_in(self, format: str) -> tuple[str, ...]:
        return {"tok": self[:1], "part": self[1:]}.get(format, self[:3])
