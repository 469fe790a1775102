"""Stems and desinences. A model with a `Morphology` cuts and tags whole words, and splits them last."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kywsd.text.arrays import ONE, Array
from kywsd.text.strings import Records, StringPool
from kywsd.text.tagged import (
    ENDING_SUFFIX,
    FROM_ONLY_CANDIDATE,
    NO_SENSE,
    STEM_SUFFIX,
    Ranking,
    Tagged,
)

ENDINGS = "endings"
"""The vocabulary attribute whose bit n - 1 says that a word can have a desinence of n characters."""
_ONLY_TAG_0 = np.zeros(1, np.intp), np.ones(1)


@dataclass(frozen=True, eq=False)
class Morphology:
    """Numbered *forms*, which the candidates at the sense level refer to. Form 0 does not inflect."""

    stem_lengths: Array
    """0 for a word that is no verb or adjective."""
    kept_lengths: Array
    lemma_endings: StringPool
    """The dictionary form is so many of the word's characters, then this ending."""
    readings: Records
    """By vocabulary row, for words whose sense gives no reading."""
    reading_rows: Array | None = None
    """Each word's row in `readings`, once the vocabulary has grown."""

    def lemma(self, word: str, form: int) -> str:
        return word[: self.kept_lengths.item(form)] + self.lemma_endings[form] if form else word

    def reading(self, row: int) -> str:
        return self.readings[row if self.reading_rows is None else int(self.reading_rows[row])]


@dataclass(frozen=True)
class PartTags:
    """Tables from a first-level tag to its relatives. A tag without that relative maps to itself."""

    stems: Array
    endings: Array
    wholes: Array
    is_stem: Array
    is_ending: Array
    new_names: tuple[str, ...]
    """The tags of whole words that the pool lacks, numbered after it."""


@lru_cache(maxsize=8)
def part_tags(pool: StringPool, extra: tuple[str, ...] = ()) -> PartTags:
    """Each table has a last row for NO_TAG."""
    names = [*pool.tolist(), *extra]
    numbers = {name: number for number, name in enumerate(names)}
    is_stem = [name.endswith(STEM_SUFFIX) for name in names]
    wholes = [numbers.setdefault(name.removesuffix(STEM_SUFFIX), len(numbers)) for name in names]
    return PartTags(
        stems=np.array([*(numbers.get(name + STEM_SUFFIX, n) for n, name in enumerate(names)), -1]),
        endings=np.array([*(numbers.get(name + ENDING_SUFFIX, n) for n, name in enumerate(names)), -1]),
        wholes=np.array([*wholes, -1]),
        is_stem=np.array([*is_stem, False]),
        is_ending=np.array([*(name.endswith(ENDING_SUFFIX) for name in names), False]),
        new_names=tuple(numbers)[len(names) :],
    )


def split_words(tagged: Tagged, stems: Array, stem_ends: Array) -> Tagged:
    """Make the tokens `stems` end at `stem_ends`. What is left of each becomes its desinence."""
    has_ending = stem_ends < tagged.ends.take(stems)
    tokens = np.concatenate((np.arange(len(tagged.starts)), stems[has_ending]))
    tokens.sort(kind="stable")  # It merges the two sorted runs.
    split, stems = tagged.take(tokens), tokens.searchsorted(stems)
    endings = stems[has_ending] + ONE
    split.ends[stems], split.starts[endings], split.words[endings] = stem_ends, stem_ends[has_ending], -1

    pos, *others = split.columns
    parts = part_tags(pos.pool, pos.extra)
    split.columns = [pos.renamed(stems, parts.stems).renamed(endings, parts.endings)]
    zeros = np.zeros(len(endings), np.intp)
    no_sense = Ranking(zeros, zeros + ONE, *_ONLY_TAG_0)
    split.columns += [
        column.overwritten(endings, no_sense, FROM_ONLY_CANDIDATE)
        if _starts_with_no_sense(column.pool)
        else column
        for column in others
    ]
    return split


@lru_cache(maxsize=8)
def _starts_with_no_sense(pool: StringPool) -> bool:
    """As every level above the first does in the models that we train."""
    return len(pool) > 0 and pool[0] == NO_SENSE


def join_words(tagged: Tagged) -> Tagged:
    """Join each stem to its desinence, going by their tags, whichever model made them."""
    if not tagged.columns:
        return tagged
    pos = tagged.columns[0]
    parts = part_tags(pos.pool, pos.extra)
    is_stem, follows_stem = parts.is_stem.take(pos.tags), np.zeros(len(pos.tags), bool)
    follows_stem[1:] = is_stem[:-1] & parts.is_ending.take(pos.tags[1:]) & ~tagged.ends_line[1:]
    kept = (~follows_stem).nonzero()[0]
    joined = tagged.take(kept)
    joined.ends = np.concatenate((joined.starts[1:], tagged.ends[-1:]))
    pos = replace(joined.columns[0], extra=pos.extra + parts.new_names)
    joined.columns[0] = pos.renamed(is_stem.take(kept).nonzero()[0], parts.wholes)
    return joined
