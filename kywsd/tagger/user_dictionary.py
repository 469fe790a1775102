"""A user's words, laid over a model without training."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from kywsd.engine.kept_words import KeptWords
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH, Vocabulary, WordKeys
from kywsd.errors import InputError
from kywsd.formats.corpus import read_dictionary
from kywsd.formats.delimiters import Delimiters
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
    entries = [entry for path in paths for entry in read_dictionary(path, encoding, delimiters)]
    for entry in entries:
        check_levels(len(entry.words[0].tags), entry.origin)
        if len(entry.text) > MAX_WORD_LENGTH:
            raise InputError(f"a word may have at most {MAX_WORD_LENGTH} characters", entry.origin)
    words = WordKeys.of([entry.text for entry in entries], model.alphabet)
    vocabulary = Vocabulary.of(words, np.ones(len(entries), np.uint8))
    depth = max((len(entry.words[0].tags) for entry in entries), default=0)
    tags = [[""] * len(vocabulary) for _ in range(depth)]
    for entry, row in zip(entries, vocabulary.index.find(words.keys).tolist(), strict=True):
        for level, given in zip(tags, entry.words[0].tags, strict=False):
            level[row] = level[row] or (given[0] if given else "")
    return replace(model, user_words=KeptWords(vocabulary, [StringPool.of(level) for level in tags]))
