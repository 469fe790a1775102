"""Reads the labels to adapt a model with."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from kywsd.engine.model import Model
from kywsd.errors import InputError
from kywsd.formats.corpus import read_corpus
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.glosses import Glosses, gloss_sources, read_glosses, warn_if_unused
from kywsd.formats.lines import Paths, listed_paths
from kywsd.formats.sheet import KnownTags, read_sheet
from kywsd.text.annotation import CUT, JOIN, Annotation
from kywsd.training.adapt_labels import usable_lines


class Material(NamedTuple):
    lines: list[Annotation]
    entries: list[Annotation]
    glosses: dict[str, str]


def read_material(
    base: Model,
    *,
    full: Paths,
    part: Paths,
    jsonl: Paths,
    sheets: Paths,
    dictionaries: Paths,
    annotations: Iterable[Annotation] = (),
    glosses: Glosses | None,
    encoding: str,
    delimiters: Delimiters,
) -> Material:
    entries = [
        entry
        for path in listed_paths(dictionaries)
        for entry in usable_lines(base, read_dictionary(path, encoding, delimiters))
    ]
    described = [(source, read_glosses(source, encoding)) for source in gloss_sources(glosses)]
    senses = {} if base.sense_level is None else base.levels[base.sense_level].tags.numbers
    declared = _tags(entries) | {sense: 0 for _, table in described for sense in table}
    pos = base.levels[0].tags.tolist() if base.levels else []
    known = KnownTags(dict.fromkeys([*pos, *_tags(entries)]), ChainMap(senses, declared))
    sources = chain(
        *(read_corpus(path, "full", encoding, delimiters) for path in listed_paths(full)),
        *(read_corpus(path, "part", encoding, delimiters) for path in listed_paths(part)),
        *(read_corpus(path, "jsonl") for path in listed_paths(jsonl)),
        *(read_sheet(path, encoding, known) for path in listed_paths(sheets)),
        annotations,
    )
    # Of two answers to the same question, the later stands.
    latest = {
        (line.text, line.gaps.replace(bytes([JOIN]), bytes([CUT])), *(word[:2] for word in line.words)): line
        for line in usable_lines(base, sources)
    }
    material = Material(list(latest.values()), entries, {})
    if not latest and not entries:
        raise InputError("found nothing to learn: no word, cut or tag is labelled, and no question answered")
    usable = ChainMap(senses, _tags([*material.lines, *entries]) if described else {})
    for source, table in described:
        if not isinstance(source, Mapping):  # A table may cover a whole inventory.
            warn_if_unused(table, usable)
            table = {sense: gloss for sense, gloss in table.items() if sense in usable}
        material.glosses.update(table)
    return material


def _tags(lines: Iterable[Annotation]) -> dict[str, int]:
    return {tag: 0 for line in lines for word in line.words for level in word.tags for tag in level}
