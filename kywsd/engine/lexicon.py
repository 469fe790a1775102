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
        gloss, *pairs = (level.notes[tag] if level.notes is not None else "").split("\t")
        return cls(gloss, dict(zip(pairs[::2], pairs[1::2], strict=False)))

    def record(self) -> str:
        return "\t".join([self.gloss, *(text for pair in self.readings.items() for text in pair)])

    def reading(self, spelling: str) -> str:
        return self.readings.get(spelling) or next(iter(self.readings.values()), "")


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
        unknown, keys = (
            (words.rows == MISSING).nonzero()[0],
            words.keys + scramble(senses() << 20 | analysis.forms),
        )
        starts, ends = analysis.starts.take(unknown), analysis.ends.take(unknown)
        keys[unknown] = SpanHasher(analysis.batch.codes).spans(starts, ends) * (
            ends - starts <= MAX_WORD_LENGTH
        )
        return keys

    def entry(word: int) -> Entry:
        row, reading = int(words.rows[word]), ""
        if not row or model.morphology is None:
            surface = analysis.batch.text[analysis.starts[word] : analysis.ends[word]]
            lemma = unicodedata.normalize("NFKC", surface) if not row else words.spell(word)
        else:
            lemma = model.morphology.lemma(words.spell(word), int(analysis.forms[word]))
        if _KANA.fullmatch(lemma):
            return Entry(lemma, to_hiragana(lemma))
        if row and level is not None and model.levels[level].notes is not None:
            reading = Note.of(model.levels[level], int(analysis.decision(level).tags[word])).reading(lemma)
        if row and not reading and model.morphology is not None:
            reading = model.morphology.reading(row)
        return Entry(lemma, reading or None)

    def gloss(tag: int) -> str | None:
        return None if level is None else Note.of(model.levels[level], tag).gloss or None

    return Lexicon(keys, entry, gloss, level)
