"""The sense inventory as the model holds it: ids, short glosses and readings."""

from __future__ import annotations

from collections.abc import Sequence

from corpora.recipe.materials import WordList
from kywsd.engine.lexicon import to_hiragana
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.formats.jmdict import Entry
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.strings import Records, StringPool
from kywsd.text.tagged import NO_SENSE
from kywsd.training.jmdict_words import sense_note


def inventory(entries: Sequence[Entry]) -> tuple[StringPool, Records]:
    """Common entries come first, so that most text needs only a few of the compressed blocks."""
    ordered = sorted(entries, key=lambda entry: not any(s.priorities for s in entry.kanji + entry.readings))
    senses = [(entry, sense) for entry in ordered for sense in entry.senses]
    records = ["", *(sense_note(entry, sense).record() for entry, sense in senses)]
    return StringPool.of([NO_SENSE, *(sense.id for _, sense in senses)]), Records.of(records)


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
