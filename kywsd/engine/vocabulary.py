"""The words that a model knows, and where they occur in a text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kywsd.engine.hashing import MISSING, KeyIndex, SpanHasher, distinct
from kywsd.text.alphabet import Alphabet
from kywsd.text.arrays import Array, bounds_of, narrowest, rows_of
from kywsd.text.batch import Batch
from kywsd.text.caching import gather
from kywsd.text.lazy import lazy

if TYPE_CHECKING:
    from kywsd.engine.phraser import Phraser

MAX_WORD_LENGTH = 255
"""A longer word is always unknown. From 1,024 characters up, words of any two letters can share a key."""
SHORT = 3
"""Words up to this long are sought at every position; longer ones only after their first SHORT symbols."""
GROUP = "group"


class WordKeys(NamedTuple):
    """All that a vocabulary keeps of some words' spellings."""

    keys: Array
    lengths: Array
    prefix_keys: Array

    @classmethod
    def of_spans(cls, hasher: SpanHasher, starts: Array, ends: Array) -> WordKeys:
        return cls(hasher.spans(starts, ends), ends - starts, hasher.spans(starts, starts + SHORT))

    @classmethod
    def of(cls, words: Sequence[str], alphabet: Alphabet) -> WordKeys:
        """Of words as users write them."""
        encoded = alphabet.encode(Batch.of(words), padding=1)
        starts = np.concatenate(([0], encoded.line_ends))[:-1] + 1
        return cls.of_spans(SpanHasher(encoded.symbols), starts, encoded.line_ends)

    @classmethod
    def of_normalised(cls, words: Sequence[str], alphabet: Alphabet) -> WordKeys:
        bounds = bounds_of(np.array([len(word) for word in words], np.intp))
        return cls.of_spans(SpanHasher(alphabet.symbols_of("".join(words))), bounds[:-1], bounds[1:])

    def take(self, words: Array) -> WordKeys:
        return WordKeys(*(column[words] for column in self))


class Matches(NamedTuple):
    starts: Array
    lengths: Array
    words: Array


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word is its row in `index`."""

    index: KeyIndex
    dictionaries: Array
    """For each word, bit d is set if dictionary d lists it."""
    prefixes: KeyIndex
    length_bounds: Array
    lengths: Array
    """Ragged: for each prefix, the lengths of the dictionaries' longer words that start with it."""
    attributes: dict[str, Array] = field(default_factory=dict)
    """Further integers for each word, which features may name."""
    group_attributes: dict[str, Array] = field(default_factory=dict)
    """The same by the attribute GROUP, which a word shares with its forms and near-synonyms."""
    phraser: Phraser | None = None
    """Finds the bunsetsu, roles and thesaurus classes that phrase features name."""

    def __len__(self) -> int:
        return len(self.index)

    @lazy
    def dictionary_count(self) -> int:
        return int(self.dictionaries.max()).bit_length()

    @classmethod
    def of(cls, words: WordKeys, dictionaries: Array) -> Vocabulary:
        nothing, none = KeyIndex.of(np.zeros(0, np.uint64)), np.zeros(0, np.uint8)
        empty = cls(nothing, np.zeros(len(nothing), np.uint8), nothing, np.zeros(len(nothing) + 1, int), none)
        return empty.extended(words, dictionaries)

    def extended(self, words: WordKeys, dictionaries: Array) -> Vocabulary:
        """With more words, or more dictionaries for old ones. Rows change: see `carry`."""
        usable = np.flatnonzero(words.lengths <= MAX_WORD_LENGTH)
        words, dictionaries = words.take(usable), dictionaries[usable].astype(np.uint8)
        is_same = bool(self.index.find(words.keys).all())
        index = self.index if is_same else KeyIndex.of(np.concatenate((self.index.keys, words.keys)))
        masks = index.spread(self.index.keys, self.dictionaries)
        np.bitwise_or.at(masks, index.find(words.keys), dictionaries)

        long = words.take(np.flatnonzero((words.lengths > SHORT) & (dictionaries > 0)))
        prefix_keys = np.concatenate(
            (self.prefixes.keys.repeat(np.diff(self.length_bounds)), long.prefix_keys)
        )
        prefixes = KeyIndex.of(prefix_keys) if len(long.keys) else self.prefixes
        pairs = distinct(prefixes.find(prefix_keys) << 8 | np.concatenate((self.lengths, long.lengths)))
        bounds = narrowest(bounds_of(np.bincount(pairs >> 8, minlength=len(prefixes))))
        attributes = {name: index.spread(self.index.keys, values) for name, values in self.attributes.items()}
        grown = Vocabulary(index, masks, prefixes, bounds, pairs.astype(np.uint8), attributes)
        return replace(grown, group_attributes=self.group_attributes, phraser=self.phraser)

    def carry(self, old: Vocabulary, values: Array) -> Array:
        """Move a table with a row for each of `old`'s words to this vocabulary's rows."""
        return values if old.index is self.index else self.index.spread(old.index.keys, values)

    def find(self, keys: Array, lengths: Array) -> Array:
        """Each word's row, or MISSING."""
        rows = self.index.find(keys)
        rows[lengths > MAX_WORD_LENGTH] = MISSING
        return rows

    def occurrences(self, hasher: SpanHasher, ngrams: Array) -> tuple[Array, Matches]:
        """The dictionaries' words in a text, given `hasher.ngrams(SHORT)`.

        First the row of each of those n-grams, or MISSING; then every occurrence of a longer word.
        """
        prefixes = self.prefixes.find(ngrams[-1])
        positions = prefixes.astype(bool).nonzero()[0]
        return self.index.find(ngrams), self.longer_words(hasher, positions, prefixes.take(positions))

    def longer_words(self, hasher: SpanHasher, positions: Array, prefixes: Array) -> Matches:
        """Those that start at some positions, given the row in `self.prefixes` of each."""
        tried = rows_of(self.length_bounds, prefixes)
        starts, lengths = positions.take(tried.owners), gather(self.lengths, tried.items).astype(np.intp)
        rows = self.index.find(hasher.spans(starts, starts + lengths))
        found = rows.astype(bool).nonzero()[0]
        return Matches(starts.take(found), lengths.take(found), rows.take(found))
