"""The entries of several words that Tatoeba's index marks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from corpora.recipe.sources import DataFolder
from kywsd.formats.jmdict import Entry
from kywsd.formats.tatoeba import Headwords, IndexedSentence, Token, read_index
from kywsd.tagger.tagger import Tagger


class Unit(NamedTuple):
    """An index token. Its span includes auxiliaries: 気になっていた."""

    start: int
    end: int
    entries: frozenset[int]
    """Several if the index does not say which."""
    is_expression: bool
    """Whether the tagger cuts the entry itself into several words."""
    is_listed: bool
    """Whether the text spells it as the dictionary does."""


def split_index(folder: DataFolder) -> tuple[list[IndexedSentence], list[IndexedSentence]]:
    """The sentences to learn from, and the held-out ones. Paraphrases of the latter are in neither."""
    sentences = [s for s in read_index(folder.tatoeba_index, folder.tatoeba_sentences) if s.tokens]
    allowed = set(folder.sentences("tatoeba"))
    held_out = [sentence for sentence in sentences if sentence.text not in allowed]
    translations = {sentence.english_id for sentence in held_out} - {""}
    return [s for s in sentences if s.text in allowed and s.english_id not in translations], held_out


class Gold:
    def __init__(self, entries: Sequence[Entry], tagger: Tagger) -> None:
        self._headwords, self._tagger = Headwords(entries), tagger
        self._is_cut = cache(lambda headword: len(tagger.tag(headword, whole=True)) > 1)

    def units(self, sentences: Sequence[IndexedSentence]) -> Iterator[list[Unit]]:
        """Tokens that name no entry of the dictionary are left out."""
        tagged = self._tagger.tag_many([sentence.text for sentence in sentences], whole=True)
        for (text, tokens, *_), words in zip(sentences, tagged, strict=True):
            yield list(self._units(text, tokens, {word.start for word in words}))

    def _units(self, text: str, tokens: Iterable[Token], cuts: set[int]) -> Iterator[Unit]:
        for token in tokens:
            if entries := self._headwords.entries(token):
                forms = (form for entry in entries for form in self._headwords.forms(entry))
                form = max(filter(text[token.start : token.end].startswith, forms), key=len, default="")
                is_cut = not cuts.isdisjoint(
                    range(token.start + 1, token.start + len(form or text[token.start : token.end]))
                )
                is_expression = is_cut and (bool(form) or self._is_cut(token.headword))
                numbers = frozenset(int(entry.id) for entry in entries)
                yield Unit(token.start, token.end, numbers, is_expression, bool(form))


def marks(units: Iterable[Unit], start: int, end: int, entry: int) -> bool:
    """Whether the index has this entry here."""
    return any(unit.start == start and end <= unit.end and entry in unit.entries for unit in units)
