"""How near each sense's glosses lie to the word's own vector.

A word's vector is made mostly of its commonest sense, and a sense's glosses place that sense among the
vectors of other words that are glossed alike. So the nearest sense tends to be the commonest.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix, diags

from corpora.recipe.inventory import bare_gloss, commonness
from corpora.recipe.vectors import reduce
from kywsd.formats.jmdict import Entry, Sense

Vectors = tuple[dict[str, int], np.ndarray]
"""As `read_vectors` returns them."""

MEASURES = ("cosine", "product", "length")

_DIMENSIONS = 128
_FOLDS = 5
_RIDGE = 0.3
_ITERATIONS = 12
_ENGLISH_WORD = re.compile("[a-z]+")
_ASIDE = re.compile(r"\([^)]*\)")


class Affinity:
    """A linear map from English glosses to Japanese word vectors, learnt from JMdict itself."""

    def __init__(self, entries: Iterable[Entry], vectors: Vectors) -> None:
        rows, matrix = vectors
        points = reduce(matrix, _DIMENSIONS)
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
        self.vector_of: dict[str, np.ndarray] = {}
        owners: dict[str, Entry] = {}  # Homographs share a vector, which mostly reflects the commonest.
        for entry in sorted(entries, key=lambda e: -max(map(commonness, (*e.kanji, *e.readings)))):
            if (word := _vector_word(entry, rows)) and entry.senses:
                self.vector_of[entry.id] = points[rows[word]]
                owners.setdefault(word, entry)
        # Later words only borrow a neighbour's row, so they are trusted less.
        own_row = set(list(rows)[: len(matrix)])
        trust = np.array([1 if word in own_row else 0.5 for word in owners], np.float32)
        self.columns: dict[str, int] = {}
        terms = (diags(trust) @ self._entry_terms(owners.values())).tocsr()
        # An entry is placed by a map fitted without it, or its rare glosses would just recall its vector.
        folds = np.array([_fold(entry) for entry in owners.values()])
        targets = points[[rows[word] for word in owners]] * trust[:, None]
        self.maps = [_ridge(terms[folds != fold], targets[folds != fold]) for fold in range(_FOLDS)]

    def place(self, entry: Entry, sense: Sense) -> np.ndarray:
        """Where a sense's glosses put it among the word vectors."""
        terms = {self.columns[term]: x for term, x in _terms(sense).items() if term in self.columns}
        return np.array(list(terms.values())) @ self.maps[_fold(entry)][list(terms)]

    def measure(self, entry: Entry) -> np.ndarray:
        """(senses, MEASURES), each relative to the entry's best; zeros if the word has no vector."""
        measures = np.zeros((len(entry.senses), len(MEASURES)))
        vector = self.vector_of.get(entry.id)
        if vector is None or len(entry.senses) == 1:
            return measures
        for row, sense in zip(measures, entry.senses, strict=True):
            placed = self.place(entry, sense)
            length, product = np.linalg.norm(placed) + 1e-6, placed @ vector
            # The factors give the measures a like spread, since they share one penalty.
            row[:] = 5 * product / length, 5 * product, 3 * length
        return measures - measures.max(axis=0)

    def _entry_terms(self, entries: Iterable[Entry]) -> csr_matrix:
        """(entries, terms): the mean of each entry's senses, the earlier weighing more."""
        columns, values, ends = [], [], [0]
        for entry in entries:
            total = sum(1 / number for number in range(1, len(entry.senses) + 1))
            for number, sense in enumerate(entry.senses, 1):
                for term, value in _terms(sense).items():
                    columns.append(self.columns.setdefault(term, len(self.columns)))
                    values.append(value / number / total)
            ends.append(len(columns))
        matrix = csr_matrix((values, columns, ends), dtype=np.float32)
        matrix.sum_duplicates()
        shared = np.flatnonzero(matrix.getnnz(axis=0) > 1)
        names = list(self.columns)
        self.columns = {names[old]: new for new, old in enumerate(shared)}
        return matrix[:, shared]


def _vector_word(entry: Entry, rows: dict[str, int]) -> str | None:
    in_kana = not entry.kanji or any("uk" in sense.misc for sense in entry.senses[:1])
    spellings = entry.kanji + entry.readings if in_kana else entry.kanji
    return next((spelling.text for spelling in spellings if spelling.text in rows), None)


def _fold(entry: Entry) -> int:
    return int(entry.id) // 10 % _FOLDS  # Most ids end in 0.


def _terms(sense: Sense) -> dict[str, float]:
    """A sense as a unit vector over whole glosses, their words and word starts, and its codes."""
    terms = {f"&{code}": 1.0 for code in sense.fields + sense.misc + sense.pos}
    for place, gloss in enumerate(sense.glosses):
        bare, weight = bare_gloss(gloss).lower(), 1 / (1 + 0.3 * place)
        terms.setdefault(f"={bare}", weight)
        for text, share in ((bare, 1), (" ".join(_ASIDE.findall(gloss)), 0.7)):
            words = _ENGLISH_WORD.findall(text)
            for word in words:
                for term in (word, f"{word[:5]}-"):
                    terms[term] = max(terms.get(term, 0), share * weight / len(words) ** 0.3)
    length = sum(value * value for value in terms.values()) ** 0.5
    return {term: value / length for term, value in terms.items()}


def _ridge(inputs: csr_matrix, targets: np.ndarray) -> np.ndarray:
    """(terms, dimensions) by ridge regression: preconditioned conjugate gradients on all columns at once."""
    transposed = inputs.T.tocsr()
    diagonal = np.asarray(transposed.multiply(transposed).sum(axis=1)) + _RIDGE
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in range(_ITERATIONS):
        image = transposed @ (inputs @ direction) + _RIDGE * direction
        step = size / ((direction * image).sum(axis=0) + 1e-20)
        solution += step * direction
        residual -= step * image
        scaled = residual / diagonal
        previous, size = size, (residual * scaled).sum(axis=0)
        direction = scaled + size / (previous + 1e-20) * direction
    return solution
