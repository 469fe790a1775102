"""Looks up a model's senses, by word or by id."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.level import Level
from kywsd.engine.lexicon import Note, to_hiragana
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.errors import UsageError
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation, Word
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_SENSE, UNKNOWN_TAG

_NUMBERED = re.compile(r"([0-9]{7})-([0-9]{1,3})")


class Sense(NamedTuple):
    id: str
    headword: str | None
    reading: str | None
    pos: tuple[str, ...]
    """The parts of speech with which the model offers it for this word."""
    gloss: str | None


def entry_and_number(sense: str) -> tuple[str, int] | None:
    """Of an id in JMdict's form, such as 1356370-2."""
    match = _NUMBERED.fullmatch(sense)
    return (match[1], int(match[2])) if match else None


def senses_of_entry(level: Level, entry: str) -> list[str]:
    senses: list[str] = []
    while (sense := f"{entry}-{len(senses) + 1}") in level.tags.numbers:
        senses.append(sense)
    return senses


def look_up(tagger: Tagger, query: str) -> list[Sense]:
    """The senses of a word and all its homographs, in any inflection; or of a sense id or an entry."""
    model, query = tagger.model, query.strip()
    if model.sense_level is None:
        raise UsageError("this model has no tags to look up")
    if not 0 < len(query) <= MAX_WORD_LENGTH or "\n" in query:
        raise UsageError(f"a word or id to look up has 1 to {MAX_WORD_LENGTH} characters, on one line")
    level = model.levels[model.sense_level]
    if senses := _with_user_sense(tagger, query, _of_word(model, level, query)):
        return senses
    name = query if query in level.tags.numbers else unicodedata.normalize("NFKC", query)
    is_id = name in level.tags.numbers and name not in (NO_SENSE, UNKNOWN_TAG)
    if ids := [name] if is_id else senses_of_entry(level, name):
        return [_of_id(model, level, sense) for sense in ids]
    if model.segmenter is None:
        return []
    # 食べました is several words, of which the first has the senses.
    first, *others = tagger.tag(query, whole=model.morphology is not None)
    is_inflected = first.sense is not None and all("ぁ" <= token.surface[0] <= "ん" for token in others)
    return _of_word(model, level, first.surface) if is_inflected else []


def _with_user_sense(tagger: Tagger, word: str, senses: list[Sense]) -> list[Sense]:
    """A user dictionary's sense comes first, as it is the one that tagging gives."""
    if tagger.model.user_words is None:
        return senses
    token, *others = tagger.tag(Annotation.of_words(word, [Word(0, len(word))]))
    if others or token.source != "given" or token.sense is None:
        return senses
    own = Sense(token.sense, token.lemma, token.reading, (token.pos,) if token.pos else (), token.gloss)
    return [own, *(sense for sense in senses if sense.id != own.id)]


def _of_id(model: Model, level: Level, sense: str) -> Sense:
    bare = _described(level, sense, None, ())
    offered = _of_word(model, level, bare.headword) if bare.headword else []
    return next((bare._replace(pos=other.pos) for other in offered if other.id == sense), bare)


def _of_word(model: Model, level: Level, word: str) -> list[Sense]:
    analysis = Analysis(model, Batch.of([Annotation.of_words(word, [Word(0, len(word))])]))
    words, first = analysis.words, model.levels[0]
    if not words.rows[0]:
        return []
    usual: dict[int, str] = {}
    if level is not first and level.cases is not None:
        own = first.choices.unpacked(analysis.decision(0).choices[:1])[0].candidates
        usual = {c.tag: first.tags[c.tag] for c in sorted(own, key=lambda candidate: -candidate.prior)}
    lemmas: dict[str, str] = {}
    offered: dict[str, dict[str, None]] = {}
    for pos in dict.fromkeys([*usual, *range(len(first.tags) if level.cases is not None else 1)]):
        choice = level.choices.unpacked(level.choose(words, np.full(len(words), pos))[:1])[0]
        for tag, _, _, form in sorted(choice.candidates, key=lambda candidate: -candidate.prior):
            if (sense := level.tags[tag]) not in (NO_SENSE, UNKNOWN_TAG):
                spelling = words.spell(0)
                lemmas.setdefault(sense, model.morphology.lemma(spelling, form) if model.morphology else word)
                offered.setdefault(sense, {}).update({usual[pos]: None} if pos in usual else {})
    senses: dict[str, Sense] = {}
    for sense, lemma in lemmas.items():
        numbered = entry_and_number(sense)
        for kin in [*(senses_of_entry(level, numbered[0]) if numbered else []), sense]:
            if kin not in senses:
                senses[kin] = _described(level, kin, lemmas.get(kin, lemma), tuple(offered.get(kin, ())))
    return list(senses.values())


def _described(level: Level, sense: str, lemma: str | None, pos: tuple[str, ...]) -> Sense:
    note = Note.of(level, level.tags.numbers[sense])
    headword = next(iter(note.readings), lemma)
    reading = note.reading(lemma or "") or (to_hiragana(headword) if headword and note.readings else None)
    if lemma in note.readings:
        headword = lemma
    return Sense(sense, headword, reading, pos, note.gloss or None)
