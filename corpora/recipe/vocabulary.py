"""The bundled model's vocabulary: its words, and what the features may know of each."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpora.recipe.affinity import Vectors
from corpora.recipe.inventory import NAME
from corpora.recipe.materials import Listed, Meaning, WordList
from corpora.recipe.teacher import POS
from corpora.recipe.text import Lesson
from corpora.recipe.vectors import word_classes
from kywsd.engine.hashing import SpanHasher
from kywsd.engine.morphology import ENDINGS
from kywsd.engine.vocabulary import GROUP, SHORT, Vocabulary, WordKeys
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.arrays import Array
from kywsd.text.tagged import NO_SENSE

Counts = Counter[tuple[str, str]]

_LEAST_COUNT = 3
"""A word that only the teacher's text has must occur this often, or the model never meets an unknown one."""
_RELIABILITY_STEPS = 0.15, 0.6, 0.93
_CLASS_COUNTS = {"class": 1000, "field": 100}
_GRAMMATICAL = "助詞", "助動詞", "接頭辞", "接尾辞"
_NUMBER = re.compile(r"[\d,.]*\d")


def with_attested(words: WordList, counts: Counts, gold_counts: Counts) -> WordList:
    """Add the words and the POS that the texts show and the dictionaries lack. One surface for each key."""
    words = {surface: listed for surface, listed in words.items() if _is_worth_its_room(surface, listed)}
    for (surface, pos), count in counts.items():
        known, inflects = words.get(surface, []), pos.startswith(("動詞", "形容詞"))
        is_trusted = count >= _LEAST_COUNT or (bool(known) and (surface, pos) in gold_counts)
        if (
            not is_trusted
            or any(listed.pos == pos for listed in known)
            or (len(surface) > 2 and _NUMBER.fullmatch(surface))
        ):
            continue
        kin = [listed for listed in known if _may_share_senses(pos, listed.pos)]
        if kin:
            words[surface] = [*known, kin[0]._replace(pos=pos, count=count)]
        elif not inflects:
            words[surface] = [
                *known,
                Listed(pos, count, 0, surface, "", (Meaning(NO_SENSE, 0.0, surface, 0),)),
            ]
    by_key: dict[int, str] = {}
    surfaces = sorted(words, key=lambda surface: -sum(listed.count for listed in words[surface]))
    for surface, key in zip(surfaces, WordKeys.of(surfaces, standard_alphabet()).keys.tolist(), strict=True):
        by_key.setdefault(key, surface)
    return {surface: words[surface] for surface in by_key.values()}


def _is_worth_its_room(surface: str, listed: list[Listed]) -> bool:
    """Not so a long number, nor a word that never occurs, has no sense and is no name."""
    if len(surface) > 2 and _NUMBER.fullmatch(surface):
        return False
    return len(surface) == 1 or any(
        one.count or one.pos == NAME or one.meanings[0].sense != NO_SENSE for one in listed
    )


def _may_share_senses(pos: str, other: str) -> bool:
    families = (
        ("動詞",),
        ("形容詞",),
        ("名詞-普通名詞", "形状詞-一般", "形状詞-タリ", "副詞", "接尾辞-名詞的", "代名詞"),
    )
    return any(pos.startswith(family) and other.startswith(family) for family in families)


def build_vocabulary(
    words: WordList, text: Sequence[Lesson], vectors: Vectors, leanings: dict[str, float]
) -> Vocabulary:
    keys = WordKeys.of(list(words), standard_alphabet())
    vocabulary = Vocabulary.of(keys, np.ones(len(words), np.uint8))
    occurrences = _occurrences(vocabulary, text)[vocabulary.index.find(keys.keys)].tolist()
    groups = np.array([_group(surface, listed, vectors[0]) for surface, listed in words.items()], np.uint16)
    columns = {
        "dictionaries": np.array(list(map(_dictionaries, words.values(), occurrences)), np.uint8),
        ENDINGS: np.array(list(map(_endings, words, words.values())), np.uint8),
        "kind": _kinds(words),
        GROUP: groups,
    }
    tables = {name: vocabulary.index.spread(keys.keys, column) for name, column in columns.items()}
    by_group = {
        name: np.append(0, word_classes(vectors[1], size) + 1).astype(np.int16)
        for name, size in _CLASS_COUNTS.items()
    }
    by_group["leaning"] = _group_leanings(words, groups, leanings, len(vectors[1]) + 1)
    return replace(
        vocabulary, dictionaries=tables.pop("dictionaries"), attributes=tables, group_attributes=by_group
    )


def _occurrences(vocabulary: Vocabulary, text: Sequence[Lesson]) -> Array:
    """How often each word's spelling occurs, as a word or not."""
    counts = np.zeros(len(vocabulary), np.intp)
    for lesson in text:
        hasher = SpanHasher(standard_alphabet().encode(lesson.batch, 1).symbols)
        short, long = vocabulary.occurrences(hasher, hasher.ngrams(SHORT))
        np.add.at(counts, short.ravel(), 1)
        np.add.at(counts, long.words, 1)
    return counts


def _dictionaries(listed: list[Listed], occurrences: int) -> int:
    """Eight facts that bear on cuts. Above all: how often the spelling, where it occurs, is a word."""
    count, pos = sum(one.count for one in listed), listed[0].pos
    is_unit = count >= _LEAST_COUNT or any(one.cost is not None for one in listed)
    reliability = count / occurrences if occurrences >= 2 * _LEAST_COUNT else None
    facts = [
        is_unit,
        # A rare word's counts come from the very sentences that are trained on, so it gets the middle step.
        *(
            reliability > step if reliability is not None else is_unit and step < 0.5
            for step in _RELIABILITY_STEPS
        ),
        pos == NAME,
        pos.startswith(_GRAMMATICAL),
        listed[0].meanings[0].stem_length > 0,
        not is_unit,
    ]
    return sum(fact << bit for bit, fact in enumerate(facts))


def _endings(surface: str, listed: list[Listed]) -> int:
    lengths = {len(surface) - m.stem_length for one in listed for m in one.meanings if m.stem_length}
    return sum(1 << length - 1 for length in lengths if 0 < length < 8)


def _kinds(words: WordList) -> Array:
    """A number for the usual POS, the runner-up if it is common, and how a verb or adjective ends."""

    def kind(surface: str, listed: list[Listed]) -> tuple[str, ...]:
        first, *others = sorted(listed, key=lambda one: -one.count)
        if first.meanings[0].stem_length:
            return first.pos, surface[-1] if surface[-1] in "いくっんうるれりらえけめ" else ""
        return first.pos, *(one.pos for one in others[:1] if one.count >= first.count / 10)

    kinds, weights = list(map(kind, words, words.values())), Counter[tuple[str, ...]]()
    for one_kind, listed in zip(kinds, words.values(), strict=True):
        weights[one_kind] += sum(one.count for one in listed) + 1
    common = dict.fromkeys([*((pos,) for pos in POS), *(one_kind for one_kind, _ in weights.most_common())])
    numbers = dict(zip(common, range(1, 256), strict=False))
    return np.array([numbers.get(one_kind) or numbers[one_kind[:1]] for one_kind in kinds], np.uint8)


def _group(surface: str, listed: list[Listed], rows: dict[str, int]) -> int:
    """One more than the word's row among the vectors, whose keys are mostly UniDic's headwords."""
    first = max(listed, key=lambda one: one.count)
    spellings = first.headword.partition("-")[0], first.meanings[0].lemma, surface, surface.lower()
    ordered = spellings[::-1] if first.pos == NAME else spellings
    return next((rows[spelling] + 1 for spelling in ordered if spelling in rows), 0)


def _group_leanings(words: WordList, groups: Array, leanings: dict[str, float], size: int) -> Array:
    """The mean of each group's words' leanings, in eighths of a nat."""
    counts = np.array([sum(one.count for one in listed) for listed in words.values()])
    totals = np.bincount(groups, counts * np.array([leanings.get(surface, 0.0) for surface in words]), size)
    means = totals / np.maximum(np.bincount(groups, counts, size), 1)
    return np.rint(8 * means).clip(-40, 40).astype(np.int8)


def style_leanings(textbook: Counts, everything: Counts) -> dict[str, float]:
    """For each surface, the log of how much likelier it is in textbook sentences than in other text."""
    inside, outside = Counter[str](), Counter[str]()
    for (surface, pos), count in everything.items():
        inside[surface] += textbook[surface, pos]
        outside[surface] += max(0, count - textbook[surface, pos])
    share = inside.total() / outside.total()
    return {word: math.log((inside[word] + 10 * share) / (outside[word] + 10) / share) for word in outside}
