"""Lists of candidate tags, and where each candidate's score comes from.

Weights are kept in *blocks* of a few lanes. A feature's key plus a block's salt is the key of that block's
row. A candidate's score is its prior plus the sums in its *cells*, each one lane of one block. Per-word
classifiers have blocks of their own; a global one, or the senses of one dictionary entry, share theirs.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kywsd.text.arrays import Array, bounds_of, narrowest, rows_of
from kywsd.text.lazy import lazy

NO_CHOICE = 0
"""The choice with no candidates."""


class Candidate(NamedTuple):
    tag: int
    prior: int = 0
    cells: tuple[tuple[int, int], ...] = ()
    """(salt, lane) pairs."""
    form: int = 0
    """How the word inflects if this is the answer: a row of `Morphology`."""


class Choice(NamedTuple):
    """What one word can be at one level. Of equal scores, the first wins."""

    candidates: tuple[Candidate, ...]
    scale: float = 1.0
    """From integer scores to log probabilities or margins."""


@dataclass(frozen=True, eq=False)
class Choices:
    """Numbered choices, packed into arrays."""

    lanes: int
    bounds: Array
    """Of each choice's candidates."""
    scorers: Array
    """For each choice. A scorer is a scale and a list of blocks, which may be empty."""
    tags: Array
    priors: Array
    forms: Array
    cells: Array
    """Shape (most cells of any candidate, candidates): block in the scorer * lanes + lane, or -1."""
    scales: Array
    block_bounds: Array
    salts: Array

    def __len__(self) -> int:
        return len(self.scorers)

    @lazy
    def cell_rows(self) -> list[Array]:
        return list(self.cells)

    @classmethod
    def empty(cls, lanes: int) -> Choices:
        """Holds only NO_CHOICE."""
        none, zeros = np.zeros(0, np.int8), np.zeros(2, np.int8)
        salts = np.zeros(0, np.uint64)
        return cls(lanes, zeros, zeros[:1], none, none, none, none.reshape(0, 0), np.ones(1), zeros, salts)

    def unpacked(self, numbers: Array | None = None) -> list[Choice]:
        """Some choices, or all."""
        numbers = np.arange(len(self)) if numbers is None else numbers
        (items, owners, bounds), scorers = rows_of(self.bounds, numbers), self.scorers.take(numbers)
        cells: list[tuple[tuple[int, int], ...]] = [()] * len(items)
        for row in self.cells.take(items, axis=1):
            filled = np.flatnonzero(row >= 0)
            blocks, lanes = np.divmod(row[filled].astype(np.intp), self.lanes)
            salts = self.salts[self.block_bounds[scorers[owners[filled]]] + blocks]
            for item, salt, lane in zip(filled.tolist(), salts.tolist(), lanes.tolist(), strict=True):
                cells[item] += ((salt, lane),)
        tags, priors, forms = (column.take(items).tolist() for column in (self.tags, self.priors, self.forms))
        candidates, edges = tuple(map(Candidate, tags, priors, cells, forms)), bounds.tolist()
        scales = self.scales.take(scorers).tolist()
        return [Choice(candidates[a:b], scale) for a, b, scale in zip(edges, edges[1:], scales, strict=False)]

    def extended(self, choices: Iterable[Choice]) -> tuple[Choices, Array]:
        """With more choices, and the number of each. Equal ones share a number; old numbers stay."""
        numbering: dict[Choice, int] = {}
        numbers = np.array([numbering.setdefault(choice, len(numbering)) for choice in choices], np.intp)
        candidates = [candidate for choice in numbering for candidate in choice.candidates]
        depth = max([len(self.cells), *(len(candidate.cells) for candidate in candidates)])
        cells = np.full((depth, len(self.tags) + len(candidates)), -1, np.int32)
        cells[: len(self.cells), : len(self.tags)] = self.cells
        scorers: dict[tuple[float, tuple[int, ...]], int] = {}
        scorer_numbers, column = [], len(self.tags)
        for choice in numbering:
            blocks: dict[int, int] = {}
            for candidate in choice.candidates:
                for row, (salt, lane) in enumerate(candidate.cells):
                    cells[row, column] = blocks.setdefault(salt, len(blocks)) * self.lanes + lane
                column += 1
            scorer = scorers.setdefault((choice.scale, tuple(blocks)), len(scorers))
            scorer_numbers.append(len(self.scales) + scorer)
        packed = Choices(
            lanes=self.lanes,
            bounds=_more_bounds(self.bounds, [len(choice.candidates) for choice in numbering]),
            scorers=_more(self.scorers, scorer_numbers),
            tags=_more(self.tags, [candidate.tag for candidate in candidates]),
            priors=_more(self.priors, [candidate.prior for candidate in candidates]),
            forms=_more(self.forms, [candidate.form for candidate in candidates]),
            cells=narrowest(cells),
            scales=np.concatenate((self.scales, [scale for scale, _ in scorers])),
            block_bounds=_more_bounds(self.block_bounds, [len(salts) for _, salts in scorers]),
            salts=np.concatenate(
                (self.salts, np.array([s for _, salts in scorers for s in salts], np.uint64))
            ),
        )
        return packed, numbers + len(self)


def _more(old: Array, new: list[int]) -> Array:
    return narrowest(np.concatenate((old, np.array(new, np.intp))))


def _more_bounds(old: Array, counts: list[int]) -> Array:
    return narrowest(np.concatenate((old[:-1], bounds_of(np.array(counts, np.intp)) + int(old[-1]))))
