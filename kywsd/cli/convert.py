"""`kywsd convert`: save a KyTea model in our format."""

from __future__ import annotations

from kywsd.cli.flags import parse_flags, refuse_overwriting
from kywsd.errors import UsageError
from kywsd.storage.atomic import check_writable
from kywsd.storage.model_file import read_model, write_model

USAGE = """usage: kywsd convert IN OUT
Translate the KyTea model IN, binary or text, and save it as OUT, which opens at once."""


def run(words: list[str]) -> None:
    paths = parse_flags(words, USAGE, [], positional=2).positional
    if len(paths) < 2 or "-" in paths:
        raise UsageError("name two files, the KyTea model and the one to write: kywsd convert IN OUT")
    source, target = paths
    refuse_overwriting(target, [source])
    check_writable(target)
    write_model(read_model(source), target)
