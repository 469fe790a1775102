"""Stand-off sense labels: a row names its sentence by hash, so the files hold nobody else's text.

The columns are source, sentence hash, start, end and senses. Offsets count code points. Senses are
separated by commas, best first; `0` says that no sense fits.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from corpora.recipe.sources import SOURCES, DataFolder, sentence_hash
from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_lines

LABEL_FOLDER = Path(__file__).parents[1] / "labels"
_NO_SENSE = "0"
_ROW = re.compile(rf"({'|'.join(SOURCES)})\t([0-9a-f]{{12}})\t(\d{{1,9}})\t(\d{{1,9}})\t(\S+)")


class Label(NamedTuple):
    """The senses of one whole short unit. None at all means that no sense fits."""

    source: str
    text: str
    start: int
    end: int
    senses: tuple[str, ...]


def write_labels(path: PathLike, rows: Iterable[Label]) -> None:
    """Write labels sorted, so that the same labels make the same file."""
    table = {
        (source, sentence_hash(text), start, end, ",".join(senses) or _NO_SENSE)
        for source, text, start, end, senses in rows
    }
    lines = ("\t".join(map(str, row)) + "\n" for row in sorted(table))
    Path(path).write_text("".join(lines), encoding="utf-8", newline="\n")


def read_labels(folder: DataFolder, paths: Iterable[PathLike]) -> list[Label]:
    """Join label files to their sentences, in the files' order."""
    rows = [(origin, _parse(line, origin)) for p in paths for origin, line in read_lines(p) if line.strip()]
    wanted = defaultdict(set)
    for _, (source, key, *_) in rows:
        wanted[source].add(key)
    texts = {source: folder.by_hash(source, keys) for source, keys in wanted.items()}
    labels = []
    for origin, (source, key, start, end, senses) in rows:
        text = texts[source].get(key)
        if text is None:
            raise InputError(f"sentence {key} is not in {source}, or is held out for evaluation", origin)
        if not start < end <= len(text):
            raise InputError(f"{start}-{end} is not a span of sentence {key}", origin)
        labels.append(Label(source, text, start, end, senses))
    return labels


def _parse(line: str, origin: str) -> tuple[str, str, int, int, tuple[str, ...]]:
    row = _ROW.fullmatch(line.strip())
    if not row:
        raise InputError("expected a known source, a hash, start, end and senses, between tabs", origin)
    source, key, start, end, senses = row.groups()
    return source, key, int(start), int(end), () if senses == _NO_SENSE else tuple(senses.split(","))
