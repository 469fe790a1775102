"""All the gold's words as columns, by offset in one text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from kywsd.text.annotation import Annotation
from kywsd.text.arrays import Array, bounds_of, numbered, places
from kywsd.text.batch import Batch, word_spans
from kywsd.text.lazy import lazy


def objects(items: Iterable[Any]) -> Array:
    return np.fromiter(items, object)


def each(function: Callable[..., Any], *columns: Array) -> Array:
    """The function's result for every row. It is called once for rows that are equal."""
    return objects(map(cache(function), *(column.tolist() for column in columns)))


class GoldWords:
    def __init__(self, lines: Sequence[Annotation]) -> None:
        self.lines, self._batch = lines, Batch.of([line.text for line in lines])
        self.text = self._batch.text
        self.line_starts = bounds_of(np.array([len(line.text) + 1 for line in lines], np.intp))
        self.gaps: Array = np.frombuffer(b"".join([b"\0%b\0" % line.gaps for line in lines]), np.uint8)
        """Before each character; unknown at the edges of a line."""
        self.line_numbers: Array = np.arange(len(lines)).repeat([len(line.words) for line in lines])
        self.starts, self.ends, self._numbers, self._distinct = word_spans(lines, self.line_starts[:-1])
        self._levels: dict[int, tuple[Array, list[tuple[str, ...]]]] = {}

    @lazy
    def spaces(self) -> Array:
        """Whether each character is white space."""
        return np.char.isspace(self._batch.codes.view("<U1"))

    def of_tags(self, level: int, function: Callable[[tuple[str, ...]], Any], kind: type = object) -> Array:
        """For each word, a function of its tags at a level."""
        if level not in self._levels:
            self._levels[level] = numbered(
                tags[level] if level < len(tags) else () for tags in self._distinct
            )
        numbers, distinct = self._levels[level]
        return np.fromiter(map(function, distinct), kind).take(numbers).take(self._numbers)

    def has(self, chosen: Array, starts: Array, ends: Array) -> Array:
        """Whether each span is one of the chosen words."""
        return places(self.starts[chosen], self.ends[chosen], starts, ends) >= 0

    def overlaps(self, chosen: Array, starts: Array, ends: Array) -> Array:
        """Whether each span shares a character with one of the chosen words."""
        return np.asarray(
            self.starts[chosen].searchsorted(ends) > self.ends[chosen].searchsorted(starts, "right")
        )

    def without_tags(self, gaps: Array) -> list[Annotation]:
        """The lines, with these gaps and no words."""
        data, starts = gaps.tobytes(), self.line_starts.tolist()
        pairs = zip(self.lines, starts, strict=False)
        return [Annotation(line.text, data[start + 1 : start + len(line.text)]) for line, start in pairs]
