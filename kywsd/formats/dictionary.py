"""Dictionaries: one word a line, in full syntax or in the columns of a .tsv or .csv."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kywsd.errors import InputError
from kywsd.formats.corpus import read_line_format
from kywsd.formats.delimiters import OTHER_SPACES, Delimiters
from kywsd.formats.headers import UNIDIC_POS, WORD_NAMES
from kywsd.formats.lines import PathLike
from kywsd.formats.tables import is_table, read_table, unfenced
from kywsd.text.annotation import Annotation, Tags, Word, up_to_last_label

_USUAL = Delimiters()
_COLUMNS = {
    "word": WORD_NAMES,
    "pos": ("part of speech", "tag", "品詞"),
    "sense": ("sense id", "meaning", "語義", "意味"),
}
_POS_IN_WORD = re.compile(rf"([,，、/／;；|｜\s]){UNIDIC_POS.pattern}(\1|$)")


def read_dictionary(
    path: PathLike, encoding: str = "utf-8", delimiters: Delimiters = _USUAL
) -> Iterator[Annotation]:
    """Each annotation has one word."""
    for entry in _rows(path, encoding) if is_table(path) else _lines(path, encoding, delimiters):
        if not entry.words[0].tags and (found := _POS_IN_WORD.search(entry.text)):
            advice = f"use {delimiters.tagbound!r}; or commas, in a file named .csv; or tabs, in a .tsv"
            raise InputError(f"{found[1]!r} does not part a word from its tags here; {advice}", entry.origin)
        yield entry


def _lines(path: PathLike, encoding: str, delimiters: Delimiters) -> Iterator[Annotation]:
    for entry in unfenced(read_line_format(path, "full", encoding, delimiters), _untagged_text):
        tags = (tag for level in entry.words[0].tags for tag in level)
        if entry.text != "\r" and "\r" in "".join((entry.text, *tags)):
            raise InputError("a line ends in CR alone; save the file with LF or CRLF", entry.origin)
        word = entry.text.strip(OTHER_SPACES) or entry.text
        if len(word) > 1 and "\t" in word:
            raise InputError("a word holds a tab; if this is a table, name the file .tsv", entry.origin)
        if len(entry.words) > 1:
            advice = f"put a backslash before a {delimiters.wordbound!r} inside a word or tag"
            raise InputError(f"a dictionary has one word a line; {advice}", entry.origin)
        yield entry if word == entry.text else _entry(word, entry.words[0].tags, entry.origin)


def _entry(word: str, tags: Tags, origin: str) -> Annotation:
    return Annotation.of_words(word, [Word(0, len(word), tags)], origin)


def _untagged_text(entry: Annotation) -> str:
    return "" if entry.words[0].tags else entry.text


def _rows(path: PathLike, encoding: str) -> Iterator[Annotation]:
    for origin, row in read_table(path, _COLUMNS, encoding):
        word, pos, sense = row["word"], row["pos"], row["sense"]
        if not word or "\n" in word + pos + sense:
            raise InputError("each row needs a word, and no line break in its word or tags", origin)
        tags = tuple((tag,) if tag else () for tag in (pos, sense))
        yield _entry(word, up_to_last_label(tags), origin)
