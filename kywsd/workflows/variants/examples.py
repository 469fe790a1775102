"""Raw text as labelled examples: read once to count its words, and again to sample each spelling."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kywsd.tagger.streaming import in_batches
from kywsd.text.arrays import Array, bounds_of
from kywsd.workflows.variants.contexts import Finder
from kywsd.workflows.variants.lexemes import LexemeReader, pieces

FOLDS = 10
MOST_EXAMPLES = 2000
"""Of one spelling. More add little, and would not fit in memory."""
_LEAST_DOCUMENTS = 2 * FOLDS
_BATCH_CHARACTERS = 40_000

Advance = Callable[[int], object]


class Corpus(NamedTuple):
    lines: list[str]
    folds: Array
    """For each line."""
    documents: int

    @classmethod
    def of(cls, lines: Iterable[str]) -> Corpus:
        """A blank line ends a document. A line that comes again is dropped, or it would test itself."""
        documents: dict[str, int] = {}
        document = last_size = 0
        for line in (line.strip() for text in lines for line in text.removesuffix("\n").split("\n")):
            if line:
                for _, piece in pieces(line):
                    documents.setdefault(piece, document)
            elif len(documents) > last_size:
                document, last_size = document + 1, len(documents)
        numbers, count = np.array(list(documents.values()), np.intp), document + (len(documents) > last_size)
        if count < _LEAST_DOCUMENTS:
            numbers = np.arange(len(numbers)) * _LEAST_DOCUMENTS // max(len(numbers), 1)
        return cls(list(documents), (numbers % FOLDS).astype(np.int8), count)

    def batches(self, advance: Advance) -> Iterator[tuple[int, list[str]]]:
        """With the number of each one's first line."""
        first = 0
        for batch in in_batches(self.lines, _BATCH_CHARACTERS):
            yield first, batch
            first += len(batch)
            advance(len(batch))


def count_lexemes(corpus: Corpus, reader: LexemeReader, advance: Advance) -> list[int]:
    counts = np.zeros(len(reader.lexemes), np.intp)
    for _, batch in corpus.batches(advance):
        new = np.bincount(reader.read(batch)[1], minlength=len(reader.lexemes))
        new[: len(counts)] += counts
        counts = new
    return list(counts.tolist())


class Examples(NamedTuple):
    counts: Array
    """How often the text has each spelling."""
    bounds: Array
    """Of each spelling's examples, which are spread evenly over the text."""
    keys: Array
    """Shape (examples, templates)."""
    lines: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, corpus: Corpus, finder: Finder, lexeme_counts: list[int], advance: Advance) -> Examples:
        counts = np.zeros(sum(len(group.spellings) for group in finder.groups), np.intp)
        for (_, matched), count in zip(finder.matches(), lexeme_counts, strict=True):
            for spelling in matched:
                counts[spelling] += count
        sizes, seen = np.minimum(counts, MOST_EXAMPLES), np.zeros_like(counts)
        bounds, width = bounds_of(sizes), len(finder.templates)
        keys, places = np.zeros((bounds[-1], width), np.uint32), np.zeros((3, bounds[-1]), np.int32)
        for first, batch in corpus.batches(advance):
            found = finder.find(batch)
            order = np.argsort(found.spellings, kind="stable")
            spellings = found.spellings.take(order)
            ranks = seen.take(spellings) + np.arange(len(order)) - spellings.searchsorted(spellings)
            seen += np.bincount(spellings, minlength=len(seen))
            slots, remainders = np.divmod(ranks * sizes.take(spellings), counts.take(spellings))
            is_kept = remainders < sizes.take(spellings)
            chosen, slots = order[is_kept], (slots + bounds.take(spellings))[is_kept]
            keys[slots] = found.keys(chosen).T
            places[:, slots] = found.lines[chosen] + first, found.starts[chosen], found.ends[chosen]
        return cls(counts, bounds, keys, *places)
