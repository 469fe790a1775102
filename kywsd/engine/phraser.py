"""Three pointwise classifiers: each word's role, whether it starts a bunsetsu, and each bunsetsu's head."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from kywsd.engine.features import Features
from kywsd.engine.phrases import NONE, ROLES, Chunks, Phrases, Thesaurus
from kywsd.engine.weights import WeightTable
from kywsd.engine.words import Words
from kywsd.text.alphabet import HIRAGANA, TYPE_SHIFT
from kywsd.text.arrays import Array, Ragged, bounds_of, ranges
from kywsd.text.lazy import lazy

HEAD_REACH, MOST_HEADS = 100, 16
"""A head ends within so many characters of its modifier, and is one of the next so many bunsetsu."""
_SCORED_TOGETHER = 4096
_DISTANCES = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6])
_COMMA, _OPEN, _CLOSE, _TOPIC = map(
    ROLES.index, ("補助記号-読点", "補助記号-括弧開", "補助記号-括弧閉", "助詞-係助詞")
)


@dataclass(frozen=True, eq=False)
class Scorer:
    templates: list[str]
    weights: WeightTable

    @lazy
    def features(self) -> Features:
        return Features(self.templates, {})

    def of_words(self, words: Words, roles: Array | None) -> Array:
        """Shape (words, lanes)."""
        values = self.features.values(words, roles, np.arange(len(words)))
        return np.concatenate([self.of_values(values[:, part]) for part in _parts(len(words))])

    def of_values(self, values: Array) -> Array:
        return self.weights.total(self.features.keys_of(values))


@dataclass(frozen=True, eq=False)
class Phraser:
    """It reads only the words' spellings, so any level of any model can use it."""

    roles: Scorer
    starts: Scorer
    heads: Scorer
    thesaurus: Thesaurus | None = None
    card: dict[str, Any] = field(default_factory=dict)

    def parse(self, words: Words) -> Phrases:
        chunks = self.chunk(words)
        return Phrases(chunks, self.choose_heads(chunks), self.thesaurus)

    def tag(self, words: Words) -> Array:
        """Each word's number in ROLES."""
        roles: Array = self.roles.of_words(words, None).argmax(axis=1)
        roles[words.ends_line] = len(ROLES) - 1
        return roles

    def chunk(self, words: Words) -> Chunks:
        roles = self.tag(words)
        begins = (self.starts.of_words(words, roles)[:, 0] > 0) | words.ends_line
        begins[1:] |= words.ends_line[:-1]
        begins[:1] = True
        return Chunks(words, roles, begins)

    def choose_heads(self, chunks: Chunks) -> Array:
        pairs, heads = HeadPairs.of(chunks), np.full(len(chunks), NONE)
        items, _, bounds = pairs.candidates
        if len(items):
            features = self.heads.features
            scores = np.concatenate(
                [self.heads.of_values(pairs.values(features, p)) for p in _parts(len(items))]
            )
            # One maximum finds both the best score and the nearest candidate that has it.
            best = np.maximum.reduceat((scores[:, 0].astype(np.intp) << 31) - items, bounds[:-1])
            heads[pairs.modifiers] = -best & (1 << 31) - 1
        return heads


class HeadPairs(NamedTuple):
    """Each bunsetsu with each later one of its sentence that it could modify.

    In a template, a trait with offset -1 is the modifier's, +1 the candidate's, +2 that of the bunsetsu
    after the candidate, and -2 of that after the modifier. With no offset it is about the pair.
    """

    modifiers: Array
    candidates: Ragged
    traits: dict[str, Array]
    """For each bunsetsu."""
    counts: dict[str, Array]
    """How many of something come before each bunsetsu."""

    @classmethod
    def of(cls, chunks: Chunks) -> HeadPairs:
        words, numbers, lasts = chunks.words, np.arange(len(chunks)), chunks.stops - 1
        is_padding, ends = words.ends_line.take(lasts), words.ends.take(lasts)
        is_final = words.in_sight[1].take(lasts) == lasts
        is_final[:-1] |= is_padding[1:]
        finals = np.minimum.accumulate(np.where(is_final, numbers, len(chunks))[::-1])[::-1]
        limits = np.minimum(finals, ends.searchsorted(ends + HEAD_REACH, "right") - 1)
        sizes = np.minimum(limits - numbers, MOST_HEADS)
        modifiers = np.flatnonzero(sizes > 0)
        traits = _traits(chunks) | {"final": is_final}

        def before(marked: Array) -> Array:
            return bounds_of(marked).take(np.append(chunks.firsts, len(words)))

        counts = {
            "commas": before(chunks.roles == _COMMA),
            "topics": before(chunks.roles == _TOPIC),
            "predicates": bounds_of(traits["inflects"]),
            "depth": before(chunks.roles == _OPEN) - before(chunks.roles == _CLOSE),
        }
        traits = {name: values.astype(np.uint64) for name, values in traits.items()}
        return cls(modifiers, ranges(modifiers + 1, sizes.take(modifiers)), traits, counts)

    def values(self, features: Features, part: slice = slice(None)) -> Array:
        """Shape (atoms, pairs)."""
        heads, modifiers = self.candidates.items[part], self.modifiers.take(self.candidates.owners[part])
        places = {-1: modifiers, -2: modifiers + 1, 1: heads, 2: heads + 1}
        values = np.empty((len(features.atoms), len(heads)), np.uint64)
        for row, (name, _, offset) in zip(values, features.atoms, strict=True):
            if offset:
                self.traits[name].take(places[offset], out=row, mode="clip")
                if offset == 2:
                    row *= 1 - self.traits["final"].take(heads)
            elif name == "distance":
                row[:] = _DISTANCES.take(heads - modifiers, mode="clip")
            elif name == "twin":
                row[:] = self.traits["particle"].take(modifiers) == self.traits["particle"].take(heads)
            elif name == "rhyme":
                row[:] = self.traits["lead_end"].take(modifiers) == self.traits["lead_end"].take(heads)
            else:
                between = self.counts[name].take(heads) - self.counts[name].take(modifiers + 1)
                row[:] = between.clip(-1, 2) + 1
        return values


def _traits(chunks: Chunks) -> dict[str, Array]:
    """The lead is a bunsetsu's last content word; its close is its last word but for symbols."""
    words, numbers = chunks.words, np.arange(len(chunks))
    in_sight = words.in_sight[0].take(chunks.stops - 1)

    def nth(kind: str, offset: int) -> Array:
        found = chunks.nth(kind, offset, numbers)
        return np.where(found >= in_sight, found, NONE)

    lead, particle = nth("content", -1), nth("function", -1)
    close = np.maximum(np.maximum(lead, particle), nth("ending", -1))
    keys, roles, last = (
        np.append(values.astype(np.uint64), np.uint64(0))
        for values in (words.keys, chunks.roles + 1, words.property("last"))
    )
    return {
        "lead": keys.take(lead),
        "lead_role": roles.take(lead),
        "lead_end": last.take(lead),
        "opener": keys.take(nth("content", 1)),
        "opener_role": roles.take(nth("content", 1)),
        "particle": np.where(particle == close, keys.take(particle), last.take(close) * (close != lead) + 1),
        "inner": keys.take(nth("function", -2)),
        "first_particle": keys.take(nth("function", 1)),
        "close": last.take(close) * _is_kana(last.take(close)),
        "close_role": roles.take(close),
        "mark": roles.take(nth("symbol", -1)) * (nth("symbol", -1) > close),
        "inflects": nth("inflecting", 1) != NONE,
    }


def _is_kana(symbols: Array) -> Array:
    is_kana: Array = symbols >> np.uint64(TYPE_SHIFT) == HIRAGANA
    return is_kana


def _parts(size: int) -> list[slice]:
    return [slice(start, start + _SCORED_TOGETHER) for start in range(0, max(size, 1), _SCORED_TOGETHER)]
