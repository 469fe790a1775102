"""`kywsd eval`: score a model against gold annotation."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain, groupby

from kywsd.cli.flags import (
    DELIMITER_FLAGS,
    ENCODE_FLAG,
    MODEL_FLAG,
    USERDICT_FLAG,
    Flag,
    delimiters_of,
    parse_flags,
    refuse_overwriting,
    whole_number,
)
from kywsd.cli.models import load_model, model_files
from kywsd.cli.tables import table
from kywsd.errors import UsageError
from kywsd.tagger.tagger import Tagger
from kywsd.workflows.evaluation import Evaluation, evaluate
from kywsd.workflows.evaluation_gold import GoldLine, format_of, read_gold
from kywsd.workflows.evaluation_scores import Report

USAGE = """
usage: kywsd eval [flags] [GOLD ...]
Score words and tags by character span, from raw text and from given cuts, beside two baselines.
GOLD's format is its name's ending (.jsonl, .part, .conllu, ...), else full; or name it with a flag.
"""
_FORMATS = ("full", "part", "tok", "jsonl", "conllu", "kaf", "senseval")
_MODES = {"raw": "From raw text", "given_cuts": "From given cuts", "limited": "Limited to given candidates"}
FLAGS = [
    MODEL_FLAG,
    *(Flag(f"-{name}", "F", f"gold in the {name} format; repeatable", repeats=True) for name in _FORMATS),
    Flag("-train", "F", "count the most frequent sense here, not in the gold; repeatable", repeats=True),
    Flag("-limited", "", "also score with each answer limited to its word's given candidates"),
    Flag("-top", "N", "worst words, and confusions of each kind, to list; 0 for all", 10, whole_number()),
    Flag("-json", "", "print JSON"),
    USERDICT_FLAG,
    ENCODE_FLAG,
    *DELIMITER_FLAGS,
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS, positional=len(words))
    files = [(path, format_of(path)) for path in arguments.positional]
    files += [(path, name) for name, path in arguments.given if name in _FORMATS]
    if not files:
        raise UsageError("name the gold annotation, as in: kywsd eval gold.jsonl")
    refuse_overwriting(None, [*(path for path, _ in files), *arguments.train, *model_files(arguments)])
    tagger = Tagger(load_model(arguments))

    def read(files: list[tuple[str, str]]) -> Iterator[GoldLine]:
        return chain.from_iterable(
            read_gold(path, form, arguments.encode or usual_encoding(form), delimiters_of(arguments))
            for path, form in files
        )

    def usual_encoding(form: str) -> str:
        return tagger.model.encoding if form in ("full", "part", "tok") else "utf-8"

    train = [(path, format_of(path, files[0][1])) for path in arguments.train]
    result = evaluate(
        tagger,
        read(files),
        train=read(train) if train else None,
        limited=arguments.limited,
        top=arguments.top,
    )
    if arguments.json:
        print(json.dumps(result.as_dict(), ensure_ascii=False, indent=2))
    else:
        print("\n\n".join(_sections(result)))


def _sections(result: Evaluation) -> Iterator[str]:
    for mode, title in _MODES.items():
        if (report := getattr(result, mode)) is not None:
            yield _scores(title, report)
    main, note = result.raw or result.given_cuts, f"Units: {result.units}."
    if "senses" in main.scores:
        note += f" The most frequent sense is counted in the {result.frequencies_from}."
    yield note
    if main.genres:
        names = [name for name in main.scores if name != "cuts"]
        rows = [
            [genre, *(f"{100 * scores[name].recall:.2f}" if name in scores else "" for name in names)]
            for genre, scores in main.genres.items()
        ]
        yield table([["Recall by genre", *names], *rows], "<" + ">" * len(names))
    if main.worst_words:
        rows = [[f"  {lemma}", str(errors), str(seen)] for lemma, errors, seen in main.worst_words]
        yield table([["Worst words", "errors", "of"], *rows], "<>>")
    for kind, confusions in groupby(main.confusions, lambda confusion: confusion.kind):
        rows = [[f"  {c.gold}", c.predicted, str(c.times), c.example] for c in confusions]
        yield table([[f"Confusions, {kind}", "predicted", "times", "as in"], *rows], "<<><")


def _scores(title: str, report: Report) -> str:
    rows = [[title, "precision", "recall", "F1", "gold", "right", "wrong", "miscut", "predicted"]]
    for name, s in report.scores.items():
        shares = [f"{100 * share:.2f}" for share in (s.precision, s.recall, s.f1)]
        rows.append([f"  {name}", *shares, *map(str, (s.gold, s.right, s.wrong, s.miscut, s.predicted))])
    error = report.calibration_error
    return table(rows, "<>>>>>>>>") + ("" if error is None else f"\n  expected calibration error {error:.4f}")
