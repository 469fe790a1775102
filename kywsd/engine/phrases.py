"""A batch's bunsetsu and what each modifies, as places for feature templates to look.

    word@own_content+1          the first content word of the target's bunsetsu
    role@head_function-1        the part of speech of the last function word of the bunsetsu that it modifies
    class_iii@near_content-1    three digits of the thesaurus class of a word in its nearest modifier
    word@sentence_noun-2        the second noun before the target

A chain is a bunsetsu (own, head, or one of MODIFIERS) and a kind of word (content, function or symbol).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kywsd.engine.hashing import KeyIndex
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.lazy import lazy

if TYPE_CHECKING:
    from kywsd.engine.words import Words

_NOUNS = ("名詞-普通名詞", "名詞-固有名詞")
_INFLECTING = ("動詞-一般", "動詞-非自立可能", "形容詞")
_OTHER_CONTENT = ("名詞-数詞", "代名詞", "形状詞", "副詞", "連体詞", "接続詞", "感動詞", "接頭辞", "接尾辞")
_FUNCTION = ("助動詞", "助詞-格助詞", "助詞-係助詞", "助詞-副助詞", "助詞-接続助詞", "助詞")
_SYMBOLS = ("補助記号-読点", "補助記号-句点", "補助記号-括弧開", "補助記号-括弧閉", "記号")
ROLES = (*_NOUNS, *_INFLECTING, *_OTHER_CONTENT, *_FUNCTION, "語尾", *_SYMBOLS)
"""The parser's own parts of speech, so that it serves a model with any tags, or none."""
_KINDS = {
    kind: np.array([role in roles for role in ROLES])
    for kind, roles in {
        "content": (*_NOUNS, *_INFLECTING, *_OTHER_CONTENT),
        "function": _FUNCTION,
        "symbol": _SYMBOLS,
        "noun": _NOUNS,
        "ending": ("語尾",),
        "inflecting": _INFLECTING,
    }.items()
}

NONE = -1
MODIFIERS = ("near", "second", "third", "fourth")
"""The bunsetsu that modify the target's, nearest first."""
CLASS_DIGITS = {"class_i": 1, "class_ii": 2, "class_iii": 3, "class_iv": 4, "class_v": 5, "class_vii": 7}
MOST_DIGITS, DIGIT_BASE = 7, 11


@dataclass(frozen=True, eq=False)
class Thesaurus:
    index: KeyIndex
    """By a word's key; for the forms and stem of a verb or adjective, by that key plus 1."""
    classes: Array
    """MOST_DIGITS digits in DIGIT_BASE, each one more than is written, so that 0 is no digit."""
    digits: int
    """Of the longest class number."""

    def classes_of(self, keys: Array, inflects: Array) -> Array:
        found = self.index.find(keys + inflects.astype(np.uint64))
        return self.classes.take(np.where(found, found, self.index.find(keys)))


class Chunks:
    """Bunsetsu, as runs of words. The padding after a line is one of its own."""

    def __init__(self, words: Words, roles: Array, begins: Array) -> None:
        """`begins` says whether each word starts a bunsetsu."""
        self.words, self.roles = words, roles
        self.firsts: Array = begins.nonzero()[0]
        self.stops: Array = np.append(self.firsts, len(words))[1:]
        self.of_word: Array = begins.cumsum() - 1
        self._members: dict[str, tuple[Array, Array]] = {}

    def __len__(self) -> int:
        return len(self.firsts)

    def is_kind(self, kind: str) -> Array:
        return _KINDS[kind].take(self.roles) & ~self.words.ends_line

    def members(self, kind: str) -> tuple[Array, Array]:
        """The words of a kind, then NONE; and how many of them come before each word."""
        if kind not in self._members:
            belongs = self.is_kind(kind)
            self._members[kind] = np.append(belongs.nonzero()[0], NONE), bounds_of(belongs)
        return self._members[kind]

    def nth(self, kind: str, offsets: Array | int, chunks: Array) -> Array:
        """Each chunk's word of a kind, counting from +1 at its start or from -1 at its end; or NONE."""
        members, before = self.members(kind)
        first, stop = before.take(self.firsts.take(chunks)), before.take(self.stops.take(chunks))
        places = np.where(np.greater(offsets, 0), first + offsets - 1, stop + offsets)
        return members.take(np.where((places >= first) & (places < stop) & (chunks != NONE), places, NONE))


class Phrases:
    PROPERTIES = ("role", *CLASS_DIGITS)

    def __init__(self, chunks: Chunks, heads: Array, thesaurus: Thesaurus | None) -> None:
        """`heads` has the bunsetsu that each one modifies, or NONE."""
        self.chunks, self.heads, self.thesaurus = chunks, heads, thesaurus

    @lazy
    def _relatives(self) -> dict[str, Array]:
        relatives = {"own": np.arange(len(self.heads)), "head": self.heads}
        waiting = np.flatnonzero(self.heads != NONE)
        for name in MODIFIERS:
            nearest = relatives[name] = np.full(len(self.heads), NONE)
            np.maximum.at(nearest, self.heads.take(waiting), waiting)
            waiting = waiting[nearest.take(self.heads.take(waiting)) != waiting]
        return relatives

    def along(self, chain: str, offsets: Array, targets: Array) -> Array:
        """Shape (offsets, targets): word numbers, or NONE."""
        place, _, kind = chain.partition("_")
        if place != "sentence":
            return self.chunks.nth(
                kind, offsets, self._relatives[place].take(self.chunks.of_word.take(targets))
            )
        members, before = self.chunks.members(kind)
        places = np.where(offsets > 0, before.take(targets + 1) - 1, before.take(targets)) + offsets
        return np.where(places < 0, NONE, members.take(places, mode="clip"))

    def values(self, name: str) -> Array:
        """One of PROPERTIES for each word; 0 where it has none."""
        if name == "role":
            return self.chunks.roles + 1
        return self._classes // DIGIT_BASE ** (MOST_DIGITS - CLASS_DIGITS[name])

    @lazy
    def _classes(self) -> Array:
        assert self.thesaurus is not None
        return self.thesaurus.classes_of(self.chunks.words.keys, self.chunks.is_kind("inflecting")).astype(
            np.intp
        )


def class_number(value: int) -> str:
    """The digits that a value of one of CLASS_DIGITS stands for."""
    return "".join(str(int(digit, DIGIT_BASE) - 1) for digit in np.base_repr(value, DIGIT_BASE).rstrip("0"))


def phrase_templates(digits: int = 0) -> list[str]:
    """Murata's features. `digits` is the length of the thesaurus's class numbers; 0 if there is none."""
    classes = [name for name, length in CLASS_DIGITS.items() if length <= digits + (digits == 6)]
    templates = []
    for chunk in ("own", "head", *MODIFIERS):
        title = "modifier" if chunk in MODIFIERS else chunk
        templates.append(f"{title} symbol: word@{chunk}_symbol-1")
        for kind, properties in (("content", ["word", "role", *classes]), ("function", ["word", "role"])):
            for which, offset in (("first", 1), ("last", -1), ("any", 1), ("any", 2), ("any", 3)):
                templates += [
                    f"{title} {which} {kind} {p}: {p}@{chunk}_{kind}{offset:+d}" for p in properties
                ]
    templates += [f"noun: word@sentence_noun{offset:+d}" for offset in range(-8, 9) if offset]
    templates += [f"{p}{offset:+d}" for p in ("word", "role") for offset in range(-3, 4) if offset]
    return templates + edge_ngram_templates(5)


def edge_ngram_templates(longest: int) -> list[str]:
    """The character n-grams that touch the word, on each side."""
    sides = [offsets for n in range(1, longest + 1) for offsets in (range(-n, 0), range(1, n + 1))]
    return [" ".join(f"char{offset:+d}" for offset in offsets) for offsets in sides]
