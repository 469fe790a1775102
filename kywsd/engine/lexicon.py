"""Lemmas, readings and glosses, looked up only for the words that a caller asks about."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kywsd.engine.hashing import MISSING, SpanHasher, scramble
from kywsd.engine.level import Level
from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.text.arrays import Array
from kywsd.text.tagged import NO_TAG, Entry, Lexicon

if TYPE_CHECKING:
    from kywsd.engine.analysis import Analysis

_KANA = re.compile("[ぁ-ゖァ-ヶー]+")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


class Note(NamedTuple):
    """What a model records about one tag."""

    gloss: str
    readings: dict[str, str]
    """By spelling, the headword first. Spellings that are read as the headword is are left out."""

    @classmethod
    def of(cls, level: Level, tag: int) -> Note:
        fields = iter(_record(level, tag).split("\t"))
        return cls(next(fields), dict(zip(fields, fields, strict=False)))

    def record(self) -> str:
        return "\t".join([self.gloss, *(text for pair in self.readings.items() for text in pair)])

    def reading(self, spelling: str) -> str:
        return self.readings.get(spelling) or next(iter(self.readings.values()), "")


def _record(level: Level, tag: int) -> str:
    return "" if level.notes is None else level.notes[tag]


def gloss_of(level: Level, tag: int) -> str | None:
    return _record(level, tag).partition("\t")[0] or None


def to_hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


def lexicon_of(analysis: Analysis) -> Lexicon:
    model, words, level = analysis.model, analysis.words, analysis.model.sense_level

    def senses() -> Array:
        has_notes = level is not None and model.levels[level].notes is not None
        return (
            analysis.decision(level).tags if level is not None and has_notes else np.full(len(words), NO_TAG)
        )

    def keys() -> Array:
        # An unknown word's lemma is its surface, which its normalised key does not pin down.
        # NUL would add nothing to a key, so codes count from 1.
        unknown, keys = (
            (words.rows == MISSING).nonzero()[0],
            words.keys + scramble(senses() << 20 | analysis.forms),
        )
        starts, ends = analysis.starts.take(unknown), analysis.ends.take(unknown)
        keys[unknown] = SpanHasher(analysis.batch.codes + 1).spans(starts, ends) * (
            ends - starts <= MAX_WORD_LENGTH
        )
        return keys

    def entry(word: int) -> Entry:
        row, reading = words.rows.item(word), ""
        if not row or model.morphology is None:
            surface = analysis.batch.text[analysis.starts[word] : analysis.ends[word]]
            lemma = unicodedata.normalize("NFKC", surface) if not row else words.spell(word)
        else:
            lemma = model.morphology.lemma(words.spell(word), analysis.forms.item(word))
        if _KANA.fullmatch(lemma):
            return Entry(lemma, to_hiragana(lemma))
        if row and level is not None and model.levels[level].notes is not None:
            reading = Note.of(model.levels[level], analysis.decision(level).tags.item(word)).reading(lemma)
        if row and not reading and model.morphology is not None:
            reading = model.morphology.reading(row)
        return Entry(lemma, reading or None)

    def gloss(tag: int) -> str | None:
        return None if level is None else gloss_of(model.levels[level], tag)

    return Lexicon(keys, entry, gloss, level)
