"""The marks of KyTea's text formats."""

from __future__ import annotations

from typing import NamedTuple


class Delimiters(NamedTuple):
    """Each is named after its flag. The escape character is always a backslash."""

    wordbound: str = " "
    tagbound: str = "/"
    elembound: str = "&"
    hasbound: str = "|"
    nobound: str = "-"
    unkbound: str = " "
    skipbound: str = "?"
