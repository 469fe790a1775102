"""Words that users have listed, which stay whole whatever the classifier makes of their insides."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.vocabulary import SHORT, Matches, Vocabulary
from kywsd.text.arrays import Array
from kywsd.text.strings import StringPool


@dataclass(frozen=True, eq=False)
class KeptWords:
    vocabulary: Vocabulary
    tags: list[StringPool] = field(default_factory=list)
    """For each level, the tag of each row of the vocabulary; empty for none."""

    def find(self, hasher: SpanHasher, can_start: Array, can_join: Array) -> Matches:
        """Occurrences that do not overlap, leftmost first and then longest.

        Each starts and ends at a gap that `can_start` a word, and has only gaps that it `can_join` inside.
        """
        rows, long = self.vocabulary.occurrences(hasher, hasher.ngrams(SHORT))
        extra, starts = rows.nonzero()
        short = starts, extra + 1, rows[extra, starts]
        starts, lengths, words = (np.concatenate(pair) for pair in zip(short, long, strict=True))
        ends, barriers = starts + lengths, (~can_join).cumsum()
        fits = can_start.take(starts) & can_start.take(ends, mode="clip")
        fits &= barriers.take(starts) == barriers.take(ends - 1, mode="clip")
        order = np.lexsort((-lengths, starts))
        order = order[fits.take(order)]
        kept, free_from = [], 0
        for match, start, end in zip(
            order.tolist(), starts[order].tolist(), ends[order].tolist(), strict=True
        ):
            if start >= free_from:
                kept.append(match)
                free_from = end
        return Matches(starts[kept], lengths[kept], words[kept])
