"""A batch's whole words, and what features can say of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.segmenter import type_hasher
from kywsd.engine.vocabulary import GROUP, Vocabulary
from kywsd.text.alphabet import CODE_MASK, PAD, Encoded, types_of
from kywsd.text.arrays import ONE, Array, bounds_of, constant
from kywsd.text.caching import gather
from kywsd.text.lazy import lazy

if TYPE_CHECKING:
    from kywsd.engine.phrases import Phrases

REACH = 60
"""How many characters away another word can be seen. Twice this, for that word's own tag, is under 128."""

BEFORE_FIRST = np.array([-1])

_END = np.ones(1, bool)
_BACK, _AHEAD, _LONGEST = constant(-REACH - 1), constant(REACH), constant(8)
_STYLES = np.arange(1, 9).repeat(16)
"""By the sum of leanings, from -64 up."""
_ENDS_SENTENCE = np.zeros(0xFF21, bool)
_ENDS_SENTENCE[[ord(mark) for mark in "。！？!?\n"]] = True


class Words:
    """Spans of positions. The padding after each line is a word too."""

    def __init__(self, encoded: Encoded, hasher: SpanHasher, cuts: Array, vocabulary: Vocabulary) -> None:
        """`cuts` says whether a word starts at each position."""
        self.encoded, self.hasher, self.cuts, self.vocabulary = encoded, hasher, cuts, vocabulary
        self._edges = np.concatenate((cuts, _END))
        self.bounds: Array = self._edges.nonzero()[0]
        self.starts, self.ends = self.bounds[:-1], self.bounds[1:]
        self.first_symbols: Array = encoded.symbols.take(self.starts)
        self.first_types: Array = types_of(self.first_symbols)
        self.ends_line: Array = self.first_types == PAD

    def __len__(self) -> int:
        return len(self.starts)

    @lazy
    def lengths(self) -> Array:
        return self.ends - self.starts

    @lazy
    def keys(self) -> Array:
        return self.hasher.between(self.bounds)

    @lazy
    def rows(self) -> Array:
        """Each word's row in the vocabulary, or MISSING."""
        return self.vocabulary.find(self.keys, self.lengths)

    @lazy
    def in_sight(self) -> tuple[Array, Array]:
        """For each word, the first and the last word that it may see: near, and of its own sentence."""
        is_last = _ENDS_SENTENCE.take(self.first_symbols & CODE_MASK, mode="clip")
        sentences = bounds_of(is_last)[:-1]
        lasts = np.concatenate((BEFORE_FIRST, is_last.nonzero()[0], [len(self)]))
        begun = np.add.accumulate(self._edges, 0, np.intp)
        return (
            np.maximum(lasts.take(sentences) + ONE, begun.take(self.starts + _BACK, mode="clip")),
            np.minimum(lasts[1:].take(sentences), begun.take(self.ends + _AHEAD, mode="clip") - 2),
        )

    def property(self, name: str) -> Array:
        """An integer for each word. Any other name is an attribute in the vocabulary."""
        if name == "word":
            return self.keys
        if name == "next":
            return np.concatenate((self.keys[1:], self.keys[-1:]))
        if name == "types":
            return type_hasher(self.encoded.types).between(self.bounds)
        if name == "first":
            return self.first_symbols
        if name == "last":
            return self.encoded.symbols.take(self.ends - ONE)
        if name == "script":
            return self.first_types + 1
        if name == "length":
            return np.minimum(self.lengths, _LONGEST)
        if name == "style":
            return self._style()
        if self.vocabulary.phraser is not None and name in self.phrases.PROPERTIES:
            return self.phrases.values(name)
        if name in self.vocabulary.group_attributes:
            return self.vocabulary.group_attributes[name].take(self.groups)
        return self.groups if name == GROUP else gather(self.vocabulary.attributes[name], self.rows)

    @lazy
    def phrases(self) -> Phrases:
        assert self.vocabulary.phraser is not None
        return self.vocabulary.phraser.parse(self)

    @lazy
    def groups(self) -> Array:
        return gather(self.vocabulary.attributes[GROUP], self.rows).astype(np.intp)

    def _style(self) -> Array:
        """The sum of the attribute "leaning" over the words in sight, in a few steps."""
        sums, (first, last) = bounds_of(self.property("leaning")), self.in_sight
        return _STYLES.take(sums[1:].take(last) - sums.take(first) + len(_STYLES) // 2, mode="clip")

    def spell(self, word: int) -> str:
        return self._text[self.starts.item(word) : self.ends.item(word)]

    @lazy
    def _text(self) -> str:
        return self.encoded.spell(0, len(self.encoded.symbols))
