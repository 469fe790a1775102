"""Edits the candidates of some words at one level. Words that shared their choices keep the old ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.choices import Candidate, Choice
from kywsd.engine.hashing import KeyIndex
from kywsd.engine.level import ANY_POS, Level, case_keys
from kywsd.engine.lexicon import Note
from kywsd.engine.model import Model
from kywsd.engine.words import Words
from kywsd.errors import UsageError
from kywsd.text.arrays import Array, narrowest
from kywsd.text.batch import Batch
from kywsd.text.inflection import inflected_forms
from kywsd.text.strings import Records
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX
from kywsd.training.adapt_labels import Case, entry_of, nats

_SCALE = 1 / 24
"""For choices that had no weights, and so may have a scale too coarse for any."""

Family = tuple[str, int]
"""A lemma and a first-level tag. All its forms learn together."""


class ChoiceEditor:
    def __init__(self, model: Model, number: int) -> None:
        self.model, self.number, self.level = model, number, model.levels[number]
        self.morphology = model.morphology if number == 1 else None
        self.choices: dict[Case, Choice] = {}
        """Of the cases loaded. A word with no candidates of its own has an empty choice."""
        self.families: dict[Family, dict[Case, None]] = {}
        self._edited: dict[Case, None] = {}
        self._new_tags: dict[str, int] = {}
        self._readings: dict[int, dict[str, str]] = {}

    def tag(self, name: str) -> int:
        known = self.level.tags.numbers
        if name in known:
            return known[name]
        return self._new_tags.setdefault(name, len(self.level.tags) + len(self._new_tags))

    def unit(self, case: Case) -> float:
        """The nats in a score of 1."""
        return self.choices[case].scale * nats(self.model)

    def load(self, cases: Iterable[Case]) -> None:
        cases = [case for case in dict.fromkeys(cases) if case not in self.choices]
        words, pos = self._words(cases)
        has_own = self.level.word_choices.take(words.rows) != 0
        numbers, picks = np.unique((self.level.choose(words, pos) * has_own)[::2], return_inverse=True)
        choices = [_fine_grained(choice) for choice in self.level.choices.unpacked(numbers)]
        self.choices.update(zip(cases, map(choices.__getitem__, picks.tolist()), strict=True))

    def lemma(self, word: str, form: int) -> str:
        return self.morphology.lemma(word, form) if self.morphology else word

    def join_family(self, case: Case, form: int) -> Family:
        """Note the other forms of a word, to be loaded by `load_families`."""
        family = lemma, pos = self.lemma(case[0], form), case[1]
        if family not in self.families:
            stem_length = int(self.morphology.stem_lengths[form]) if self.morphology else 0
            self.families[family] = {(word, pos): None for word in inflected_forms(lemma, stem_length)}
        self.families[family][case] = None
        return family

    def load_families(self) -> None:
        self.load(case for cases in self.families.values() for case in cases)

    def members(self, family: Family) -> list[tuple[Case, list[int]]]:
        """Each form of a lemma that the model knows, and where the lemma's candidates are in its choice."""
        members = []
        for case in self.families[family]:
            candidates = enumerate(self.choices[case].candidates)
            if places := [n for n, one in candidates if self.lemma(case[0], one.form) == family[0]]:
                members.append((case, places))
        return members

    def put(self, case: Case, place: int, candidate: Candidate) -> None:
        """Replace a candidate; or, one past the last, add one."""
        old = self.choices[case].candidates
        self.choices[case] = self.choices[case]._replace(
            candidates=(*old[:place], candidate, *old[place + 1 :])
        )
        self._edited[case] = None
        if candidate.tag >= len(self.level.tags) and old and candidate.tag not in self._readings:
            kin = next((one for one in old if one.form == candidate.form), old[0])
            self._readings[candidate.tag] = Note.of(self.level, kin.tag).readings

    def continued(self) -> ChoiceEditor:
        """An editor of the model as it now stands, with the same words loaded."""
        editor = ChoiceEditor(self.finished(), self.number)
        editor.choices, editor.families = self.choices, self.families
        return editor

    def finished(self) -> Model:
        """The model with the edits."""
        level, levels = self.level, list(self.model.levels)
        if self.number == 0 and self.model.morphology is not None:
            for name in [name for name in self._new_tags if name.startswith(("動詞", "形容詞"))]:
                self.tag(name + STEM_SUFFIX), self.tag(name + ENDING_SUFFIX)
        if self._edited:
            level = self._pointed_at_edits()
        if self._new_tags:
            notes = {tag: Note("", readings).record() for tag, readings in self._readings.items()}
            level = replace(level, tags=level.tags.extended(self._new_tags))
            level = replace(level, notes=level.notes and level.notes.updated(notes))
        levels[self.number] = level
        return replace(self.model, levels=levels)

    def _words(self, cases: list[Case]) -> tuple[Words, Array]:
        """Each case is two words: itself and the end of its line."""
        batch = Batch.of([entry_of(word) for word, _ in cases])
        pos = np.array([pos for _, pos in cases], np.intp).repeat(2)
        return Analysis(self.model, batch, Options(segment=False)).words, pos

    def _pointed_at_edits(self) -> Level:
        level, (words, pos) = self.level, self._words(list(self._edited))
        choices, numbers = level.choices.extended(self.choices[case] for case in self._edited)
        rows, pos, word_choices = words.rows[::2], pos[::2], level.word_choices.astype(np.intp)
        if level.cases is None:
            word_choices[rows] = numbers
            return replace(level, choices=choices, word_choices=narrowest(word_choices))
        usual_pos, old = level.cases.usual_pos.astype(np.intp), level.cases
        firsts = np.unique(rows, return_index=True)[1]
        firsts = firsts[word_choices[rows[firsts]] == 0]
        # Nothing says what POS such a word has, so its senses go with any that is guessed.
        is_guessed = self.model.levels[0].word_choices[rows[firsts]] == 0
        usual_pos[rows[firsts]] = np.where(is_guessed, ANY_POS, pos[firsts])
        word_choices[rows[firsts]] = numbers[firsts]
        usual = usual_pos[rows] == pos
        word_choices[rows[usual]] = numbers[usual]
        other_keys = case_keys(words.keys[::2], pos)[~usual]
        index = KeyIndex.of(np.concatenate((old.index.keys, other_keys)))
        others = index.spread(old.index.keys, old.choices.astype(np.intp))
        others[index.find(other_keys)] = numbers[~usual]
        cases = replace(old, usual_pos=narrowest(usual_pos), index=index, choices=narrowest(others))
        return replace(level, choices=choices, word_choices=narrowest(word_choices), cases=cases)


def _fine_grained(choice: Choice) -> Choice:
    if choice.scale <= _SCALE or any(candidate.cells for candidate in choice.candidates):
        return choice
    factor = choice.scale / _SCALE
    return Choice(tuple(one._replace(prior=round(one.prior * factor)) for one in choice.candidates), _SCALE)


def with_glosses(model: Model, glosses: Mapping[str, str]) -> Model:
    if not glosses:
        return model
    levels, number, notes = list(model.levels), model.sense_level, {}
    for name, gloss in glosses.items():
        if number is None or name not in levels[number].tags.numbers:
            raise UsageError(
                f"there is a gloss for {name!r}, but neither the model nor a label has that sense"
            )
        tag = levels[number].tags.numbers[name]
        notes[tag] = Note.of(levels[number], tag)._replace(gloss=" ".join(gloss.split())).record()
    assert number is not None
    levels[number] = replace(levels[number], notes=(levels[number].notes or Records.of([])).updated(notes))
    return replace(model, levels=levels)
