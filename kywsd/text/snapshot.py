"""Some tokens with everything about them worked out, so that they can be pickled without their model."""

from __future__ import annotations

from functools import partial

import numpy as np

from kywsd.text.strings import StringPool
from kywsd.text.tagged import NO_TAG, Column, ExpressionSpans, Lexicon, Ranking, Tagged


def snapshot(tagged: Tagged, tokens: range, gap_confidences: list[float], spans: ExpressionSpans) -> Tagged:
    """Its text starts with the first token. The last two arguments are those of all of `tagged`."""
    start = int(tagged.starts[tokens.start]) if tokens else 0
    own = tagged.take(np.arange(tokens.start, tokens.stop))
    end, numbers, level = int(own.ends.max(initial=start)), np.arange(len(tokens)), own.lexicon.sense_level
    columns, glosses = list[Column](), list[str | None]()
    for number, column in enumerate(own.columns):
        ranking = column.ranking.top(0)
        used = np.setdiff1d(np.concatenate((column.tags, ranking.tags)), [NO_TAG])
        tags = np.where(column.tags == NO_TAG, NO_TAG, used.searchsorted(column.tags))
        rank = partial(Ranking, *ranking._replace(tags=used.searchsorted(ranking.tags)))
        pool = StringPool.of(map(column.name, used.tolist()))
        columns.append(Column(tags, pool, (), column.sources.copy, rank, column.predicted))
        if number == level:
            glosses = [own.lexicon.gloss(tag) if tag < len(column.pool) else None for tag in used.tolist()]
    entries = [own.entry(token) for token in range(len(tokens))]
    inside = slice(*spans.starts.searchsorted((start, end)))
    headwords = {headword: spans.entry(headword) for headword in spans.headwords[inside].tolist()}
    expressions = spans.starts[inside] - start, spans.ends[inside] - start, spans.headwords[inside]
    return Tagged(
        text=tagged.text[start:end],
        starts=own.starts - start,
        ends=own.ends - start,
        ends_line=own.ends_line,
        known=own.known().copy,
        words=numbers,
        columns=columns,
        lexicon=Lexicon(np.zeros_like(numbers).copy, entries.__getitem__, glosses.__getitem__, level),
        gap_confidences=np.array(gap_confidences[start : end + 1]).copy,
        find_expressions=partial(ExpressionSpans, *expressions, headwords.__getitem__),
    )
