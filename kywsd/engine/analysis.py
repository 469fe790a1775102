"""Runs a model over a batch: cuts, then each level of tags, then stems."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from kywsd.engine.cutting import Cutting
from kywsd.engine.given import Given, Labels
from kywsd.engine.level import CERTAIN_MARGIN, Decision, Filter
from kywsd.engine.lexicon import lexicon_of
from kywsd.engine.model import Model
from kywsd.engine.morphology import join_words, part_tags, split_words
from kywsd.engine.words import Words
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.text.lazy import lazy
from kywsd.text.tagged import FROM_INPUT, NO_TAG, STEM_SUFFIX, Column, ExpressionSpans, Ranking, Tagged


class Options(NamedTuple):
    segment: bool = True
    skipped_levels: frozenset[int] = frozenset()
    joined_types: str = ""
    """Letters of the character types that are never cut from their like."""
    whole: bool = False
    """Whether stems stay joined to their desinences."""
    subword_beam: int | None = 50
    """For guessing the tags of unknown words. 0 for no limit; None for no guesses."""
    most_guesses: int = 10
    """For each such word; 0 for all."""
    expressions: Callable[[Analysis], ExpressionSpans] | None = None
    """Finds whole expressions, if a caller asks for them."""
    batch_share: float = 1.0
    """Of the usual batch, where text comes as a stream."""


class Analysis:
    """Each stage is kept, for training and for explanations. Levels are decided when first needed."""

    def __init__(self, model: Model, batch: Batch, options: Options = Options()) -> None:  # noqa: B008
        self.model, self.batch, self.options = model, batch, options
        self.encoded = model.alphabet.encode(batch, model.padding)
        self.cutting = Cutting(model, self.encoded, options.segment, options.joined_types)
        self.given = Given(batch, self.cutting)
        self.words = Words(self.encoded, self.cutting.hasher, self.cutting.cuts, model.vocabulary)
        self.given_stem_lengths: Array | None = None
        """For each word, where the input cut it into stem and desinence; 0 if it did not."""
        stem_cuts = self.given.stem_cuts(self.cutting, self.words)
        if len(stem_cuts):
            cuts = self.cutting.cuts.copy()
            cuts[stem_cuts] = False
            self.words = Words(self.encoded, self.cutting.hasher, cuts, model.vocabulary)
            owners = self.words.starts.searchsorted(stem_cuts) - 1
            self.given_stem_lengths = np.zeros(len(self.words), np.intp)
            self.given_stem_lengths[owners] = stem_cuts - self.words.starts.take(owners)
        bounds = self.encoded.offsets.take(self.words.bounds, mode="clip")
        bounds[-1] = len(batch.text)
        self.starts, self.ends = bounds[:-1], bounds[1:]
        """Of each whole word, in the batch's text."""
        self._decisions: dict[int, Decision] = {}

    def labels(self, level: int) -> dict[int, tuple[str, ...]]:
        """The tags that were given at a level, by word. A stem's tags are its whole word's."""
        if not self._has_labels(level):
            return {}
        numbers, distinct = self._labels[level]
        return {word: distinct[number] for word, number in enumerate(numbers.tolist()) if number}

    def _has_labels(self, level: int) -> bool:
        return level < len(self._labels) and bool(self._labels[level].numbers.any())

    @lazy
    def _labels(self) -> list[Labels]:
        ends, stems = self.ends, self.given_stem_lengths
        if stems is not None:
            ends = np.where(stems, self.encoded.offsets.take(self.words.starts + stems), ends)
        labels = self.given.by_level(self.starts, ends)
        if labels and self.model.morphology is not None:
            wholes = [tuple(tag.removesuffix(STEM_SUFFIX) for tag in tags) for tags in labels[0].distinct]
            labels[0] = labels[0]._replace(distinct=wholes)
        return labels

    def given_tags(self, level: int) -> Array:
        """Each word's first given tag, as a number; NO_TAG for none; one past the model's last if new."""
        if not self._has_labels(level):
            return np.full(len(self.words), NO_TAG)
        (numbers, distinct), known = self._labels[level], self.model.levels[level].tags.numbers
        return np.take([known.get(tags[0], len(known)) if tags else NO_TAG for tags in distinct], numbers)

    def pos(self, level: int) -> Array | None:
        """The first-level tags as a level sees them: given if they were, else predicted."""
        if level == 0 or not self.model.levels[level].uses_pos:
            return None
        predicted = self.decision(0).tags
        if not self._has_labels(0):
            return predicted
        given = self.given_tags(0)
        # A tag that the model has never seen says nothing about which senses suit the word.
        return np.where((given == NO_TAG) | (given == len(self.model.levels[0].tags)), predicted, given)

    def decision(self, level: int) -> Decision:
        if level not in self._decisions:
            agrees = self._agreement(level)
            self._decisions[level] = Decision(self.model.levels[level], self.words, self.pos(level), agrees)
        return self._decisions[level]

    def _agreement(self, level: int) -> Filter | None:
        """A word's dictionary form goes with its tags, so they must fit the stem and tag that were given."""
        morphology, choices, stems = (
            self.model.morphology,
            self.model.levels[level].choices,
            self.given_stem_lengths,
        )
        if morphology is None or level > 1 or (stems is None and not self._has_labels(level)):
            return None
        given = self.given_tags(level)

        def agrees(words: Array, candidates: Array) -> Array:
            tags, wanted = choices.tags.take(candidates), given.take(words)
            fits = np.ones(len(words), bool)
            if stems is not None and level == 0:
                fits = (stems.take(words) == 0) | (
                    part_tags(self.model.levels[0].tags).stems.take(tags) != tags
                )
            elif stems is not None:
                lengths = morphology.stem_lengths.take(choices.forms.take(candidates))
                fits = (stems.take(words) == 0) | (stems.take(words) == lengths)
            return np.where(wanted == NO_TAG, fits, tags == wanted)

        return agrees

    @lazy
    def forms(self) -> Array:
        """Each word's row in the model's morphology."""
        if self.model.morphology is None:
            return np.zeros(len(self.words), np.intp)
        return self.decision(1).of_winners(self.model.levels[1].choices.forms, 0)

    def tagged(self) -> Tagged:
        model, skipped, size = self.model, self.options.skipped_levels, len(self.words)
        # The stems' places depend on the tags, so a model that splits words needs them even when skipped.
        needed = [model.morphology is not None or level not in skipped for level in range(len(model.levels))]
        columns = [self._column(n) if need else Column.empty(size) for n, need in enumerate(needed)]
        tagged = Tagged(
            text=self.batch.text,
            starts=self.starts,
            ends=self.ends,
            ends_line=self.words.ends_line,
            known=lambda: self.words.rows != 0,
            words=np.arange(size),
            columns=columns,
            lexicon=lexicon_of(self),
            gap_confidences=self._gap_confidences,
        )
        if self.options.expressions is not None:
            tagged.find_expressions = partial(self.options.expressions, self)
        if model.morphology is not None:
            tagged = split_words(tagged, *self._stems(model.morphology.stem_lengths.take(self.forms)))
        if self.options.whole:
            tagged = join_words(tagged) if not self.given else join_words(self._with_given(tagged))
        if skipped and model.morphology is not None:
            empty = Column.empty(len(tagged.starts))
            tagged.columns = [empty if n in skipped else column for n, column in enumerate(tagged.columns)]
        return self._with_given(tagged) if self.given and (skipped or not self.options.whole) else tagged

    def _column(self, level: int) -> Column:
        column, subwords = self.decision(level).column(self.model.margins), self.model.levels[level].subwords
        if subwords is None or self.options.subword_beam is None:
            return column
        return subwords.fill(column, self.words, self.options.subword_beam, self.options.most_guesses)

    def _stems(self, lengths: Array) -> tuple[Array, Array]:
        """The words that are or hold a stem, and where in the text each stem ends."""
        if self.given_stem_lengths is not None:
            lengths = np.where(self.given_stem_lengths, self.given_stem_lengths, lengths)
        stems = (lengths.astype(bool) & ~self.words.ends_line).nonzero()[0]
        word_ends = self.words.ends.take(stems)
        ends = np.minimum(self.words.starts.take(stems) + lengths.take(stems), word_ends)
        splits = (ends == word_ends) | self.cutting.allows_stem_cuts(ends)
        return stems[splits], self.encoded.offsets.take(ends[splits])

    def _with_given(self, tagged: Tagged) -> Tagged:
        certain = CERTAIN_MARGIN if self.model.from_kytea else 1.0
        columns = list(tagged.columns)
        for level, (numbers, distinct) in enumerate(self.given.by_level(tagged.starts, tagged.ends)):
            if level == len(columns):
                columns.append(Column.empty(len(tagged.starts)))
            tokens = numbers.nonzero()[0]
            if len(tokens):
                column, tags = columns[level].with_names(list(chain.from_iterable(distinct)))
                counts, rows = np.fromiter(map(len, distinct), np.intp), numbers.take(tokens)
                answers = Ranking(
                    bounds_of(counts).take(rows), counts.take(rows), tags, np.full(len(tags), certain)
                )
                columns[level] = column.overwritten(tokens, answers, FROM_INPUT)
        return replace(tagged, columns=columns)

    def _gap_confidences(self) -> Array:
        by_position = self.cutting.confidences()
        # Gaps inside a grapheme cluster have no position.
        confidences = np.full(len(self.batch.text), CERTAIN_MARGIN if self.model.margins else 1.0)
        confidences[self.encoded.offsets] = by_position
        return confidences
