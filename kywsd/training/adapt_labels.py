"""Annotated lines as adaptation needs them: checked against the model, and matched to its words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.level import ANY_POS
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.errors import InputError
from kywsd.tagger.streaming import in_batches
from kywsd.text.annotation import Annotation, Word, up_to_last_label
from kywsd.text.arrays import Array
from kywsd.text.batch import Batch
from kywsd.text.tagged import UNKNOWN_TAG

Case = tuple[str, int]
"""A word's normalised spelling, and its first-level tag if its candidates depend on that, else ANY_POS."""


class Label(NamedTuple):
    """One tagged word, at one level."""

    case: Case
    tags: tuple[str, ...]
    scores: list[float]
    """Of the word's candidates in that context, in nats, before adaptation."""


def nats(model: Model) -> float:
    """From a model's scaled scores to log odds. An SVM's margin of 1 is taken to be 95% sure."""
    return 3.0 if model.margins else 1.0


def usable_lines(model: Model, lines: Iterable[Annotation]) -> Iterator[Annotation]:
    """Those that say something, with their tags at the model's levels."""
    for line in lines:
        if not isinstance(line, Annotation):
            raise TypeError(f"expected an Annotation to learn from, not {type(line).__name__}")
        words = tuple(_checked(model, word, line.origin) for word in line.words)
        if any(word.tags for word in words) or (model.segmenter is not None and (words or any(line.gaps))):
            yield line._replace(words=words)


def _checked(model: Model, word: Word, origin: str) -> Word:
    # Corrected output still says UNK wherever nobody had an answer.
    tags = up_to_last_label(tuple(tuple(tag for tag in level if tag != UNKNOWN_TAG) for level in word.tags))
    if len(model.levels) == 1 and len(tags) == 2 and not tags[0]:
        tags = tags[1:]
    if len(tags) > len(model.levels):
        raise InputError(f"a word has {len(tags)} levels of tags; the model has {len(model.levels)}", origin)
    if tags and word.end - word.start > MAX_WORD_LENGTH:
        raise InputError(f"a word may have at most {MAX_WORD_LENGTH} characters", origin)
    return word._replace(tags=tags)


def analyses(model: Model, lines: Iterable[Annotation]) -> Iterator[Analysis]:
    return (Analysis(model, Batch.of(batch)) for batch in in_batches(lines))


def read_labels(model: Model, number: int, lines: Sequence[Annotation]) -> tuple[list[Label], Array]:
    """The labels at one level, and their features' keys in shape (labels, features)."""
    level, labels, keys = model.levels[number], [], []
    for analysis in analyses(model, (line for line in lines if any(w.tags_at(number) for w in line.words))):
        words, given, pos = analysis.words, analysis.labels(number), analysis.pos(number)
        targets = np.array([word for word in given if words.rows[word]], np.intp)
        choices = level.choose(words, pos).take(targets)
        (_, owners, bounds), scores = level.score(words, pos, targets, choices)
        scales = level.choices.scales.take(level.choices.scorers.take(choices)) * nats(model)
        flat, edges = (scores * scales.take(owners)).tolist(), bounds.tolist()
        for word, start, end in zip(targets.tolist(), edges, edges[1:], strict=False):
            case = words.spell(word), ANY_POS if pos is None or level.cases is None else int(pos[word])
            labels.append(Label(case, given[word], flat[start:end]))
        keys.append(level.features.keys(words, pos, targets).T)
    return labels, np.concatenate(keys) if keys else np.zeros((0, 0), np.uint64)


def entry_of(word: str, tags: tuple[tuple[str, ...], ...] = (), origin: str = "") -> Annotation:
    """A line that is one word, as in a dictionary."""
    return Annotation.of_words(word, [Word(0, len(word), tags)], origin)


def spellings(model: Model, words: Sequence[str]) -> list[str]:
    """Normalised, as in a `Case`."""
    encoded = model.alphabet.encode(Batch.of(words), padding=1)
    return encoded.spell(1, len(encoded.symbols)).split("\n")[: len(words)]
