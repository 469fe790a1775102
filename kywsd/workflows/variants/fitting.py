"""One group's classifier, and its cross-validation.

Each spelling is fitted against the commonest, which estimates the same log odds as one multinomial model.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kywsd.text.arrays import Array
from kywsd.training.problem import ABSENT, BIAS, FIRST_FEATURE
from kywsd.training.settings import Settings
from kywsd.training.solver import solve

_SETTINGS = Settings(solver=7, cost=0.06, eps=0.5)
_SMOOTHING, _BIAS_SCALE = 1.5, 3.0
_NEVER = 20.0
"""The log odds against a spelling that the training folds lack."""


class Fit(NamedTuple):
    keys: Array
    """Of each feature number."""
    features: Array
    """Shape (examples, templates): feature numbers."""
    weights: Array
    """Shape (feature numbers, spellings). Row BIAS suits the whole text rather than the sample."""
    held_out: Array
    """Shape (examples, spellings): scores from the folds that did not see each example."""


def fit_group(keys: Array, labels: Array, folds: Array, counts: Array) -> Fit:
    """`labels` number the spellings from 0, and `counts` are theirs in the whole text."""
    distinct, inverse, uses = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    recurs = (uses > 1) & (distinct != 0)
    numbers = np.where(recurs, recurs.cumsum() + (FIRST_FEATURE - 1), ABSENT).astype(np.int32)
    features, size = numbers.take(inverse).reshape(keys.shape), int(recurs.sum()) + FIRST_FEATURE
    thinning = np.log(counts.clip(1) / np.bincount(labels, minlength=len(counts)).clip(1))

    def fit(is_used: Array) -> Array:
        weights = np.zeros((size, len(counts)), np.float32)
        for spelling in range(1, len(counts)):
            rows = np.flatnonzero(is_used & ((labels == 0) | (labels == spelling)))
            is_first = labels.take(rows) == 0
            if is_first.all() or not is_first.any():
                weights[BIAS, spelling] = -_NEVER if is_first.all() else _NEVER
            else:
                weights[:, spelling] = _against_first(features[rows], is_first, size)
        weights[BIAS] += thinning - thinning[0]
        return weights

    held_out = np.zeros((len(labels), len(counts)), np.float32)
    for fold in np.unique(folds).tolist():
        weights, is_held = fit(folds != fold), folds == fold
        held_out[is_held] = weights.take(features[is_held].T, axis=0).sum(axis=0) + weights[BIAS]
    all_keys = np.concatenate((np.zeros(FIRST_FEATURE, keys.dtype), distinct[recurs]))
    return Fit(all_keys, features, fit(np.ones(len(labels), bool)), held_out)


def _against_first(features: Array, is_first: Array, size: int) -> Array:
    """Each feature is scaled by its naive Bayes log ratio, so the many that say nothing stay quiet."""
    first, other = (
        np.bincount(features[side].ravel(), minlength=size) / side.sum() + _SMOOTHING / len(side)
        for side in (is_first, ~is_first)
    )
    scales = np.abs(np.log(first / other))
    scales[BIAS] = _BIAS_SCALE
    return solve(features, is_first.astype(np.intp), size, _SETTINGS, scales)[:, 0]


def recalls_of(fit: Fit, labels: Array) -> Array:
    size = fit.weights.shape[1]
    recalls: Array = np.bincount(labels, fit.held_out.argmax(axis=1) == labels, size)
    return recalls / np.bincount(labels, minlength=size).clip(1)
