"""Translates KyTea's boundary classifier."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from kywsd.engine.digest import Digest
from kywsd.engine.segmenter import Segmenter
from kywsd.engine.vocabulary import SHORT, Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.storage.kytea import spelling
from kywsd.storage.kytea.contents import Classifier, Settings, Table, window_of
from kywsd.text.alphabet import Alphabet
from kywsd.text.arrays import Array


def translate_segmenter(classifier: Classifier, settings: Settings, alphabet: Alphabet) -> Segmenter:
    widest = max(settings.charw, settings.typew, 1)
    keys, rows, longest = [], [], []
    for kind, table, window in (
        ("char", classifier.characters, settings.charw),
        ("type", spelling.type_strings(classifier.types), settings.typew),
    ):
        table = table.only(table.lengths <= 2 * window)
        vectors = table.shaped(2 * window, 1)[:, :, 0]
        # KyTea counts gaps from an n-gram's end and forwards; our lanes count from its start and backwards.
        ngrams, places = (np.arange(2 * window) <= 2 * window - table.lengths[:, None]).nonzero()
        lanes = np.zeros((len(vectors), Segmenter.lanes_for(widest)), np.int16)
        lanes[ngrams, widest + window - table.lengths[ngrams] - places] = vectors[ngrams, places]
        keys.append(spelling.keys(table, kind, alphabet))
        rows.append(lanes)
        longest.append(int(table.lengths.max(initial=0)))
    if longest[1] > settings.typen:
        raise ValueError("a type n-gram is longer than its settings allow")
    return Segmenter(
        char_window=max(settings.charw, 1),
        char_ngram=longest[0],
        type_window=settings.typew,
        type_ngram=longest[1],
        ngrams=WeightTable.of(np.concatenate(keys), np.concatenate(rows)),
        dictionary_weights=_dictionary_weights(classifier.dictionary, settings.dictn),
        bias=int(window_of(classifier.bias, 0, 1)[0]),
        scale=classifier.multiplier,
    )


def with_digest(
    segmenter: Segmenter, ngrams: Table, words: list[str], vocabulary: Vocabulary, alphabet: Alphabet
) -> Segmenter:
    if segmenter.char_ngram > SHORT:
        return segmenter
    beginnings = [word[:SHORT] for word in words]
    symbols = spelling.symbols(ngrams, "char", alphabet), alphabet.symbols_of("".join(beginnings))
    lengths = ngrams.lengths, np.fromiter(map(len, beginnings), np.intp)
    digest = Digest.of(np.concatenate(symbols), np.concatenate(lengths), segmenter.ngrams, vocabulary)
    return replace(segmenter, digest=digest)


def _dictionary_weights(vector: Array, longest: int) -> Array:
    """For each slot, the sum of its weights in every set of the eight dictionaries."""
    slots = 3 * longest if vector.any() else 0
    members = np.arange(256, dtype=np.int32) >> np.arange(8, dtype=np.int32)[:, None] & 1
    return window_of(vector, 0, 8 * slots).reshape(8, slots).T @ members
