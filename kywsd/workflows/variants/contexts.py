"""Where a text uses the groups' spellings, and the features of each place with the spelling hidden."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kywsd.engine.features import Features, parse_template
from kywsd.engine.hashing import SpanHasher
from kywsd.engine.phraser import Phraser
from kywsd.engine.speller import Group, spelling_bounds
from kywsd.engine.words import Words
from kywsd.text.alphabet import Alphabet, Encoded
from kywsd.text.arrays import Array, bounds_of, ranges, rows_of
from kywsd.text.lazy import lazy
from kywsd.workflows.variants.clues import name_clue
from kywsd.workflows.variants.lexemes import Lexeme, LexemeReader, in_form_of

_PADDING = 5


class Finder:
    def __init__(
        self, reader: LexemeReader, groups: list[Group], phraser: Phraser, templates: Sequence[str]
    ) -> None:
        self.reader, self.groups = reader, groups
        self.vocabulary = replace(reader.model.vocabulary, phraser=phraser)
        self.of_characters, self.of_words = _features(tuple(templates))
        self.templates = self.of_characters.templates + self.of_words.templates
        """In the order of `Occurrences.keys`."""
        self._by_lemma = defaultdict(list)
        for group, first in zip(groups, spelling_bounds(groups).tolist(), strict=False):
            for number, lemma in enumerate(group.spellings, first):
                self._by_lemma[lemma].append((group, number))
        self._matches: list[tuple[str, tuple[int, ...]]] = []

    def match(self, lexeme: Lexeme) -> tuple[str, tuple[int, ...]]:
        """What stands in for the word, and the spellings that it is."""
        found = [
            (in_form_of(lexeme.surface, lexeme.lemma, group.stand_in), number)
            for group, number in self._by_lemma.get(lexeme.lemma, ())
            if group.kind in ("", lexeme.kind) and group.reading in ("", lexeme.reading)
        ]
        stand_in = found[0][0] if found else None
        return (stand_in, tuple(number for _, number in found)) if stand_in else ("", ())

    def matches(self) -> list[tuple[str, tuple[int, ...]]]:
        """For each of the reader's lexemes."""
        self._matches += map(self.match, self.reader.lexemes[len(self._matches) :])
        return self._matches

    def find(self, lines: Iterable[str]) -> Occurrences:
        return Occurrences(self, lines)


class Occurrences:
    """In a batch of lines. A word that is in two groups occurs twice."""

    def __init__(self, finder: Finder, lines: Iterable[str]) -> None:
        self.finder, (self.analysis, self._lexemes) = finder, finder.reader.read(lines)
        distinct, self._inverse = np.unique(self._lexemes, return_inverse=True)
        matches = list(map(finder.matches().__getitem__, distinct.tolist()))
        self._stand_ins = [stand_in for stand_in, _ in matches]
        found = rows_of(bounds_of(np.array([len(own) for _, own in matches], np.intp)), self._inverse)
        self.words: Array = found.owners
        self.spellings: Array = np.array([n for _, own in matches for n in own], np.intp).take(found.items)
        ends_line = self.analysis.words.ends_line
        self.lines: Array = ends_line.cumsum().take(self.words)
        origins = np.append(0, self.analysis.ends[ends_line]).take(self.lines)
        self.starts: Array = self.analysis.starts.take(self.words) - origins
        self.ends: Array = self.analysis.ends.take(self.words) - origins

    def lexeme(self, occurrence: int) -> Lexeme:
        return self.finder.reader.lexemes[int(self._lexemes[self.words[occurrence]])]

    @lazy
    def _written(self) -> Words:
        return Words(*self._respelt([""] * len(self._stand_ins)), self.finder.vocabulary)

    @lazy
    def _hidden(self) -> Words:
        """The text is parsed with stand-ins, or the neighbours' roles and heads would betray a spelling."""
        hidden = _Hidden(*self._respelt(self._stand_ins), self.finder.vocabulary)
        hidden.written = self.analysis.words.keys
        return hidden

    def _respelt(self, stand_ins: list[str]) -> tuple[Encoded, SpanHasher, Array]:
        return _respelt(self.analysis.words, self.analysis.model.alphabet, stand_ins, self._inverse)

    def keys(self, chosen: Array) -> Array:
        """Shape (templates, chosen occurrences), in 32 bits. Key 0 is no feature."""
        finder, targets = self.finder, self.words.take(chosen)
        keys = (
            finder.of_characters.keys(self._written, None, targets),
            finder.of_words.keys(self._hidden, None, targets),
        )
        return (np.concatenate(keys) >> np.uint64(32)).astype(np.uint32)

    def clue(self, occurrence: int, row: int) -> str:
        """Names the feature in a row of `keys`."""
        return name_clue(self.finder.templates[row], self._written, self._hidden, int(self.words[occurrence]))


class _Hidden(Words):
    written: Array

    def property(self, name: str) -> Array:
        return self.written if name == "written" else super().property(name)


@lru_cache(maxsize=4)
def _features(templates: tuple[str, ...]) -> tuple[Features, Features]:
    """Those of characters, and those of words."""
    of_characters = [template for template in templates if parse_template(template)[0].is_character]
    return Features(of_characters, {}), Features([t for t in templates if t not in of_characters], {})


def _respelt(
    words: Words, alphabet: Alphabet, texts: list[str], numbers: Array
) -> tuple[Encoded, SpanHasher, Array]:
    """The same words, each replaced by its numbered text unless that is empty, and with wider padding."""
    texts, old = [*texts, "\n" * _PADDING], words.encoded.symbols
    numbers = np.append(len(texts) - 1, np.where(words.ends_line, len(texts) - 1, numbers))
    sizes = np.array([len(text) for text in texts])
    is_new = sizes.take(numbers) > 0
    starts = np.where(is_new, bounds_of(sizes).take(numbers) + len(old), np.append(0, words.starts))
    spans = ranges(starts, np.where(is_new, sizes.take(numbers), np.append(0, words.ends - words.starts)))
    symbols = np.concatenate((old, alphabet.symbols_of("".join(texts)))).take(spans.items)
    cuts = np.zeros(len(symbols), bool)
    cuts[spans.bounds[1:-1]] = True
    line_ends = spans.bounds[1:-1][words.ends_line]
    return Encoded(symbols, np.arange(len(symbols)), None, line_ends, _PADDING), SpanHasher(symbols), cuts
