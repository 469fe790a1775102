"""The entries of UniDic, read from the compiled MeCab dictionary in the unidic-lite package."""

from __future__ import annotations

import csv
import struct
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kywsd.text.conjugation import GODAN_ROWS

_HEADER = struct.Struct("<6I3I36x")  # Its last three numbers are the sizes of trie, tokens and features.
_TOKEN = struct.Struct("<6xhI4x")  # The cost, and where the features start.
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_PLAIN_OF_POTENTIAL = {row[2]: last for last, row in GODAN_ROWS.items()}


class Word(NamedTuple):
    """One form of one UniDic word. Spellings are in NFKC, readings in hiragana."""

    surface: str
    pos: str  # The first two levels.
    subclass: str  # The third level, such as 副詞可能 or 人名.
    conjugation: str  # Empty if the word does not inflect.
    form: str
    lemma: str  # The dictionary form, spelt as the surface is: かく for かけ.
    reading: str
    headword: str  # The spelling that stands for all variants: 書く.
    headword_reading: str
    cost: int  # MeCab's; the lower, the likelier.
    is_potential: bool


def hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


def nfkc(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def read_unidic() -> Iterator[Word]:
    """Yield all entries of the installed unidic-lite."""
    import unidic_lite

    data = (Path(unidic_lite.DICDIR) / "sys.dic").read_bytes()
    *_, trie_size, tokens_size, _ = _HEADER.unpack_from(data)
    tokens = _HEADER.size + trie_size
    features = tokens + tokens_size
    for cost, offset in _TOKEN.iter_unpack(data[tokens:features]):
        start = features + offset
        line = data[start : data.index(0, start)].decode()
        fields = line.split(",", 21)
        if 0 <= line.find('"') < len(line) - len(fields[-1]):
            fields = next(csv.reader([line]))
        yield word_of(fields, cost)


def word_of(fields: Sequence[str], cost: int = 0) -> Word:
    """The word that a row of UniDic's features describes; fugashi's `feature` of a known word is one."""
    pos = fields[0] if fields[1] == "*" else f"{fields[0]}-{fields[1]}"
    conjugation = "" if fields[4] == "*" else fields[4]
    lemma, reading, headword_reading = nfkc(fields[10]), hiragana(fields[18]), hiragana(fields[6])
    is_potential = False
    if conjugation.startswith("下一段") and fields[0] == "動詞" and reading != headword_reading:
        plain = _plain_verb(lemma, reading, headword_reading)
        if plain:
            (lemma, reading, conjugation), is_potential = plain, True
    headword = nfkc(fields[7].partition("-")[0] or fields[7])  # A hyphen starts a note: ライト-light.
    grammar = map(sys.intern, (pos, fields[2], conjugation, fields[5]))
    return Word._make(
        (nfkc(fields[8]), *grammar, lemma, reading, headword, headword_reading, cost, is_potential)
    )


def _plain_verb(lemma: str, reading: str, headword_reading: str) -> tuple[str, str, str] | None:
    """The lemma, reading and conjugation of 書く for 書ける, which UniDic lists as a verb of its own."""
    last = _PLAIN_OF_POTENTIAL.get(reading[-2:-1])
    if last is None or lemma[-2:] != reading[-2:] or len(lemma) < 3:
        return None
    stem, read_stem = lemma[:-2], reading[:-2]
    if reading.endswith("これる") and headword_reading == read_stem[:-1] + "くる":
        return (stem[:-1] + "くる" if stem.endswith("こ") else stem + "る"), headword_reading, "カ行変格"
    if last == "す" and headword_reading == read_stem + "する":
        return stem + "する", headword_reading, "サ行変格"
    # Only lengths are compared, since a variant may be read otherwise: ゆける is listed under いく.
    if headword_reading.endswith(last) and len(headword_reading) == len(reading) - 1:
        return stem + last, read_stem + last, "五段"  # 見れる too: 見る splits as a godan verb does.
    return None
