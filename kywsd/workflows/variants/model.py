"""The facade for spellings."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from kywsd.engine.speller import Speller
from kywsd.errors import UsageError
from kywsd.formats.lines import PathLike
from kywsd.storage.model_file import read_speller, write_model
from kywsd.tagger.tagger import Tagger
from kywsd.workflows.variants.contexts import Finder
from kywsd.workflows.variants.lexemes import LexemeReader, tagging_model
from kywsd.workflows.variants.proofreading import CONFIDENCE, Finding, Mixture, Proofreader
from kywsd.workflows.variants.report import Report, report_of


class Variants:
    """A model of spellings. Immutable and thread-safe. Text is a string, or an iterable of lines."""

    def __init__(self, speller: Speller, tagger: Tagger | None = None) -> None:
        """`tagger` finds the words; by default it is the bundled one."""
        self._speller, self._tagging = speller, tagging_model(tagger)

    @property
    def info(self) -> dict[str, Any]:
        return copy.deepcopy(self._speller.card)

    def suggest(self, text: str | Iterable[str], confidence: float = CONFIDENCE) -> list[Finding]:
        """The words for which another spelling has at least this probability, in order."""
        return list(self.proofreader(confidence).read(_lines(text)))

    def mixtures(self, text: str | Iterable[str]) -> list[Mixture]:
        """The words that the text spells in several ways."""
        return self.proofread(text, 1.0)[1]

    def proofread(
        self, text: str | Iterable[str], confidence: float = CONFIDENCE
    ) -> tuple[list[Finding], list[Mixture]]:
        """`suggest` and `mixtures`, in one reading."""
        reader = self.proofreader(confidence)
        return list(reader.read(_lines(text))), reader.mixtures()

    def proofreader(self, confidence: float = CONFIDENCE) -> Proofreader:
        """For one document that arrives in parts."""
        if not 0.5 <= confidence <= 1:
            raise UsageError(f"the confidence must be from 0.5 to 1, not {confidence}")
        speller = self._speller
        finder = Finder(LexemeReader(self._tagging), speller.groups, speller.phraser, speller.templates)
        return Proofreader(speller, finder, confidence)

    def report(self) -> Report:
        """The cross-validation that was made in training."""
        return report_of(self._speller)

    def save(self, path: PathLike) -> None:
        """Any file already there is replaced whole or not at all."""
        write_model(self._speller, path)

    def __repr__(self) -> str:
        return f"<Variants of {len(self._speller.groups):,} words>"


def load_variants(path: PathLike | None = None, *, tagger: Tagger | None = None) -> Variants:
    """With no path, the bundled model."""
    return Variants(read_speller(path), tagger)


@lru_cache(maxsize=1)
def bundled_variants() -> Variants:
    return load_variants()


def suggest_spellings(text: str | Iterable[str], confidence: float = CONFIDENCE) -> list[Finding]:
    """`Variants.suggest` with the bundled model."""
    return bundled_variants().suggest(text, confidence)


def _lines(text: str | Iterable[str]) -> Iterator[str]:
    for part in [text] if isinstance(text, str) else text:
        if not isinstance(part, str):
            raise TypeError(f"expected a str to proofread, not {type(part).__name__}")
        yield from (line.removesuffix("\r") for line in part.removesuffix("\n").split("\n"))
