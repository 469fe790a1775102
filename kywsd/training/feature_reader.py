"""Reads KyTea's feature files.

An example's single characters spell the window that it was taken from. So it is turned back into a short
line of partial annotation, whose features the engine computes like any other's.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import numpy as np

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_lines
from kywsd.text.annotation import CUT, JOIN, Annotation, Tags, Word
from kywsd.training.annotated import Collector
from kywsd.training.cuts import Excerpts
from kywsd.training.settings import MAX_LEVELS

EDGE_LETTERS = "LIR"
"""In the order of the segmenter's dictionary slots."""
_UNIGRAM = re.compile(r"([XT])(0|-?[1-9][0-9]?)(.)", re.DOTALL)
_DICTIONARY_HIT = re.compile(r"D([0-7])([LIR])([1-9][0-9]?)")
_TITLE = re.compile(r"T ([0-9]{1,2}) (?:G|L (.+))")
_OF_TYPE = {"K": "字", "T": "ア", "H": "あ", "R": "a", "D": "0"}
"""Stand-ins for where the window of types is wider than that of characters."""


def read_feature_files(
    paths: Sequence[PathLike], encoding: str, dictn: int, corpus: Collector, listed: Collector
) -> Excerpts:
    """Adds the examples to `corpus`, which must be empty, and the vocabulary to `listed`."""
    slots, words = bytearray(), list[Annotation]()
    for path in paths:
        file = _FeatureFile(path, encoding)
        for entry, mask in file.vocabulary():
            listed.add([entry], mask)
        for example, names in file.examples():
            if example.words:
                words.append(example)
            else:
                corpus.add([example])
                slots += _slots(names, dictn)
    by_gap = np.frombuffer(slots, np.uint8).reshape(len(corpus.texts), 3 * dictn).T
    corpus.add(words)
    return Excerpts(by_gap, len(corpus.texts))


def _slots(names: list[str], dictn: int) -> bytearray:
    slots = bytearray(3 * dictn)
    for hit in filter(None, map(_DICTIONARY_HIT.fullmatch, names if dictn else ())):
        slots[3 * (min(int(hit[3]), dictn) - 1) + EDGE_LETTERS.index(hit[2])] |= 1 << int(hit[1])
    return slots


class _FeatureFile:
    def __init__(self, path: PathLike, encoding: str) -> None:
        self.lines, self.origin, self.levels = read_lines(path, encoding), f"{os.fspath(path)}:1", 0

    def vocabulary(self) -> Iterator[tuple[Annotation, int]]:
        """Entries, each with the dictionaries that list it."""
        self.levels = self._number(self._line(), "the number of levels", MAX_LEVELS)
        for _ in range(self._number(self._line(), "the number of words")):
            word, _, mask = self._line().rpartition(" ")
            yield self._word("", word, "", ()), self._number(mask, "a word and its dictionaries", 255)
            for level in range(self.levels):
                count, *pairs = _fields(self._line()) or [""]
                if 2 * self._number(count, "a number of tags") != len(pairs):
                    raise self._fault(f"{count} tags, each with its dictionaries")
                for tag, mask in zip(pairs[::2], pairs[1::2], strict=True):
                    yield (
                        self._word("", word, "", self._tags(level, tag)),
                        self._number(mask, "dictionaries", 255),
                    )

    def examples(self) -> Iterator[tuple[Annotation, list[str]]]:
        """Each with its features' names. That of a gap has no word."""
        for origin, line in self.lines:
            self.origin, title = origin, _TITLE.fullmatch(line.rstrip(" "))
            if title and int(title[1]) < self.levels:
                yield from self._section(int(title[1]), title[2])
            elif line.strip() == "WS":
                yield from self._section(None, None)
            elif line.strip():
                raise self._fault("a section's title: WS, T LEVEL G or T LEVEL L WORD")

    def _section(self, level: int | None, word: str | None) -> Iterator[tuple[Annotation, list[str]]]:
        tags = _fields(self._line())
        names = [self._line() for _ in range(self._number(self._line(), "the number of features"))]
        for origin, line in self.lines:
            self.origin, fields = origin, _fields(line)
            if not fields:
                return
            present = [
                names[self._number(field, "a feature's number", len(names) - 1)] for field in fields[1:]
            ]
            left, right = _window(present)
            if level is None:
                if fields[0] not in ("1", "-1") or not (left and right):
                    raise self._fault("1 or -1, and the characters on both sides of a gap")
                gaps = (
                    bytes(len(left) - 1) + bytes([CUT if fields[0] == "1" else JOIN]) + bytes(len(right) - 1)
                )
                yield Annotation(left + right, gaps, (), origin), present
            else:
                tag = tags[self._number(fields[0], "a tag's number", len(tags), least=1) - 1]
                surface = word or next((name[2:] for name in present if name.startswith("SX")), "")
                yield self._word(left, surface, right, self._tags(level, tag)), present

    def _tags(self, level: int, tag: str) -> Tags:
        return tuple((tag,) if number == level else () for number in range(self.levels))

    def _word(self, left: str, word: str, right: str, tags: Tags) -> Annotation:
        if not word:
            raise self._fault("a word")
        return Annotation.of_words(
            left + word + right, [Word(len(left), len(left + word), tags)], self.origin
        )

    def _line(self) -> str:
        try:
            self.origin, line = next(self.lines)
        except StopIteration:
            raise InputError("the feature file ends too soon", self.origin) from None
        return line.rstrip(" ")

    def _number(self, text: str, meaning: str, most: int = 10**9, least: int = 0) -> int:
        if not text.strip().isdecimal() or len(text) > 20 or not least <= int(text.strip()) <= most:
            raise self._fault(meaning)
        return int(text.strip())

    def _fault(self, expected: str) -> InputError:
        return InputError(f"not a feature file as -featout writes it: expected {expected}", self.origin)


def _fields(line: str) -> list[str]:
    """U+3000 is data."""
    return list(filter(None, line.split(" ")))


def _window(names: list[str]) -> tuple[str, str]:
    """The text on each side. Slot 0 is the nearest on the left."""
    characters = {}
    for kind, slot, text in sorted(found.groups() for found in map(_UNIGRAM.fullmatch, names) if found):
        characters[int(slot)] = text if kind == "X" else _OF_TYPE.get(text, "・")
    ordered = sorted(characters.items())
    return "".join(c for slot, c in ordered if slot <= 0), "".join(c for slot, c in ordered if slot > 0)
