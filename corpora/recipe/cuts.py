"""Trains the segmenter. Most gaps are obvious, so each round adds those that the last round found hard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.model import Model
from kywsd.engine.segmenter import Segmenter
from kywsd.engine.weights import WeightTable
from kywsd.text.annotation import CUT
from kywsd.text.batch import Batch
from kywsd.training.online import Examples, Schedule
from kywsd.training.online_examples import cut_examples, labelled_gaps, learn_cuts

UNTRAINED = Segmenter(
    char_window=4,
    char_ngram=3,
    type_window=4,
    type_ngram=4,
    ngrams=WeightTable.empty(8),
    dictionary_weights=np.zeros((3 * 5, 256), np.int8),
    bias=0,
    scale=1 / 24,
)
SCHEDULE = Schedule(rate=0.25, epochs=5, batch=512, damping=0.5, least_count=2, dropout=0.05)
MOST_ROWS = 240_000
GOLD_WEIGHT, SPAN_WEIGHT = 3.0, 1.0
HARD_MARGIN = 4.5
ROUNDS = 0.015, 0.15, 1.0, 1.0
"""The share of the teacher's text that each round looks through."""


def train_segmenter(
    model: Model, taught: Sequence[Batch], gold: Sequence[Batch], spans: Sequence[Batch]
) -> Segmenter:
    """`spans` mark only the words that took a sense label, which were thus read as words."""
    model = replace(model, segmenter=UNTRAINED)
    seen = [np.zeros(0, np.intp)] * len(taught)
    trusted = [cut_examples(c, labelled_gaps(c), GOLD_WEIGHT) for c in (_cutting(model, b) for b in gold)]
    trusted += [cut_examples(c, labelled_gaps(c), SPAN_WEIGHT) for c in (_cutting(model, b) for b in spans)]
    for number, share in enumerate(ROUNDS, 1):
        parts = list(trusted)
        for place, batch in enumerate(taught[: max(1, round(share * len(taught)))]):
            cutting = _cutting(model, batch)
            gaps = labelled_gaps(cutting)
            margins = cutting.log_odds[gaps] * np.where(cutting.fixed[gaps] == CUT, 1, -1)
            seen[place] = np.union1d(seen[place], gaps[margins < HARD_MARGIN])
            parts.append(cut_examples(cutting, seen[place]))
        examples = Examples.joined(parts)
        del parts
        schedule = SCHEDULE._replace(most_rows=MOST_ROWS if number == len(ROUNDS) else None)
        segmenter = learn_cuts(UNTRAINED, examples, schedule)
        print(f"cuts, round {number}: {len(examples.weights):,} examples", flush=True)
        del examples
        model = replace(model, segmenter=segmenter)
    # A handful of weights would otherwise double the size of every row.
    rows = segmenter.ngrams.rows.clip(-127, 127).astype(np.int8)
    return replace(segmenter, ngrams=replace(segmenter.ngrams, rows=rows))


def _cutting(model: Model, batch: Batch) -> Cutting:
    return Cutting(model, model.alphabet.encode(batch, model.padding))
