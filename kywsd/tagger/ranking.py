"""The senses of given spans, whatever part of speech the model would have guessed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.level import Decision
from kywsd.engine.lexicon import Note
from kywsd.engine.model import Model
from kywsd.errors import UsageError
from kywsd.tagger.views import Candidate
from kywsd.text.annotation import Annotation
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_TAG, Ranking

Query = tuple[Annotation, int, int, Sequence[str] | None]
"""A line in which the span is marked as a word; the span; and the senses allowed, if they are limited."""

_UNLIKELY_POS = 1e-3


def rank_spans(model: Model, queries: Sequence[Query]) -> list[list[Candidate]]:
    """Without candidates, the senses are those that tagging chooses among. With them, every POS is tried."""
    if model.sense_level is None:
        raise UsageError("this model has no tags to rank")
    if not queries:
        return []
    level = model.levels[model.sense_level]
    analysis = Analysis(model, Batch.of([line for line, *_ in queries]))
    origins = bounds_of(np.array([len(line.text) + 1 for line, *_ in queries]))[:-1]
    words = analysis.starts.searchsorted(origins + [start for _, start, *_ in queries], "right") - 1
    scores: list[dict[str, float]] = [{} for _ in queries]

    def collect(decision: Decision, weights: Array) -> None:
        starts, counts, tags, confidences = decision.column(model.margins).ranking
        for query in np.flatnonzero(weights).tolist():
            span = slice(starts[words[query]], starts[words[query]] + counts[words[query]])
            for tag, confidence in zip(tags[span].tolist(), confidences[span].tolist(), strict=True):
                scores[query].setdefault(level.tags[tag], confidence * float(weights[query]))

    collect(analysis.decision(model.sense_level), np.ones(len(queries)))
    pos, limited = analysis.pos(model.sense_level), np.array([query[3] is not None for query in queries])
    if pos is not None and level.cases is not None and limited.any():
        ranking = analysis.decision(0).column(model.margins).ranking
        for place in range(1, ranking.counts.take(words).max()):
            tags, weights = _runners_up(ranking, words, place, model.margins)
            other = pos.copy()
            other[words] = np.where(tags == NO_TAG, pos.take(words), tags)
            collect(Decision(level, analysis.words, other), weights * limited)

    def gloss(tag: str) -> str | None:
        return Note.of(level, level.tags.numbers.get(tag, NO_TAG)).gloss or None

    limits = (
        found if q[3] is None else _limited(found, q[3], model.margins)
        for found, q in zip(scores, queries, strict=True)
    )
    return [[Candidate(tag, confidence, gloss(tag)) for tag, confidence in found.items()] for found in limits]


def _runners_up(ranking: Ranking, words: Array, place: int, margins: bool) -> tuple[Array, Array]:
    """Each word's tag at this place, and how much its senses count against those of the first."""
    has_one, firsts = ranking.counts.take(words) > place, ranking.starts.take(words)
    tags = np.where(has_one, ranking.tags.take(firsts + place, mode="clip"), NO_TAG)
    if margins:
        return tags, has_one * _UNLIKELY_POS
    odds = ranking.confidences.take(firsts + place, mode="clip") / ranking.confidences.take(firsts).clip(1e-9)
    return tags, has_one * odds.clip(_UNLIKELY_POS)


def _limited(scores: dict[str, float], allowed: Sequence[str], margins: bool) -> dict[str, float]:
    """Senses that the model never considered come last, in the order given."""
    floor = min([0.0, *scores.values()])
    ranked = sorted(dict.fromkeys(allowed), key=lambda tag: (tag not in scores, -scores.get(tag, floor)))
    if margins:
        return {tag: scores.get(tag, floor) for tag in ranked}
    total = sum(scores.get(tag, 0.0) for tag in ranked)
    return {tag: scores.get(tag, 0.0) / total if total else 1 / len(ranked) for tag in ranked}
