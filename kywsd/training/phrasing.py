"""The parser and thesaurus that a model trained with `-phrase` carries."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kywsd.engine.hashing import KeyIndex
from kywsd.engine.phraser import Phraser
from kywsd.engine.phrases import DIGIT_BASE, MOST_DIGITS, Thesaurus
from kywsd.engine.vocabulary import MAX_WORD_LENGTH, WordKeys
from kywsd.formats.lines import PathLike
from kywsd.formats.thesaurus import read_thesaurus
from kywsd.storage.model_file import read_phraser
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.inflection import inflected_forms

_INFLECTING_ENDS = tuple("うくぐすつぬぶむるい")


def load_phraser(thesaurus: PathLike | None = None, encoding: str = "utf-8") -> Phraser:
    """The bundled parser."""
    if thesaurus is None:
        return read_phraser()
    return replace(read_phraser(), thesaurus=pack_thesaurus(read_thesaurus(thesaurus, encoding)))


def pack_thesaurus(classes: Mapping[str, str], conjugates: bool = True) -> Thesaurus:
    """If it `conjugates`, whatever could be a verb or adjective is entered in its other forms too."""
    lemmas = {word: digits for word, digits in classes.items() if len(word) <= MAX_WORD_LENGTH}
    forms = {
        word: digits for word, digits in lemmas.items() if conjugates and word.endswith(_INFLECTING_ENDS)
    }
    for word, digits in list(forms.items()):
        for form in filter(None, (*inflected_forms(word, len(word) - 1), word[:-1])):
            forms.setdefault(form, digits)
    keys = WordKeys.of([*lemmas, *forms], standard_alphabet()).keys
    keys[len(lemmas) :] += np.uint64(1)
    codes = {digits: _code(digits) for digits in set(lemmas.values())}
    values = np.array([codes[digits] for digits in (*lemmas.values(), *forms.values())], np.int32)
    keys, firsts = np.unique(keys, return_index=True)
    index = KeyIndex.of(keys)
    return Thesaurus(index, index.spread(keys, values[firsts]), max(map(len, codes), default=0))


def _code(digits: str) -> int:
    places = range(MOST_DIGITS - 1, -1, -1)
    return int(
        sum((int(digit) + 1) * DIGIT_BASE**place for digit, place in zip(digits, places, strict=False))
    )
