"""Teacher text as batches with every cut given, and the POS of each word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpora.recipe.labels import Label
from corpora.recipe.teacher import Taught
from kywsd.text.annotation import CUT, JOIN, Annotation, Word
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_TAG

_LINES = 700


class Lesson(NamedTuple):
    batch: Batch
    pos: Array
    """At each word's first character, its index in `teacher.POS`; NO_TAG elsewhere."""


def lessons(taught: Taught) -> Iterator[Lesson]:
    word_bounds = bounds_of(taught.word_counts)
    for first in range(0, len(taught.lines), _LINES):
        lines, counts = taught.lines[first : first + _LINES], taught.word_counts[first : first + _LINES]
        words = slice(word_bounds[first], word_bounds[first + len(lines)])
        starts = bounds_of(taught.lengths[words])[:-1] + np.arange(len(lines)).repeat(counts)
        batch = Batch.of(lines)
        batch.gaps, pos = np.full(len(batch.text), JOIN, np.uint8), np.full(len(batch.text), NO_TAG, np.int8)
        batch.gaps[starts], pos[starts] = CUT, taught.pos[words]
        yield Lesson(batch, pos)


def marked_spans(labels: Sequence[Label]) -> Iterator[Batch]:
    """A line for each label, in which only its word is marked."""
    for first in range(0, len(labels), _LINES):
        part = labels[first : first + _LINES]
        yield Batch.of([Annotation.of_words(label.text, [Word(label.start, label.end)]) for label in part])
