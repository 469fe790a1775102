"""What senses mean, from a table or a mapping."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Mapping

from kywsd.errors import InputError, warn
from kywsd.formats.jsonl_reader import one_line
from kywsd.formats.lines import PathLike
from kywsd.formats.tables import read_table

GlossSource = PathLike | Mapping[str, str]
Glosses = GlossSource | Iterable[GlossSource]
_COLUMNS = {"sense": ("tag", "語義"), "gloss": ("meaning", "意味")}


def gloss_sources(glosses: Glosses | None) -> list[GlossSource]:
    return [glosses] if isinstance(glosses, str | os.PathLike | Mapping) else list(glosses or ())


def read_glosses(source: GlossSource, encoding: str = "utf-8") -> dict[str, str]:
    """Each on one line."""
    if isinstance(source, Mapping):
        for sense, gloss in source.items():
            one_line(sense + gloss, "glosses", "")
        return {sense: " ".join(gloss.split()) for sense, gloss in source.items()}
    glosses = {}
    for origin, row in read_table(source, _COLUMNS, encoding):
        if not row["sense"] or not row["gloss"]:
            raise InputError("each row needs a sense and a gloss", origin)
        glosses[row["sense"]] = row["gloss"]
    return read_glosses(glosses)


def warn_if_unused(glosses: Mapping[str, str], senses: Container[str]) -> None:
    """A table may list more senses than a model has, but not only such."""
    if glosses and not any(sense in senses for sense in glosses):
        cause = f"the model has no sense {next(iter(glosses))[:40]!r}, nor any other that is glossed with it"
        warn(f"{cause}; the sense comes first, then its gloss")
