"""Tagged lines as the endpoint gives them, made a column at a time for speed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.model import Model
from kywsd.tagger.expressions import find_expressions
from kywsd.tagger.views import Candidate, Columns, Sentence
from kywsd.text.annotation import Annotation
from kywsd.text.arrays import bounds_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import SOURCES

Json = dict[str, Any]

_DOUBTFUL_PROBABILITY, _DOUBTFUL_MARGIN = 0.7, 0.5


def tagged_lines(model: Model, lines: Sequence[str | Annotation], whole: bool) -> list[Json]:
    """No line holds an LF."""
    tagged = Analysis(model, Batch.of(lines), Options(whole=whole, expressions=find_expressions)).tagged()
    columns, rows = Columns(tagged, {}), []
    tokens = _tokens(columns, _DOUBTFUL_MARGIN if model.margins else _DOUBTFUL_PROBABILITY)
    for before, stop in pairwise([-1, *tagged.ends_line.nonzero()[0].tolist()]):
        origin, own = columns.starts[before + 1], range(before + 1, stop)
        sentence = Sentence(tagged.text[origin : columns.starts[stop]], columns, own, origin)
        expressions = [
            e._asdict() | {"senses": [s._asdict() for s in e.senses]} for e in sentence.expressions
        ]
        rows.append({"text": sentence.text, "tokens": tokens[own.start : stop], "expressions": expressions})
    return rows


def _tokens(columns: Columns, bar: float) -> list[Json]:
    tagged, column = columns.tagged, columns.sense_column
    gaps, starts = tagged.gap_confidences(), tagged.offsets_in_line
    cut_confidences = np.minimum(
        np.minimum.reduceat(gaps, tagged.starts), gaps.take(tagged.ends, mode="clip")
    )
    _, counts, tags, confidences = column.ranking.top(0)
    glosses = {
        tag: columns.gloss(columns.sense_level, tag) for tag in {*tags.tolist(), *column.tags.tolist()}
    }
    senses = {tag: Candidate(column.name(tag), 0).sense for tag in set(tags.tolist())}
    candidates = [
        {"sense": senses[tag], "gloss": glosses[tag], "confidence": confidence}
        for tag, confidence in zip(tags.tolist(), confidences.tolist(), strict=True)
    ]
    entries = list(map(tagged.entry, range(len(starts))))
    fields = {
        "surface": columns.surfaces,
        "start": starts.tolist(),
        "end": (starts + tagged.ends - tagged.starts).tolist(),
        "pos": columns.pos,
        "lemma": [entry.lemma for entry in entries],
        "reading": [entry.reading for entry in entries],
        "sense": columns.senses,
        "gloss": [glosses[tag] for tag in column.tags.tolist()],
        "confidence": columns.confidences,
        "cut_confidence": cut_confidences.tolist(),
        "source": [SOURCES[source] for source in column.sources.tolist()],
        "doubtful": ((cut_confidences < bar) | (counts > 1) & (column.confidences < bar)).tolist(),
        "candidates": [candidates[start:end] for start, end in pairwise(bounds_of(counts).tolist())],
    }
    return [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]
