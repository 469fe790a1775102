"""LIBLINEAR, for binary features."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import TypeVar

import numpy as np

from kywsd.errors import KywsdError
from kywsd.text.arrays import Array
from kywsd.training.problem import BIAS, Problem
from kywsd.training.settings import Settings

_MOST_WEIGHTS = 1 << 28
_CRAMMER_SINGER = 4
_SHARES = (16, 4, 1)
"""Each round of `on_hard_examples` looks at one example in so many."""
_SOLVING = threading.Lock()
"""The solvers share the C library's random numbers."""

Fitted = TypeVar("Fitted")


@cache
def liblinear() -> ModuleType:
    try:
        import tqdm  # noqa: F401
        from liblinear import liblinear as bindings
    except ImportError as error:
        advice = 'run pip install ".[train]" in a checkout of kywsd'
        raise KywsdError(f"training needs the train extra, and {error.name} is missing; {advice}") from None
    module: ModuleType = bindings
    return module


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if os.name == "nt" else None)


def solve(
    features: Array, labels: Array, size: int, settings: Settings, scales: Array | None = None
) -> Array:
    """Weights of shape (size, classes), by feature number. With two classes, the second's are all 0.

    `features` has shape (examples, any) and holds numbers below `size`. Every label from 0 up must occur.
    A feature with a larger one of `scales` is regularised less.
    """
    classes = int(labels.max()) + 1
    if size * classes > _MOST_WEIGHTS:
        raise KywsdError(
            f"one classifier would have {classes:,} tags and {size:,} features, which is too large; "
            "use -global only for a level with few tags"
        )
    problem = Problem(features, size, settings, np.dtype(liblinear().feature_node), scales)
    weights = _run(problem, labels, classes, settings)
    if not np.isfinite(weights).all():
        raise KywsdError(f"the solver did not converge with -cost {settings.chosen_cost}; try one nearer 1")
    return problem.by_feature(weights - weights[:, 1:] if classes == 2 else weights)


def _run(problem: Problem, labels: Array, classes: int, settings: Settings) -> Array:
    bindings, values = liblinear(), labels.astype(np.float64)
    # The bindings would fill these in with a Python loop over the examples.
    data = bindings.problem([], [])
    data.l, data.n = len(labels), problem.size - 1
    data.y, data.x = values.ctypes.data_as(type(data.y)), problem.pointers.ctypes.data_as(type(data.x))
    tolerance = f" -e {settings.eps}" if settings.eps else ""
    with _SOLVING:
        parameters = bindings.parameter(f"-q -s {settings.solver} -c {settings.chosen_cost}{tolerance}")
        _c_library().srand(1)
        model = bindings.toPyModel(bindings.liblinear.train(data, parameters))
    width = 1 if classes == 2 and settings.solver != _CRAMMER_SINGER else classes
    weights = np.zeros((problem.size, classes), np.float32)
    found = np.frombuffer(ctypes.string_at(model.w, data.n * width * 8)).reshape(-1, width)
    weights[1:, model.get_labels()[:width]] = found
    return weights


def scores_of(weights: Array, features: Array) -> Array:
    """Shape (examples, classes)."""
    scores: Array = np.tile(weights[BIAS], (len(features), 1))
    for column in features.T:
        scores += weights.take(column, axis=0)
    return scores


def easy_margin(settings: Settings, classes: int) -> float:
    """An example whose right class leads by this much hardly moves the weights."""
    one_against_rest = classes > 2 and settings.solver != _CRAMMER_SINGER
    return (5.0 if settings.gives_probabilities else 1.2) * (2 if one_against_rest else 1)


def on_hard_examples(
    labels: Array, fit: Callable[[Array], Fitted], are_hard: Callable[[Fitted, Array], Array], few: int
) -> Fitted:
    """Fit a sample, then add the examples that each fit finds hard. In a large corpus most never are.

    `fit` and `are_hard` take numbers of examples. Up to `few` examples are simply all fitted.
    """
    if len(labels) <= few:
        return fit(np.arange(len(labels)))
    chosen = np.zeros(len(labels), bool)
    chosen[:: _SHARES[0]] = chosen[np.unique(labels, return_index=True)[1]] = True
    fitted = fit(np.flatnonzero(chosen))
    for share in _SHARES[1:]:
        others = np.flatnonzero(~chosen[::share]) * share
        hard = others[are_hard(fitted, others)]
        if len(hard):
            chosen[hard] = True
            fitted = fit(np.flatnonzero(chosen))
    return fitted
