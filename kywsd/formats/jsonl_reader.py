"""JSON Lines. A row has a text and labels one span, one gap, or (as `-out jsonl` does) all its tokens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeGuard

import numpy as np

from kywsd.errors import InputError
from kywsd.formats.json_rows import read_rows
from kywsd.formats.lines import PathLike, refuse_surrogates
from kywsd.formats.slips import misspelt
from kywsd.text.annotation import CUT, JOIN, Annotation, Word, up_to_last_label
from kywsd.text.tagged import NO_SENSE

Row = dict[str, Any]
_SENSE_KEYS = "sense", "senses"


def read_jsonl(path: PathLike, encoding: str = "utf-8") -> Iterator[Annotation]:
    """One annotation for each row that is not blank."""
    return (annotation_of(row, origin) for origin, row in read_rows(path, encoding))


def annotation_of(row: Any, origin: str) -> Annotation:
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise InputError('expected an object with a string "text"', origin)
    # An annotation is one line; a space keeps the offsets.
    text = _one_line(row["text"], "text", origin)
    if row.get("gap") is not None:
        return _gap(row, text, origin)
    if "doubt" in row and all(row.get(key) in (None, "") for key in ("sense", "senses", "pos")):
        # A question that nobody answered does not vouch even for its word's cuts.
        return Annotation.of_words(text, (), origin)
    tokens = row.get("tokens", [row])
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        raise InputError('"tokens" must be a list of objects', origin)
    words = [_word(token, text, origin) for token in tokens]
    words = sorted(map(_only_level, words, tokens) if "tokens" in row and row.get("levels") == 1 else words)
    if any(left.end > right.start for left, right in pairwise(words)):
        raise InputError("two tokens overlap", origin)
    return Annotation.of_words(text, words, origin)


def _is_whole(number: Any) -> TypeGuard[int]:
    """A data frame's rows hold NumPy's integers."""
    return type(number) is int or isinstance(number, np.integer)


def _gap(row: Row, text: str, origin: str) -> Annotation:
    gap, cut, gaps = row["gap"], row.get("cut"), bytearray(max(len(text) - 1, 0))
    if not _is_whole(gap) or not 0 < gap < len(text):
        raise InputError(f'"gap" must be a whole number from 1 to {len(text) - 1}', origin)
    if cut is not None:
        if not isinstance(cut, bool):
            raise InputError('"cut" must be true, false or null', origin)
        gaps[gap - 1] = CUT if cut else JOIN
    return Annotation(text, bytes(gaps), (), origin)


def _word(row: Row, text: str, origin: str) -> Word:
    start, end = row.get("start"), row.get("end")
    if not (_is_whole(start) and _is_whole(end)) or not 0 <= start < end <= len(text):
        raise InputError(
            f'"start" and "end" must be whole numbers with 0 <= start < end <= {len(text)}', origin
        )
    start, end = int(start), int(end)
    if "candidates" in row and isinstance(row.get("tags"), list):
        return Word(start, end, tuple(_tags(tag, "tags", origin) for tag in row["tags"]))
    if row.keys().isdisjoint(_SENSE_KEYS) and (key := next(filter(_is_slip, row), None)):
        raise InputError(f'"{key}" would not be read; did you mean "sense"?', origin)
    senses = row["senses"] if row.get("senses") is not None else row.get("sense")
    # Our output writes null for the tag "0" too, but then the token has a candidate.
    is_senseless = senses == [] or (senses is None and "source" in row and row.get("candidates"))
    tags = (
        _tags(row.get("pos"), "pos", origin),
        (NO_SENSE,) if is_senseless else _tags(senses, "senses", origin),
    )
    return Word(start, end, up_to_last_label(tags))


@lru_cache(maxsize=64)
def _is_slip(key: object) -> bool:
    return isinstance(key, str) and key.startswith(("s", "S")) and misspelt(key, _SENSE_KEYS) is not None


def _only_level(word: Word, token: Row) -> Word:
    """A model of one level writes its tag as both "pos" and "sense". Either may have been corrected."""
    listed = token.get("candidates")
    best = listed[0] if isinstance(listed, list) and listed else None
    answer = (best.get("sense") or NO_SENSE,) if isinstance(best, dict) else ()
    given = [tags for tags in word.tags if tags]
    corrected = [tags for tags in given if tags != answer] or given
    return word._replace(tags=((), corrected[-1]) if corrected else ())


def _tags(value: Any, key: str, origin: str) -> tuple[str, ...]:
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(type(tag) in (str, int) for tag in values):
        raise InputError(f'"{key}" must be a string, a list of strings or null', origin)
    return tuple(filter(None, (_one_line(str(tag), key, origin).strip() for tag in values)))


def _one_line(text: str, key: str, origin: str) -> str:
    refuse_surrogates(text, f'"{key}"', origin)
    return text.replace("\n", " ")
