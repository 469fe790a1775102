"""What a KyTea model file holds, whichever its layout. Readers raise ValueError if it makes no sense."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.text.arrays import Array, bounds_of, ranges

NO_WEIGHTS = np.zeros(0, np.int16)


class Settings(NamedTuple):
    segments: bool
    tags: bool
    levels: int
    charw: int
    charn: int
    typew: int
    typen: int
    dictn: int
    solver: int


class Trie(NamedTuple):
    """Edges and the states where keys end, as parallel arrays."""

    parents: Array
    codes: Array
    children: Array
    final_states: Array
    entries: Array


class Table(NamedTuple):
    """A vector of weights for each of some strings."""

    codes: Array
    """The strings' code points, end to end."""
    lengths: Array
    vectors: Array

    @classmethod
    def of(cls, trie: Trie, states: int, vectors: Array) -> Table:
        """Spells each key by climbing to the root. Drops those that are longer than any word can be."""
        if not ((trie.parents < trie.children) & (trie.children < states)).all():
            raise ValueError("an automaton is not a tree")
        parents, codes = np.full(states, -1), np.zeros(states, np.uint32)
        parents[trie.children], codes[trie.children] = trie.parents, trie.codes
        if (parents[1:] < 0).any() or len(trie.entries) != len(vectors):
            raise ValueError("an automaton has loose states or entries")
        lengths, steps = np.zeros(len(vectors), np.intp), list[tuple[Array, Array]]()
        keys, places = np.arange(len(vectors)), trie.final_states
        while len(keys := keys[places > 0]) and len(steps) <= MAX_WORD_LENGTH:
            places = places[places > 0]
            steps.append((keys, codes[places]))
            lengths[keys] = len(steps)
            places = parents[places]
        ends, spelt = lengths.cumsum(), np.zeros(lengths.sum(), np.uint32)
        for height, (keys, found) in enumerate(steps, 1):
            spelt[ends[keys] - height] = found
        return cls(spelt, lengths, vectors[trie.entries]).only((lengths > 0) & (lengths <= MAX_WORD_LENGTH))

    def only(self, kept: Array) -> Table:
        if kept.all():
            return self
        codes = self.codes[ranges(bounds_of(self.lengths)[:-1][kept], self.lengths[kept]).items]
        return Table(codes, self.lengths[kept], self.vectors[kept])

    def shaped(self, places: int, width: int) -> Array:
        """The vectors in shape (strings, places, width)."""
        if self.vectors.size != len(self.lengths) * places * width:
            raise ValueError("a classifier's weights do not fit its window and classes")
        return self.vectors.reshape(len(self.lengths), places, width)


NO_TABLE = Table(np.zeros(0, np.uint32), np.zeros(0, np.intp), NO_WEIGHTS.reshape(0, 0))


class Classifier(NamedTuple):
    classes: int
    multiplier: float
    characters: Table = NO_TABLE
    types: Table = NO_TABLE
    selves: Table = NO_TABLE
    """Of a global tagger: for the word itself, and for its string of types."""
    dictionary: Array = NO_WEIGHTS
    bias: Array = NO_WEIGHTS
    tag_dictionary: Array = NO_WEIGHTS
    unknown: Array = NO_WEIGHTS

    @property
    def width(self) -> int:
        """Two classes share one score."""
        return 1 if self.classes == 2 else self.classes


class WordEntry(NamedTuple):
    word: str
    dictionaries: int
    tags: list[list[str]]
    """By level, as `classifiers` is."""
    first_level_masks: list[int]
    """The dictionaries that list each tag of the first level."""
    classifiers: list[Classifier | None]


class SubwordEntry(NamedTuple):
    piece: str
    tag_pieces: list[list[tuple[str, float]]]
    """By level, with log weights."""


class LanguageModel(NamedTuple):
    order: int
    vocabulary_size: int
    log_probabilities: dict[str, float]
    backoffs: dict[str, float]

    def add(self, key: str, log_probability: float, backoff: float = -999) -> None:
        """-999 stands for no value."""
        for values, value in ((self.log_probabilities, log_probability), (self.backoffs, backoff)):
            if value != -999:
                values[key] = value


class Contents(NamedTuple):
    settings: Settings
    characters: list[str]
    """By KyTea's number."""
    segmenter: Classifier | None
    global_taggers: list[tuple[list[str], Classifier | None]]
    words: list[WordEntry]
    subwords: list[SubwordEntry]
    language_models: list[LanguageModel | None]


def window_of(vector: Array, start: int, size: int) -> Array:
    """So many weights, with zeros for those that the vector lacks."""
    weights, present = np.zeros(size, np.int32), vector[start : start + size]
    weights[: len(present)] = present
    return weights
