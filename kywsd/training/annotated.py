"""A whole corpus, or all the dictionaries, as one batch and a few columns."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from itertools import repeat

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.vocabulary import WordKeys
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.annotation import CUT, JOIN, Annotation, Tags, check_levels
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_TAG, UNKNOWN_TAG


class Collector:
    """Takes annotations one at a time, as a list of them would fill ten times the memory."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.gaps = bytearray()
        self.starts, self.ends, self.labels = array("i"), array("i"), array("i")
        self.word_counts, self.masks = array("i"), array("B")
        """For each line. A mask has a bit for each dictionary that the line is from."""
        self.label_numbers: dict[Tags, int] = {}

    def add(self, lines: Iterable[Annotation], mask: int = 0) -> tuple[int, int]:
        """Returns how many lines and words there were."""
        before, numbers = (len(self.texts), len(self.starts)), self.label_numbers
        for text, gaps, words, origin in lines:
            if not text:
                continue
            self.texts.append(text)
            self.gaps += b"%c%b%c" % (CUT, gaps, CUT)
            self.word_counts.append(len(words))
            if words:
                starts, ends, labels = zip(*words, strict=True)
                check_levels(max(map(len, labels)), origin)
                self.starts.extend(starts)
                self.ends.extend(ends)
                self.labels.extend([numbers.setdefault(label, len(numbers)) for label in labels])
        self.masks.extend(repeat(mask, len(self.texts) - before[0]))
        return len(self.texts) - before[0], len(self.starts) - before[1]


class Annotated:
    """Its words are those whose edges and insides are all known."""

    def __init__(self, collected: Collector) -> None:
        self.batch = Batch("\n".join([*collected.texts, ""]))
        self.batch.gaps = gaps = np.frombuffer(collected.gaps, np.uint8)
        self.line_starts = bounds_of(np.array([len(text) + 1 for text in collected.texts], np.intp))
        lines = np.arange(len(collected.texts)).repeat(collected.word_counts)
        starts: Array = self.line_starts.take(lines) + np.asarray(collected.starts)
        ends: Array = self.line_starts.take(lines) + np.asarray(collected.ends)
        joins = bounds_of(gaps == JOIN)
        certain = (
            (gaps[starts] == CUT) & (gaps[ends] == CUT) & (joins[ends] - joins[starts] == ends - starts - 1)
        )
        self.starts: Array = starts[certain]
        self.ends: Array = ends[certain]
        self.masks: Array = np.array(collected.masks, np.uint8).take(lines[certain])
        self._labels = np.array(collected.labels, np.int32)[certain]
        self._distinct_labels = list(collected.label_numbers)
        self.depth = max(map(len, self._distinct_labels), default=0)

    def word_keys(self) -> WordKeys:
        encoded = standard_alphabet().encode(self.batch, padding=1)
        starts, ends = encoded.offsets.searchsorted(self.starts), encoded.offsets.searchsorted(self.ends)
        return WordKeys.of_spans(SpanHasher(encoded.symbols), starts, ends)

    def surface(self, word: int) -> str:
        return self.batch.text[self.starts[word] : self.ends[word]]

    def tags(self, level: int, numbers: dict[str, int]) -> Array:
        """Each word's first tag at a level, or NO_TAG. New tags are added to `numbers`."""
        names = (
            label[level][0] if level < len(label) and label[level] else "" for label in self._distinct_labels
        )
        tags = [
            NO_TAG if name in ("", UNKNOWN_TAG) else numbers.setdefault(name, len(numbers)) for name in names
        ]
        return np.array(tags, np.int32).take(self._labels)
