"""One line of text with whatever is known about it. Every corpus reader yields these."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from kywsd.errors import InputError

# What is known of the gap between two characters.
UNKNOWN, CUT, JOIN = 0, 1, 2

Tags = tuple[tuple[str, ...], ...]
"""For each level, the tags that were given, best first. An empty tuple is no label."""
MAX_LEVELS = 64


def check_levels(count: int, origin: str) -> None:
    """Every word gets a place at every level, so one word with thousands would fill the memory."""
    if count > MAX_LEVELS:
        raise InputError(f"a word may have at most {MAX_LEVELS} levels of tags", origin)


def up_to_last_label(levels: Tags) -> Tags:
    """Without the empty levels at the end."""
    count = len(levels)
    while count and not levels[count - 1]:
        count -= 1
    return levels[:count]


class Word(NamedTuple):
    """A span known to be exactly one word."""

    start: int
    end: int
    tags: Tags = ()

    def tags_at(self, level: int) -> tuple[str, ...]:
        return self.tags[level] if level < len(self.tags) else ()


class Annotation(NamedTuple):
    """Raw, partly annotated or fully annotated text."""

    text: str
    gaps: bytes
    """UNKNOWN, CUT or JOIN for each gap; gap i lies between characters i and i + 1."""
    words: tuple[Word, ...] = ()
    """In order, not overlapping. They need not cover the text."""
    origin: str = ""
    """`file:line`, for messages."""

    @classmethod
    def of_words(cls, text: str, words: Iterable[Word], origin: str = "") -> Annotation:
        """Mark the words' edges as cuts and their insides as joins, and leave the rest unknown."""
        ordered = tuple(sorted(words))
        before = bytearray(len(text) + 1)
        for start, end, _ in ordered:
            before[start : end + 1] = bytes([CUT, *[JOIN] * (end - start - 1), CUT])
        return cls(text, bytes(before[1:-1]), ordered, origin)

    def excerpt(self, start: int, end: int) -> Annotation:
        """Of `text[start:end]`, with the words that lie wholly inside."""
        begun = self.words[bisect_left(self.words, (start,)) : bisect_left(self.words, (end,))]
        words = tuple(Word(first - start, last - start, tags) for first, last, tags in begun if last <= end)
        return Annotation(self.text[start:end], self.gaps[start : max(start, end - 1)], words, self.origin)
