"""The tags and stems that came with the input or from a user dictionary, matched to the words found."""

from __future__ import annotations

from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.morphology import ENDINGS
from kywsd.engine.words import Words
from kywsd.text.annotation import CUT, Tags
from kywsd.text.arrays import Array, numbered, places
from kywsd.text.batch import Batch, TaggedSpans
from kywsd.text.lazy import lazy
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX

_LONGEST_ENDING = 7


class Labels(NamedTuple):
    """The tags given at one level to some spans."""

    numbers: Array
    """For each span, its place in `distinct`."""
    distinct: list[tuple[str, ...]]
    """The first is empty."""


class Given:
    """Tags by span of the batch's text. False if there are none."""

    def __init__(self, batch: Batch, cutting: Cutting) -> None:
        self._sources = [spans for spans in (_user_spans(cutting), batch.tagged_spans) if spans is not None]
        """Where both tag a span, the later counts."""
        self._tags = [(), *chain.from_iterable(spans.distinct for spans in self._sources)]

    def __bool__(self) -> bool:
        return bool(self._sources)

    def by_level(self, starts: Array, ends: Array) -> list[Labels]:
        """The labels of these spans, at as many levels as any of them has."""
        if not self:
            return []
        found, first = np.zeros(len(starts), np.intp), 1
        for spans in self._sources:
            same = places(spans.starts, spans.ends, starts, ends)
            found = np.where(same < 0, found, spans.numbers.take(same) + first)
            first += len(spans.distinct)
        depth = self._depths.take(found).max(initial=0)
        return [Labels(numbers.take(found), distinct) for numbers, distinct in self._levels[:depth]]

    @lazy
    def _depths(self) -> Array:
        return np.fromiter(map(len, self._tags), np.intp)

    @lazy
    def _levels(self) -> list[Labels]:
        return [Labels(*numbered(level)) for level in zip_longest(*self._tags, fillvalue=())]

    def stem_cuts(self, cutting: Cutting, words: Words) -> Array:
        """The given cuts that part a stem from its desinence, where the model sees one word.

        Tags say so where there are any. Otherwise と|し may be one verb or two words, and the scores decide.
        """
        gaps, offsets, vocabulary = cutting.encoded.gaps, cutting.encoded.offsets, words.vocabulary
        if gaps is None or cutting.model.morphology is None:
            return np.zeros(0, np.intp)
        starts, middles, ends = words.starts[:-1], words.starts[1:], words.ends[1:]
        joined = vocabulary.find(words.hasher.spans(starts, ends), ends - starts)
        lengths = np.minimum(ends - middles, _LONGEST_ENDING + 1)
        possible = (vocabulary.attributes[ENDINGS].take(joined) >> (lengths - 1)) & 1
        pairs = np.flatnonzero(possible & (gaps.take(middles) == CUT))
        start, middle, end = offsets.take([starts[pairs], middles[pairs], ends[pairs]])
        votes = self._votes(start, middle, STEM_SUFFIX) + self._votes(middle, end, ENDING_SUFFIX)
        if not votes.all():  # Fully tagged text is never scored.
            votes = np.where(votes, votes, cutting.scores.take(middles[pairs]) <= 0)
        pairs = pairs[votes > 0]
        # A desinence is no stem, so of pairs that follow each other, every other one counts.
        run_starts = np.maximum.accumulate(np.where(np.diff(pairs, prepend=-2) > 1, pairs, 0))
        return middles.take(pairs[(pairs - run_starts) % 2 == 0])

    def _votes(self, starts: Array, ends: Array, suffix: str) -> Array:
        """0 for a span with no part of speech, 1 if that ends in `suffix`, else -2, which outweighs a 1."""
        levels = self.by_level(starts, ends)
        if not levels:
            return np.zeros(len(starts), np.intp)
        votes = [0 if not tags else 1 if tags[0].endswith(suffix) else -2 for tags in levels[0].distinct]
        return np.take(votes, levels[0].numbers)


def _user_spans(cutting: Cutting) -> TaggedSpans | None:
    user_words, matches, offsets = cutting.model.user_words, cutting.user_matches, cutting.encoded.offsets
    if user_words is None or matches is None or not len(matches.words):
        return None
    numbers, rows = numbered(matches.words.tolist())
    tags: list[Tags] = [
        tuple((tag,) if (tag := level[row]) else () for level in user_words.tags) for row in rows
    ]
    starts, ends = offsets.take(matches.starts), offsets.take(matches.starts + matches.lengths)
    return TaggedSpans(starts, ends, numbers, tags)
