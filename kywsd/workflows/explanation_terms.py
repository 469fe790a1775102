"""A score taken apart: one term for each feature, found with the very keys that tagging uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.choices import Choice
from kywsd.engine.cutting import Cutting
from kywsd.text.arrays import Array
from kywsd.workflows.explanation_names import dictionary_name, ngram_names, tag_feature_names

PRIOR = "prior"
"""The term that no context gives: the classifier's bias, and what the dictionary says."""


class Feature(NamedTuple):
    name: str
    weights: tuple[float, ...]
    """What it adds to each candidate's score."""

    @property
    def alphas(self) -> tuple[float, ...]:
        """Normalised α: the probability of each candidate, given this feature alone."""
        odds = np.exp(np.array(self.weights) - max(self.weights))
        return tuple((odds / odds.sum()).tolist())


def tag_terms(analysis: Analysis, number: int, targets: Array) -> Iterator[tuple[Choice, list[Feature]]]:
    """For each of some words, its choice at a level and every term, by candidate in the model's order."""
    level = analysis.model.levels[number]
    values = level.features.values(analysis.words, analysis.pos(number), targets)
    keys, contexts = level.features.keys_of(values), values[level.features.extra_rows]
    choices = level.choices.unpacked(analysis.decision(number).choices.take(targets))
    for target, choice, own_keys, context, names in zip(
        targets, choices, keys.T, contexts.T, tag_feature_names(analysis, number, targets), strict=True
    ):
        weights = np.zeros((len(choice.candidates), 1 + len(names)))
        for row, candidate in zip(weights, choice.candidates, strict=True):
            row[0] = candidate.prior
            for salt, lane in candidate.cells:
                salts = level.salts_at(analysis.words, target[None], np.array([salt], np.uint64))
                row[1 : 1 + len(keys)] += level.weights.gather(own_keys + salts)[:, lane]
        if level.vectors is not None and len(choice.candidates) > 1:
            tags = np.array([candidate.tag for candidate in choice.candidates])
            weights[:, 1 + len(keys) :] = level.vectors.terms(context, tags)
        yield choice, _features([PRIOR, *names], weights.T * choice.scale)


def cut_terms(cutting: Cutting, gap: int) -> list[Feature]:
    """For the gap before a position. The candidates are a cut, and a join, whose score is always 0."""
    segmenter, features = cutting.model.segmenter, cutting.features
    assert segmenter is not None
    keys, lanes = segmenter.ngram_keys(features, np.array([gap]))
    masks = features.dictionary_slots[:, gap]
    slots = np.flatnonzero(masks)
    weights = np.concatenate(
        (
            [segmenter.bias],
            segmenter.ngrams.gather(keys[:, 0])[np.arange(len(lanes)), lanes],
            segmenter.dictionary_weights[slots, masks[slots]],
            [segmenter.dictionary_weights[masks == 0, 0].sum()],
        )
    )
    names = [dictionary_name(cutting, gap, slot, len(masks)) for slot in slots.tolist()]
    names.append("no other dictionary word here")
    return _features([PRIOR, *ngram_names(cutting, gap), *names], np.outer(weights, [segmenter.scale, 0]))


def _features(names: list[str], weights: Array) -> list[Feature]:
    """`weights` has shape (features, candidates). Features that the model has no weight for are left out."""
    rows = (weights + 0.0).tolist()  # Adding 0 turns -0.0 into 0.0.
    return [Feature(name, tuple(row)) for name, row in zip(names, rows, strict=True) if any(row)]
