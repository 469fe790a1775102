"""The sense inventory as the model holds it: ids, short glosses and readings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from corpora.recipe.materials import WordList
from kywsd.engine.lexicon import Note, to_hiragana
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.formats.jmdict import Entry, Sense
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.strings import Records, StringPool
from kywsd.text.tagged import NO_SENSE

_GLOSS_LENGTH = 40
_ASIDE = re.compile(r"\s*\([^()]*\)")


def inventory(entries: Sequence[Entry]) -> tuple[StringPool, Records]:
    """Common entries come first, so that most text needs only a few of the compressed blocks."""
    ordered = sorted(entries, key=lambda entry: not any(s.priorities for s in entry.kanji + entry.readings))
    senses = [(entry, sense) for entry in ordered for sense in entry.senses]
    records = ["", *(_note(entry, sense).record() for entry, sense in senses)]
    return StringPool.of([NO_SENSE, *(sense.id for _, sense in senses)]), Records.of(records)


def _note(entry: Entry, sense: Sense) -> Note:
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


def own_readings(words: WordList, vocabulary: Vocabulary) -> Records:
    """By vocabulary row, UniDic's reading of each word that may have no sense to give one, such as a name."""
    readings = [""] * len(vocabulary)
    rows = vocabulary.index.find(WordKeys.of(list(words), standard_alphabet()).keys)
    for row, listed in zip(rows.tolist(), words.values(), strict=True):
        senseless = [one for one in listed if one.meanings[0].sense == NO_SENSE or one.count >= 100]
        if senseless:
            best = max(senseless, key=lambda one: (one.meanings[0].sense == NO_SENSE, one.count))
            readings[row] = "" if best.reading == to_hiragana(best.meanings[0].lemma) else best.reading
    return Records.of(readings)
