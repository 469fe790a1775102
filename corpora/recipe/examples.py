"""Sentences that a language model wrote for common senses that no label covers.

A row is a sense id, a tab, and a sentence with the word in 【】.
"""

from __future__ import annotations

import re

from corpora.recipe.labels import Label
from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_lines

_ROW = re.compile(r"(\d+-\d+)\t([^【】]*)【([^【】]+)】([^【】]*)")


def read_examples(path: PathLike) -> list[Label]:
    labels = []
    for origin, line in read_lines(path):
        if row := _ROW.fullmatch(line.strip()):
            sense, before, word, after = row.groups()
            labels.append(Label("written", before + word + after, len(before), len(before + word), (sense,)))
        elif line.strip():
            raise InputError("expected a sense id, a tab, and a sentence with one word in 【】", origin)
    return labels
