"""Senseval's lexical-sample XML: contexts that each mark one word, with answers inline or in a key file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from kywsd.errors import InputError, warn
from kywsd.formats.lines import PathLike, read_records
from kywsd.formats.words import space_between
from kywsd.formats.xml import read_elements
from kywsd.text.annotation import Annotation, Word

_RUN = re.compile(r"\s+|\S+")


def read_senseval(
    path: PathLike, key: PathLike | None = None, encoding: str = "utf-8"
) -> Iterator[Annotation]:
    """Yield each instance's context as one line, in which only the `<head>` is marked as a word.

    It has no POS, and at level 2 the key's answers, or else the inline ones, or else none.
    """
    answers = _read_key(key, encoding) if key is not None else {}
    is_keyed = False
    for origin, instance in read_elements(path, "corpus", ("instance",), encoding):
        inline = tuple(
            sense for answer in instance.iter("answer") if (sense := answer.get("senseid", "").strip())
        )
        senses = answers.get(instance.get("id", ""), inline)
        is_keyed |= instance.get("id", "") in answers
        context = instance.find("context")
        text, heads = _one_line(context) if context is not None else ("", [])
        if not heads:
            raise InputError("an instance needs a <context> with a word in <head>", origin)
        yield Annotation.of_words(text, [Word(start, end, ((), senses)) for start, end in heads], origin)
    if key is not None and not is_keyed:
        warn(f"the key {os.fspath(key)} names no instance of {os.fspath(path)}, so it gave no answer")


def _read_key(path: PathLike, encoding: str) -> dict[str, tuple[str, ...]]:
    """Rows are `word instance sense ...`. A sense may carry a `/weight`, and `!!` starts a comment."""
    answers = {}
    for origin, line in read_records(path, encoding):
        columns = line.partition("!!")[0].split()
        if len(columns) > 2:
            answers[columns[1]] = tuple(sense.partition("/")[0] for sense in columns[2:])
            if "" in answers[columns[1]]:
                raise InputError("a weight has no sense before its /", origin)
        elif columns:
            raise InputError("expected a word, an instance's id and its senses, separated by spaces", origin)
    return answers


def _one_line(context: Element) -> tuple[str, list[tuple[int, int]]]:
    """The context with its lines joined, and the spans of its heads."""
    parts: list[str] = []
    heads, size, space = [], 0, ""
    for piece, is_head in _pieces(context):
        start = None
        for run in _RUN.findall(piece):
            if run.isspace():
                space += run
                continue
            if "\n" in space or not parts:
                space = space_between(parts[-1] if parts else "", run)
            start = size + len(space) if start is None else start
            parts.append(space + run)
            size, space = size + len(parts[-1]), ""
        if is_head and start is not None:
            heads.append((start, size))
    return "".join(parts), heads


def _pieces(element: Element) -> Iterator[tuple[str, bool]]:
    """The element's text in order, each piece with whether it is a head."""
    if element.tag == "head":
        yield "".join(element.itertext()), True
        return
    yield element.text or "", False
    for child in element:
        yield from _pieces(child)
        yield child.tail or "", False
