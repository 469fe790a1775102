"""Tatoeba's index of JMdict words (the Tanaka corpus's B lines), in Tatoeba's layout and as examples.utf.

Sense numbers drift, so the entries must come from a JMdict of the index's date.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kywsd.errors import InputError
from kywsd.formats.jmdict import Entry
from kywsd.formats.lines import PathLike, read_lines
from kywsd.text.annotation import Annotation, Word
from kywsd.text.inflection import conjugate, split_stem

_TOKEN = re.compile(
    r"(?P<headword>[^(\[{|~]+)(?:\|\d+)?"
    r"(?:\((?:#(?P<entry>\d+)|(?P<reading>[^)]*))\)|\[(?P<sense>\d{1,4})\]|\{(?P<surface>[^}]*)\}|~|\|\d+)*"
)
_PAIR_IDS = re.compile(r"#ID=(-?\d+)_\d+\s*$")


class Token(NamedTuple):
    """A JMdict entry in a sentence, with all its inflection: していた is one token."""

    start: int
    end: int
    headword: str
    reading: str = ""
    entry_id: str = ""
    """The index gives these two only where the headword is ambiguous."""
    sense_number: int | None = None
    """Counts from 1. No number means that the sense is unknown, not that it is the first."""


class IndexedSentence(NamedTuple):
    text: str
    tokens: tuple[Token, ...]
    """Empty if the sentence was reworded after it was indexed."""
    english_id: str
    """Paraphrases share one. Empty if there is no translation."""
    origin: str


class Headwords:
    """Finds the entries and senses that tokens name."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_id = {entry.id: entry for entry in entries}
        self._by_spelling: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in self._by_id.values():
            for spelling in entry.kanji + entry.readings:
                self._by_spelling[spelling.text].append(entry)
        self._forms: dict[str, dict[str, str]] = {}

    def entry(self, token: Token) -> Entry | None:
        """None unless exactly one entry fits."""
        found = self.entries(token)
        return found[0] if len(found) == 1 else None

    def entries(self, token: Token) -> list[Entry]:
        if token.entry_id:
            return [self._by_id[token.entry_id]] if token.entry_id in self._by_id else []
        found = self._by_spelling.get(token.headword, [])
        if token.reading:
            found = [entry for entry in found if any(r.text == token.reading for r in entry.readings)]
        if len(found) > 1:  # The index names an entry by its first spelling.
            return [e for e in found if (e.kanji or e.readings)[0].text == token.headword] or found
        return found

    def sense(self, token: Token) -> str | None:
        """The numbered sense, or the entry's only one, as ENTRY-N."""
        entry = self.entry(token)
        if entry is None:
            return None
        number = token.sense_number or (1 if len(entry.senses) == 1 else 0)
        return entry.senses[number - 1].id if 0 < number <= len(entry.senses) else None

    def forms(self, entry: Entry) -> dict[str, str]:
        """The entry's spellings and their inflections without auxiliaries (書い), each with its stem."""
        if entry.id not in self._forms:
            spellings = [spelling.text for spelling in entry.kanji + entry.readings]
            codes = sorted({code for sense in entry.senses for code in sense.pos})
            forms = {spelling: spelling for spelling in spellings}
            for spelling in spellings:
                for code in codes:
                    if len(inflected := conjugate(spelling, code)) > 1:
                        forms |= {form: split_stem(form, spelling, code)[0] for form in inflected}
            self._forms[entry.id] = forms
        return self._forms[entry.id]


def read_index(index: PathLike, sentences: PathLike, encoding: str = "utf-8") -> Iterator[IndexedSentence]:
    """Join jpn_indices.csv to a sentences file. Rows of the index whose sentence is gone are passed over."""
    rows = _rows(sentences, encoding, "id, language and text")
    texts = {number: text for _, (number, language, text) in rows if language == "jpn"}
    for origin, (number, english_id, tokens) in _rows(index, encoding, "sentence id, English id and words"):
        if number in texts:
            yield _indexed(texts[number], tokens, english_id, origin)


def read_pairs(path: PathLike, encoding: str = "utf-8") -> Iterator[IndexedSentence]:
    """Read examples.utf, where an `A:` line with a sentence is followed by a `B:` line with its words."""
    lines = ((origin, line) for origin, line in read_lines(path, encoding) if line.strip() and line[0] != "#")
    for origin, line in lines:
        if not line.startswith("A:"):
            raise InputError("expected an `A:` line, with a sentence", origin)
        _, tokens = next(lines, ("", ""))
        if not tokens.startswith("B:"):
            raise InputError("this `A:` line is not followed by a `B:` line", origin)
        ids = _PAIR_IDS.search(line)
        yield _indexed(line[2:].split("\t")[0].strip(), tokens[2:], ids[1] if ids else "", origin)


def read_tatoeba(
    index: PathLike,
    sentences: PathLike,
    entries: Iterable[Entry],
    encoding: str = "utf-8",
    split_stems: bool = True,
) -> Iterator[Annotation]:
    """Tatoeba's two files as partial annotation; see `read_examples`."""
    return _annotate(read_index(index, sentences, encoding), entries, split_stems)


def read_examples(
    path: PathLike, entries: Iterable[Entry], encoding: str = "utf-8", split_stems: bool = True
) -> Iterator[Annotation]:
    """examples.utf as partial annotation: the words whose sense is known, with it at level 2 and no POS.

    Of 書いていた the word is the stem 書, or 書い without `split_stems`. The rest is left unmarked.
    """
    return _annotate(read_pairs(path, encoding), entries, split_stems)


def _annotate(
    sentences: Iterable[IndexedSentence], entries: Iterable[Entry], split_stems: bool
) -> Iterator[Annotation]:
    headwords = Headwords(entries)
    for text, tokens, _, origin in sentences:
        words = []
        for token in tokens:
            entry, sense = headwords.entry(token), headwords.sense(token)
            if entry and sense:
                surface, forms = text[token.start : token.end], headwords.forms(entry)
                word = max(filter(surface.startswith, forms), key=len, default=surface)
                word = forms.get(word, word) if split_stems else word
                words.append(Word(token.start, token.start + len(word), ((), (sense,))))
        yield Annotation.of_words(text, words, origin)


def _rows(path: PathLike, encoding: str, expected: str) -> Iterator[tuple[str, list[str]]]:
    for origin, line in read_lines(path, encoding):
        columns = [column.strip() for column in line.split("\t")[:3]]
        if len(columns) == 3 and columns[0].isdecimal():
            yield origin, columns
        elif line.strip():
            raise InputError(f"expected {expected}, separated by tabs", origin)


def _indexed(text: str, line: str, english_id: str, origin: str) -> IndexedSentence:
    return IndexedSentence(text, _align(text, line), "" if english_id in ("0", "-1") else english_id, origin)


def _align(text: str, line: str) -> tuple[Token, ...]:
    tokens, position = [], 0
    # The published index has a few mistyped tokens, which are as if not indexed.
    for found in filter(None, map(_TOKEN.fullmatch, line.split())):
        surface = found["surface"] or found["headword"]
        start = text.find(surface, position)
        if start < 0:
            return ()
        position = start + len(surface)
        number = int(found["sense"]) if found["sense"] else None
        tokens.append(
            Token(start, position, found["headword"], found["reading"] or "", found["entry"] or "", number)
        )
    return tuple(tokens)
