"""The result of tagging a batch, in columns. What few callers need is computed when first asked for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from kywsd.text.arrays import ZERO, Array, bounds_of, constant, ranges
from kywsd.text.lazy import lazy
from kywsd.text.strings import StringPool

NO_TAG = -1
NO_SENSE, UNKNOWN_TAG = "0", "UNK"
STEM_SUFFIX, ENDING_SUFFIX = "-語幹", "-語尾"

SOURCES = ("unknown", "classifier", "only candidate", "dictionary", "given")
FROM_NOWHERE, FROM_CLASSIFIER, FROM_ONLY_CANDIDATE, FROM_DICTIONARY, FROM_INPUT = range(len(SOURCES))
_NO_NAMES = StringPool.of([])


class Ranking(NamedTuple):
    """Each token's candidates, best first."""

    starts: Array
    counts: Array
    tags: Array
    confidences: Array

    def top(self, limit: int) -> Ranking:
        """At most `limit` candidates a token (0 for all), stored token after token."""
        counts = np.minimum(self.counts, limit) if limit else self.counts
        kept = ranges(self.starts, counts)
        return Ranking(
            kept.bounds[:-1], counts, self.tags.take(kept.items), self.confidences.take(kept.items)
        )


@dataclass(eq=False)
class Column:
    """One level's answer for each token."""

    tags: Array
    """Numbers in `pool`, then in `extra`; or NO_TAG."""
    pool: StringPool
    extra: tuple[str, ...]
    find_sources: Callable[[], Array]
    rank: Callable[[], Ranking]
    predicted: bool = True
    """False at a level that was skipped, or that the model lacks, where only given tags appear."""

    @lazy
    def sources(self) -> Array:
        return self.find_sources()

    @lazy
    def ranking(self) -> Ranking:
        return self.rank()

    @property
    def confidences(self) -> Array:
        """That of each token's best candidate, or 0."""
        starts, counts, _, confidences = self.ranking
        return np.append(confidences, 0.0).take(np.where(counts, starts, -1))

    @classmethod
    def empty(cls, size: int) -> Column:
        zeros, tags = np.broadcast_to(ZERO, size), np.broadcast_to(constant(NO_TAG), size)
        nothing = Ranking(zeros, zeros, zeros[:0], np.zeros(0))
        return cls(tags, _NO_NAMES, (), lambda: zeros, lambda: nothing, predicted=False)

    def name(self, tag: int) -> str:
        return self.pool[tag] if tag < len(self.pool) else self.extra[tag - len(self.pool)]

    def take(self, tokens: Array) -> Column:
        def rank() -> Ranking:
            starts, counts, tags, confidences = self.ranking
            return Ranking(starts.take(tokens), counts.take(tokens), tags, confidences)

        return self._with(self.tags.take(tokens), lambda: self.sources[tokens], rank)

    def _with(self, tags: Array, find_sources: Callable[[], Array], rank: Callable[[], Ranking]) -> Column:
        return Column(tags, self.pool, self.extra, find_sources, rank, self.predicted)

    def renamed(self, tokens: Array, new_tags: Array) -> Column:
        """Pass the tags and candidates of some tokens through the table `new_tags`."""
        tags = self.tags.copy()
        tags[tokens] = new_tags.take(tags.take(tokens))

        def rank() -> Ranking:
            ranking = self.ranking.top(0)
            items = ranges(ranking.starts.take(tokens), ranking.counts.take(tokens)).items
            ranking.tags[items] = new_tags.take(ranking.tags.take(items))
            return ranking

        return self._with(tags, self.find_sources, rank)

    def overwritten(self, tokens: Array, answers: Ranking, source: int) -> Column:
        """Replace all that is said of some tokens. Each has at least one new candidate."""
        tags = self.tags.copy()
        tags[tokens] = answers.tags.take(answers.starts)

        def find_sources() -> Array:
            sources = self.sources.copy()
            sources[tokens] = source
            return sources

        def rank() -> Ranking:
            old = self.ranking
            starts, counts = old.starts.copy(), old.counts.copy()
            starts[tokens], counts[tokens] = answers.starts + len(old.tags), answers.counts
            candidates = np.concatenate((old.tags, answers.tags))
            return Ranking(starts, counts, candidates, np.concatenate((old.confidences, answers.confidences)))

        return self._with(tags, find_sources, rank)

    def overwritten_by_name(self, answers: dict[int, list[tuple[str, float]]], source: int) -> Column:
        """As `overwritten`, from each token's (tag, confidence) pairs. The tags may be new to the model."""
        if not answers:
            return self
        pairs = [pair for answer in answers.values() for pair in answer]
        column, tags = self.with_names([tag for tag, _ in pairs])
        counts = np.array([len(answer) for answer in answers.values()])
        ranking = Ranking(bounds_of(counts)[:-1], counts, tags, np.array([pair[1] for pair in pairs]))
        return column.overwritten(np.array(list(answers)), ranking, source)

    def with_names(self, names: list[str]) -> tuple[Column, Array]:
        """A column that has a number for each of these tags, and the numbers."""
        known, extra = self.pool.numbers, {name: number for number, name in enumerate(self.extra)}
        size = len(self.pool)
        tags = [known[tag] if tag in known else size + extra.setdefault(tag, len(extra)) for tag in names]
        return replace(self, extra=tuple(extra)), np.array(tags, np.intp)


class Entry(NamedTuple):
    """A word as a dictionary would list it."""

    lemma: str
    reading: str | None


class Lexicon(NamedTuple):
    """How to look up what a dictionary says of a batch's words."""

    keys: Callable[[], Array]
    """For each word, a number that is equal wherever its entry is, for caching."""
    entry: Callable[[int], Entry]
    gloss: Callable[[int], str | None]
    """From a tag at the sense level."""
    sense_level: int | None


class ExpressionSense(NamedTuple):
    sense: str
    gloss: str | None


class ExpressionEntry(NamedTuple):
    lemma: str
    reading: str | None
    senses: tuple[ExpressionSense, ...]


class ExpressionSpans(NamedTuple):
    """A batch's dictionary entries of several words, in order, by offset in its text."""

    starts: Array
    ends: Array
    headwords: Array
    entry: Callable[[int], ExpressionEntry]
    """From a headword."""

    @classmethod
    def none(cls) -> ExpressionSpans:
        nothing = np.zeros(0, np.intp)
        return cls(nothing, nothing, nothing, list[ExpressionEntry]().__getitem__)


@dataclass(eq=False)
class Tagged:
    """Tokens that cover a stretch of text. Each LF is a token too."""

    text: str
    starts: Array
    ends: Array
    ends_line: Array
    """Whether each token is an LF."""
    known: Callable[[], Array]
    """Whether the model's vocabulary has each token's word."""
    words: Array
    """Each token's word in `lexicon`, or -1 for a desinence."""
    columns: list[Column]
    lexicon: Lexicon
    gap_confidences: Callable[[], Array]
    """For the gap before each character of the text. NaN where nothing decided it."""
    line_offset: int = 0
    """How many characters of its line come before the first token."""
    find_expressions: Callable[[], ExpressionSpans] = ExpressionSpans.none
    """In all of `text`, whichever tokens are taken."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Sentences that 0.1.0 pickled hold `known` as an array."""
        known = state["known"]
        vars(self).update(state, known=known if callable(known) else known.copy)

    def take(self, tokens: Array) -> Tagged:
        return Tagged(
            text=self.text,
            starts=self.starts.take(tokens),
            ends=self.ends.take(tokens),
            ends_line=self.ends_line.take(tokens),
            known=lambda: self.known().take(tokens),
            words=self.words.take(tokens),
            columns=[column.take(tokens) for column in self.columns],
            lexicon=self.lexicon,
            gap_confidences=self.gap_confidences,
            line_offset=self.line_offset,
            find_expressions=self.find_expressions,
        )

    @lazy
    def starts_line(self) -> Array:
        """Whether each token is the first of its line."""
        return np.concatenate(([self.line_offset == 0], self.ends_line))[:-1]

    @lazy
    def offsets_in_line(self) -> Array:
        """Where each token starts, counting from the start of its line."""
        line_starts = np.where(self.starts_line, self.starts, self.starts[:1] - self.line_offset)
        return self.starts - np.maximum.accumulate(line_starts)

    def entry(self, token: int) -> Entry:
        word = self.words.item(token)
        if word < 0:
            return Entry(self.text[self.starts[token] : self.ends[token]], None)
        key, entries = self._entry_keys.item(word), self._entries
        if not key:
            return self.lexicon.entry(word)
        return entries.get(key) or entries.setdefault(key, self.lexicon.entry(word))

    @lazy
    def _entry_keys(self) -> Array:
        return self.lexicon.keys()

    @lazy
    def _entries(self) -> dict[int, Entry]:
        return {}
