"""JMdict as a dictionary to train with: its words, stems split, with their senses, glosses and readings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from kywsd.engine.lexicon import Note, to_hiragana
from kywsd.formats.jmdict import Entry, Sense, Spelling
from kywsd.text.annotation import JOIN, Annotation, Word
from kywsd.text.conjugation import conjugate, kind_of
from kywsd.text.inflection import split_stem

_GLOSS_LENGTH = 40
_ASIDE = re.compile(r"\s*\([^()]*\)")


def jmdict_words(entries: Iterable[Entry]) -> Iterator[Annotation]:
    """One annotation for each spelling and sense, with the sense at level 2. The likeliest come first."""
    listings = [(entry, spelling) for entry in entries for spelling in entry.kanji + entry.readings]
    for entry, spelling in sorted(listings, key=lambda listing: _rank(*listing)):
        if not spelling.priorities and _is_mere_reading(entry, spelling):
            continue
        for sense in entry.senses_of(spelling.text):
            if "exp" not in sense.pos:
                for stem in _stems(spelling.text, sense.pos):
                    yield Annotation(
                        stem, bytes([JOIN]) * (len(stem) - 1), (Word(0, len(stem), ((), (sense.id,))),)
                    )


def _is_mere_reading(entry: Entry, spelling: Spelling) -> bool:
    is_reading = bool(entry.kanji) and spelling not in entry.kanji and not spelling.no_kanji
    return is_reading and not any("uk" in sense.misc for sense in entry.senses)


def _rank(entry: Entry, spelling: Spelling) -> tuple[bool, int, int]:
    bands = [int(mark[2:]) for mark in spelling.priorities if re.fullmatch(r"nf\d\d", mark)]
    top_lists = sum(not mark.startswith("nf") and mark.endswith("1") for mark in spelling.priorities)
    return _is_mere_reading(entry, spelling), -top_lists, min(bands, default=99)


def _stems(lemma: str, codes: tuple[str, ...]) -> Iterable[str]:
    """Several for a word that has no fixed stem, such as する."""
    forms = [(form, code) for code in codes if kind_of(code) for form in conjugate(lemma, code)]
    return dict.fromkeys(split_stem(form, lemma, code)[0] or form for form, code in forms) or [lemma]


def sense_note(entry: Entry, sense: Sense) -> Note:
    readings: dict[str, str] = {}
    for spelling in sense.only_kanji or [kanji.text for kanji in entry.kanji]:
        possible = entry.readings_of(spelling)
        reading = to_hiragana(next((r for r in possible if r in sense.only_readings), possible[0]))
        if reading != next(iter(readings.values()), None):
            readings[spelling] = reading
    gloss = _short_gloss(sense, is_sole=len(entry.senses) == 1)
    return Note(gloss, readings or {entry.readings[0].text: ""})


def _short_gloss(sense: Sense, is_sole: bool) -> str:
    """The first equivalent, and more where they fit and may tell it from the entry's other senses."""
    first, *others = [
        gloss if len(gloss) <= _GLOSS_LENGTH else _ASIDE.sub("", gloss) or gloss for gloss in sense.glosses
    ] or [""]
    for other in others[: 0 if is_sole else 2]:
        if len(first) + len(other) + 2 <= _GLOSS_LENGTH + 10:
            first += f"; {other}"
    return first if len(first) <= 2 * _GLOSS_LENGTH else first[: 2 * _GLOSS_LENGTH].rpartition(" ")[0] + " …"
