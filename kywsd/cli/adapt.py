"""`kywsd adapt`: a base model and some labels give a new model."""

from __future__ import annotations

import sys

from kywsd.cli.flags import (
    DELIMITER_FLAGS,
    ENCODE_FLAG,
    Flag,
    delimiters_of,
    parse_flags,
    refuse_overwriting,
    valid_text,
)
from kywsd.errors import UsageError
from kywsd.storage.atomic import check_writable
from kywsd.storage.model_file import write_model
from kywsd.tagger.tagger import load
from kywsd.training.adapt import adapted_model
from kywsd.training.adapt_sources import read_material
from kywsd.training.adapt_summary import summary


def _gloss(text: str) -> tuple[str, str]:
    sense, equals, gloss = valid_text(text).partition("=")
    if not sense or not equals:
        raise ValueError("expected SENSE=TEXT")
    return sense, gloss


USAGE = """
usage: kywsd adapt [-base M] [-part F] [-full F] [-jsonl F] [-sheet F] [-dict F] -model OUT
Teach a model new words, cuts, parts of speech and senses. Each flag that names labels can be repeated.
"""
FLAGS = [
    Flag(
        "-base", "F", "the model to start from, ours or KyTea's (default: $KYWSD_MODEL, else the bundled one)"
    ),
    Flag("-model", "F", "where to write the new model; it may be the base"),
    Flag("-part", "F", "partly annotated text", repeats=True),
    Flag("-full", "F", "fully annotated text", repeats=True),
    Flag("-jsonl", "F", "labelled spans and gaps, such as answers to `kywsd active`", repeats=True),
    Flag("-sheet", "F", "answers to `kywsd active -out tsv`, as .tsv or .csv", repeats=True),
    Flag("-dict", "F", "word/POS/sense on each line, or those columns in a .tsv or .csv", repeats=True),
    Flag("-gloss", "SENSE=TEXT", "what a new sense means", None, _gloss, repeats=True),
    Flag("-glosses", "F", "a table of senses and what they mean", repeats=True),
    Flag("-quiet", "", "do not list what was learnt"),
    ENCODE_FLAG,
    *DELIMITER_FLAGS,
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS)
    inputs = [*arguments.part, *arguments.full, *arguments.jsonl, *arguments.sheet, *arguments.dict]
    if not inputs:
        raise UsageError("name some labels with -part, -full, -jsonl, -sheet or -dict")
    if arguments.model in (None, "", "-"):
        raise UsageError("name the file for the new model with -model")
    refuse_overwriting(arguments.model, [*inputs, *arguments.glosses])
    check_writable(arguments.model)
    base = load(arguments.base).model
    material = read_material(
        base,
        full=arguments.full,
        part=arguments.part,
        jsonl=arguments.jsonl,
        sheets=arguments.sheet,
        dictionaries=arguments.dict,
        glosses=[*arguments.glosses, dict(arguments.gloss)],
        encoding=arguments.encode or base.encoding,
        delimiters=delimiters_of(arguments),
    )
    adapted = adapted_model(base, material)
    write_model(adapted, arguments.model)
    if not arguments.quiet:
        print(*summary(base, adapted, material), sep="\n", file=sys.stderr)
