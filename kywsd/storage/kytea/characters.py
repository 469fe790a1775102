"""KyTea's character numbers, normalisation and types, which differ by encoding."""

from __future__ import annotations

import re
import string
from functools import cache

import numpy as np

from kywsd.engine.subword import EDGE
from kywsd.formats.lines import codec_name
from kywsd.text.alphabet import CODE_LIMIT, OTHER, TYPE_LETTERS, Alphabet

_UNREADABLE = "\ufffd"
_LOOSE_UTF8 = re.compile(rb"[\x80-\xdf].|[\xe0-\xef]..|[\xf0-\xf7]...|.", re.DOTALL)

# Inclusive ranges of code points for UTF-8, and of KyTea's numbers for the others.
_ASCII_LETTERS, _ASCII_DIGITS = [(0x41, 0x5A), (0x61, 0x7A)], (0x30, 0x39)
_TYPE_RANGES = {
    "utf8": {
        "R": [*_ASCII_LETTERS, (0xFF21, 0xFF3A), (0xFF41, 0xFF5A)],
        "H": [(0x3040, 0x3096)],
        "T": [(0x30A0, 0x30FA), (0x30FC, 0x30FF), (0xFF66, 0xFF9F)],
        "D": [_ASCII_DIGITS, (0xFF10, 0xFF19)],
        "K": [
            *((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF)),
            *((start, start + 0x3F) for start in range(0x20000, 0x2B040, 0x1000)),
        ],
    },
    "euc": {
        "R": [*_ASCII_LETTERS, (0xA3C1, 0xA3DA), (0xA3E1, 0xA3FA)],
        "H": [(0xA4A1, 0xA4F3)],
        "T": [(0xA5A1, 0xA5F6), (0xA1BC, 0xA1BC), (0x8E00, 0x8EFF)],
        "D": [_ASCII_DIGITS, (0xA3B0, 0xA3B9)],
        "K": [(0xB000, 0xF4FF)],
    },
    "sjis": {
        "R": [*_ASCII_LETTERS, (0x8260, 0x8279), (0x8281, 0x829A)],
        "H": [(0x829F, 0x82F1)],
        "T": [(0x8340, 0x8396), (0x815B, 0x815B), (0xA6, 0xDF)],
        "D": [_ASCII_DIGITS, (0x824F, 0x8258)],
        "K": [(0x8800, 0x9FFF), (0xE000, 0xEAFF)],
    },
}
_WIDENED = {c: chr(ord(c) + 0xFEE0) for c in string.ascii_letters + string.digits + "(){}<>[]/_,%?+:!&*@="}
_COMMON_FORMS = _WIDENED | dict(zip(".\"'―─", "。”’ーー", strict=True))
_USUAL_FORMS = {
    "utf8": _COMMON_FORMS | dict(zip("-－–｡｢｣､･～", "−ーー。「」、・〜", strict=True)),
    # One character of JIS X 0208, which the two codecs read as U+2212 and U+FF0D.
    "euc": _COMMON_FORMS | {"-": "\u2212", "\u2212": "ー"},
    "sjis": _COMMON_FORMS | {"-": "\uff0d", "\uff0d": "ー"},
}


def numbered_characters(listed: bytes, encoding: str) -> list[str]:
    """The character of each of KyTea's numbers. `listed` is the model's list, which only UTF-8 uses."""
    if encoding != "utf8":
        return _characters_by_code(encoding)
    if len(listed) > 4 << 16:
        raise ValueError("it lists too many characters")
    return [EDGE, *(_decoded(character, "utf-8") for character in _LOOSE_UTF8.findall(listed))]


@cache
def _characters_by_code(encoding: str) -> list[str]:
    codec = codec_name(encoding)
    return [EDGE, *(_decoded(code.to_bytes(1 + (code > 255), "big"), codec) for code in range(1, 1 << 16))]


def _decoded(character: bytes, codec: str) -> str:
    text = character.decode(codec, "replace")
    return text if len(text) == 1 else _UNREADABLE


@cache
def kytea_alphabet(encoding: str) -> Alphabet:
    types = np.full(CODE_LIMIT, OTHER, np.uint8)
    for letter, spans in _TYPE_RANGES[encoding].items():
        codes = [code for first, last in spans for code in range(first, last + 1)]
        if encoding != "utf8":
            characters = {_characters_by_code(encoding)[code] for code in codes} - {_UNREADABLE}
            codes = [ord(character) for character in characters]
        types[codes] = TYPE_LETTERS.index(letter)
    return Alphabet.build(types, _USUAL_FORMS[encoding], composes=False)
