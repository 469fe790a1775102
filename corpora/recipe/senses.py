"""Trains the sense level: a correction to the dictionary's priors, from the context of each label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpora.recipe.labels import Label
from corpora.recipe.sense_choices import LANES, SCALE, Cell, entry_of, lanes_of
from corpora.recipe.sharing import ATOMS, Sharing
from corpora.recipe.teacher import POS
from corpora.recipe.text import marked_spans
from kywsd.engine.analysis import Analysis
from kywsd.engine.choices import Choice, Choices
from kywsd.engine.features import Features
from kywsd.engine.level import Level
from kywsd.engine.model import Model
from kywsd.engine.weights import WeightTable
from kywsd.engine.words import Words
from kywsd.text.arrays import Array, bounds_of, narrowest, rows_of
from kywsd.text.tagged import NO_SENSE, NO_TAG
from kywsd.training.online import Examples, Schedule, learn
from kywsd.training.online_examples import tag_examples, weighted

TEMPLATES = [
    *("word", "pos", "style", "word-1", "word+1", "word-2 word-1", "word+1 word+2", "char-1", "char+1"),
    *("pos-1", "pos+1", "group@content-1", "group@content+1", "next@noun-1", "word+1 group@verb+1"),
]
CHAINS = {
    "content": ("名詞-普通名詞", "名詞-固有名詞", "動詞-一般", "形容詞", "形状詞-一般"),
    "noun": ("名詞", "代名詞", "接尾辞-名詞的"),
    "verb": ("動詞", "形容詞"),
}
SCHEDULE = Schedule(rate=0.15, epochs=8, batch=128, damping=0.5, dropout=0.25, most_rows=330_000)


class Located(NamedTuple):
    """Labels on the words of one batch."""

    words: Words
    pos: Array
    targets: Array
    right_tags: Array
    weights: Array
    teaches_others: Array
    """Not so Tatoeba's tags, which leave many senses out."""


def locate(model: Model, labels: Sequence[Label], weights: Array) -> Iterator[Located]:
    """Each label's span is made a word; the model finds the other cuts, and every POS."""
    numbers = model.levels[1].tags.numbers
    first = 0
    for batch in marked_spans(labels):
        analysis = Analysis(model, batch)
        part = labels[first : first + len(analysis.encoded.line_ends)]
        starts = bounds_of(np.array([len(label.text) + 1 for label in part]))[:-1] + [
            label.start for label in part
        ]
        right = [[*(numbers[s] for s in label.senses or [NO_SENSE]), NO_TAG][:2] for label in part]
        targets = analysis.starts.searchsorted(starts, "right") - 1
        is_whole = (analysis.ends - analysis.starts)[targets] == [label.end - label.start for label in part]
        pos = analysis.decision(0).tags
        own_weights = weights[first : first + len(part)] * is_whole
        general = np.array([label.source != "tatoeba" for label in part])
        yield Located(analysis.words, pos, targets, np.array(right), own_weights, general)
        first += len(part)


def train_senses(
    dictionary: Level, located: Sequence[Located], inputs: list[Array], descriptions: Array
) -> Level:
    """`inputs` and `descriptions` are what `sharing` makes of word vectors and of JMdict."""
    chains = {name: np.array([pos.startswith(kinds) for pos in (*POS, "")]) for name, kinds in CHAINS.items()}
    level = replace(dictionary, templates=TEMPLATES, chains=chains)
    level = with_cells(level, lanes_of(_label_counts(level, located)))
    features, choices = Features([], chains, ATOMS), level.choices
    parts, values, tags, general = [], [], [], []
    for words, pos, targets, right_tags, weights, teaches_others in located:
        examples = tag_examples(level, words, pos, targets, right_tags)
        is_usable = examples.weights * weights > 0
        usable = targets[is_usable]
        general.append(teaches_others[is_usable])
        parts.append(weighted(examples, weights))
        values.append(features.values(words, pos, usable)[features.extra_rows].astype(np.intp))
        tags.append(choices.tags[rows_of(choices.bounds, level.choose(words, pos)[usable]).items])
    examples, candidates = Examples.joined(parts), np.concatenate(tags)
    shares = np.concatenate(general) * _rarities(candidates[bounds_of(examples.candidate_counts)[:-1]])
    sharing = Sharing(inputs, descriptions, np.hstack(values), candidates, shares)
    keys, rows = learn(examples, LANES, SCHEDULE, term=sharing)
    contested = np.unique(
        choices.tags[rows_of(choices.bounds, np.flatnonzero(np.diff(choices.bounds) > 1)).items]
    )
    table = WeightTable.of(keys, (rows / SCALE).clip(-127, 127))
    return replace(level, weights=table, vectors=sharing.folded(contested, SCALE))


def _rarities(first_candidates: Array) -> Array:
    """Sharing serves rare words, so the examples of a word with many count for less in it."""
    return np.asarray(2 * (20 / (20 + np.bincount(first_candidates)[first_candidates])) ** 0.7)


def _label_counts(level: Level, located: Sequence[Located]) -> Counter[tuple[str, str]]:
    """By (entry, sense), of the labels that choose among candidates."""
    counts: Counter[tuple[str, str]] = Counter()
    names, bounds = level.tags.tolist(), level.choices.bounds
    for words, pos, targets, right_tags, weights, _ in located:
        numbers = level.choose(words, pos)[targets].tolist()
        for number, right, weight in zip(numbers, right_tags[:, 0].tolist(), weights.tolist(), strict=True):
            tags = level.choices.tags[bounds[number] : bounds[number + 1]].tolist()
            if weight and len(tags) > 1 and right in tags:
                counts[entry_of(names[right or tags[0]]), names[right]] += weight
    return counts


def with_cells(level: Level, cells: dict[tuple[str, str], Cell]) -> Level:
    """Repack the level's choices, giving each labelled sense its cell."""
    names = level.tags.tolist()

    def furnished(choice: Choice) -> Choice:
        if len(choice.candidates) < 2:
            return choice
        head, candidates = choice.candidates[0].tag, []
        for candidate in choice.candidates:
            cell = cells.get((entry_of(names[candidate.tag or head]), names[candidate.tag]))
            candidates.append(candidate._replace(cells=(cell,) if cell else ()))
        return choice._replace(candidates=tuple(candidates))

    # Choices that differed still differ, so each keeps its number.
    choices, numbers = Choices.empty(LANES).extended(map(furnished, level.choices.unpacked()[1:]))
    assert np.array_equal(numbers, np.arange(1, len(level.choices)))
    return replace(level, choices=choices, word_choices=narrowest(level.word_choices))
