"""The first sense and the most frequent sense. Both keep the model's cuts and parts of speech."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from kywsd.engine.level import Level
from kywsd.text.arrays import Array, places
from kywsd.text.tagged import NO_SENSE
from kywsd.workflows.evaluation_answers import NO_CHOICE, Answers, whole_tag
from kywsd.workflows.evaluation_words import GoldWords, each, objects
from kywsd.workflows.inventory import entry_and_number

Counts = dict[str, Counter[str]]
"""By lemma, then by sense."""
Limit = tuple[str, ...]
"""The senses that a word may have; empty for any."""


def first_tags(gold: GoldWords, level: int) -> Array:
    """For each word; None if it has no tag."""
    return gold.of_tags(level, lambda tags: tags[0] if tags else None)


def sense_counts(lemmas: Iterable[str], senses: Iterable[str | None]) -> Counts:
    counts: Counts = defaultdict(Counter)
    for (lemma, sense), count in Counter(zip(lemmas, senses, strict=True)).items():
        if sense is not None:
            counts[lemma][sense] = count
    return dict(counts)


class Baselines:
    def __init__(self, level: Level, counts: Counts, leaves_one_out: bool) -> None:
        self._level, self._counts, self._leaves_one_out = level, counts, leaves_one_out
        self._listed: dict[int, list[tuple[str, float]]] = {NO_CHOICE: []}
        self._first = cache(lambda choice, allowed: first_sense(self._listed[choice], allowed))

    def guesses(
        self, gold: GoldWords, lemmas: Array, senses: Array, limits: Array, answers: Answers
    ) -> Iterator[tuple[str, Array]]:
        """Each baseline's sense for each answer. The arrays have an item for each gold word."""
        labelled = senses.astype(bool).nonzero()[0]
        scored = gold.overlaps(labelled, answers.starts, answers.ends)
        own = answers.take(scored.nonzero()[0])
        words = np.append(labelled, -1)[
            places(gold.starts[labelled], gold.ends[labelled], own.starts, own.ends)
        ]
        allowed = np.append(limits, objects([()]))[words]
        self._list(own.choices)
        firsts = each(self._first, own.choices, allowed)
        own_lemmas = np.where(words < 0, own.lemmas, lemmas[words])
        commonest = each(
            self._commonest, firsts, own_lemmas, np.append(senses, objects([None]))[words], allowed
        )
        for name, found in ("first sense", firsts), ("most frequent sense", commonest):
            guesses = np.full(len(scored), NO_SENSE, object)
            guesses[scored] = each(whole_tag, found)
            yield name, guesses

    def _list(self, choices: Array) -> None:
        """Note each one's candidate senses in the model's order, with their priors."""
        level, new = self._level, list(set(choices.tolist()).difference(self._listed))
        for choice, (candidates, scale) in zip(
            new, level.choices.unpacked(np.array(new, np.intp)), strict=True
        ):
            self._listed[choice] = [(level.tags[c.tag], c.prior * scale) for c in candidates]

    def _commonest(self, first: str, lemma: str, own: str | None, allowed: Limit) -> str:
        seen = self._counts[lemma].items() if lemma in self._counts else ()
        others = {s: n - (self._leaves_one_out and s == own) for s, n in seen if not allowed or s in allowed}
        # Ties go to the first sense, and then by name: the order of the gold must not tell.
        return max([first, *sorted(others)], key=lambda sense: others.get(sense, 0))


def first_sense(listed: Sequence[tuple[str, float]], allowed: Collection[str] = ()) -> str:
    """The lowest-numbered sense of the entry with the most prior; in other inventories, the first listed."""
    senses = [(s, prior) for s, prior in listed if s != NO_SENSE and (not allowed or s in allowed)]
    senses = senses or [(sense, 0.0) for sense in allowed]
    if not senses:
        return NO_SENSE
    weights: dict[str, float] = defaultdict(float)
    numbers, highest = defaultdict(list), max(prior for _, prior in senses)
    for sense, prior in senses:
        if numbered := entry_and_number(sense):
            weights[numbered[0]] += math.exp(prior - highest)
            numbers[numbered[0]].append((numbered[1], sense))
    return min(numbers[max(weights, key=weights.__getitem__)])[1] if weights else senses[0][0]
