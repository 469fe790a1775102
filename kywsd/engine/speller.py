"""A model that chooses between spellings: one classifier for each group of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from kywsd.engine.hashing import scramble
from kywsd.engine.phraser import Phraser
from kywsd.engine.weights import WeightTable
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.lazy import lazy
from kywsd.text.strings import Records

STEP = 1 / 40
"""A stored weight of 1, in nats."""
HIGH, MEDIUM, LOW = "high", "medium", "low"
ONE_ENTRY, SOUND_ALIKE, LISTED = "entry", "sound", "table"


class Group(NamedTuple):
    """Spellings that compete. Spellings are numbered through all the groups of a model, in order."""

    spellings: list[str]
    """Dictionary forms, the commonest first."""
    kind: str
    reading: str
    """What a word must have to belong; empty if any will do."""
    source: str
    """ONE_ENTRY of the lexicon, entries that SOUND_ALIKE, or LISTED in the user's table."""
    stand_in: str = ""
    """What classifiers see in place of any of them."""


def grade_of(recalls: Array) -> str:
    lowest = round(float(recalls.min()), 6)
    return HIGH if lowest >= 0.8 else MEDIUM if lowest >= 0.5 else LOW


def spelling_bounds(groups: list[Group]) -> Array:
    return bounds_of(np.array([len(group.spellings) for group in groups], np.intp))


def weight_keys(features: Array, spellings: Array | int) -> Array:
    """From 32-bit feature keys."""
    return scramble(features.astype(np.uint64) | np.asarray(spellings).astype(np.uint64) << np.uint64(32))


@dataclass(frozen=True, eq=False)
class Speller:
    phraser: Phraser
    templates: list[str]
    group_fields: list[Any]
    weights: WeightTable
    """Each spelling's, against its group's first. Groups of grade LOW have none."""
    biases: Array
    counts: Array
    recalls: Array
    """For each spelling. Recall is from cross-validation."""
    evidence: Records
    """For each spelling, its clues and examples as JSON."""
    card: dict[str, Any] = field(default_factory=dict)

    @lazy
    def groups(self) -> list[Group]:
        return [Group(*fields) for fields in self.group_fields]

    @lazy
    def bounds(self) -> Array:
        return spelling_bounds(self.groups)

    @lazy
    def grades(self) -> Array:
        return np.array([grade_of(recalls) for recalls in np.split(self.recalls, self.bounds[1:-1])])

    def terms(self, features: Array, spellings: Array) -> Array:
        """From feature keys (templates, n) and n spellings to what each feature adds, in nats."""
        terms: Array = self.weights.gather(weight_keys(features, spellings))[..., 0] * STEP
        return terms
