"""Columns that line up in a terminal, where most Japanese characters are two cells wide."""

from __future__ import annotations

from collections.abc import Sequence

from kywsd.text.width import width as width_of


def table(rows: Sequence[Sequence[str]], alignment: str, indent: str = "") -> str:
    """`alignment` has "<" or ">" for each column."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        spaces = " " * (width - width_of(cell))
        return cell + spaces if side == "<" else spaces + cell

    return "\n".join((indent + "  ".join(map(padded, row, widths, alignment))).rstrip() for row in rows)
