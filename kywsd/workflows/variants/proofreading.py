"""Finds spellings that the context speaks against, and words that a document spells in two ways."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kywsd.engine.features import parse_template
from kywsd.engine.speller import HIGH, LOW, SOUND_ALIKE, Speller
from kywsd.tagger.streaming import in_batches
from kywsd.text.arrays import Array, rows_of, softmax
from kywsd.workflows.variants.contexts import Finder, Occurrences
from kywsd.workflows.variants.lexemes import pieces, respelt

CONFIDENCE = 0.8
_MEDIUM_CAUTION = 10
"""For a word of medium grade, the doubt must be so many times smaller."""
_FOLLOWING = 6


class Finding(NamedTuple):
    line: int
    column: int
    """Both count from 1, in characters."""
    written: str
    suggestion: str
    """Inflected as the written form is."""
    probability: float
    clue: str
    grade: str


class Use(NamedTuple):
    """One spelling in a document, and where it first stands."""

    spelling: str
    occurrences: int
    line: int
    column: int


class Mixture(NamedTuple):
    """A word's spellings in one document, the commonest first. With a high grade, all may be right."""

    uses: list[Use]
    grade: str


class Proofreader:
    """Reads one document."""

    def __init__(self, speller: Speller, finder: Finder, confidence: float) -> None:
        self.speller, self.finder = speller, finder
        self._groups = np.arange(len(speller.groups)).repeat(np.diff(speller.bounds))
        self._lemmas = [lemma for group in speller.groups for lemma in group.spellings]
        self._doubts = (1 - confidence) / np.where(speller.grades == HIGH, 1, _MEDIUM_CAUTION)
        self._quotable = np.array(
            [parse_template(t)[0].name in ("char", "word", "written", "class_v") for t in finder.templates]
        )
        """A word or some characters tell a writer more than a type or a broad field does."""
        self._uses: dict[int, Use] = {}
        self._lines = 0

    def read(self, lines: Iterable[str]) -> Iterator[Finding]:
        """The next lines of the document, which hold no LF."""
        places: list[tuple[int, int]] = []

        def texts() -> Iterator[str]:
            for line in lines:
                self._lines += 1
                for offset, piece in pieces(line):
                    places.append((self._lines, offset + 1))
                    yield piece

        for batch in in_batches(texts()):
            found = self.finder.find(batch)
            numbers, offsets = np.array(places).take(found.lines, axis=0).T
            places.clear()
            self._count(found.spellings, numbers, offsets + found.starts)
            for n, rival, probability, row in self._doubtful(found):
                text, start, end = batch[found.lines[n]], int(found.starts[n]), int(found.ends[n])
                if suggestion := respelt(found.lexeme(n), self._lemmas[rival], text[end : end + _FOLLOWING]):
                    clue = found.clue(n, row) if row >= 0 else "the usual spelling"
                    grade = str(self.speller.grades[self._groups[rival]])
                    place = int(numbers[n]), int(offsets[n]) + start
                    yield Finding(*place, text[start:end], suggestion, probability, clue, grade)

    def mixtures(self) -> list[Mixture]:
        """In the lines read so far. Near-synonyms are different words, and are left out."""
        by_group: dict[int, list[Use]] = {}
        for spelling, use in sorted(self._uses.items(), key=lambda item: item[1][2:]):
            by_group.setdefault(int(self._groups[spelling]), []).append(use)
        return [
            Mixture(sorted(uses, key=lambda use: -use.occurrences), str(self.speller.grades[group]))
            for group, uses in by_group.items()
            if len(uses) > 1 and self.speller.groups[group].source != SOUND_ALIKE
        ]

    def _count(self, spellings: Array, lines: Array, columns: Array) -> None:
        found = np.unique(spellings, return_index=True, return_counts=True)
        for spelling, first, count in zip(*(column.tolist() for column in found), strict=True):
            use = self._uses.get(spelling) or Use(
                self._lemmas[spelling], 0, int(lines[first]), int(columns[first])
            )
            self._uses[spelling] = use._replace(occurrences=use.occurrences + count)

    def _doubtful(self, found: Occurrences) -> list[tuple[int, int, float, int]]:
        """(occurrence, better spelling, its probability, the row of the best clue or -1), one for a word."""
        speller, groups = self.speller, self._groups.take(found.spellings)
        judged = np.flatnonzero(speller.grades.take(groups) != LOW)
        if not len(judged):
            return []
        groups = groups.take(judged)
        rivals, owners, bounds = rows_of(speller.bounds, groups)
        terms = speller.terms(found.keys(judged).take(owners, axis=1), rivals)
        chances = softmax(terms.sum(axis=0) + speller.biases.take(rivals), owners, bounds)
        written = bounds[:-1] + found.spellings.take(judged) - speller.bounds.take(groups)
        best = np.lexsort((-chances, owners)).take(bounds[:-1])
        is_doubtful = (best != written) & (1 - chances.take(best) <= self._doubts.take(groups))
        by_word: dict[int, tuple[int, int, float, int]] = {}
        for n in sorted(np.flatnonzero(is_doubtful).tolist(), key=lambda n: chances[best[n]]):
            leads = (terms[:, best[n]] - terms[:, written[n]]) * self._quotable
            row = int(leads.argmax()) if leads.max() > 0 else -1
            by_word[found.words[judged[n]]] = (
                int(judged[n]),
                int(rivals[best[n]]),
                float(chances[best[n]]),
                row,
            )
        return sorted(by_word.values())
