"""A batch's whole words, and what features can say of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.segmenter import type_hasher
from kywsd.engine.vocabulary import GROUP, Vocabulary
from kywsd.text.alphabet import CODE_MASK, PAD, TYPE_SHIFT, Encoded
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.lazy import lazy

if TYPE_CHECKING:
    from kywsd.engine.phrases import Phrases

REACH = 60
"""How many characters away another word can be seen. Twice this, for that word's own tag, is under 128."""

_ENDS_SENTENCE = np.zeros(0xFF21, bool)
_ENDS_SENTENCE[[ord(mark) for mark in "。！？!?\n"]] = True


class Words:
    """Spans of positions. The padding after each line is a word too."""

    def __init__(self, encoded: Encoded, hasher: SpanHasher, cuts: Array, vocabulary: Vocabulary) -> None:
        """`cuts` says whether a word starts at each position."""
        self.encoded, self.hasher, self.cuts, self.vocabulary = encoded, hasher, cuts, vocabulary
        self.starts: Array = cuts.nonzero()[0]
        self.ends: Array = np.concatenate((self.starts, [len(cuts)]))[1:]
        self.first_symbols: Array = encoded.symbols.take(self.starts)
        self.first_types: Array = self.first_symbols >> TYPE_SHIFT
        self.ends_line: Array = self.first_types == PAD

    def __len__(self) -> int:
        return len(self.starts)

    @lazy
    def keys(self) -> Array:
        return self.hasher.spans(self.starts, self.ends)

    @lazy
    def rows(self) -> Array:
        """Each word's row in the vocabulary, or MISSING."""
        return self.vocabulary.find(self.keys, self.ends - self.starts)

    @lazy
    def in_sight(self) -> tuple[Array, Array]:
        """For each word, the first and the last word that it may see: near, and of its own sentence."""
        numbers = np.arange(len(self))
        is_last = _ENDS_SENTENCE.take(self.first_symbols & CODE_MASK, mode="clip")
        first, last = numbers.copy(), np.where(is_last, numbers, len(self))
        first[1:] *= is_last[:-1]
        begun = self.cuts.cumsum()
        return (
            np.maximum(np.maximum.accumulate(first), begun.take(self.starts - (REACH + 1), mode="clip")),
            np.minimum(np.minimum.accumulate(last[::-1])[::-1], self._last_within_reach(begun)),
        )

    def _last_within_reach(self, begun: Array) -> Array:
        limits = self.ends + REACH
        return begun.take(limits, mode="clip") - 1 - (limits < len(begun))

    def property(self, name: str) -> Array:
        """An integer for each word. Any other name is an attribute in the vocabulary."""
        if name == "word":
            return self.keys
        if name == "next":
            return np.concatenate((self.keys[1:], self.keys[-1:]))
        if name == "types":
            return type_hasher(self.encoded.types).spans(self.starts, self.ends)
        if name == "first":
            return self.first_symbols
        if name == "last":
            return self.encoded.symbols.take(self.ends - 1)
        if name == "script":
            return self.first_types + 1
        if name == "length":
            return np.minimum(self.ends - self.starts, 8)
        if name == "style":
            return self._style()
        if self.vocabulary.phraser is not None and name in self.phrases.PROPERTIES:
            return self.phrases.values(name)
        if name in self.vocabulary.group_attributes:
            return self.vocabulary.group_attributes[name].take(self.groups)
        return self.groups if name == GROUP else self.vocabulary.attributes[name].take(self.rows)

    @lazy
    def phrases(self) -> Phrases:
        assert self.vocabulary.phraser is not None
        return self.vocabulary.phraser.parse(self)

    @lazy
    def groups(self) -> Array:
        return self.vocabulary.attributes[GROUP].take(self.rows).astype(np.intp)

    def _style(self) -> Array:
        """The sum of the attribute "leaning" over the words in sight, in a few steps."""
        sums, (first, last) = bounds_of(self.property("leaning")), self.in_sight
        return np.minimum(np.maximum((sums[1:].take(last) - sums.take(first)) >> 4, -4), 3) + 5

    def spell(self, word: int) -> str:
        return self.encoded.spell(self.starts[word], self.ends[word])
