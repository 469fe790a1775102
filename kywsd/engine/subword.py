"""Guesses the tag of an unknown word, usually its reading, from pieces of the word and a language model."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from kywsd.engine.words import Words
from kywsd.text.arrays import Array
from kywsd.text.lazy import lazy
from kywsd.text.strings import StringPool
from kywsd.text.tagged import FROM_CLASSIFIER, NO_TAG, Column

EDGE = "\n"
"""In the language model's n-grams: the padding before a tag, and the mark that ends it."""
LONGEST_WORD = 256
WIDEST_BEAM = 10_000
"""What a beam of 0 means. With no limit at all, one long word would fill the memory."""
_MOST_CACHED = 300_000

Guesses = list[tuple[str, float]]


@dataclass(frozen=True, eq=False)
class Scores:
    """A number for each of some strings."""

    strings: StringPool
    values: Array

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, float]]) -> Scores:
        """Degenerate data makes KyTea store NaN, which is read as no evidence."""
        values = np.nan_to_num(np.array([value for _, value in pairs], np.float64), posinf=0, neginf=-999)
        return cls(StringPool.of(string for string, _ in pairs), values)

    def pairs(self) -> list[tuple[str, float]]:
        return list(zip(self.strings.tolist(), self.values.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class SubwordModel:
    pieces: StringPool
    tag_pieces: Scores
    """Parallel to `pieces`: a piece is repeated for each of its tag pieces."""
    order: int
    log_probabilities: Scores
    backoffs: Scores
    vocabulary_size: int
    tie_order: str
    """Equal guesses are sorted as if these characters were the alphabet."""

    @classmethod
    def of(
        cls,
        pieces: Mapping[str, Sequence[tuple[str, float]]],
        order: int,
        log_probabilities: Mapping[str, float],
        backoffs: Mapping[str, float],
        vocabulary_size: int = 10_000,
        tie_order: str = "",
    ) -> SubwordModel:
        """`pieces` maps normalised text to (tag piece, log weight) pairs.

        The language model's keys are n-grams of tag characters and EDGE; back-offs are keyed by context.
        All logarithms are natural.
        """
        return cls(
            StringPool.of(piece for piece, pairs in pieces.items() for _ in pairs),
            Scores.of([pair for pairs in pieces.values() for pair in pairs]),
            order,
            Scores.of(list(log_probabilities.items())),
            Scores.of(list(backoffs.items())),
            vocabulary_size,
            tie_order,
        )

    @lazy
    def _search(self) -> _Search:
        return _Search(self)

    def guess(self, word: str, beam: int = 50, most: int = 0) -> Guesses:
        """The best `most` (0 for all) tags of a normalised word, with probabilities. May be empty."""
        return self._search.cached(word, beam or WIDEST_BEAM, most)

    def fill(self, column: Column, words: Words, beam: int, most: int) -> Column:
        """Guess for the words that have no tag."""
        untagged = (column.tags == NO_TAG) & ~words.ends_line & (words.ends - words.starts <= LONGEST_WORD)
        guesses = {word: self.guess(words.spell(word), beam, most) for word in untagged.nonzero()[0].tolist()}
        return column.overwritten_by_name({n: tags for n, tags in guesses.items() if tags}, FROM_CLASSIFIER)


class _Search:
    """A model as dictionaries, and what has been worked out from it."""

    def __init__(self, model: SubwordModel) -> None:
        self.pieces: dict[str, Guesses] = {}
        for piece, pair in zip(model.pieces.tolist(), model.tag_pieces.pairs(), strict=True):
            self.pieces.setdefault(piece, []).append(pair)
        self.longest = max(map(len, self.pieces), default=0)
        self.padding = EDGE * (model.order - 1)
        self.log_probabilities = dict(model.log_probabilities.pairs())
        self.backoffs = dict(model.backoffs.pairs())
        self.unseen = math.log(1 / model.vocabulary_size)
        self.ranks = {ord(character): rank for rank, character in enumerate(model.tie_order)}
        self.known_steps: dict[str, tuple[float, ...]] = {}
        self.known_guesses: dict[tuple[str, int, int], Guesses] = {}
        self.guess_count = 0

    def cached(self, word: str, beam: int, most: int) -> Guesses:
        guesses = self.known_guesses.get((word, beam, most))
        if guesses is None:
            if self.guess_count + len(self.known_steps) > _MOST_CACHED:
                self.known_steps, self.known_guesses, self.guess_count = {}, {}, 0
            guesses = self.known_guesses[word, beam, most] = self._ranked(word, beam)[: most or None]
            self.guess_count += len(guesses) + 1
        return guesses

    def _ranked(self, word: str, beam: int) -> Guesses:
        ended = self._extended(self._hypotheses(word, beam), EDGE, 0.0)
        best = max((score for _, score in ended), default=0.0)
        weights = [(tag[len(self.padding) : -1], math.exp(score - best)) for tag, score in ended]
        total = sum(weight for _, weight in weights)
        guesses = [(tag, weight / total) for tag, weight in weights]
        return sorted(guesses, key=lambda guess: (-guess[1], guess[0].translate(self.ranks)))

    def _hypotheses(self, word: str, beam: int) -> Guesses:
        """Padded tags that cover the word, with their log scores."""
        by_end = [[(self.padding, 0.0)]]
        for end in range(1, len(word) + 1):
            found: Guesses = []
            for start in range(max(0, end - self.longest), end):
                for tag_piece, weight in self.pieces.get(word[start:end], ()):
                    found += self._extended(by_end[start], tag_piece, weight)
            if len(found) > beam and end < len(word):
                found = sorted(found, key=itemgetter(1), reverse=True)[:beam]
            by_end.append(found)
        return by_end[-1]

    def _extended(self, hypotheses: Guesses, tag_piece: str, weight: float) -> Guesses:
        extended, known, context = [], self.known_steps, len(self.padding)
        for tag, score in hypotheses:
            text = tag[len(tag) - context :] + tag_piece
            steps = known.get(text)
            if steps is None:
                ngrams = (text[start : start + context + 1] for start in range(len(tag_piece)))
                steps = known[text] = tuple(map(self._log_probability, ngrams))
            # One at a time, as KyTea adds them, so that the same guesses tie.
            score += weight
            for step in steps:
                score += step
            extended.append((tag + tag_piece, score))
        return extended

    def _log_probability(self, ngram: str) -> float:
        total = 0.0
        for start in range(len(ngram)):
            if ngram[start:] in self.log_probabilities:
                return total + self.log_probabilities[ngram[start:]]
            total += self.backoffs.get(ngram[start:-1], 0.0)
        return total + self.unseen
