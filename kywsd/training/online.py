"""Multinomial logistic regression by AdaGrad, on top of scores that stay as they are.

LIBLINEAR has no such offsets, no example weights and no weights shared between candidate lists. Adaptation
needs the first, and the bundled model all three. This needs only NumPy.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from kywsd.engine.hashing import MISSING, KeyIndex
from kywsd.text.arrays import Array, bounds_of, rows_of, softmax

_NEGLIGIBLE_GRADIENT = 1e-3


class Examples(NamedTuple):
    """Each example has some blocks of weights and some candidates, as in `engine.choices`."""

    weights: Array
    block_counts: Array
    candidate_counts: Array
    keys: Array
    """Shape (blocks, features). Key 0 is no feature."""
    cells: Array
    """Shape (candidates, cells): block in the example * width + lane, or -1."""
    offsets: Array
    """Each candidate's fixed score, in nats."""
    right: Array
    """Whether each candidate is a right answer. Every example has one or more."""

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, examples: Array) -> Examples:
        blocks = rows_of(bounds_of(self.block_counts), examples).items
        candidates = rows_of(bounds_of(self.candidate_counts), examples).items
        rows = [examples] * 3 + [blocks] + [candidates] * 3
        return Examples._make(column.take(kept, axis=0) for column, kept in zip(self, rows, strict=True))


class Schedule(NamedTuple):
    rate: float = 0.2
    epochs: int = 6
    batch: int = 256
    damping: float = 1.0
    """AdaGrad's starting sum. The larger it is, the less a rare feature is trusted."""
    dropout: float = 0.0
    least_count: int = 1
    """A key that occurs less often gets no weights."""
    most_rows: int | None = None
    """If more keys than this get weights, the most useful are kept and trained afresh."""


class Term(Protocol):
    """A further part of the candidates' scores, with parameters of its own that are learnt alongside."""

    def reset(self) -> None: ...
    def scores(self, step: Step) -> Array: ...
    def update(self, step: Step, errors: Array) -> None: ...
    def add_to_average(self, share: float) -> None: ...


def learn(
    examples: Examples,
    lanes: int,
    schedule: Schedule,
    feature_lanes: Array | None = None,
    term: Term | None = None,
) -> tuple[Array, Array]:
    """Keys, and a row of `lanes` weights in nats for each. The same examples give the same weights.

    With `feature_lanes`, blocks are one lane wide, and each feature uses only its own lane of its key's row.
    """
    index = KeyIndex.of(_frequent(examples.keys, schedule.least_count))
    weights, usefulness = _descend(examples, index, lanes, schedule, feature_lanes, term)
    if schedule.most_rows is not None and np.count_nonzero(usefulness) > schedule.most_rows:
        index = KeyIndex.of(index.keys[np.argsort(-usefulness, kind="stable")[: schedule.most_rows]])
        weights, _ = _descend(examples, index, lanes, schedule, feature_lanes, term)
    used = index.used_rows()
    return index.keys[used], weights[used]


def _frequent(keys: Array, least_count: int) -> Array:
    if least_count == 1:
        return keys
    ordered = np.sort(keys, axis=None)
    recurs = ordered[least_count - 1 :] == ordered[: 1 - least_count]
    recurs[1:] &= ordered[1 : len(recurs)] != ordered[: len(recurs) - 1]
    return ordered[: len(recurs)][recurs]


class Step(NamedTuple):
    """A minibatch, laid out once for all epochs."""

    rows: Array
    cells: Array
    owners: Array
    bounds: Array
    offsets: Array
    right: Array
    weights: Array
    examples: Array
    candidates: Array

    def errors(self, scores: Array) -> Array:
        """The loss's gradient by each score. With several right answers, their total probability counts."""
        chances = softmax(scores, self.owners, self.bounds)
        return (
            chances - softmax(np.where(self.right, scores, -1e9), self.owners, self.bounds)
        ) * self.weights


def _steps(
    examples: Examples, index: KeyIndex, lanes: int, size: int, feature_lanes: Array | None
) -> list[Step]:
    block_bounds, candidate_bounds = bounds_of(examples.block_counts), bounds_of(examples.candidate_counts)
    order, steps = np.random.default_rng(0).permutation(len(examples.weights)), []
    width = lanes if feature_lanes is None else 1
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        blocks, (candidates, owners, bounds) = (
            rows_of(block_bounds, chosen),
            rows_of(candidate_bounds, chosen),
        )
        rows = index.find(examples.keys.take(blocks.items, axis=0))
        if feature_lanes is not None:
            rows = np.where(rows, rows * lanes + feature_lanes, MISSING)
        cells = examples.cells[candidates].T
        cells = np.where(cells < 0, len(rows) * width, cells + blocks.bounds.take(owners) * width)
        per_candidate = (
            examples.offsets[candidates],
            examples.right[candidates],
            examples.weights[chosen][owners],
        )
        steps.append(
            Step(
                np.ascontiguousarray(rows.T, np.int32),
                cells,
                owners,
                bounds,
                *per_candidate,
                chosen,
                candidates,
            )
        )
    return steps


def _descend(
    examples: Examples,
    index: KeyIndex,
    lanes: int,
    schedule: Schedule,
    feature_lanes: Array | None,
    term: Term | None,
) -> tuple[Array, Array]:
    """The weights, averaged over the later epochs, and roughly how much loss each row saves."""
    steps = _steps(examples, index, lanes, schedule.batch, feature_lanes)
    width = lanes if feature_lanes is None else 1
    weights = np.zeros((len(index) * lanes // width, width), np.float32)
    squares = np.full(len(weights), schedule.damping, np.float32)
    average, averaged = np.zeros_like(weights), (schedule.epochs + 1) // 2
    random = np.random.default_rng(1)
    if term:
        term.reset()
    for epoch in range(schedule.epochs):
        for number in random.permutation(len(steps)).tolist():
            step = steps[number]
            rows = step.rows
            if schedule.dropout:
                rows = rows * (
                    random.integers(256, size=rows.shape, dtype=np.uint8) >= 256 * schedule.dropout
                )
            sums = weights.take(rows, axis=0).sum(axis=0) / (1 - schedule.dropout)
            scores = step.offsets + np.append(sums, 0).take(step.cells).sum(axis=0)
            errors = step.errors(scores + term.scores(step) if term else scores)
            by_cell = np.bincount(step.cells.ravel(), np.tile(errors, len(step.cells)), sums.size + 1)
            _update(
                weights, squares, rows, by_cell[:-1].astype(np.float32).reshape(sums.shape), schedule.rate
            )
            if term:
                term.update(step, errors)
        if epoch >= schedule.epochs - averaged:
            average += weights / averaged
            if term:
                term.add_to_average(1 / averaged)
    usefulness = (average**2).sum(axis=1) * (squares - schedule.damping).clip(0) ** 0.5
    return average.reshape(-1, lanes), usefulness.reshape(len(index), -1).sum(axis=1)


def _update(weights: Array, squares: Array, rows: Array, gradients: Array, rate: float) -> None:
    sizes = (gradients**2).sum(axis=1)
    active = (sizes > _NEGLIGIBLE_GRADIENT**2).nonzero()[0]
    rows = rows.take(active, axis=1).astype(np.intp)
    np.add.at(squares, rows.ravel(), np.tile(sizes.take(active), len(rows)))
    rates = np.float32(-rate) / np.sqrt(squares.take(rows))
    places, flat = rows.ravel() * weights.shape[1], weights.reshape(-1)
    for lane, lane_gradients in enumerate(gradients.take(active, axis=0).T):
        np.add.at(flat[lane:], places, (rates * lane_gradients).ravel())
    weights[MISSING] = 0
