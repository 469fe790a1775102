"""Gold annotation as evaluation compares it: whole words, with each row's genre, lemma and candidates."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from kywsd.errors import InputError
from kywsd.formats.corpus import CORPUS_FORMATS, read_corpus
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.json_rows import read_rows
from kywsd.formats.jsonl_reader import annotation_of
from kywsd.formats.lines import PathLike
from kywsd.text.annotation import JOIN, Annotation, Word
from kywsd.text.tagged import ENDING_SUFFIX, NO_SENSE, STEM_SUFFIX


class GoldLine(NamedTuple):
    line: Annotation
    genre: str | None = None
    lemma: str | None = None
    candidates: tuple[str, ...] = ()


Gold = PathLike | Iterable[Annotation | GoldLine | Mapping[str, Any]]
"""A file; or annotations; or rows of span JSON Lines."""


def format_of(path: PathLike, otherwise: str = "full") -> str:
    """From the name's ending, as in dev.jsonl or test.conllu.xz."""
    endings = os.path.basename(path).lower().split(".")[1:]
    return next((ending for ending in reversed(endings) if ending in CORPUS_FORMATS), otherwise)


def read_gold(
    gold: Gold,
    format: str | None = None,
    encoding: str = "utf-8",
    delimiters: Delimiters = Delimiters(),  # noqa: B008
) -> Iterator[GoldLine]:
    if not isinstance(gold, str | os.PathLike):
        for number, item in enumerate(gold, 1):
            if isinstance(item, Annotation):
                yield GoldLine(item)
            else:
                yield item if isinstance(item, GoldLine) else _of_row(item, f"row {number}")
    elif (format := format or format_of(gold)) == "jsonl":
        yield from (_of_row(row, origin) for origin, row in read_rows(gold, encoding))
    else:
        yield from map(GoldLine, read_corpus(gold, format, encoding, delimiters))


def _of_row(row: Any, origin: str) -> GoldLine:
    line, listed = annotation_of(row, origin), row.get("candidates") or []
    if isinstance(listed, list):
        listed = [item.get("sense") or NO_SENSE if isinstance(item, dict) else item for item in listed]
    if not isinstance(listed, list) or not all(type(sense) in (str, int) for sense in listed):
        raise InputError('"candidates" must be a list of senses', origin)
    genre, lemma = (None if row.get(key) is None else str(row[key]) for key in ("genre", "lemma"))
    return GoldLine(line, genre, lemma if len(line.words) == 1 else None, tuple(map(str, listed)))


@lru_cache(maxsize=1024)
def names_stem(pos: tuple[str, ...]) -> bool:
    return any(tag.endswith(STEM_SUFFIX) for tag in pos)


@lru_cache(maxsize=1024)
def _names_ending(pos: tuple[str, ...]) -> bool:
    return any(tag.endswith(ENDING_SUFFIX) for tag in pos)


def whole_words(line: Annotation) -> Annotation:
    """Each stem joined to its desinence, and without words that are only white space."""
    words: list[Word] = []
    gaps = bytearray(line.gaps)
    for word in line.words:
        start, end, tags = word
        is_ending = tags and _names_ending(tags[0])
        if is_ending and words and words[-1].end == start and names_stem(words[-1].tags_at(0)):
            words[-1], gaps[start - 1] = Word(words[-1].start, end, words[-1].tags), JOIN
        elif not line.text[start:end].isspace():
            words.append(word)
    return Annotation(line.text, bytes(gaps), tuple(words), line.origin)
