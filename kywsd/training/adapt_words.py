"""Adds words to a model's vocabulary, and to those that it keeps whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import Level
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH, Vocabulary, WordKeys
from kywsd.text.annotation import UNKNOWN, Annotation
from kywsd.text.arrays import Array, bounds_of, narrowest
from kywsd.training.adapt_labels import analyses

_LIKE_GRAMMAR = re.compile("[ぁ-ゖ]{1,3}")
"""Such a string is too often a run of particles and endings to be kept whole on a few examples."""


def with_words(model: Model, lines: Sequence[Annotation], entries: Sequence[Annotation]) -> Model:
    """The entries' words, and those in the lines that the model lacks or always miscuts."""
    new: dict[str, None] = {}
    always_miscut: dict[str, bool] = {}
    for analysis in analyses(model, lines):
        words, given = analysis.words, analysis.encoded.gaps
        assert given is not None
        unaided = Cutting(model, analysis.encoded._replace(gaps=None)).cuts
        tagged = np.zeros(len(words), bool)
        tagged[[word for level in range(len(model.levels)) for word in analysis.labels(level)]] = True
        unmarked = given == UNKNOWN
        unmarked[analysis.encoded.line_ends] = False
        is_word = (tagged | ~_anywhere(unmarked, words.starts, words.ends + 1)) & ~words.ends_line
        miscut = _anywhere(unaided != words.cuts, words.starts + 1, words.ends)
        for word in np.flatnonzero(is_word & (words.ends - words.starts <= MAX_WORD_LENGTH)).tolist():
            spelling = words.spell(word)
            if not words.rows[word]:
                new[spelling] = None
            always_miscut[spelling] = always_miscut.get(spelling, True) and bool(miscut[word])
    listed = [entry.text for entry in entries]
    found = [
        w for w, wrong in always_miscut.items() if (wrong or w in new) and not _LIKE_GRAMMAR.fullmatch(w)
    ]
    return keeping_whole(knowing(model, [*new, *listed]), [*listed, *found])


def _anywhere(flags: Array, starts: Array, ends: Array) -> Array:
    counts = bounds_of(flags)
    return counts.take(ends, mode="clip") > counts.take(starts)


def knowing(model: Model, words: Sequence[str]) -> Model:
    """The new words are in no dictionary and have no candidates, so no score changes."""
    old, keys = model.vocabulary, WordKeys.of(words, model.alphabet)
    if old.find(keys.keys, keys.lengths).all():
        return model
    vocabulary = old.extended(keys, np.zeros(len(words), np.uint8))

    def carried(level: Level) -> Level:
        cases = level.cases and replace(level.cases, usual_pos=vocabulary.carry(old, level.cases.usual_pos))
        return replace(level, word_choices=vocabulary.carry(old, level.word_choices), cases=cases)

    morphology = model.morphology
    if morphology is not None:
        rows = narrowest(np.arange(len(old))) if morphology.reading_rows is None else morphology.reading_rows
        morphology = replace(morphology, reading_rows=vocabulary.carry(old, rows))
    levels = [carried(level) for level in model.levels]
    return replace(model, vocabulary=vocabulary, levels=levels, morphology=morphology)


def keeping_whole(model: Model, words: Sequence[str]) -> Model:
    keys = WordKeys.of(words, model.alphabet)
    keys = keys.take(np.flatnonzero(keys.lengths > 1))
    if not len(keys.keys) or model.segmenter is None:
        return model
    listed, old = np.ones(len(keys.keys), np.uint8), model.learnt_words
    vocabulary = Vocabulary.of(keys, listed) if old is None else old.vocabulary.extended(keys, listed)
    return replace(model, learnt_words=KeptWords(vocabulary))
