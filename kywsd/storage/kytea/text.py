"""The text layout, which KyTea writes with -modtext."""

from __future__ import annotations

import io
import mmap
import re

import numpy as np

from kywsd.engine.subword import EDGE
from kywsd.formats.lines import codec_name
from kywsd.storage.kytea.characters import numbered_characters
from kywsd.storage.kytea.contents import LanguageModel, Settings, SubwordEntry, Trie, WordEntry
from kywsd.storage.kytea.reader import Reader
from kywsd.text.arrays import Array

# By place rather than by splitting, since the character may be a space.
_EDGE = re.compile(r" (.) ([0-9]+)")
_NUMERIC_SETTINGS = ("numtags", "charw", "charn", "typew", "typen", "dicn", "solver")


class TextReader(Reader):
    def __init__(self, data: bytes | mmap.mmap, position: int, encoding: str) -> None:
        self._lines = io.BytesIO(data) if isinstance(data, bytes) else data
        self._lines.seek(position)
        self._encoding, self._codec = encoding, codec_name(encoding)
        self._ending = -2 if data[position - 2 : position] == b"\r\n" else -1

    def _bytes(self) -> bytes:
        line = self._lines.readline()
        if not line.endswith(b"\n"):
            raise EOFError
        return line[: self._ending]

    def _line(self) -> str:
        return self._bytes().decode(self._codec, "replace")

    def _value(self, name: str, line: str | None = None) -> str:
        found, _, value = (self._line() if line is None else line).partition(" ")
        if found != name:
            raise ValueError(f"expected {name!r} but found {found[:20]!r}")
        return value

    def _skip(self, lines: int) -> None:
        for _ in range(lines):
            self._bytes()

    def _integers(self) -> list[int]:
        return [int(item) for item in self._bytes().split()]

    def count(self) -> int:
        count = int(self._bytes())
        if count < 0:
            raise ValueError("a count is negative")
        return count

    def settings(self) -> Settings:
        given = {line[1:].partition(" ")[0]: line.partition(" ")[2] for line in iter(self._line, "")}
        if missing := [name for name in _NUMERIC_SETTINGS if name not in given]:
            raise ValueError(f"it lacks the setting -{missing[0]}")
        self._value("characters")
        self.characters = numbered_characters(self._bytes(), self._encoding)
        self._value("")
        numbers = [int(given[name]) for name in _NUMERIC_SETTINGS]
        return Settings._make(["nows" not in given, "notags" not in given, *numbers])

    def classifier_head(self) -> tuple[int, float, bool] | None:
        if not (line := self._line()):
            return None
        self._value("solver_type", line)
        classes = int(self._value("nr_class"))
        if len(self._value("label").split()) != classes:
            raise ValueError("a classifier's labels do not match its classes")
        features, has_bias = int(self._value("nr_feature")), float(self._value("bias")) >= 0
        multiplier = float(self._value("mult"))
        self._value("w")
        self._skip(2 * features + has_bias)
        self._value("")
        return classes, multiplier, self._line() == "lookup"

    def automaton_head(self) -> int:
        self.count()
        return self.count()

    def skip_states(self, states: int) -> None:
        self._skip(3 * states)

    def trie(self, states: int) -> Trie:
        edges: list[int] = []
        finals: list[int] = []
        for state in range(states):
            for character, child in _EDGE.findall(self._line()):
                edges += state, ord(character), int(child)
            entries = self._bytes()
            if self._bytes() == b"b":
                finals += state, int(entries.split()[0])
        return Trie(*np.array(edges, np.intp).reshape(-1, 3).T, *np.array(finals, np.uint32).reshape(-1, 2).T)

    def vector(self) -> Array:
        return _weights(self._integers())

    def vectors(self, count: int) -> Array:
        rows = [self.vector() for _ in range(count)]
        if len({len(row) for row in rows}) != 1:
            raise ValueError("a table's vectors differ in length")
        return np.array(rows)

    def strings(self) -> list[str]:
        return [item for item in self._line().split(" ") if item]

    def word(self, levels: int) -> WordEntry:
        word = self._line()
        pairs = [(self.strings(), self._integers()) for _ in range(levels)]
        if any(len(tags) != len(masks) for tags, masks in pairs):
            raise ValueError(f"a tag of {word[:20]!r} holds a space, which a text model cannot store")
        listed = self._integers()
        dictionaries = sum(1 << number for number in range(8) if number in listed)
        tags, masks = [tags for tags, _ in pairs], pairs[0][1] if pairs else []
        return WordEntry(word, dictionaries, tags, masks, [self.classifier() for _ in range(levels)])

    def subword(self, levels: int) -> SubwordEntry:
        piece, tags = self._line(), [self.strings() for _ in range(levels)]
        weighted = [list(zip(level, map(float, self.strings()), strict=True)) for level in tags]
        return SubwordEntry(piece, weighted)

    def language_model(self) -> LanguageModel | None:
        if not (line := self._line()):
            return None
        model = LanguageModel(int(self._value("lmn", line)), int(self._value("lmvocab")), {}, {})
        for line in iter(self._line, ""):
            log_probability, key, *backoff = line.split("\t", 2)
            key = "" if key == "<NULL>" else key.replace(" ", EDGE).replace("\0", EDGE)
            model.add(key, float(log_probability), *map(float, backoff))
        return model

    def at_end(self) -> bool:
        return not any(line.strip() for line in iter(self._lines.readline, b""))


def _weights(values: list[int]) -> Array:
    if values and not -32768 <= min(values) <= max(values) <= 32767:
        raise ValueError("a weight is out of range")
    return np.array(values, np.int16)
