"""What tells a slip of the hand from a name that is meant to be new."""

from __future__ import annotations

from collections.abc import Iterable

_SHORTEST = 4
"""Shorter names are one letter apart by chance."""


def misspelt(name: str, known: Iterable[str]) -> str | None:
    """The first known name that is one slip away. A name numbered differently (sense2, sense3) is not."""
    return next((other for other in known if _is_one_slip(name.lower(), other.lower())), None)


def _is_one_slip(one: str, other: str) -> bool:
    """A character wrong, added or dropped, or two swapped."""
    if max(len(one), len(other)) < _SHORTEST or abs(len(one) - len(other)) > 1:
        return False
    for _ in "start", "end":
        pairs = enumerate(zip(one, other, strict=False))
        same = next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
        one, other = one[same:][::-1], other[same:][::-1]
    is_small = max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])
    return is_small and not (one + other).isdigit()
