"""What senses mean, from a table or a mapping."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator, Mapping

from kywsd.errors import InputError, warn
from kywsd.formats.lines import PathLike, refuse_surrogates
from kywsd.formats.tables import read_table

GlossSource = PathLike | Mapping[str, str]
Glosses = GlossSource | Iterable[GlossSource]
_COLUMNS = {"sense": ("tag", "語義"), "gloss": ("meaning", "意味")}


def gloss_sources(glosses: Glosses | None) -> list[GlossSource]:
    return [glosses] if isinstance(glosses, str | os.PathLike | Mapping) else list(glosses or ())


def read_glosses(source: GlossSource, encoding: str = "utf-8") -> dict[str, str]:
    """Each on one line."""
    if isinstance(source, Mapping):
        refuse_surrogates("".join([*source, *source.values()]), '"glosses"')
    pairs = source.items() if isinstance(source, Mapping) else _rows(source, encoding)
    return {sense: " ".join(gloss.split()) for sense, gloss in pairs}


def _rows(path: PathLike, encoding: str) -> Iterator[tuple[str, str]]:
    for origin, row in read_table(path, _COLUMNS, encoding):
        if not row["sense"] or not row["gloss"]:
            raise InputError("each row needs a sense and a gloss", origin)
        yield row["sense"], row["gloss"]


def warn_if_unused(glosses: Mapping[str, str], senses: Container[str]) -> None:
    """A table may list more senses than a model has, but not only such."""
    if glosses and not any(sense in senses for sense in glosses):
        cause = f"the model has no sense {next(iter(glosses))[:40]!r}, nor any other that is glossed with it"
        warn(f"{cause}; the sense comes first, then its gloss")
