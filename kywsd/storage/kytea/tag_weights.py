"""Collects the weights of one level's classifiers into one table."""

from __future__ import annotations

from functools import cache

import numpy as np

from kywsd.engine.features import ngram_templates, template_keys
from kywsd.engine.hashing import scramble
from kywsd.engine.weights import WeightTable
from kywsd.storage.kytea import spelling
from kywsd.storage.kytea.contents import Classifier, Settings, Table
from kywsd.text.alphabet import Alphabet
from kywsd.text.arrays import Array, bounds_of


class TagWeights:
    def __init__(self, settings: Settings, alphabet: Alphabet, lanes: int) -> None:
        self.alphabet, self.lanes = alphabet, lanes
        self._windows = {"char": settings.charw, "type": settings.typew}
        self._longest = {"char": 0, "type": 0}
        self._own_templates: list[str] = []
        self._keys, self._rows = [np.zeros(0, np.uint64)], [np.zeros((0, lanes), np.int16)]
        self._blocks = 0

    def add(self, classifier: Classifier) -> list[tuple[int, int]]:
        """Returns the cell, as (salt, lane), of each of the classifier's scores."""
        width = classifier.width
        salts = scramble(np.arange(1, -(-width // self.lanes) + 1) + self._blocks)
        self._blocks += len(salts)
        self._add_ngrams("char", classifier.characters, width, salts)
        self._add_ngrams("type", spelling.type_strings(classifier.types), width, salts)
        if len(classifier.selves.lengths):
            self._own_templates = ["word", "types"]
            tables = (classifier.selves, "char"), (spelling.type_strings(classifier.selves), "type")
            for half, (template, (table, kind)) in enumerate(zip(self._own_templates, tables, strict=True)):
                keys = template_keys(template, spelling.keys(table, kind, self.alphabet)[None])
                self._add_rows(keys, table.shaped(2, width)[:, half], salts)
        return [(int(salts[score // self.lanes]), score % self.lanes) for score in range(width)]

    @property
    def templates(self) -> list[str]:
        ngrams = [ngram_templates(kind, self._windows[kind], n) for kind, n in self._longest.items()]
        return [*ngrams[0], *ngrams[1], *self._own_templates]

    def table(self) -> WeightTable:
        self._keys, self._rows = [np.concatenate(self._keys)], [np.concatenate(self._rows)]
        return WeightTable.of(self._keys[0], self._rows[0])

    def _add_ngrams(self, kind: str, table: Table, width: int, salts: Array) -> None:
        """Reads vectors by window, as training wrote them. KyTea itself reads them by n-gram length."""
        slots = 2 * self._windows[kind]
        table = table.only(table.lengths <= slots)
        if not len(table.lengths):
            return
        vectors, longest = table.shaped(slots, width), int(table.lengths.max())
        self._longest[kind] = max(self._longest[kind], longest)
        fits = np.arange(slots) <= slots - table.lengths[:, None]
        ngrams, places = (fits & vectors.any(axis=2)).nonzero()
        symbols = spelling.symbols(table, kind, self.alphabet)
        starts, cases = bounds_of(table.lengths)[ngrams], table.lengths[ngrams] * slots + places
        constants, *factors = _key_terms(kind, slots // 2)[: longest + 1]
        keys = constants.take(cases)
        for offset, factor in enumerate(factors):
            keys += factor.take(cases) * symbols.take(starts + offset, mode="clip")
        self._add_rows(keys, vectors[ngrams, places], salts)

    def _add_rows(self, keys: Array, weights: Array, salts: Array) -> None:
        padded = np.zeros((len(keys), len(salts) * self.lanes), np.int16)
        padded[:, : weights.shape[1]] = weights
        blocks = padded.reshape(len(keys), len(salts), self.lanes)
        features, numbers = np.nonzero(blocks.any(axis=2))
        self._keys.append(keys[features] + salts[numbers])
        self._rows.append(blocks[features, numbers])


@cache
def _key_terms(kind: str, window: int) -> Array:
    """A key's constant, then its factor for each symbol, by n-gram length * slots + place in KyTea's vector.

    Keys are linear in their symbols, so this serves all the templates at once.
    """
    slots = 2 * window
    terms, templates = (
        np.zeros((slots + 1, slots + 1, slots), np.uint64),
        iter(ngram_templates(kind, window, slots)),
    )
    for length in range(1, slots + 1):
        for place in range(slots - length, -1, -1):
            keys = template_keys(next(templates), np.eye(length, length + 1, 1, np.uint64))
            keys[1:] -= keys[0]
            terms[: length + 1, length, place] = keys
    return terms.reshape(slots + 1, -1)
