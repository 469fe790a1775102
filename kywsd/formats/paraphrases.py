"""A table of paraphrases, and Sudachi's dictionary of synonym groups."""

from __future__ import annotations

import csv
import os
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_lines
from kywsd.formats.tables import read_table

MAX_LENGTH = 40
_COLUMNS = {
    "synonym": ("synonyms", "paraphrase", "類義語", "同義語", "言い換え"),
    "target": ("word", "target word", "対象語", "単語"),
    "sense": ("sense id", "target sense", "語義"),
    "synonym sense": ("synonym_sense", "類義語の語義"),
}
_SUGGESTED = {"": ("gloss", "synonym gloss", "reason")}
_GROUP, _EXPANSION, _WORD = 0, 2, 8
_WITHDRAWN = "2"


class Paraphrase(NamedTuple):
    """Where `synonym` stands, `target` could, and would have this `sense`. Both are dictionary forms."""

    synonym: str
    target: str
    sense: str
    synonym_sense: str = ""
    """If given, only the synonym's uses in this sense count."""


def read_paraphrases(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, Paraphrase]]:
    """Each row with its `file:line`."""
    for origin, row in read_table(
        path, _COLUMNS | _SUGGESTED, encoding, required=("synonym", "target", "sense")
    ):
        yield origin, Paraphrase(*(row[column] for column in _COLUMNS))


def tidied(row: Paraphrase, origin: str) -> Paraphrase:
    """Words in their usual width. A sense is an opaque string, and stays as it is."""
    synonym, target = (unicodedata.normalize("NFKC", word) for word in row[:2])
    if not (synonym and target and row.sense):
        raise InputError("each row needs a synonym, a target and a sense", origin)
    if any(not cell.isprintable() for cell in row) or max(len(synonym), len(target)) > MAX_LENGTH:
        raise InputError(
            f"a word has at most {MAX_LENGTH} characters, and no cell a control character", origin
        )
    if synonym == target:
        raise InputError(f"{target} is given as its own synonym", origin)
    return row._replace(synonym=synonym, target=target)


def read_synonym_groups(path: PathLike, encoding: str = "utf-8") -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for origin, line in read_lines(path, encoding):
        if not line.strip(", \t"):
            continue
        try:
            cells = [cell.strip() for cell in next(csv.reader([line]))]
        except csv.Error:
            cells = []
        if len(cells) <= _WORD or not cells[_GROUP].isdecimal():
            raise InputError(
                "expected Sudachi's synonyms.txt: a group number, and a word in column 9", origin
            )
        if cells[_EXPANSION] != _WITHDRAWN:
            groups.setdefault(cells[_GROUP], []).append(unicodedata.normalize("NFKC", cells[_WORD]))
    if not groups:
        raise InputError(f"{os.fspath(path)} lists no synonyms")
    return list(groups.values())
