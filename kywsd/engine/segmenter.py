"""Scores every gap from the character n-grams, type n-grams and dictionary words around it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kywsd.engine.digest import Digest
from kywsd.engine.hashing import SpanHasher, string_keys
from kywsd.engine.vocabulary import SHORT, Matches, Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.text.alphabet import TYPE_LETTERS
from kywsd.text.arrays import ONE, ZERO, Array, constant, ranges
from kywsd.text.caching import gather, parts, prefetch
from kywsd.text.lazy import lazy

LEFT_EDGE, INSIDE, RIGHT_EDGE = range(3)
MAX_WINDOW, MAX_TYPE_NGRAM = 16, 6
_TYPE_BASE = constant(len(TYPE_LETTERS), np.int32)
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
    dictionary_bits: int
    """How many bits of a slot may be set."""
    digest_rows: Array | None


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
    digest: Digest | None = None

    @property
    def window(self) -> int:
        return max(self.char_window, self.type_window)

    @staticmethod
    def lanes_for(window: int) -> int:
        """NumPy gathers rows fastest when their size is a power of two."""
        return 1 << (2 * window - 1).bit_length()

    def features(self, hasher: SpanHasher, types: Array, vocabulary: Vocabulary) -> GapFeatures:
        keys, longest = hasher.ngrams(max(self.char_ngram, SHORT)), len(self.dictionary_weights) // 3
        rows = None if self.digest is None else self.digest.longest(keys)
        if not longest:
            slots = np.zeros((0, len(types)), np.uint8)
        elif self.digest is None or rows is None:
            short, long = vocabulary.occurrences(hasher, keys[:SHORT])
            slots = _dictionary_slots(gather(vocabulary.dictionaries, short), long, vocabulary, longest)
        else:
            slots = _dictionary_slots(*self.digest.words(rows, keys, hasher, vocabulary), vocabulary, longest)
        return GapFeatures(keys[: self.char_ngram], types, slots, vocabulary.dictionary_count, rows)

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
        if (bits := features.dictionary_bits) not in self._slot_scorers:
            self._slot_scorers[bits] = _SlotScorer(self.dictionary_weights, bits, self.bias)
        scores, slot_scorer = np.zeros(size, np.int32), self._slot_scorers[bits]
        (table, found), types = self._character_rows(features), self._type_numbers(features.types)
        prefetch(found.size, table)
        inner, slots = scores[window : size - window + 1], features.dictionary_slots[:, window:]
        for part in parts(len(inner), self.ngrams.lanes // 2):
            start, stop, _ = part.indices(len(inner))
            seen = slice(start, stop + 2 * window - 1)
            rows = self._type_rows.take(types[seen], 0)
            for ngram_rows in table.take(found[:, seen], 0):
                rows += ngram_rows
            inner[part] = _diagonal_sums(rows, 2 * window, stop - start) + slot_scorer.scores(
                slots[:, start:stop]
            )
        return scores

    def _character_rows(self, features: GapFeatures) -> tuple[Array, Array]:
        """A table of weights, and the rows of it that add up at each position."""
        if self.digest is None or features.digest_rows is None:
            return self.ngrams.rows, self.ngrams.index.find(features.character_keys)
        return self.digest.totals.rows, features.digest_rows[None]

    def _type_numbers(self, types: Array) -> Array:
        """The types that start at each position, as the digits of one number."""
        digits = types.astype(np.int32)
        numbers = digits.copy() if self.type_ngram else np.zeros_like(digits)
        for extra in range(1, self.type_ngram):
            numbers *= _TYPE_BASE
            head = numbers[:-extra]
            head += digits[extra:]
        return numbers

    @lazy
    def _type_rows(self) -> Array:
        """Type n-grams are so few that the sum for each run of types can be worked out beforehand."""
        length = self.type_ngram
        if not length:
            return np.zeros((1, self.ngrams.lanes), np.int32)
        runs = np.indices((len(TYPE_LETTERS),) * length, np.uint32).reshape(length, -1).T.ravel()
        return self.ngrams.total(type_hasher(runs).ngrams(length)[:, ::length]).astype(np.int32)

    @lazy
    def _slot_scorers(self) -> dict[int, _SlotScorer]:
        return {}


class _SlotScorer:
    """Packs as many dictionary slots into a byte as fit, so that they cost one look-up."""

    def __init__(self, weights: Array, bits: int, bias: int) -> None:
        self._bias, self._bits, self._together = bias, bits, 8 // max(1, bits)
        places = np.arange(len(weights))[:, None] % self._together * bits
        by_byte = np.take_along_axis(weights, np.arange(256) >> places & (1 << bits) - 1, axis=1)
        self._sums = np.add.reduceat(by_byte, np.arange(0, len(weights), self._together), dtype=np.int32)
        self._starts = np.arange(len(self._sums))[:, None] * 256

    def scores(self, slots: Array) -> Array:
        packed = slots[:: self._together].copy()
        for place in range(1, self._together):
            later = slots[place :: self._together]
            packed[: len(later)] += later * np.uint8(1 << place * self._bits)
        return np.add.reduce(self._sums.take(packed + self._starts), 0, np.int32, initial=self._bias)


def _diagonal_sums(rows: Array, lanes: int, size: int) -> Array:
    """For each p below `size`, the sum of `rows[p + lane, lane]` over the first so many lanes."""
    step = rows.strides[0]
    return np.einsum("lp->p", np.ndarray((lanes, size), rows.dtype, rows, 0, (step + rows.itemsize, step)))


def _dictionary_slots(short_masks: Array, long: Matches, vocabulary: Vocabulary, longest: int) -> Array:
    size, (starts, lengths, words) = short_masks.shape[1], long
    slots = np.zeros((3 * longest, size), np.uint8)
    for length, masks in enumerate(short_masks, 1):
        first_slot = 3 * (min(length, longest) - 1)
        for step, edge in enumerate([LEFT_EDGE, *[INSIDE] * (length - 1), RIGHT_EDGE]):
            row = slots[first_slot + edge, step:]
            row |= masks[: len(row)]
    if len(starts):
        steps, matches, _ = ranges(ZERO, lengths + ONE)
        own_lengths = lengths.take(matches)
        edges = np.sign(steps) + steps // own_lengths  # From LEFT_EDGE through INSIDE to RIGHT_EDGE.
        places = (np.minimum(own_lengths, longest) * 3 + edges - 3) * size + starts.take(matches) + steps
        np.bitwise_or.at(slots.ravel(), places, vocabulary.dictionaries.take(words.take(matches)))
    return slots
