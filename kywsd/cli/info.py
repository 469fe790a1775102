"""`kywsd info`: what a model is, and where it came from."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

from kywsd.cli.flags import MODEL_FLAG, Flag, parse_flags, refuse_overwriting
from kywsd.engine.model import Model
from kywsd.storage.model_file import format_of, model_path, read_model

USAGE = "usage: kywsd info [-model F | F] [-json]\nPrint a model's inventory, sources, licences and settings."


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, [MODEL_FLAG, Flag("-json", "", "print JSON")], positional=1)
    path = model_path(next(iter(arguments.positional), arguments.model))
    refuse_overwriting(None, [path])
    model = read_model(path)
    facts = {"file": os.fspath(path), "format": format_of(model), **model.card, "contents": _contents(model)}
    print(json.dumps(facts, ensure_ascii=False, indent=2) if arguments.json else "\n".join(_outline(facts)))


def _contents(model: Model) -> dict[str, Any]:
    contents: dict[str, Any] = {"words": len(model.vocabulary.index.used_rows())}
    if (cuts := model.segmenter) is not None:
        contents["cuts"] = (
            f"{len(cuts.ngrams.index.used_rows())} n-grams; characters: window {cuts.char_window}, up to "
            f"{cuts.char_ngram}; types: window {cuts.type_window}, up to {cuts.type_ngram}"
        )
    for number, level in enumerate(model.levels, 1):
        rows = len(level.weights.index.used_rows())
        contents[f"level {number}"] = (
            f"{len(level.tags)} tags, {len(level.templates)} templates, {rows} rows of weights"
        )
    return contents


def _outline(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield f"{indent}{name}:"
            yield from _outline(value, indent + "  ")
        elif isinstance(value, list):
            yield f"{indent}{name}:"
            for item in value:
                text = "; ".join(_outline(item)) if isinstance(item, dict) else item
                yield f"{indent}  - {text}"
        else:
            yield f"{indent}{name}: {value}"
