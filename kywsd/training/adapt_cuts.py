"""Corrects wrong cuts, through the n-grams that straddle them. Text without those keeps its scores."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.cutting import Cutting
from kywsd.engine.hashing import scramble
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.model import Model
from kywsd.engine.segmenter import Segmenter
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Annotation
from kywsd.text.arrays import Array, bounds_of
from kywsd.training.adapt_labels import analyses, nats
from kywsd.training.adapt_weights import Correction, occurrences
from kywsd.training.online import Examples, Schedule
from kywsd.training.online_examples import labelled_gaps

_SCHEDULE = Schedule(rate=0.3, epochs=6, batch=64)
_LONGER_IS_RARER = 8.0


def with_cuts(model: Model, lines: Sequence[Annotation]) -> Model:
    if model.segmenter is None or not lines:
        return model
    segmenter, model = model.segmenter, _without_contradicted_words(model, lines)
    places = _straddling(segmenter)
    ngrams, log_odds, is_cut = map(
        np.concatenate,
        zip(*(_marked_gaps(analysis, places) for analysis in analyses(model, lines)), strict=True),
    )
    wrong = (log_odds > 0) != is_cut
    if not wrong.any() or not places:
        return model
    lengths, lanes = np.array([segmenter.ngram_places()[place][1:] for place in places]).T
    keys = ngrams + scramble(lanes + 1)
    # The gaps that are right matter only where they share an n-gram with a wrong one.
    keys *= occurrences(keys, keys[wrong]) > 0
    kept = keys.any(axis=1)
    ngrams, keys, log_odds, is_cut, size = ngrams[kept], keys[kept], log_odds[kept], is_cut[kept], kept.sum()
    ones = np.ones(size, np.intp)
    examples = Examples(
        weights=ones.astype(np.float32),
        block_counts=ones,
        candidate_counts=2 * ones,
        keys=keys,
        cells=np.tile([[0], [-1]], (size, 1)),
        offsets=np.stack((log_odds, np.zeros(size)), 1).ravel(),
        right=np.stack((is_cut, ~is_cut), 1).ravel(),
    )
    rarities = (keys != 0) * _LONGER_IS_RARER**lengths / occurrences(keys, keys).clip(1)
    correction = Correction(examples, 1, _SCHEDULE, ones * segmenter.scale * nats(model))
    correction.repair(rarities)
    found, firsts = np.unique(correction.rows, return_index=True)
    rows = np.zeros((len(found), segmenter.ngrams.lanes), np.int32)
    rows[np.arange(len(found)), lanes.take(firsts % len(places))] = correction.weights[found, 0]
    return replace(
        model, segmenter=replace(segmenter, ngrams=segmenter.ngrams.plus(ngrams.take(firsts), rows))
    )


def _straddling(segmenter: Segmenter) -> list[int]:
    """Which of a gap's n-grams cross it; or, in a model with none such, touch it."""
    reach = 0 if segmenter.char_ngram > 1 else 1
    return [
        place
        for place, (kind, length, lane) in enumerate(segmenter.ngram_places())
        if kind == "char" and -length - reach < lane - segmenter.window < reach
    ]


def _wanted(analysis: Analysis) -> Array:
    """What the labels say of each gap, but for the cuts after stems, which the segmenter does not make."""
    wanted, gaps = np.zeros_like(analysis.cutting.fixed), labelled_gaps(analysis.cutting)
    wanted[gaps] = np.where(analysis.words.cuts.take(gaps), CUT, JOIN)
    return wanted


def _marked_gaps(analysis: Analysis, places: list[int]) -> tuple[Array, Array, Array]:
    """Of those that are left to the classifier: n-grams' keys, log odds, and whether each is a cut."""
    model, wanted = analysis.model, _wanted(analysis)
    assert model.segmenter is not None
    unaided = Cutting(model, analysis.encoded._replace(gaps=None))
    gaps = np.flatnonzero((wanted != UNKNOWN) & (unaided.fixed == UNKNOWN))
    keys, _ = model.segmenter.ngram_keys(unaided.features, gaps)
    return keys[places].T, unaided.log_odds.take(gaps) * nats(model), wanted.take(gaps) == CUT


def _without_contradicted_words(model: Model, lines: Sequence[Annotation]) -> Model:
    """A word that would be kept whole where the labels cut otherwise is left to the classifier."""
    while model.learnt_words is not None:
        vocabulary, contradicted = model.learnt_words.vocabulary, []
        for analysis in analyses(model, lines):
            wanted, matches = (
                _wanted(analysis),
                Cutting(model, analysis.encoded._replace(gaps=None)).learnt_matches,
            )
            assert matches is not None
            starts, ends, cuts = matches.starts, matches.starts + matches.lengths, bounds_of(wanted == CUT)
            clash = (wanted[starts] == JOIN) | (wanted[ends] == JOIN) | (cuts[ends] > cuts[starts + 1])
            contradicted += matches.words[clash].tolist()
        if not contradicted:
            break
        keys = vocabulary.index.keys.copy()
        keys[contradicted] = 0
        vocabulary = replace(vocabulary, index=replace(vocabulary.index, keys=keys))
        model = replace(model, learnt_words=KeptWords(vocabulary))
    return model
