"""Scales the sense scores so that a confidence of 0.9 is right nine times in ten."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from corpora.recipe.sense_choices import entry_of
from corpora.recipe.senses import Located
from kywsd.engine.level import Level
from kywsd.text.arrays import Array, rows_of, softmax

_FACTORS = np.arange(0.5, 2, 0.02)


def _entry_numbers(level: Level) -> Array:
    """For each tag; 0 for "no sense"."""
    return np.array([int(entry_of(tag)) for tag in level.tags.tolist()])


def _candidates(level: Level, batch: Located) -> tuple[Array, Array]:
    """The tags of the labelled words' candidates, and the label that each belongs to."""
    items, owners, _ = rows_of(level.choices.bounds, level.choose(batch.words, batch.pos)[batch.targets])
    return level.choices.tags[items], owners


def without_words_of(
    level: Level, withheld: Sequence[Located], located: Sequence[Located]
) -> Iterator[Located]:
    """`located`, with no weight for any word that shares a JMdict entry with one of `withheld`."""
    entries = _entry_numbers(level)
    tags = np.concatenate([part for b in withheld for part in (_candidates(level, b)[0], b.right_tags[:, 0])])
    is_withheld = np.isin(entries, entries[tags]) & (entries > 0)
    for batch in located:
        tags, owners = _candidates(level, batch)
        shares_one = np.bincount(owners[is_withheld[tags]], minlength=len(batch.targets)) > 0
        yield batch._replace(weights=batch.weights * ~shares_one)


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
