"""Examples for `online.learn`, from the features that tagging itself computes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.hashing import KeyIndex, salt, scramble
from kywsd.engine.level import Level
from kywsd.engine.segmenter import Segmenter
from kywsd.engine.words import Words
from kywsd.text.alphabet import PAD
from kywsd.text.annotation import CUT, UNKNOWN
from kywsd.text.arrays import Array, narrowest, rows_of
from kywsd.training.online import Examples, Schedule, learn

_BIAS_KEY = np.uint64(salt("cut bias"))


def labelled_gaps(cutting: Cutting) -> Array:
    """The positions before which the input says cut or join, but for the edges of lines."""
    gaps, inside = cutting.encoded.gaps, cutting.types != PAD
    if gaps is None:
        return np.zeros(0, np.intp)
    return np.flatnonzero((gaps[1:] != UNKNOWN) & inside[1:] & inside[:-1]) + 1


def _slot_keys(cells: Array) -> Array:
    """For cells of the segmenter's dictionary weights."""
    return scramble(cells + 1) + _BIAS_KEY


def cut_examples(cutting: Cutting, gaps: Array, weight: float = 1.0) -> Examples:
    """Two candidates a gap, cut and join, with no offsets."""
    segmenter, features, size = cutting.model.segmenter, cutting.features, len(gaps)
    assert segmenter is not None and cutting.encoded.gaps is not None
    ngrams, _ = segmenter.ngram_keys(features, gaps)
    slots = features.dictionary_slots[:, gaps] + np.arange(len(features.dictionary_slots))[:, None] * 256
    keys = np.concatenate((ngrams, _slot_keys(slots), np.full((1, size), _BIAS_KEY)))
    is_cut, ones = cutting.encoded.gaps[gaps] == CUT, np.ones(size, np.int8)
    cells, right = np.tile(np.array([[0], [-1]], np.int8), (size, 1)), np.stack((is_cut, ~is_cut), 1).ravel()
    weights = np.full(size, weight, np.float32)
    return Examples(
        weights, ones, 2 * ones, np.ascontiguousarray(keys.T), cells, np.zeros(2 * size, np.float32), right
    )


def learn_cuts(segmenter: Segmenter, examples: Examples, schedule: Schedule) -> Segmenter:
    """Add what the examples teach to a segmenter."""
    lanes = np.zeros(examples.keys.shape[1], np.intp)
    places = segmenter.ngram_places()
    lanes[: len(places)] = [lane for _, _, lane in places]
    keys, rows = learn(examples, segmenter.ngrams.lanes, schedule, lanes)
    rows = np.rint(rows * (1 / segmenter.scale)).astype(np.int32)
    others = np.append(_slot_keys(np.arange(segmenter.dictionary_weights.size)), _BIAS_KEY)
    index = KeyIndex.of(keys)
    *slots, bias = index.spread(keys, rows[:, 0])[index.find(others)].tolist()
    is_ngram = KeyIndex.of(others).find(keys) == 0
    dictionary_weights = segmenter.dictionary_weights + np.array(slots, np.int32).reshape(-1, 256)
    return replace(
        segmenter,
        ngrams=segmenter.ngrams.plus(keys[is_ngram], rows[is_ngram]),
        dictionary_weights=narrowest(dictionary_weights),
        bias=segmenter.bias + bias,
    )


def tag_examples(
    level: Level, words: Words, pos: Array | None, targets: Array, right_tags: Array
) -> Examples:
    """The words `targets` with their candidates, whose offsets are their priors.

    `right_tags` has shape (targets, any), padded with NO_TAG. A word weighs nothing if
    all of its candidates are right or none is: pass the result through `weighted`.
    """
    choices, numbers = level.choices, level.choose(words, pos).take(targets)
    candidates, scorers = rows_of(choices.bounds, numbers), choices.scorers.take(numbers)
    blocks = rows_of(choices.block_bounds, scorers)
    keys = level.features.keys(words, pos, targets.take(blocks.owners))
    keys += choices.salts.take(blocks.items) * (keys != 0)
    right = (right_tags[candidates.owners] == choices.tags.take(candidates.items)[:, None]).any(axis=1)
    offsets = choices.priors.take(candidates.items) * choices.scales.take(scorers).take(candidates.owners)
    block_counts, candidate_counts = np.diff(blocks.bounds), np.diff(candidates.bounds)
    right_counts = np.bincount(candidates.owners[right], minlength=len(targets))
    usable = (right_counts > 0) & (right_counts < candidate_counts)
    cells = choices.cells.take(candidates.items, axis=1).T.astype(np.int32)
    weights = usable.astype(np.float32)
    return Examples(weights, block_counts, candidate_counts, keys.T, cells, offsets.astype(np.float32), right)


def weighted(examples: Examples, weights: Array | float) -> Examples:
    """Multiply the examples' weights, and drop those that are left with none."""
    weights = examples.weights * np.asarray(weights, np.float32)
    return examples._replace(weights=weights).take(np.flatnonzero(weights))
