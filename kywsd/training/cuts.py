"""Trains the segmenter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.segmenter import GapFeatures, Segmenter
from kywsd.engine.weights import WeightTable
from kywsd.errors import InputError
from kywsd.text.annotation import CUT
from kywsd.text.arrays import Array, narrowest
from kywsd.training.online_examples import labelled_gaps
from kywsd.training.problem import BIAS, FIRST_FEATURE
from kywsd.training.settings import Settings
from kywsd.training.solver import easy_margin, on_hard_examples, solve

_STEPS, _LEAST_STEPS = 1000, 3
"""The largest weight is so many steps; an n-gram's weight of fewer than the least is dropped."""
_FEW_GAPS = 400_000
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1


class Excerpts(NamedTuple):
    """The first lines of a corpus may be mere windows, from feature files: gaps first, then words."""

    slots: Array
    """Shape (dictionary slots, gaps): as the whole sentence had them, since a window cuts long words off."""
    lines: int


class GapExamples(NamedTuple):
    features: GapFeatures
    gaps: Array
    is_cut: Array

    @classmethod
    def of(cls, cutting: Cutting, excerpts: Excerpts) -> GapExamples:
        features, gaps = cutting.features, labelled_gaps(cutting)
        lines = cutting.encoded.line_ends.searchsorted(gaps)
        is_window = lines < excerpts.slots.shape[1]
        features.dictionary_slots[:, gaps[is_window]] = excerpts.slots[:, lines[is_window]]
        gaps = gaps[is_window | (lines >= excerpts.lines)]
        return cls(features, gaps, cutting.fixed.take(gaps) == CUT)


def untrained_segmenter(settings: Settings, has_dictionaries: bool) -> Segmenter:
    ngrams = WeightTable.empty(Segmenter.lanes_for(max(settings.charw, settings.typew)))
    dictionary_weights = np.zeros((3 * settings.dictn * has_dictionaries, 256), np.int8)
    windows = settings.charw, settings.charn, settings.typew, settings.typen
    return Segmenter(*windows, ngrams, dictionary_weights, bias=0, scale=1.0)


def train_segmenter(
    untrained: Segmenter, examples: GapExamples, settings: Settings, advance: Callable[[int], object]
) -> Segmenter:
    features, gaps, is_cut = examples
    if is_cut.all() or not is_cut.any():
        found = "no annotated gap" if not len(gaps) else "only cuts" if is_cut.all() else "no cuts"
        raise InputError(
            f"the corpora have {found} between characters, so there is no telling where words end; "
            "check their format and delimiters, or train without cuts (-nows)"
        )

    def fit(chosen: Array) -> Segmenter:
        segmenter = _fit(untrained, GapExamples(features, gaps[chosen], is_cut[chosen]), settings)
        advance(1)
        return segmenter

    def are_hard(segmenter: Segmenter, others: Array) -> Array:
        scores = segmenter.score(features).take(gaps[others]) * segmenter.scale
        hard: Array = np.where(is_cut[others], scores, -scores) < easy_margin(settings, 2)
        return hard

    return on_hard_examples(is_cut, fit, are_hard, _FEW_GAPS)


def _fit(untrained: Segmenter, examples: GapExamples, settings: Settings) -> Segmenter:
    features, gaps, is_cut = examples
    keys, lanes = untrained.ngram_keys(features, gaps)
    slots = features.dictionary_slots[:, gaps]
    used = np.argwhere(_BITS[np.bitwise_or.reduce(slots, axis=1)]).tolist()
    numbers = np.empty((len(used) + len(keys), len(gaps)), np.int32)
    for place, (slot, dictionary) in enumerate(used):
        numbers[place] = (slots[slot] >> dictionary & 1) * np.int32(FIRST_FEATURE + place)
    size = first_ngram = FIRST_FEATURE + len(used)
    ngrams = []
    for place in range(len(keys)):
        distinct, inverse = np.unique(keys[place], return_inverse=True)
        numbers[len(used) + place] = inverse + size
        ngrams.append(distinct)
        size += len(distinct)
    del keys
    weights = solve(numbers.T, ~is_cut, size, settings)[:, 0]
    scale = float(np.abs(weights).max()) / _STEPS or 1.0
    steps = np.rint(weights / scale).astype(np.int16)

    by_dictionary = np.zeros((len(slots), 8), np.intp)
    for (slot, dictionary), weight in zip(used, steps[FIRST_FEATURE:first_ngram], strict=True):
        by_dictionary[slot, dictionary] = weight
    kept = np.flatnonzero(np.abs(steps[first_ngram:]) >= _LEAST_STEPS)
    rows = np.zeros((len(kept), untrained.ngrams.lanes), np.int16)
    rows[np.arange(len(kept)), lanes.repeat(list(map(len, ngrams)))[kept]] = steps[first_ngram:][kept]
    return replace(
        untrained,
        ngrams=WeightTable.of(np.concatenate(ngrams)[kept], rows),
        dictionary_weights=narrowest(by_dictionary @ _BITS.T),
        bias=int(steps[BIAS]),
        scale=scale,
    )
