"""`kywsd augment`: make training data from paraphrases, or propose the paraphrases."""

from __future__ import annotations

import sys
from itertools import chain

from kywsd.cli.flags import (
    ENCODE_FLAG,
    MODEL_FLAG,
    Arguments,
    Flag,
    parse_flags,
    refuse_overwriting,
    whole_number,
)
from kywsd.cli.streams import open_input, open_output
from kywsd.cli.tables import table
from kywsd.errors import UsageError
from kywsd.formats.lines import read_text
from kywsd.formats.part_line import part_line
from kywsd.formats.tables import write_table
from kywsd.storage.model_file import model_path
from kywsd.tagger.tagger import load
from kywsd.workflows.augmentation.augment import MOST, Augmentation, Yield
from kywsd.workflows.augmentation.suggestion import PER_SENSE, Suggestion, suggest_paraphrases

USAGE = """
usage: kywsd augment -paraphrases F [-like CORPUS] [flags] [RAW [PART]]
       kywsd augment -suggest WORD [-jmdict F] [-synonyms F] [flags] [TABLE]
Put a word in place of its synonyms in raw text, and label it with the sense that each stands for.
The output is for `kywsd train -part` and `kywsd adapt -part`.
"""
FLAGS = [
    Flag("-paraphrases", "F", "a .tsv or .csv table: synonym, target, sense"),
    Flag("-like", "F", "match the proportions of senses in this corpus, rather than the model's"),
    Flag("-nomatch", "", "keep the examples in the proportions in which they are found"),
    Flag("-max", "N", f"most examples of a word (default: {MOST}; all with -nomatch)", None, whole_number(1)),
    Flag("-whole", "", "keep stems and desinences together"),
    Flag("-quiet", "", "do not list what was found and kept"),
    Flag("-suggest", "WORD", "propose a table of synonyms for this word; repeatable", repeats=True),
    Flag("-jmdict", "F", "for -suggest: JMdict's XML, for all its glosses and its cross-references"),
    Flag("-synonyms", "F", "for -suggest: Sudachi's synonyms.txt"),
    Flag("-n", "N", "for -suggest: most synonyms for a sense", PER_SENSE, whole_number(1)),
    MODEL_FLAG,
    ENCODE_FLAG,
]
_ONLY_WITH = {"suggest": ("jmdict", "synonyms", "n"), "paraphrases": ("like", "nomatch", "max", "whole")}


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS, positional=2)
    given = {name for name, _ in arguments.given}
    if len(given & _ONLY_WITH.keys()) != 1:
        raise UsageError("give either -paraphrases TABLE, or -suggest WORD to start such a table; see -help")
    for mode, names in _ONLY_WITH.items():
        if mode not in given and (strays := given.intersection(names)):
            raise UsageError(f"-{min(strays)} goes with -{mode}")
    (_suggest if arguments.suggest else _augment)(arguments)


def _suggest(arguments: Arguments) -> None:
    target, *more = arguments.positional or ["-"]
    # Otherwise `-suggest 声 意味` would make a file of the second word.
    if more or (target != "-" and not target.lower().endswith(".tsv")):
        raise UsageError("repeat -suggest for each word; the table's name, if any, ends in .tsv")
    refuse_overwriting(target, [arguments.jmdict, arguments.synonyms, model_path(arguments.model)])
    rows = suggest_paraphrases(
        load(arguments.model),
        arguments.suggest,
        jmdict=arguments.jmdict,
        synonyms=arguments.synonyms,
        per_sense=arguments.n,
    )
    header = [name.replace("_", " ") for name in Suggestion._fields]
    with open_output(target, arguments.encode or "utf-8") as send:
        send(write_table([header, *rows]).encode())
    for word in arguments.suggest:
        if not arguments.quiet and all(row.target != word.strip() for row in rows):
            print(f"kywsd: found no synonym for {word}", file=sys.stderr)


def _augment(arguments: Arguments) -> None:
    source, target = [*arguments.positional, None, None][:2]
    inputs = [arguments.paraphrases, arguments.like, model_path(arguments.model)]
    refuse_overwriting(target, [0 if source in (None, "-") else source, *inputs])
    tagger = load(arguments.model)
    encoding = arguments.encode or tagger.model.encoding
    augmentation = Augmentation(
        tagger,
        arguments.paraphrases,
        like=arguments.like,
        match=not arguments.nomatch,
        most=arguments.max,
        whole=arguments.whole,
        encoding=encoding,
    )
    with open_input(source) as (stream, name):
        examples = augmentation.examples(read_text(stream, name, encoding))
        # A matched run reads all its text first, so a fault there leaves an old output file as it was.
        first = [example] if (example := next(examples, None)) else []
        with open_output(target, encoding) as send:
            for example in chain(first, examples):
                send(f"{part_line(example.annotation)}\n".encode())
    if not arguments.quiet:
        _report(augmentation.yields())


def _report(yields: list[Yield]) -> None:
    rows = [[*map(str, row[:4]), "a sense that is new to this word" * row.is_new] for row in yields]
    print(table([["target", "sense", "found", "kept", ""], *rows], "<<>><"), file=sys.stderr)
    if any(not row.found for row in yields):
        print("kywsd: a sense that was never found needs other synonyms, or more text", file=sys.stderr)
