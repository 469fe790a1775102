"""Trains one level of tags."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kywsd.engine.choices import NO_CHOICE, Candidate, Choice
from kywsd.engine.features import Features
from kywsd.engine.hashing import KeyIndex
from kywsd.engine.level import ANY_POS, Level, PosCases, case_keys
from kywsd.engine.words import Words
from kywsd.text.alphabet import PAD
from kywsd.text.arrays import Array, narrowest
from kywsd.text.tagged import NO_SENSE, NO_TAG
from kywsd.training.classifiers import Classifier, Classifiers
from kywsd.training.labels import Labels
from kywsd.training.settings import Settings

_KEYED_TOGETHER = 100_000
_RARE, _MOST_RARE_EXAMPLES = 3, 20_000
_PRIOR_STEP = 1 / 16


class Plan(NamedTuple):
    untrained: Level
    labels: Labels
    own_templates: list[str]
    """Those that a word's own classifier uses."""
    is_global: bool
    guesses: bool
    pos_labels: Labels | None
    """The first level's, if this level's candidates depend on it."""


class Context(NamedTuple):
    """The corpus as the engine cuts and tags it."""

    words: Words
    targets: Array
    """For each annotated word, its number in `words`."""
    pos: Array | None


class LevelTrainer:
    def __init__(
        self, plan: Plan, context: Context, settings: Settings, advance: Callable[[int], object]
    ) -> None:
        self.plan, self.context, self.labels, self.advance = plan, context, plan.labels, advance
        self.examples = np.flatnonzero(plan.labels.tags != NO_TAG)
        lanes = plan.untrained.choices.lanes
        self.classifiers = Classifiers(plan.labels.number, lanes, settings)
        self.own: dict[int, Classifier] = {}

    def train(self) -> Level:
        plan, level, examples = self.plan, self.plan.untrained, self.examples
        if plan.is_global:
            return self._with_shared(level, examples)
        senseless = self._senseless_pos()
        if senseless:
            # A sense outweighs a part of speech that was only predicted.
            has_sense = self.labels.tags[examples] != self.labels.names.numbers[NO_SENSE]
            examples = examples[has_sense | ~np.isin(self._pos(examples), senseless)]
        self._fit_words(examples)
        listed = _grouped(self.labels.listed_rows, self.labels.listed_tags)
        by_row = {row: _listed_choice(tags) for row, tags in listed.items() if row not in self.own}
        by_row |= {row: self.classifiers.choice(classifier) for row, classifier in self.own.items()}
        choices, numbers = level.choices.extended(by_row.values())
        word_choices = np.zeros(len(level.word_choices), np.intp)
        word_choices[list(by_row)] = numbers
        level = replace(level, choices=choices, word_choices=narrowest(word_choices))
        if plan.pos_labels is not None:
            level = self._with_cases(level, plan.pos_labels, examples, senseless, by_row)
        if plan.guesses:
            return self._with_shared(level, self._rare(examples))
        return replace(level, weights=self.classifiers.weights())

    def _pos(self, examples: Array) -> Array:
        assert self.context.pos is not None
        return self.context.pos.take(self.context.targets.take(examples))

    def _keys(self, features: Features, examples: Array) -> Array:
        words, targets, pos = self.context
        return features.keys(words, pos, targets.take(examples)).T

    def _fit_words(self, examples: Array) -> None:
        rows, tags = self.labels.rows, self.labels.tags
        seen = _grouped(rows[examples], tags[examples])
        self.own = {row: Classifier((Candidate(found[0]),), 1.0, "") for row, found in seen.items()}
        contested = examples[np.isin(rows[examples], [row for row, found in seen.items() if len(found) > 1])]
        contested = contested[np.argsort(rows[contested], kind="stable")]
        self.advance(len(self.examples) - len(contested))
        self.classifiers.expect(len(contested))
        features = Features(self.plan.own_templates, self.plan.untrained.chains)
        for part in _whole_words(rows[contested]):
            keys = self._keys(features, contested[part[0] : part[-1]])
            for start, end in pairwise(part):
                own_keys, own = keys[start - part[0] : end - part[0]], contested[start:end]
                self.own[int(rows[own[0]])] = self.classifiers.fit(own_keys, tags[own])
                self.advance(end - start)

    def _rare(self, examples: Array) -> Array:
        """Unknown words resemble the rarest known ones."""
        counts = np.bincount(self.labels.rows).take(self.labels.rows[examples])
        rare = examples[counts <= max(_RARE, counts.min())]
        return rare[:: -(-len(rare) // _MOST_RARE_EXAMPLES)]

    def _with_shared(self, level: Level, examples: Array) -> Level:
        """One classifier for every word that has no choice of its own."""
        if not len(examples):
            return level
        classifier = self.classifiers.fit(
            self._keys(level.features, examples), self.labels.tags[examples], True
        )
        choices, (number,) = level.choices.extended([self.classifiers.choice(classifier)])
        unknown = np.full(len(level.unknown_choices), number, np.int32)
        unknown[PAD] = NO_CHOICE
        return replace(level, choices=choices, unknown_choices=unknown, weights=self.classifiers.weights())

    def _senseless_pos(self) -> list[int]:
        """The first-level tags that only ever go with NO_SENSE."""
        if self.plan.pos_labels is None or NO_SENSE not in self.labels.names.numbers:
            return []
        pos, is_zero = self.plan.pos_labels.tags[self.examples], self.labels.tags[self.examples]
        is_zero = is_zero == self.labels.names.numbers[NO_SENSE]
        with_sense = np.append(self._pos(self.examples[~is_zero & (pos != NO_TAG)]), NO_TAG)
        return [int(tag) for tag in np.setdiff1d(pos[is_zero], with_sense)]

    def _with_cases(
        self, level: Level, first: Labels, examples: Array, senseless: list[int], usual: dict[int, Choice]
    ) -> Level:
        """With a first-level tag that it was seen or listed with, a word has only the tags it had then."""
        labels, width = self.labels, len(first.names) + 1

        def by_case(rows: Array, pos: Array, tags: Array) -> dict[int, tuple[int, ...]]:
            return _grouped(rows * width + pos, np.where(pos == NO_TAG, NO_TAG, tags))

        listed = by_case(labels.listed_rows, first.listed_tags, labels.listed_tags)
        cases = {case: _listed_choice(tags) for case, tags in listed.items()}
        for case, tags in by_case(labels.rows[examples], self._pos(examples), labels.tags[examples]).items():
            cases[case] = self.classifiers.choice(self.own[case // width], tags)
        zero = [_listed_choice((labels.names.numbers[NO_SENSE],))] if senseless else []
        for rows, pos in ((labels.rows, first.tags), (labels.listed_rows, first.listed_tags)):
            for case in np.unique((rows * width + pos)[np.isin(pos, senseless)]).tolist():
                cases.setdefault(case, *zero)
        cases = {case: choice for case, choice in cases.items() if choice != usual.get(case // width)}
        choices, numbers = level.choices.extended([*cases.values(), *zero])
        fallbacks = np.zeros((2, width), np.int32)
        fallbacks[1, senseless] = numbers[len(cases) :]
        rows, pos = np.divmod(np.array(list(cases), np.intp), width)
        keys = case_keys(self.context.words.vocabulary.index.keys.take(rows), pos)
        index, usual_pos = KeyIndex.of(keys), np.where(level.word_choices, ANY_POS, NO_TAG).astype(np.int8)
        by_key = narrowest(index.spread(keys, numbers[: len(cases)]))
        return replace(level, choices=choices, cases=PosCases(usual_pos, index, by_key, fallbacks))


def _grouped(owners: Array, tags: Array) -> dict[int, tuple[int, ...]]:
    """Each owner's different tags, in order of first appearance."""
    owners, tags = owners[tags != NO_TAG], tags[tags != NO_TAG]
    firsts = np.sort(np.unique(owners * (int(tags.max(initial=0)) + 1) + tags, return_index=True)[1])
    groups: dict[int, tuple[int, ...]] = {}
    for owner, tag in zip(owners[firsts].tolist(), tags[firsts].tolist(), strict=True):
        groups[owner] = (*groups.get(owner, ()), tag)
    return groups


def _whole_words(rows: Array) -> Iterator[list[int]]:
    """Where each word's examples start and end in sorted `rows`, for a manageable number at a time."""
    part = [0]
    for end in (np.flatnonzero(np.diff(rows, append=-1)) + 1).tolist():
        part.append(end)
        if end - part[0] >= _KEYED_TOGETHER or end == len(rows):
            yield part
            part = [end]


@cache
def _prior(rank: int) -> int:
    """A dictionary's nth tag is taken to be n squared times less likely than its first."""
    return -round(2 * math.log(rank) / _PRIOR_STEP)


def _listed_choice(tags: tuple[int, ...]) -> Choice:
    if len(tags) == 1:
        return Choice((Candidate(tags[0]),))
    return Choice(tuple(Candidate(tag, _prior(rank)) for rank, tag in enumerate(tags, 1)), _PRIOR_STEP)
