"""A user's words, laid over a model without training."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from kywsd.engine.kept_words import KeptWords
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH, Vocabulary, WordKeys
from kywsd.errors import InputError
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.lines import PathLike
from kywsd.text.annotation import check_levels
from kywsd.text.strings import StringPool


def with_user_dictionary(
    model: Model,
    paths: Iterable[PathLike],
    encoding: str,
    delimiters: Delimiters = Delimiters(),  # noqa: B008
) -> Model:
    """Where a word is listed twice, each level takes its first tag."""
    texts, given = [], []
    for path in paths:
        for text, _, (word,), origin in read_dictionary(path, encoding, delimiters):
            check_levels(len(word.tags), origin)
            if len(text) > MAX_WORD_LENGTH:
                raise InputError(f"a word may have at most {MAX_WORD_LENGTH} characters", origin)
            texts.append(text)
            given.append(word.tags)
    words = WordKeys.of(texts, model.alphabet)
    vocabulary = Vocabulary.of(words, np.ones(len(texts), np.uint8))
    rows, tags = vocabulary.index.find(words.keys).tolist(), []
    for level in zip_longest(*given, fillvalue=()):
        tags.append([""] * len(vocabulary))
        for row, names in zip(rows, level, strict=True):
            if names and not tags[-1][row]:
                tags[-1][row] = names[0]
    return replace(model, user_words=KeptWords(vocabulary, [StringPool.of(level) for level in tags]))
