"""`kywsd active`: pick what is most worth labelling."""

from __future__ import annotations

import json
import os

from kywsd.cli.flags import (
    ENCODE_FLAG,
    MODEL_FLAG,
    USERDICT_FLAG,
    Flag,
    one_of,
    parse_flags,
    refuse_overwriting,
    whole_number,
)
from kywsd.cli.models import load_model, model_files
from kywsd.cli.streams import open_input, open_output
from kywsd.errors import UsageError
from kywsd.formats.lines import read_text
from kywsd.formats.sheet import write_sheet
from kywsd.storage.atomic import check_writable
from kywsd.tagger.tagger import Tagger
from kywsd.workflows.active import MAX_QUESTIONS, select_from_text

USAGE = """
usage: kywsd active [flags] [POOL [QUESTIONS]]
Pick the uncertain, frequent and varied senses and cuts in raw text, best first.
Fill in each row's "sense" or "cut", and give the file to `kywsd adapt -jsonl`;
or with -out tsv fill in the column "answer", and give the file to `kywsd adapt -sheet`.
"""
FLAGS = [
    MODEL_FLAG,
    Flag("-n", "N", "how many questions", 100, whole_number(1, MAX_QUESTIONS)),
    Flag("-kind", "X", "senses, cuts or both", "both", one_of("senses", "cuts", "both")),
    Flag("-out", "X", "jsonl, or tsv for a spreadsheet", "jsonl", one_of("jsonl", "tsv")),
    USERDICT_FLAG,
    ENCODE_FLAG,
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS, positional=2)
    source, target = [*arguments.positional, None, None][:2]
    refuse_overwriting(target, [0 if source in (None, "-") else source, *model_files(arguments)])
    if target not in (None, "-") and os.path.isfile(target) and os.path.getsize(target):
        raise UsageError(f"{target} exists, and may hold answers; name another file, or delete it")
    if arguments.out == "tsv" and (target or "").lower().endswith(".csv"):
        raise UsageError(f"-out tsv writes tabs, which adapt would not expect in {target}; name it .tsv")
    if target not in (None, "-"):
        check_writable(target)
    tagger = Tagger(load_model(arguments))
    with open_input(source) as (stream, name):
        pieces = read_text(stream, name, arguments.encode or tagger.model.encoding)
        questions = select_from_text(tagger, pieces, arguments.n, arguments.kind, name)
    rows = [question.as_row() for question in questions]
    if arguments.out == "tsv":
        # Spreadsheets take a file for UTF-8 only if it starts with a BOM.
        text = "\ufeff" + write_sheet(rows)
    else:
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    with open_output(target) as send:
        send(text.encode())
