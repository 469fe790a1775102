"""Scales the sense scores so that a confidence of 0.9 is right nine times in ten."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpora.recipe.senses import Located
from kywsd.engine.level import Level
from kywsd.text.arrays import Array, softmax

_FACTORS = np.arange(0.5, 2, 0.02)


def fit_factors(level: Level, held_out: Sequence[Located]) -> tuple[float, float]:
    """The factors at which mean confidence is accuracy: one for dictionary defaults, one for the rest.

    Fitting by likelihood lets the few mistaken labels make every other answer too timid.
    """
    excesses = np.zeros((2, len(_FACTORS)))
    for words, pos, targets, right_tags, weights, _ in held_out:
        choices = level.choose(words, pos)[targets]
        contested = (np.diff(level.choices.bounds)[choices] > 1) & (weights > 0)
        (items, owners, bounds), scores = level.score(words, pos, targets[contested], choices[contested])
        is_right = (right_tags[contested][owners] == level.choices.tags[items, None]).any(axis=1)
        scorers = level.choices.scorers[choices[contested]]
        nats, kinds = scores * level.choices.scales[scorers][owners], _has_examples(level)[scorers]
        best = np.lexsort((-scores, owners))[bounds[:-1]]
        for place, factor in enumerate(_FACTORS):
            chances = softmax(nats * factor, owners, bounds)
            excesses[:, place] += np.bincount(kinds, chances[best] - is_right[best], 2)
    untrained, trained = _FACTORS[np.abs(excesses).argmin(axis=1)].round(2).tolist()
    return untrained, trained


def calibrated(level: Level, factors: tuple[float, float]) -> Level:
    scales = level.choices.scales * np.array(factors)[_has_examples(level)]
    return replace(level, choices=replace(level.choices, scales=scales))


def _has_examples(level: Level) -> Array:
    return (np.diff(level.choices.block_bounds) > 0).astype(np.intp)
