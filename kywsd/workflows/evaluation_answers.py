"""What a model says of gold text, in the gold's own units."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.model import Model
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.views import Columns
from kywsd.text.annotation import CUT, Annotation
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX, UNKNOWN_TAG, Tagged
from kywsd.workflows.evaluation_gold import names_stem
from kywsd.workflows.evaluation_words import GoldWords, each, objects

NO_CHOICE = -1


class Answers(NamedTuple):
    """Predicted tokens or words, by offset in the gold's text."""

    starts: Array
    ends: Array
    tags: Array
    """Strings, in shape (levels, answers). A stem has its whole word's."""
    lemmas: Array
    confidences: Array
    choices: Array
    """The number of each word's list of candidate senses, or NO_CHOICE."""
    is_desinence: Array

    def take(self, rows: Array) -> Answers:
        return Answers(*(column.take(rows, axis=-1) for column in self))

    @classmethod
    def joined(cls, parts: Iterable[Answers]) -> Answers:
        return cls(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))


def whole_tag(tag: str | None) -> str:
    return (tag or UNKNOWN_TAG).removesuffix(STEM_SUFFIX)


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._names: dict[int, dict[int, str | None]] = {}
        self._lemmas: dict[int, str] = {}

    def tokens(self, lines: Iterable[str | Annotation]) -> Answers:
        """There must be a line."""
        parts, origin = [], 0
        for batch in in_batches(lines):
            analysis = Analysis(self.model, Batch.of(batch))
            parts.append(self._tokens(analysis, origin))
            origin += len(analysis.batch.text)
        return Answers.joined(parts)

    def _tokens(self, analysis: Analysis, origin: int) -> Answers:
        tagged, level = analysis.tagged(), self.model.sense_level
        columns, size = Columns(tagged, self._names), len(tagged.starts)
        tags = [each(whole_tag, objects(names)) for names in columns.tags[: len(self.model.levels)]]
        choices = np.full(size, NO_CHOICE)
        if level is not None:
            choices = np.where(tagged.words < 0, choices, analysis.decision(level).choices.take(tagged.words))
        pos, is_desinence = objects(columns.pos), np.zeros(size, bool)
        is_desinence[1:] = (
            _end_in(pos[1:], ENDING_SUFFIX) & _end_in(pos[:-1], STEM_SUFFIX) & ~tagged.ends_line[:-1]
        )
        return Answers(
            tagged.starts + origin,
            tagged.ends + origin,
            np.array(tags, object).reshape(len(tags), size),
            self._lemmas_of(tagged),
            columns.sense_column.confidences,
            choices,
            is_desinence,
        ).take((~tagged.ends_line).nonzero()[0])

    def _lemmas_of(self, tagged: Tagged) -> Array:
        known, keys = self._lemmas, np.where(tagged.words < 0, 0, tagged.lexicon.keys().take(tagged.words))

        def look_up(token: int, key: int) -> str:
            lemma = tagged.entry(token).lemma
            return known.setdefault(key, lemma) if key else lemma

        return objects([known.get(key) or look_up(token, key) for token, key in enumerate(keys.tolist())])


def _end_in(tags: Array, suffix: str) -> Array:
    return each(lambda tag: tag is not None and tag.endswith(suffix), tags).astype(bool)


def _verbs(tokens: Answers) -> tuple[Array, Array, Array]:
    """Where each word that has a desinence starts, is split and ends."""
    endings = tokens.is_desinence.nonzero()[0]
    return tokens.starts[endings - 1], tokens.starts[endings], tokens.ends[endings]


def marks_bare_stems(gold: GoldWords, tokens: Answers) -> bool:
    """Whether gold words without a POS to say so are stems, going by which of the two they match more."""
    bare, (starts, middles, ends) = ~gold.of_tags(0, bool, bool), _verbs(tokens)
    return bool(gold.has(bare, starts, middles).sum() > gold.has(bare, starts, ends).sum())


def in_gold_units(gold: GoldWords, tokens: Answers, bare_stems: bool) -> Answers:
    """Whole words, but for those where the gold marks the stem and says nothing of a desinence."""
    open_stems = gold.of_tags(0, names_stem, bool) & ~np.isin(gold.ends, gold.starts)
    starts, middles, _ = _verbs(tokens)
    joined = tokens.is_desinence.nonzero()[0][~(gold.has(open_stems, starts, middles) | bare_stems)]
    ends = tokens.ends.copy()
    ends[joined - 1] = ends[joined]
    visible = bounds_of(~gold.spaces)
    kept = visible[ends] > visible[tokens.starts]
    kept[joined] = False
    return tokens._replace(ends=ends).take(kept.nonzero()[0])


def at_gold_words(gold: GoldWords, tokens: Answers) -> Answers:
    """For each gold word, what is said of the token that starts with it, if one does."""
    nothing = np.full(1, -1)
    unknown = np.full((len(tokens.tags), 1), UNKNOWN_TAG, object)
    lost = Answers(
        nothing, nothing, unknown, objects([""]), np.zeros(1), np.full(1, NO_CHOICE), np.zeros(1, bool)
    )
    rows, tokens = tokens.starts.searchsorted(gold.starts), Answers.joined([tokens, lost])
    found = tokens.take(np.where(tokens.starts[rows] == gold.starts, rows, -1))
    return found._replace(starts=gold.starts, ends=gold.ends)


def with_model_stems(written: GoldWords, tokens: Answers) -> Array:
    """The gold's gaps for a model that knows stems and desinences, if at all, as words of their own."""
    gaps, (starts, middles, ends) = written.gaps.copy(), _verbs(tokens)
    gaps[middles[written.has(np.arange(len(written.starts)), starts, ends)]] = CUT
    return gaps
