"""One level's classifiers: from keys and tags to weights and candidates, with honest probabilities."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from kywsd.engine.choices import Candidate, Choice
from kywsd.engine.hashing import salt
from kywsd.engine.weights import WeightTable
from kywsd.text.arrays import Array
from kywsd.training.problem import ABSENT, BIAS, FIRST_FEATURE
from kywsd.training.settings import Settings
from kywsd.training.solver import easy_margin, on_hard_examples, scores_of, solve

_STEPS, _LEAST_STEPS = 127, 2
"""A classifier's largest weight is so many steps; a row with none of the least size is dropped."""
_FEW_EXAMPLES = 3000
_SHARPNESSES = np.geomspace(1 / 8, 4, 41)
_TRIAL_EXAMPLES, _TRIAL_BUDGET, _HELD_OUT = 4000, 30_000, 4
"""For calibration: the most examples of one classifier, and of a level; one in so many is held out."""


class Classifier(NamedTuple):
    candidates: tuple[Candidate, ...]
    step: float
    kind: str
    """Classifiers of a kind are calibrated together."""


class Classifiers:
    def __init__(self, level: int, lanes: int, settings: Settings) -> None:
        self.level, self.lanes, self.settings = level, lanes, settings
        self._keys, self._rows = [np.zeros(0, np.uint64)], [np.zeros((0, lanes), np.int8)]
        self._blocks = 0
        self._excesses: dict[str, Array] = {}
        """By kind, for each sharpness: held-out confidences in all, less the number of right answers."""
        self._allowance, self._rate = 0.0, 1.0

    def expect(self, examples: int) -> None:
        """Spread the calibration's budget over so many examples."""
        self._rate = _TRIAL_BUDGET / max(examples, 1)

    def fit(self, keys: Array, tags: Array, is_shared: bool = False) -> Classifier:
        """`keys` has shape (examples, features)."""
        classes, labels = np.unique(tags, return_inverse=True)
        if len(classes) == 1:
            return Classifier((Candidate(int(classes[0])),), 1.0, "")
        distinct, inverse = np.unique(keys.ravel(), return_inverse=True)
        features = (inverse + FIRST_FEATURE).astype(np.int32).reshape(keys.shape)
        features[keys == 0] = ABSENT
        kind = "shared" if is_shared else "pair" if len(classes) == 2 else "several"
        self._allowance += len(labels) * self._rate
        if self.settings.gives_probabilities and (is_shared or self._allowance > 0):
            self._try_sharpnesses(kind, features, labels)
        weights = self._solve(features, labels, len(distinct) + FIRST_FEATURE)
        step = float(np.abs(weights).max()) / _STEPS or 1.0
        steps = np.rint(weights / step).astype(np.int8)
        cells = self._store(distinct, steps[FIRST_FEATURE:])
        candidates = list(map(Candidate, classes.tolist(), steps[BIAS].tolist(), cells))
        commonest_first = np.argsort(-np.bincount(labels), kind="stable").tolist()
        return Classifier(tuple(candidates[label] for label in commonest_first), step, kind)

    def choice(self, classifier: Classifier, allowed: Container[int] | None = None) -> Choice:
        """Call once all are fitted."""
        candidates = tuple(one for one in classifier.candidates if allowed is None or one.tag in allowed)
        if len(candidates) == 1:
            return Choice((Candidate(candidates[0].tag),))
        excesses = self._excesses.get(classifier.kind)
        sharpness = 1.0 if excesses is None else float(_SHARPNESSES[np.abs(excesses).argmin()])
        return Choice(candidates, classifier.step * sharpness)

    def weights(self) -> WeightTable:
        return WeightTable.of(np.concatenate(self._keys), np.concatenate(self._rows))

    def _solve(self, features: Array, labels: Array, size: int) -> Array:
        def are_hard(weights: Array, others: Array) -> Array:
            scores, right = scores_of(weights, features[others]), (np.arange(len(others)), labels[others])
            needed = scores[right] - easy_margin(self.settings, weights.shape[1])
            scores[right] = -np.inf
            hard: Array = scores.max(axis=1) > needed
            return hard

        def fit(chosen: Array) -> Array:
            return solve(features[chosen], labels[chosen], size, self.settings)

        return on_hard_examples(labels, fit, are_hard, _FEW_EXAMPLES)

    def _store(self, keys: Array, steps: Array) -> list[tuple[tuple[int, int], ...]]:
        """Returns each class's cells."""
        cells: list[tuple[tuple[int, int], ...]] = []
        for first in range(0, steps.shape[1], self.lanes):
            block, self._blocks = steps[:, first : first + self.lanes], self._blocks + 1
            block_salt = salt(f"level {self.level} block {self._blocks}")
            kept = (np.abs(block) >= _LEAST_STEPS).any(axis=1)
            rows = np.zeros((kept.sum(), self.lanes), np.int8)
            rows[:, : block.shape[1]] = block[kept]
            self._keys.append(keys[kept] + np.uint64(block_salt))
            self._rows.append(rows)
            cells += [((block_salt, lane),) for lane in range(block.shape[1])]
        return cells

    def _try_sharpnesses(self, kind: str, features: Array, labels: Array) -> None:
        """Fit most of a sample, and see how overconfident each factor on the scores is with the rest."""
        sample = np.arange(0, len(labels), -(-len(labels) // _TRIAL_EXAMPLES))
        self._allowance -= len(sample) * (kind != "shared")
        is_held = np.arange(len(sample)) % _HELD_OUT == _HELD_OUT - 1
        classes, fitted_labels = np.unique(labels[sample[~is_held]], return_inverse=True)
        held = sample[is_held & np.isin(labels[sample], classes)]
        if len(classes) < 2 or not len(held):
            return
        weights = solve(features[sample[~is_held]], fitted_labels, int(features.max()) + 1, self.settings)
        scores = scores_of(weights, features[held])
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) * _SHARPNESSES[:, None, None])
        right = np.count_nonzero(classes[scores.argmax(axis=1)] == labels[held])
        excesses = (1 / odds.sum(axis=2)).sum(axis=1) - right
        # The starting values keep a few examples from moving the factor far from 1.
        self._excesses[kind] = self._excesses.get(kind, 2 * np.log(_SHARPNESSES)) + excesses
