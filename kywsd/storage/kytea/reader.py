"""The order of a model's parts, which the binary and the text layout share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

from kywsd.storage.kytea.contents import (
    NO_TABLE,
    Classifier,
    Contents,
    LanguageModel,
    Settings,
    SubwordEntry,
    Table,
    Trie,
    WordEntry,
)
from kywsd.text.arrays import Array

_MOST_LEVELS, _HIGHEST_ORDER, _LAST_SOLVER = 255, 127, 7


class Reader(ABC):
    """Raises EOFError at an early end. No count is trusted further than the bytes that follow it."""

    characters: list[str]

    def read(self) -> Contents:
        settings = self.settings()
        if min(settings) < 0 or settings.levels > _MOST_LEVELS or settings.solver > _LAST_SOLVER:
            raise ValueError("its settings are out of range")
        levels = settings.levels
        contents = Contents(
            settings,
            self.characters,
            self.classifier(),
            [(self.strings(), self.classifier()) for _ in range(levels)],
            [self.word(levels) for _ in range(self._count_entries())],
            [self.subword(levels) for _ in range(self._count_entries())],
            [self.language_model() for _ in range(levels)],
        )
        for model in filter(None, contents.language_models):
            if not 0 < model.order <= _HIGHEST_ORDER or model.vocabulary_size < 1:
                raise ValueError("a language model's settings are out of range")
        if not self.at_end():
            raise ValueError("there is more after its last part")
        return contents

    def classifier(self) -> Classifier | None:
        head = self.classifier_head()
        if head is None:
            return None
        classes, multiplier, has_tables = head
        if classes < 1 or not 0 <= multiplier < math.inf:
            raise ValueError("a classifier's settings are out of range")
        if not has_tables:
            return Classifier(classes, multiplier)
        tables = self._table(), self._table(), self._table()
        vectors = self.vector(), self.vector(), self.vector(), self.vector()
        # Weights that were all 0 have been divided by 0.
        return Classifier(classes, multiplier, *tables, *vectors) if multiplier else Classifier(classes, 0)

    def _table(self) -> Table:
        states = self.automaton_head()
        if not states:
            return NO_TABLE
        return Table.of(self.trie(states), states, self.vectors(self.count()))

    def _count_entries(self) -> int:
        """These entries hold their own keys, so the states are of no use."""
        states = self.automaton_head()
        self.skip_states(states)
        return self.count() if states else 0

    @abstractmethod
    def settings(self) -> Settings:
        """Also sets `characters`."""

    @abstractmethod
    def classifier_head(self) -> tuple[int, float, bool] | None:
        """The number of classes, the multiplier, and whether tables follow."""

    @abstractmethod
    def automaton_head(self) -> int:
        """The number of states."""

    @abstractmethod
    def trie(self, states: int) -> Trie: ...

    @abstractmethod
    def skip_states(self, states: int) -> object: ...

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def vector(self) -> Array: ...

    @abstractmethod
    def vectors(self, count: int) -> Array:
        """Of one length, as the rows of a matrix."""

    @abstractmethod
    def strings(self) -> list[str]: ...

    @abstractmethod
    def word(self, levels: int) -> WordEntry: ...

    @abstractmethod
    def subword(self, levels: int) -> SubwordEntry: ...

    @abstractmethod
    def language_model(self) -> LanguageModel | None: ...

    @abstractmethod
    def at_end(self) -> bool: ...
