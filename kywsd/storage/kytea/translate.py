"""From the bytes of a KyTea model to a model that our engine runs."""

from __future__ import annotations

import mmap
import os
import re
from typing import Any

import numpy as np

from kywsd.engine.model import Model
from kywsd.engine.segmenter import MAX_TYPE_NGRAM, MAX_WINDOW
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.errors import ModelError
from kywsd.formats.lines import codec_name
from kywsd.storage.kytea.binary import BinaryReader
from kywsd.storage.kytea.boundaries import translate_segmenter, with_digest
from kywsd.storage.kytea.characters import kytea_alphabet
from kywsd.storage.kytea.contents import Contents, Settings
from kywsd.storage.kytea.taggers import LevelTranslator
from kywsd.storage.kytea.text import TextReader

_VERSION = "0.4.0"
_HEADER = re.compile(rb"KyTea ([!-~]+) ([BT]) (utf8|euc|sjis)\r?\n")
_LOGISTIC_SOLVERS = (0, 6, 7)


def translate_model(data: bytes | mmap.mmap, name: str) -> Model:
    """`name` is for messages and the model's card."""
    header = _HEADER.match(data[:64])
    if header is None:
        raise ModelError(f"{name} is damaged: its first line is not that of a KyTea model")
    version, layout, encoding = (field.decode() for field in header.groups())
    if version != _VERSION:
        raise ModelError(f"{name} has KyTea's model format {version}; only {_VERSION} can be read")
    try:
        contents = (BinaryReader if layout == "B" else TextReader)(data, header.end(), encoding).read()
        _check_limits(contents.settings, name)
        return _translate(contents, encoding, name)
    except EOFError:
        raise ModelError(f"{name} is truncated or damaged: it ends before the model does") from None
    except (IndexError, OverflowError):
        raise ModelError(f"{name} is damaged: a number in it is out of range") from None
    except ValueError as error:
        raise ModelError(f"{name} is damaged: {str(error)[:100]}") from None


def _check_limits(settings: Settings, name: str) -> None:
    if max(settings.charw, settings.typew) > MAX_WINDOW:
        raise ModelError(f"{name} has a window over {MAX_WINDOW}, the widest that kywsd runs")
    if settings.segments and min(settings.typen, 2 * settings.typew) > MAX_TYPE_NGRAM:
        raise ModelError(f"{name} has a -typen over {MAX_TYPE_NGRAM}, the most that kywsd runs")
    if settings.dictn > 127:
        raise ValueError("its settings are out of range")


def _translate(contents: Contents, encoding: str, name: str) -> Model:
    settings, alphabet = contents.settings, kytea_alphabet(encoding)
    margins = settings.solver not in _LOGISTIC_SOLVERS
    spellings = [entry.word for entry in contents.words]
    words = WordKeys.of_normalised(spellings, alphabet)
    vocabulary = Vocabulary.of(words, np.array([entry.dictionaries for entry in contents.words], np.uint8))
    rows = vocabulary.find(words.keys, words.lengths)
    segmenter = None
    if settings.segments and contents.segmenter:
        segmenter = translate_segmenter(contents.segmenter, settings, alphabet)
        segmenter = with_digest(segmenter, contents.segmenter.characters, spellings, vocabulary, alphabet)
    return Model(
        alphabet=alphabet,
        vocabulary=vocabulary,
        segmenter=segmenter,
        levels=[
            LevelTranslator(contents, level, alphabet, margins).translate(rows, len(vocabulary))
            for level in range(settings.levels if settings.tags else 0)
        ],
        card=_card(settings, encoding, name, margins),
        margins=margins,
        from_kytea=True,
        encoding=codec_name(encoding),
    )


def _card(settings: Settings, encoding: str, name: str, margins: bool) -> dict[str, Any]:
    flags = ("solver", "charw", "charn", "typew", "typen", "dictn")
    return {
        "origin": f"translated from the KyTea model {os.path.basename(name)}",
        "normalisation": f"KyTea's, for {encoding}",
        "confidences": f"KyTea's {'margins' if margins else 'logistic scores'}, not true probabilities",
        "settings": {flag: getattr(settings, flag) for flag in flags},
    }
