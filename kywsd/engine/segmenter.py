"""Scores every gap from the character n-grams, type n-grams and dictionary words around it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kywsd.engine.hashing import SpanHasher, string_keys
from kywsd.engine.vocabulary import SHORT, Vocabulary, set_bits
from kywsd.engine.weights import WeightTable
from kywsd.text.alphabet import TYPE_LETTERS
from kywsd.text.arrays import Array, ranges
from kywsd.text.lazy import lazy

LEFT_EDGE, INSIDE, RIGHT_EDGE = range(3)
MAX_WINDOW, MAX_TYPE_NGRAM = 16, 6
_TYPE_COUNT = len(TYPE_LETTERS)
_TYPE_SYMBOLS = np.uint32(1 << 28)
"""Added to types, so that their n-grams share a table with characters' without clashing."""


def type_hasher(types: Array) -> SpanHasher:
    return SpanHasher(types + _TYPE_SYMBOLS)


def type_string_keys(strings: list[str]) -> Array:
    """The keys of strings of type letters, such as "KH"."""
    types = np.array([TYPE_LETTERS.index(letter) for letter in "".join(strings)], np.uint32)
    return string_keys(types + _TYPE_SYMBOLS, np.array([len(string) for string in strings], np.intp))


class GapFeatures(NamedTuple):
    """What the classifier sees. The last axis is the position."""

    character_keys: Array
    """Row n - 1: the key of the n characters that start there."""
    types: Array
    dictionary_slots: Array
    """Row 3 * (length - 1) + edge: the dictionaries with a word so placed at the gap before there."""


@dataclass(frozen=True, eq=False)
class Segmenter:
    """A positive score is a cut.

    An n-gram that starts at position p adds lane j of its row to the gap before position p + window - j.
    """

    char_window: int
    char_ngram: int
    type_window: int
    type_ngram: int
    ngrams: WeightTable
    dictionary_weights: Array
    """Shape (3 * longest length told apart, 256): by dictionary slot, then by the dictionaries in it."""
    bias: int
    scale: float
    """From integer scores to log odds or margins."""

    @property
    def window(self) -> int:
        return max(self.char_window, self.type_window)

    @staticmethod
    def lanes_for(window: int) -> int:
        """NumPy gathers rows fastest when their size is a power of two."""
        return 1 << (2 * window - 1).bit_length()

    def features(self, hasher: SpanHasher, types: Array, vocabulary: Vocabulary) -> GapFeatures:
        keys = hasher.ngrams(max(self.char_ngram, SHORT))
        slots = _dictionary_slots(hasher, keys[:SHORT], vocabulary, len(self.dictionary_weights) // 3)
        return GapFeatures(keys[: self.char_ngram], types, slots)

    def ngram_places(self) -> list[tuple[str, int, int]]:
        """("char" or "type", n, lane) for each n-gram that lies inside a gap's window."""
        return [
            (kind, length, self.window + offset)
            for kind, window, longest in (
                ("char", self.char_window, self.char_ngram),
                ("type", self.type_window, self.type_ngram),
            )
            for length in range(1, longest + 1)
            for offset in range(-window, window - length + 1)
        ]

    def ngram_keys(self, features: GapFeatures, gaps: Array) -> tuple[Array, Array]:
        """For some gaps, the keys (places, gaps) of their n-grams, and each place's lane."""
        keys = {"char": features.character_keys, "type": type_hasher(features.types).ngrams(self.type_ngram)}
        places = self.ngram_places()
        rows = [keys[kind][length - 1].take(gaps + (lane - self.window)) for kind, length, lane in places]
        lanes = np.array([lane for _, _, lane in places], np.intp)
        return np.array(rows, np.uint64).reshape(len(places), len(gaps)), lanes

    def score(self, features: GapFeatures) -> Array:
        """The score of the gap before each position. Those within a window of either end mean nothing."""
        window, size = self.window, len(features.types)
        rows = self._type_rows.take(self._type_numbers(features.types), axis=0)
        for ngram_rows in self.ngrams.gather(features.character_keys):
            rows += ngram_rows
        slots = features.dictionary_slots + self._slot_starts
        scores = np.add.reduce(self.dictionary_weights.take(slots), axis=0, dtype=np.int32, initial=self.bias)
        inner = scores[window : size - window + 1]
        for lane in range(2 * window):
            inner += rows[lane : lane + len(inner), lane]
        return scores

    def _type_numbers(self, types: Array) -> Array:
        """The types that start at each position, as the digits of one number."""
        numbers = types.astype(np.int32) * (self.type_ngram > 0)
        for extra in range(1, self.type_ngram):
            numbers *= _TYPE_COUNT
            numbers[:-extra] += types[extra:]
        return numbers

    @lazy
    def _type_rows(self) -> Array:
        """Type n-grams are so few that the sum for each run of types can be worked out beforehand."""
        length = self.type_ngram
        if not length:
            return np.zeros((1, self.ngrams.lanes), np.int32)
        runs = np.indices((_TYPE_COUNT,) * length, np.uint32).reshape(length, -1).T.ravel()
        return self.ngrams.total(type_hasher(runs).ngrams(length)[:, ::length]).astype(np.int32)

    @lazy
    def _slot_starts(self) -> Array:
        return np.arange(len(self.dictionary_weights))[:, None] * 256


def _dictionary_slots(hasher: SpanHasher, short_keys: Array, vocabulary: Vocabulary, longest: int) -> Array:
    size = short_keys.shape[1]
    slots = np.zeros((longest, 3, size), np.uint8)
    if not longest:
        return slots.reshape(0, size)
    for length, masks in enumerate(vocabulary.dictionaries.take(vocabulary.index.find(short_keys)), 1):
        edges = slots[min(length, longest) - 1]
        edges[LEFT_EDGE] |= masks
        edges[RIGHT_EDGE, length:] |= masks[:-length]
        for inside in range(1, length):
            edges[INSIDE, inside:] |= masks[:-inside]
    starts, lengths, words = vocabulary.long_matches(hasher, short_keys[-1])
    if len(starts):
        left = starts + (np.minimum(lengths, longest) - 1) * (3 * size)
        insides = ranges(left + (INSIDE * size + 1), lengths - 1)
        masks = vocabulary.dictionaries.take(words)
        places = np.concatenate((left, left + lengths + RIGHT_EDGE * size, insides.items))
        set_bits(slots.reshape(-1), places, np.concatenate((masks, masks, masks.take(insides.owners))))
    return slots.reshape(-1, size)
