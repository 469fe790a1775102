"""A line as KyTea's formats give it. Unlike an annotation, it needs no new object for each word."""

from __future__ import annotations

from dataclasses import dataclass

from kywsd.text.annotation import Annotation, Tags, Word
from kywsd.text.lazy import lazy


@dataclass(eq=False, slots=True)
class Chunk:
    """What is written between two cuts. Lines share their chunks, so none may be changed."""

    text: str
    gaps: bytes
    tags: Tags = ()
    is_word: bool = True
    """Only a word has tags."""


@dataclass(eq=False)
class Chunked:
    text: str
    gaps: bytes
    chunks: list[Chunk]
    """They cover the text."""
    origin: str

    @lazy
    def annotation(self) -> Annotation:
        words, end = [], 0
        for chunk in self.chunks:
            start, end = end, end + len(chunk.text)
            if chunk.is_word:
                words.append(Word(start, end, chunk.tags))
        return Annotation(self.text, self.gaps, tuple(words), self.origin)

    def excerpt(self, start: int, end: int) -> Annotation:
        return self.annotation.excerpt(start, end)
