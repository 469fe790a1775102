"""One level of tags: which candidates each word has, and how they score."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from kywsd.engine.choices import NO_CHOICE, Choices
from kywsd.engine.confinement import STYLE, Confinement
from kywsd.engine.features import Features
from kywsd.engine.hashing import KeyIndex, scramble
from kywsd.engine.subword import SubwordModel
from kywsd.engine.vectors import VectorTerm
from kywsd.engine.weights import WeightTable
from kywsd.engine.words import Words
from kywsd.text.arrays import ONE, ZERO, Array, Ragged, constant, extents, ranges, rows_of, softmax
from kywsd.text.caching import gather, parts, prefetch
from kywsd.text.lazy import lazy
from kywsd.text.strings import Records, StringPool
from kywsd.text.tagged import (
    FROM_CLASSIFIER,
    FROM_DICTIONARY,
    FROM_NOWHERE,
    FROM_ONLY_CANDIDATE,
    NO_TAG,
    Column,
    Ranking,
)

ANY_POS = -2
CERTAIN_MARGIN = 100.0
_RULED_OUT = 1 << 30
_NO_CHOICE, _TWO = constant(NO_CHOICE), constant(2)
_ITEM_BITS, _ITEM_MASK = constant(31), constant((1 << 31) - 1)

Filter = Callable[[Array, Array], Array]
"""From words and one candidate for each, to whether that candidate agrees with what was given."""


def case_keys(word_keys: Array, pos: Array) -> Array:
    return word_keys + scramble(pos + _TWO)


@dataclass(frozen=True, eq=False)
class PosCases:
    """Makes a word's candidates depend on its first-level tag, so that a sense suits the part of speech."""

    usual_pos: Array
    """For each word, the tag that its usual choice is for, or ANY_POS."""
    index: KeyIndex
    choices: Array
    """The choices of words with their other tags, by `case_keys`."""
    fallbacks: Array
    """Shape (2, tags + 1): for an unknown and for a known word that has no choice with a tag."""

    def apply(self, choices: Array, words: Words, pos: Array) -> None:
        """Change the words' usual choices to those for their tags."""
        usual = gather(self.usual_pos, words.rows).astype(np.intp)
        unusual = ((usual != pos) | (choices == _NO_CHOICE)).nonzero()[0]
        tags, is_known = pos.take(unusual), np.sign(words.rows.take(unusual))
        found = self.choices.take(self.index.find(case_keys(words.keys.take(unusual), tags)))
        otherwise = self.fallbacks[is_known, np.minimum(tags, self.fallbacks.shape[1] - 1)]
        if self._has_any_pos:
            otherwise = np.where(usual.take(unusual) == ANY_POS, choices.take(unusual), otherwise)
        choices[unusual] = np.where(found, found, otherwise)

    @lazy
    def _has_any_pos(self) -> bool:
        return bool(self.usual_pos.min() == ANY_POS)


@dataclass(frozen=True, eq=False)
class Level:
    tags: StringPool
    templates: list[str]
    weights: WeightTable
    choices: Choices
    word_choices: Array
    """For each word of the vocabulary."""
    unknown_choices: Array
    """For a word that has none, by the type of its first character."""
    cases: PosCases | None = None
    chains: dict[str, Array] = field(default_factory=dict)
    notes: Records | None = None
    """For each tag: its gloss, then pairs of a spelling and its reading, all separated by tabs."""
    subwords: SubwordModel | None = None
    """Guesses for the words that have no candidates."""
    vectors: VectorTerm | None = None
    confinement: Confinement | None = None

    @lazy
    def features(self) -> Features:
        return Features(self.templates, self.chains, self.vectors.atoms if self.vectors else ())

    @lazy
    def uses_pos(self) -> bool:
        return self.cases is not None or any(atom.name == "pos" or atom.chain for atom in self.features.atoms)

    def choose(self, words: Words, pos: Array | None) -> Array:
        """The choice that each word faces."""
        choices = gather(self.word_choices, words.rows).astype(np.intp)
        if self.cases is not None and pos is not None:
            self.cases.apply(choices, words, pos)
        return np.where(choices, choices, self.unknown_choices.take(words.first_types))

    def score(self, words: Words, pos: Array | None, targets: Array, choices: Array) -> tuple[Ragged, Array]:
        """The candidates of some words, and the integer score of each."""
        candidates = rows_of(self.choices.bounds, choices)
        return candidates, self.scores_of(candidates, words, pos, targets, choices)

    def scores_of(
        self, candidates: Ragged, words: Words, pos: Array | None, targets: Array, choices: Array
    ) -> Array:
        scores = gather(self.choices.priors, candidates.items).astype(np.intp)
        blocks = rows_of(self.choices.block_bounds, gather(self.choices.scorers, choices).astype(np.intp))
        if not len(targets) or (not len(blocks.items) and self.vectors is None):
            return scores
        values = self.features.values(words, pos, targets)
        if len(blocks.items):
            salts = self.salts_at(words, targets.take(blocks.owners), self.choices.salts.take(blocks.items))
            sums = self._block_sums(values, blocks.owners, salts).ravel()
            first_cells = (blocks.bounds * self.choices.lanes).take(candidates.owners)
            for row in self.choices.cell_rows:
                cells = gather(row, candidates.items).astype(np.intp)
                scores += sums.take(cells + first_cells, mode="clip") * (cells >= ZERO)
        if self.vectors is not None:
            context = values.take(self.features.extra_rows, 0)
            tags = gather(self.choices.tags, candidates.items)
            scores += self.vectors.scores(context, candidates.owners, tags)
        return scores

    def salts_at(self, words: Words, targets: Array, salts: Array) -> Array:
        """The salts that blocks have where they score these words."""
        if self.confinement is None:
            return salts
        return self.confinement.applied(salts, words.property(STYLE).take(targets))

    def _block_sums(self, values: Array, owners: Array, salts: Array) -> Array:
        """Shape (blocks, lanes). Each block has a salt, and an owner among the columns of `values`."""
        sums, features = np.empty((len(salts), self.choices.lanes), np.intp), len(self.templates)
        self.weights.prefetch(features * len(salts))
        for part in parts(len(salts), features * -(-self.choices.lanes // 16)):
            own = owners[part]
            first, last = own.item(0), own.item(-1)
            keys = self.features.keys_of(values[:, first : last + 1]).take(own - first, 1)
            keys += salts[part]
            sums[part] = self.weights.total(keys)
        return sums


class Decision:
    """One level's answers for a batch's words."""

    def __init__(self, level: Level, words: Words, pos: Array | None, agrees: Filter | None = None) -> None:
        self.level, self.choices = level, level.choose(words, pos)
        self.winners, self.counts = extents(level.choices.bounds, self.choices)
        """Each word's best candidate, if it has any; and how many it has."""
        self.contested: Array = (self.counts > ONE).nonzero()[0]
        self.rivals = ranges(self.winners.take(self.contested), self.counts.take(self.contested))
        self.scores = level.scores_of(
            self.rivals, words, pos, self.contested, self.choices.take(self.contested)
        )
        if len(self.contested):
            if agrees is not None:
                self.scores -= _RULED_OUT * ~agrees(
                    self.contested.take(self.rivals.owners), self.rivals.items
                )
            # One maximum finds both the best score and the first candidate that has it.
            best = np.maximum.reduceat(
                (self.scores << _ITEM_BITS) - self.rivals.items, self.rivals.bounds[:-1]
            )
            self.winners[self.contested] = -best & _ITEM_MASK
        self.tags = self.of_winners(level.choices.tags, NO_TAG)

    def of_winners(self, values: Array, default: int) -> Array:
        """From a value for each of the level's candidates to one for each word."""
        if not len(values):
            return np.full(len(self.counts), default)
        prefetch(len(self.winners), values)
        found = values.take(self.winners, mode="clip").astype(np.intp)
        found[self.counts == ZERO] = default
        return found

    def column(self, margins: bool) -> Column:
        return Column(self.tags, self.level.tags, (), self._sources, lambda: self._ranking(margins))

    def _sources(self) -> Array:
        choices = self.level.choices
        scorers = choices.scorers.take(self.choices)
        has_weights = choices.block_bounds[1:].take(scorers) > choices.block_bounds.take(scorers)
        contested = np.where(has_weights, FROM_CLASSIFIER, FROM_DICTIONARY)
        return np.where(self.counts > 1, contested, np.where(self.counts, FROM_ONLY_CANDIDATE, FROM_NOWHERE))

    def _ranking(self, margins: bool) -> Ranking:
        """Sole candidates first, then the contested words' candidates in order of score."""
        choices, (items, owners, bounds) = self.level.choices, self.rivals
        starts, counts = np.arange(len(self.counts)), self.counts.copy()
        certain = np.full(len(starts), CERTAIN_MARGIN if margins else 1.0)
        if not len(items):
            return Ranking(starts, counts, self.tags, certain)
        order = np.argsort((owners << 33) - self.scores, kind="stable")
        scores = self.scores.take(order)
        allowed = scores > scores.take(bounds[:-1]).take(owners) - _RULED_OUT // 2
        scales = choices.scales.take(choices.scorers.take(self.choices.take(self.contested))).take(owners)
        if margins:
            confidences = (scores - scores.take(bounds[:-1] + 1).take(owners)) * scales
        else:
            confidences = softmax(scores * scales, owners, bounds)
        starts[self.contested] = bounds[:-1] + len(starts)
        counts[self.contested] = np.add.reduceat(allowed, bounds[:-1], dtype=np.intp)
        tags = np.concatenate((self.tags, choices.tags.take(items.take(order))))
        return Ranking(starts, counts, tags, np.concatenate((certain, confidences)))
