"""`kywsd variants`: learn, report on and proofread the spellings of words."""

from __future__ import annotations

import json
import os
import sys
import unicodedata
from collections.abc import Iterator
from typing import Any

from kywsd.cli.flags import (
    ENCODE_FLAG,
    Arguments,
    Flag,
    HelpWanted,
    one_of,
    parse_flags,
    positive_number,
    refuse_overwriting,
    suggestion,
    valid_text,
    whole_number,
)
from kywsd.cli.streams import open_input, open_output
from kywsd.errors import UsageError
from kywsd.formats.lines import open_bytes, read_text, split_lines
from kywsd.storage.atomic import check_writable
from kywsd.storage.model_file import bundled_model_path
from kywsd.tagger.tagger import Tagger, load
from kywsd.workflows.variants.groups import Thresholds
from kywsd.workflows.variants.model import Variants, load_variants
from kywsd.workflows.variants.proofreading import CONFIDENCE, Finding, Mixture
from kywsd.workflows.variants.report import GRADES, Report

USAGE = """
usage: kywsd variants suggest [flags] [TEXT ...]       proofread spellings: 是非 or ぜひ, 会う or 合う
       kywsd variants train -model OUT [flags] [RAW ...]   learn them from raw text
       kywsd variants report [flags] [RAW ...]         grade words by how far meaning decides their spelling
Each has its own -help.
"""
_SUGGEST_USAGE = """
usage: kywsd variants suggest [flags] [TEXT ...]
Print file:line:column, the written form, the suggestion, its probability and the strongest clue.
"""
_TRAIN_USAGE = """
usage: kywsd variants train -model OUT [flags] [RAW ...]
Learn spellings from raw text, in which a blank line or a file's end ends a document.
"""
_REPORT_USAGE = """
usage: kywsd variants report [flags] [RAW ...]
Grade words by ten-fold cross-validation: on RAW ("-" for standard input), or else on a model's training text.
"""
_MODEL = Flag("-model", "F", "a model from `kywsd variants train` (default: the bundled one)")
_TAGGER = Flag("-tagger", "F", "the model that finds the words (default: the bundled one)")
_LEARNING = [
    Flag("-table", "F", "the spellings to compare, one word a row (default: find them in the lexicon)"),
    Flag("-min-word", "N", "keep words seen more often than this", Thresholds().word, whole_number()),
    Flag("-min-spelling", "N", "keep spellings seen more often", Thresholds().spelling, whole_number()),
    Flag("-debug", "N", "0 hides the progress bars", 1, whole_number()),
    _TAGGER,
    ENCODE_FLAG,
]
_TRAIN_FLAGS = [
    Flag("-model", "F", "where to write the model"),
    *_LEARNING,
    Flag("-licence -license", "S", "the model's licence, for its card", parse=valid_text),
]
_REPORT_FLAGS = [
    _MODEL,
    Flag("-out", "X", "text, tsv or html; always UTF-8", "text", one_of("text", "tsv", "html")),
    Flag("-word", "W", "only the words that have this spelling", repeats=True),
    Flag("-grade", "X", "only words of this grade: high, medium or low", None, one_of(*GRADES), True),
    *_LEARNING,
]
_SUGGEST_FLAGS = [
    _MODEL,
    Flag("-out", "X", "text or jsonl; always UTF-8", "text", one_of("text", "jsonl")),
    Flag("-confidence", "P", "the least probability of a suggestion", CONFIDENCE, positive_number),
    Flag("-mixed", "", "also list the words that one file spells in several ways"),
    _TAGGER,
    ENCODE_FLAG,
]


def run(words: list[str]) -> None:
    actions = {
        "suggest": (_suggest, _SUGGEST_USAGE, _SUGGEST_FLAGS),
        "train": (_train, _TRAIN_USAGE, _TRAIN_FLAGS),
        "report": (_report, _REPORT_USAGE, _REPORT_FLAGS),
    }
    if words[:1] in (["-help"], ["--help"], ["-h"]):
        raise HelpWanted(USAGE.strip())
    if not words or words[0] not in actions:
        advice = suggestion(words[0], actions) if words else "see -help"
        raise UsageError(f"`kywsd variants` is followed by suggest, train or report; {advice}")
    action, usage, flags = actions[words[0]]
    arguments = parse_flags(words[1:], usage, flags, positional=len(words))
    for path in arguments.positional:
        if path != "-" and not os.path.exists(path):  # Fail before a long job.
            with open_bytes(path):
                pass
    action(arguments)


def _suggest(arguments: Arguments) -> None:
    refuse_overwriting(None, [*_inputs(arguments), arguments.model, arguments.tagger])
    variants = load_variants(arguments.model, tagger=_tagger(arguments))
    with open_output(None) as send:

        def show(name: str, items: list[Finding] | list[Mixture]) -> None:
            form = _as_json if arguments.out == "jsonl" else _as_text
            send("".join(form(name, item) + "\n" for item in items).encode(errors="backslashreplace"))

        for path in arguments.positional or ["-"]:
            reader = variants.proofreader(arguments.confidence)
            with open_input(path) as (stream, name):
                for lines in split_lines(read_text(stream, name, arguments.encode or "utf-8"), name):
                    show(name, list(reader.read(line for _, line in lines)))
            if arguments.mixed:
                show(name, reader.mixtures())


def _as_text(name: str, item: Finding | Mixture) -> str:
    if isinstance(item, Finding):
        change = f"{item.written} -> {item.suggestion}"
        return f"{name}:{item.line}:{item.column}: {change} ({item.probability:.3f}; {item.clue})"
    uses = ", ".join(f"{use.spelling} {use.occurrences} from line {use.line}" for use in item.uses)
    return f"{name}:{item.uses[1].line}:{item.uses[1].column}: mixed spellings: {uses} ({item.grade})"


def _as_json(name: str, item: Finding | Mixture) -> str:
    row: dict[str, Any] = item._asdict()
    if isinstance(item, Finding):
        row["probability"] = round(item.probability, 4)
    else:
        usual, other = item.uses[:2]
        place = {"line": other.line, "column": other.column, "written": other.spelling}
        row = place | {
            "suggestion": usual.spelling,
            "grade": item.grade,
            "uses": [u._asdict() for u in item.uses],
        }
    kind = "context" if isinstance(item, Finding) else "mixed"
    return json.dumps({"file": name, "kind": kind, **row}, ensure_ascii=False)


def _train(arguments: Arguments) -> None:
    if arguments.model in (None, "", "-"):
        raise UsageError("name the file to write with -model")
    refuse_overwriting(
        arguments.model, [*_inputs(arguments), arguments.table, arguments.tagger or bundled_model_path()]
    )
    check_writable(arguments.model)
    variants = _learn(arguments, arguments.licence)
    variants.save(arguments.model)
    if arguments.debug:
        print(variants.report().summary(), file=sys.stderr)


def _report(arguments: Arguments) -> None:
    if arguments.positional and arguments.model:
        raise UsageError("report on a -model or on raw text, not on both")
    learning = [name for name, _ in arguments.given if name in ("table", "min_word", "min_spelling")]
    if learning and not arguments.positional:
        raise UsageError(
            f"-{learning[0].replace('_', '-')} needs raw text; name a file, or - for standard input"
        )
    texts = _inputs(arguments) if arguments.positional else []
    refuse_overwriting(None, [*texts, arguments.model, arguments.table, arguments.tagger])
    variants = _learn(arguments) if arguments.positional else load_variants(arguments.model)
    wanted = {unicodedata.normalize("NFKC", word) for word in arguments.word}
    words = [
        word
        for word in variants.report().words
        if word.grade in (arguments.grade or GRADES)
        and (not wanted or any(one.spelling in wanted for one in word.spellings))
    ]
    if not words:
        raise UsageError("no word of the model has that -word and -grade; give -word in its dictionary form")
    with open_output(None) as send:
        send(getattr(Report(words), f"as_{arguments.out}")().encode())


def _learn(arguments: Arguments, licence: str | None = None) -> Variants:
    from kywsd.workflows.variants.training import train_variants

    encoding = arguments.encode or "utf-8"

    def lines() -> Iterator[str]:
        for path in arguments.positional or ["-"]:
            with open_input(path) as (stream, name):
                for part in split_lines(read_text(stream, name, encoding), name):
                    yield from (line for _, line in part)
            yield ""

    options = {name: getattr(arguments, name) for name in ("table", "min_word", "min_spelling")}
    variants = train_variants(
        lines(),
        encoding=encoding,
        tagger=_tagger(arguments),
        licence=licence,
        progress=arguments.debug > 0,
        **options,
    )
    if rare := variants.info.get("too rare"):
        listed = " ".join(rare[:20]) + " ..." * (len(rare) > 20)
        print(f"kywsd: left out as too rare, or never one word: {listed}", file=sys.stderr)
    return variants


def _inputs(arguments: Arguments) -> list[str | int]:
    return [0 if path == "-" else path for path in arguments.positional or ["-"]]


def _tagger(arguments: Arguments) -> Tagger | None:
    return None if arguments.tagger is None else load(arguments.tagger)
