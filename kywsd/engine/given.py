"""The tags and stems that came with the input or from a user dictionary, matched to the words found."""

from __future__ import annotations

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.morphology import ENDINGS
from kywsd.engine.words import Words
from kywsd.text.annotation import CUT, Tags
from kywsd.text.arrays import Array
from kywsd.text.batch import Batch
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX

_LONGEST_ENDING = 7


class Given:
    """Tags by span of the batch's text."""

    def __init__(self, batch: Batch, cutting: Cutting) -> None:
        self.tags: dict[tuple[int, int], Tags] = {}
        user_words, matches = cutting.model.user_words, cutting.user_matches
        if user_words is not None and matches is not None:
            offsets = cutting.encoded.offsets
            starts, ends = offsets.take(matches.starts), offsets.take(matches.starts + matches.lengths)
            rows = matches.words.tolist()
            tags = {row: tuple((p[row],) if p[row] else () for p in user_words.tags) for row in set(rows)}
            self.tags = dict(zip(_spans(starts, ends), map(tags.__getitem__, rows), strict=True))
        if batch.word_tags:
            self.tags.update(zip(_spans(batch.word_starts, batch.word_ends), batch.word_tags, strict=True))

    def by_level(self, starts: Array, ends: Array) -> list[dict[int, tuple[str, ...]]]:
        """For each level, the tags given for those of these spans that have any, by the span's number."""
        if not self.tags:
            return []
        found = [(n, tags) for n, tags in enumerate(map(self.tags.get, _spans(starts, ends))) if tags]
        depth = max((len(tags) for _, tags in found), default=0)
        return [{n: tags[d] for n, tags in found if d < len(tags) and tags[d]} for d in range(depth)]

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
        edges = offsets.take([starts[pairs], middles[pairs], ends[pairs]]).T.tolist()
        cuts, last_pair = [], -2
        for pair, (start, middle, end) in zip(pairs.tolist(), edges, strict=True):
            stem, ending = self._pos(start, middle), self._pos(middle, end)
            if stem or ending:
                is_one = (not stem or stem.endswith(STEM_SUFFIX)) and (
                    not ending or ending.endswith(ENDING_SUFFIX)
                )
            else:
                is_one = cutting.scores[middles[pair]] <= 0
            if is_one and pair > last_pair + 1:
                cuts.append(middles[pair])
                last_pair = pair
        return np.array(cuts, np.intp)

    def _pos(self, start: int, end: int) -> str:
        tags = self.tags.get((start, end))
        return tags[0][0] if tags and tags[0] else ""


def _spans(starts: Array, ends: Array) -> zip[tuple[int, int]]:
    return zip(starts.tolist(), ends.tolist(), strict=True)
