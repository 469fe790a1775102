"""The sense level before training: each word's candidates, and which weights they will share.

Weights belong to a JMdict entry, not to a word, so all its spellings and inflections learn together.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from corpora.recipe.materials import Listed, Meaning, WordList
from corpora.recipe.notes import inventory, own_readings
from corpora.recipe.teacher import POS
from kywsd.engine.choices import NO_CHOICE, Candidate, Choice, Choices
from kywsd.engine.hashing import KeyIndex, salt
from kywsd.engine.level import Level, PosCases, case_keys
from kywsd.engine.morphology import Morphology
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.engine.weights import WeightTable
from kywsd.formats.jmdict import Entry
from kywsd.text.alphabet import TYPE_LETTERS, standard_alphabet
from kywsd.text.arrays import narrowest
from kywsd.text.strings import StringPool

LANES, SCALE = 4, 1 / 24
_SENSELESS = "助詞", "助動詞", "名詞-数詞", "記号", "補助記号", "空白"
_NO_SENSE_ONLY = Choice((Candidate(0),), SCALE)

Cell = tuple[int, int]
Form = tuple[int, int, str]


def dictionary_level(
    words: WordList, vocabulary: Vocabulary, entries: Sequence[Entry]
) -> tuple[Level, Morphology]:
    """A level that answers from the priors alone."""
    tags, notes = inventory(entries)
    forms: dict[Form, int] = {(0, 0, ""): 0}

    def choice(surface: str, listed: Listed) -> Choice:
        best = listed.meanings[0].log_prior
        candidates = (
            Candidate(
                tag=tags.numbers[meaning.sense],
                prior=round(max(meaning.log_prior - best, -10) / SCALE),
                form=forms.setdefault(_form(surface, meaning), len(forms)),
            )
            for meaning in listed.meanings
        )
        return Choice(tuple(candidates), SCALE)

    cases = [
        (word, POS.index(one.pos), place == 0, choice(surface, one))
        for word, (surface, listed) in enumerate(words.items())
        for place, one in enumerate(sorted(listed, key=lambda one: -one.count))
    ]
    choices, numbers = Choices.empty(LANES).extended([_NO_SENSE_ONLY, *(case[3] for case in cases)])
    no_sense, numbers = numbers[0], narrowest(numbers[1:])
    word, pos, usual = (np.array([case[column] for case in cases]) for column in range(3))
    keys = WordKeys.of(list(words), standard_alphabet()).keys[word]
    unusual = ~usual & (numbers != no_sense)
    other_keys = case_keys(keys[unusual], pos[unusual])
    index = KeyIndex.of(other_keys)
    for_unknown = [no_sense if name.startswith(_SENSELESS) else NO_CHOICE for name in POS] + [NO_CHOICE]
    level = Level(
        tags=tags,
        templates=[],
        weights=WeightTable.empty(LANES),
        choices=choices,
        word_choices=vocabulary.index.spread(keys[usual], numbers[usual]),
        unknown_choices=np.zeros(len(TYPE_LETTERS), np.int8),
        cases=PosCases(
            usual_pos=vocabulary.index.spread(keys[usual], pos[usual].astype(np.int8)),
            index=index,
            choices=index.spread(other_keys, numbers[unusual]),
            fallbacks=np.array([for_unknown, [no_sense] * len(for_unknown)]),
        ),
        notes=notes,
    )
    stems, kept, endings = zip(*forms, strict=True)
    readings = own_readings(words, vocabulary)
    return level, Morphology(
        np.array(stems, np.uint8), np.array(kept, np.uint8), StringPool.of(endings), readings
    )


def _form(surface: str, meaning: Meaning) -> Form:
    if not meaning.stem_length and meaning.lemma == surface:
        return 0, 0, ""
    stem = surface[: meaning.stem_length or None]
    kept = max(length for length in range(len(stem) + 1) if meaning.lemma.startswith(stem[:length]))
    return meaning.stem_length, kept, meaning.lemma[kept:]


def entry_of(sense: str) -> str:
    return sense.partition("-")[0]


def lanes_of(label_counts: Mapping[tuple[str, str], float]) -> dict[tuple[str, str], Cell]:
    """A cell for each (entry, sense) that has labels. An entry's "0" is for the words that it heads."""
    filled: Counter[str] = Counter()
    cells = {}
    for entry, sense in sorted(label_counts, key=lambda pair: (-label_counts[pair], pair)):
        block, lane = divmod(filled[entry], LANES)
        cells[entry, sense] = _salt(entry, block), lane
        filled[entry] += 1
    return cells


@cache
def _salt(entry: str, block: int) -> int:
    return salt(f"{entry} {block}")
