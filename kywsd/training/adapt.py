"""Adaptation: a base model and some labels give a new model. The base's weights stay as they are."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

from kywsd.engine.model import Model
from kywsd.errors import InputError
from kywsd.formats.corpus import read_corpus, read_dictionary
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.lines import PathLike
from kywsd.formats.sheet import read_sheet
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Annotation
from kywsd.training.adapt_choices import with_glosses
from kywsd.training.adapt_cuts import with_cuts
from kywsd.training.adapt_labels import usable_lines
from kywsd.training.adapt_tags import with_entries, with_labels
from kywsd.training.adapt_verbs import with_new_verbs, without_stem_cuts
from kywsd.training.adapt_words import with_words

Paths = PathLike | Iterable[PathLike]


def adapt(
    tagger: Tagger,
    *,
    full: Paths = (),
    part: Paths = (),
    jsonl: Paths = (),
    sheets: Paths = (),
    dictionaries: Paths = (),
    annotations: Iterable[Annotation] = (),
    glosses: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    delimiters: Delimiters = Delimiters(),  # noqa: B008
) -> Tagger:
    """A new tagger that has learnt the words, cuts and tags in some files, each a path or a list of paths.

    `sheets` are tables from `kywsd active -out tsv`, filled in. `glosses` describe senses, by their tags.
    JSON Lines are always UTF-8; the other files are in `encoding`. `tagger` itself does not change.
    """
    base = tagger.model
    sources = chain(
        *(read_corpus(path, "full", encoding, delimiters) for path in _listed(full)),
        *(read_corpus(path, "part", encoding, delimiters) for path in _listed(part)),
        *(read_corpus(path, "jsonl") for path in _listed(jsonl)),
        *(read_sheet(path, encoding) for path in _listed(sheets)),
        annotations,
    )
    # Of two answers to the same question, the later stands.
    latest = {
        (line.text, line.gaps.replace(bytes([JOIN]), bytes([CUT])), *(word[:2] for word in line.words)): line
        for line in usable_lines(base, sources)
    }
    lines = list(latest.values())
    entries = [
        entry
        for path in _listed(dictionaries)
        for entry in usable_lines(base, read_dictionary(path, encoding, delimiters))
    ]
    if not lines and not entries:
        raise InputError("found nothing to learn: no word, cut or tag is labelled, and no question answered")

    model = replace(base, user_words=None, card=_card(base, lines, entries))
    model, entries = with_new_verbs(model, lines, entries)
    lines = [without_stem_cuts(model, line) for line in lines]
    model = with_entries(with_words(model, lines, entries), entries)
    model = with_labels(with_cuts(model, lines), lines)
    return Tagger(replace(with_glosses(model, glosses or {}), user_words=base.user_words))


def _listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _card(base: Model, lines: list[Annotation], entries: list[Annotation]) -> dict[str, object]:
    record = {
        "lines": len(lines),
        "tagged words": sum(any(word.tags) for line in lines for word in line.words),
        "marked gaps": sum(len(line.gaps) - line.gaps.count(UNKNOWN) for line in lines),
        "dictionary entries": len(entries),
    }
    return {**base.card, "adaptations": [*base.card.get("adaptations", []), record]}
