"""Evidence that two senses mean alike: shared glosses, cross-references and synonym groups."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from kywsd.engine.level import Level
from kywsd.engine.lexicon import Note
from kywsd.formats.jmdict import read_jmdict
from kywsd.formats.lines import PathLike

_ASIDE = re.compile(r"\([^()]*\)|\.\.\.|…")
_MARKED = frozenset(("arch", "obs", "obsc", "rare", "vulg", "derog", "X"))
_REFERENCE_STRENGTH = 0.5


class Meaning(NamedTuple):
    spelling: str
    """The usual one."""
    terms: tuple[str, ...]
    """Its glosses, in lower case and without their asides."""


class Links:
    """Every sense of a model's notes, or of JMdict, whose glosses are fuller."""

    def __init__(self, level: Level, jmdict: PathLike | None) -> None:
        self.meanings: dict[str, Meaning] = {}
        self._references: dict[str, list[str]] = {}
        if jmdict is not None:
            self._read(jmdict)
        else:
            for number, sense in enumerate(level.tags.tolist()):
                gloss, spellings = Note.of(level, number)
                if gloss and spellings:
                    self.meanings[sense] = Meaning(next(iter(spellings)), _terms(gloss))
        self._by_term: dict[str, list[str]] = {}
        for sense, meaning in self.meanings.items():
            for term in meaning.terms:
                self._by_term.setdefault(term, []).append(sense)

    def of(self, sense: str) -> Iterator[tuple[str, float, str]]:
        """(other sense, strength, reason). An early gloss that few senses have is the strongest."""
        for place, term in enumerate(self.meanings[sense].terms if sense in self.meanings else ()):
            others = self._by_term[term]
            for other in others:
                distance = (1 + place) * (1 + self.meanings[other].terms.index(term))
                yield other, 2 / math.sqrt(distance * math.log(20 + len(others))), f"gloss '{term}'"
        for other in self._references.get(sense, ()):
            yield other, _REFERENCE_STRENGTH, "cross-reference"

    def _read(self, jmdict: PathLike) -> None:
        entries: dict[str, str] = {}
        references = []
        for entry in read_jmdict(jmdict):
            for spelling in entry.kanji + entry.readings:
                entries.setdefault(spelling.text, entry.id)
            for kanji in entry.kanji:
                entries.setdefault(f"{kanji.text}・{entry.readings_of(kanji.text)[0]}", entry.id)
            for sense in entry.senses:
                kana = sense.only_readings or [reading.text for reading in entry.readings]
                written = [] if "uk" in sense.misc else sense.only_kanji or [one.text for one in entry.kanji]
                if _MARKED.isdisjoint(sense.misc):
                    self.meanings[sense.id] = Meaning((written or kana)[0], _terms(";".join(sense.glosses)))
                references += [(sense.id, reference) for reference in sense.references]
        for source, reference in references:
            word, _, number = reference.rpartition("・")
            word, number = (word, number) if number.isdecimal() else (reference, "1")
            if (other := f"{entries.get(word)}-{number}") in self.meanings and source in self.meanings:
                self._references.setdefault(source, []).append(other)
                self._references.setdefault(other, []).append(source)


def _terms(gloss: str) -> tuple[str, ...]:
    terms = (" ".join(term.split()) for term in _ASIDE.sub("", gloss).lower().split(";"))
    return tuple(dict.fromkeys(filter(None, terms)))
