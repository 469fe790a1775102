"""Lets the segmenter make one look-up at each position, in place of seven."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kywsd.engine.hashing import MISSING, KeyIndex, SpanHasher
from kywsd.engine.vocabulary import SHORT, Matches, Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.text.arrays import Array, bounds_of, narrowest
from kywsd.text.caching import gather


@dataclass(frozen=True, eq=False)
class Digest:
    """For each n-gram that a segmenter or vocabulary lists, all that they say of it and of its beginnings.

    So only the longest at a position matters. It repeats both, and must be dropped when either changes.
    """

    totals: WeightTable
    listings: Array
    """Column n - 1: the dictionaries that list the first n symbols. Last: 1 if longer words start so."""

    @classmethod
    def of(cls, symbols: Array, lengths: Array, ngrams: WeightTable, vocabulary: Vocabulary) -> Digest:
        """From all the words and the character n-grams, laid end to end. No n-gram is longer than SHORT."""
        starts, lengths = bounds_of(lengths)[:-1], np.minimum(lengths, SHORT)
        beginnings = SpanHasher(symbols).ngrams(SHORT).take(starts, 1)
        beginnings *= np.arange(SHORT)[:, None] < lengths
        keys = beginnings[lengths - 1, np.arange(len(lengths))]
        index, masks = KeyIndex.of(keys), vocabulary.dictionaries.take(vocabulary.index.find(beginnings))
        listings = np.vstack((masks, vocabulary.prefixes.find(beginnings[-1]) != MISSING)).T
        totals = WeightTable(index, index.spread(keys, narrowest(ngrams.total(beginnings))))
        return cls(totals, index.spread(keys, listings))

    def longest(self, ngrams: Array) -> Array:
        """Each position's row, given `hasher.ngrams(SHORT)`."""
        index, keys = self.totals.index, ngrams[-1]
        index.prefetch(len(keys))
        rows = index.places(keys)
        unlisted = (index.keys.take(rows) != keys).nonzero()[0]
        for shorter in ngrams[-2::-1]:
            keys = shorter.take(unlisted)
            rows[unlisted] = tried = index.places(keys)
            unlisted = unlisted.compress(index.keys.take(tried) != keys)
        rows[unlisted] = MISSING
        return rows

    def words(
        self, rows: Array, ngrams: Array, hasher: SpanHasher, vocabulary: Vocabulary
    ) -> tuple[Array, Matches]:
        """The dictionaries of the short words at each position, and every occurrence of a longer one."""
        listings = gather(self.listings, rows).T.copy()
        starts = listings[-1].view(bool).nonzero()[0]
        prefixes = vocabulary.prefixes.find(ngrams[-1].take(starts))
        return listings[:-1], vocabulary.longer_words(hasher, starts, prefixes)
