"""Tagging with the default model, which is opened once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from kywsd.tagger.tagger import Tagger, load
from kywsd.tagger.views import Sentence


@lru_cache(maxsize=1)
def default_tagger() -> Tagger:
    return load()


def tag(text: str, *, whole: bool = False) -> Sentence:
    """`Tagger.tag` with `$KYWSD_MODEL`, else the bundled model."""
    return default_tagger().tag(text, whole=whole)


def tag_many(lines: Iterable[str], *, whole: bool = False) -> Iterator[Sentence]:
    """`Tagger.tag_many` with `$KYWSD_MODEL`, else the bundled model."""
    return default_tagger().tag_many(lines, whole=whole)
