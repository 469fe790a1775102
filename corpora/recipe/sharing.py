"""What all words share: a low-rank match between a context's word vectors and what JMdict says of a sense.

A sense's vector is a projection of its description, plus a part of its own if it has labels. The shared part
learns from a loss of its own, answering alone, as it must for words without labels.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from corpora.recipe.affinity import Affinity, Vectors
from corpora.recipe.teacher import POS
from corpora.recipe.vectors import reduce
from kywsd.engine.vectors import VectorTerm
from kywsd.formats.jmdict import Entry
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.strings import StringPool
from kywsd.training.online import Step

_NEAR = [f"group@content{step:+d}" for step in (-5, -4, -3, -2, 2, 3, 4, 5)]
_WORD_SLOTS = [["group@content-1"], ["group@content+1"], ["group-1"], ["group+1"], _NEAR]
_POS_SLOTS = [["pos-1"], ["pos"], ["pos+1"], ["style"]]
SLOTS = _WORD_SLOTS + _POS_SLOTS
"""The atoms of one slot share a table."""
ATOMS = [atom for slot in SLOTS for atom in slot]

RANK, WORD_DIMENSIONS, GLOSS_DIMENSIONS = 32, 96, 96
SHARED_RATE, OWN_RATE, DROPOUT = 0.05, 0.35, 0.25
_CODES = (
    *(
        "ctr",
        "suf",
        "n-suf",
        "pref",
        "n-pref",
        "aux-v",
        "aux-adj",
        "adv",
        "adv-to",
        "n-adv",
        "n-t",
        "vi",
        "vt",
        "vs",
    ),
    *(
        "adj-i",
        "adj-na",
        "adj-no",
        "adj-f",
        "pn",
        "n",
        "exp",
        "int",
        "uk",
        "arch",
        "col",
        "abbr",
        "hon",
        "hum",
        "comp",
    ),
)


def describe_senses(entries: Sequence[Entry], vectors: Vectors, tags: StringPool) -> Array:
    """A row for each tag: its glosses' place among the word vectors, then its codes. Row 0 is "no sense"."""
    affinity = Affinity(entries, vectors)
    rows = np.zeros((len(tags), GLOSS_DIMENSIONS + len(_CODES) + 4), np.float32)
    rows[0, -1] = 0.5
    for entry in entries:
        for sense in entry.senses:
            codes, row = {*sense.pos, *sense.misc, *sense.fields}, rows[tags.numbers[sense.id]]
            follows = any("after" in note for note in sense.notes)
            facts = [
                *(code in codes for code in _CODES),
                sense is entry.senses[0],
                bool(sense.fields),
                follows,
            ]
            row[:GLOSS_DIMENSIONS], row[GLOSS_DIMENSIONS:-1] = (
                2 * affinity.place(entry, sense)[:GLOSS_DIMENSIONS],
                facts,
            )
            row[GLOSS_DIMENSIONS:-1] /= 2
    return rows


def slot_inputs(vectors: Vectors) -> list[Array]:
    """For each slot, the input that each value of its atoms stands for."""
    points = reduce(vectors[1], WORD_DIMENSIONS)
    points /= points.std(axis=0) ** 0.25
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points = np.vstack([np.zeros_like(points[:1]), points])
    words = [points / np.float32(len(slot) ** 0.5) for slot in _WORD_SLOTS]
    return words + [np.eye(len(POS) + 2, dtype=np.float32) / 2] * len(_POS_SLOTS)


class Sharing:
    """A `Term` for `online.learn`."""

    def __init__(
        self, inputs: list[Array], descriptions: Array, values: Array, tags: Array, shares: Array
    ) -> None:
        """For each example, the ATOMS' `values` and its share in the shared loss; each candidate's tag."""
        self.inputs, self.descriptions, self.tags, self.shares = inputs, descriptions, tags, shares
        by_slot = np.split(values, bounds_of(np.array([len(slot) for slot in SLOTS]))[1:-1])
        pairs = zip(inputs, by_slot, strict=True)
        self.contexts = np.hstack([sum(table[row] for row in rows) for table, rows in pairs])
        self.reset()

    def reset(self) -> None:
        self.random = np.random.default_rng(2)
        self.from_context = self.random.normal(0, 0.1, (self.contexts.shape[1], RANK)).astype(np.float32)
        self.from_sense = self.random.normal(0, 0.03, (self.descriptions.shape[1], RANK)).astype(np.float32)
        self.own = np.zeros((len(self.descriptions), RANK), np.float32)
        self.squares = (
            np.ones_like(self.from_context),
            np.ones_like(self.from_sense),
            np.full(len(self.own), 0.5),
        )
        self.averages = [np.zeros_like(part) for part in (self.from_context, self.from_sense, self.own)]

    def scores(self, step: Step) -> Array:
        inputs, tags = self.contexts[step.examples], self.tags[step.candidates]
        inputs *= self.random.integers(256, size=inputs.shape, dtype=np.uint8) >= 256 * DROPOUT
        inputs /= 1 - DROPOUT
        described = self.descriptions[tags]
        contexts, shared = (inputs @ self.from_context)[step.owners], described @ self.from_sense
        self._forward = inputs, tags, described, contexts, shared, self.own[tags]
        return np.einsum("cd,cd->c", contexts, shared + self.own[tags])

    def update(self, step: Step, errors: Array) -> None:
        inputs, tags, described, contexts, shared, own = self._forward
        alone = step.errors(step.offsets + np.einsum("cd,cd->c", contexts, shared))
        alone *= self.shares[step.examples][step.owners]
        full, alone = errors.astype(np.float32)[:, None], alone.astype(np.float32)[:, None]
        by_context = inputs.T @ np.add.reduceat(alone * shared + full * own, step.bounds[:-1])
        for weights, squares, gradient in (
            (self.from_context, self.squares[0], by_context),
            (self.from_sense, self.squares[1], described.T @ (alone * contexts)),
        ):
            squares += gradient**2
            weights -= SHARED_RATE * gradient / np.sqrt(squares)
        by_own = full * contexts
        np.add.at(self.squares[2], tags, (by_own**2).sum(axis=1, dtype=np.float64))
        self.own[tags] -= OWN_RATE * by_own / np.sqrt(self.squares[2][tags])[:, None]
        self.own[0] = 0

    def add_to_average(self, share: float) -> None:
        for average, part in zip(self.averages, (self.from_context, self.from_sense, self.own), strict=True):
            average += share * part

    def folded(self, contested_tags: Array, scale: float) -> VectorTerm:
        """The projections multiplied out into tables of bytes, for a level whose scores have this scale."""
        from_context, from_sense, own = self.averages
        blocks = np.split(from_context, bounds_of(np.array([table.shape[1] for table in self.inputs]))[1:-1])
        tables = [table @ block for table, block in zip(self.inputs, blocks, strict=True)]
        context_rows, context_unit = _bytes(np.vstack(tables))
        # Rows are numbered in 16 bits. The rarest entries come last, and get zeros: the average vector.
        contested_tags = contested_tags[: 2**16 - 1]
        vectors = self.descriptions[contested_tags] @ from_sense + own[contested_tags]
        tag_vectors, tag_unit = _bytes(vectors - vectors.mean(axis=0))
        tag_rows = np.zeros(len(own) + 1, np.min_scalar_type(len(contested_tags)))
        tag_rows[contested_tags] = np.arange(len(contested_tags)) + 1
        first_rows = bounds_of(np.array([len(table) for table in tables]))[:-1].repeat(
            [len(slot) for slot in SLOTS]
        )
        tag_vectors = np.vstack([np.zeros_like(tag_vectors[:1]), tag_vectors])
        return VectorTerm(
            ATOMS, first_rows, context_rows, tag_rows, tag_vectors, context_unit * tag_unit / scale
        )


def _bytes(values: Array) -> tuple[Array, float]:
    unit = float(np.abs(values).max()) / 127 or 1.0
    return np.rint(values / unit).astype(np.int8), unit
