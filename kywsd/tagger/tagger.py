"""The facade."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.model import Model
from kywsd.errors import UsageError
from kywsd.formats.lines import PathLike, Paths, listed_paths
from kywsd.storage.model_file import deserialise, model_path, serialise, write_model
from kywsd.tagger.expressions import find_expressions
from kywsd.tagger.origin import Origin, read_with_origin, reopen
from kywsd.tagger.streaming import LONG_TEXT, in_batches
from kywsd.tagger.views import Candidate, Columns, Sentence
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import bounds_of
from kywsd.text.batch import Batch


class Tagger:
    """A model, ready to tag. Immutable, thread-safe and picklable."""

    def __init__(self, model: Model, origin: Origin | None = None) -> None:
        """`origin` names a file that holds this model, but for its user dictionary."""
        self._model, self._origin = model, origin
        self._names: dict[int, dict[int, str | None]] = {}

    @property
    def model(self) -> Model:
        return self._model

    @property
    def info(self) -> dict[str, Any]:
        """The model's card: inventory, sources, licences and settings."""
        return copy.deepcopy(self._model.card)

    def tag(self, text: str | Annotation, *, whole: bool = False) -> Sentence:
        """With `whole`, a verb or adjective is one token rather than a stem and a desinence."""
        return self._sentences([text], whole)[0]

    def tag_many(self, lines: Iterable[str | Annotation], *, whole: bool = False) -> Iterator[Sentence]:
        """One sentence for each string, lazily and in order. Many times faster than calling `tag` on each."""
        if isinstance(lines, str):
            raise TypeError("tag_many takes an iterable of strings; use tag for one string")
        return (
            sentence
            for batch in in_batches(map(_checked, lines))
            for sentence in self._sentences(batch, whole)
        )

    def rank(
        self, text: str, span: tuple[int, int], candidates: Iterable[str] | None = None
    ) -> list[Candidate]:
        """The senses of the word `text[start:end]`, best first.

        Given `candidates`, exactly those are ranked, and their probabilities add up to 1.
        """
        from kywsd.tagger.ranking import rank_spans

        if isinstance(candidates, str):
            raise TypeError("candidates is a list of senses, not one string")
        start, end = span
        if not 0 <= start < end <= len(text) or "\n" in text[start:end]:
            raise UsageError(f"{span} is not the span of a word in a text of {len(text)} characters")
        skipped = max(0, start - LONG_TEXT // 2)
        text, start, end = text[skipped : end + LONG_TEXT // 2], start - skipped, end - skipped
        line = Annotation.of_words(text, [Word(start, end)])
        return rank_spans(
            self._model, [(line, start, end, None if candidates is None else list(candidates))]
        )[0]

    def save(self, path: PathLike) -> None:
        """Any file already there is replaced whole or not at all."""
        write_model(self._model, path)

    def detached(self) -> Tagger:
        """The same tagger, but its pickle holds the whole model rather than the name of its file."""
        return Tagger(self._model)

    def _sentences(self, lines: Sequence[str | Annotation], whole: bool) -> list[Sentence]:
        texts = [line.text if isinstance(line, Annotation) else _checked(line) for line in lines]
        if self._model.segmenter is None and any(isinstance(line, str) for line in lines):
            raise UsageError("this model was trained without cuts (-nows), so it tags only text that is cut")
        options, last = Options(whole=whole, expressions=find_expressions), lines[-1]
        if isinstance(last, str) and len(last) > LONG_TEXT:  # A batch ends with such a line.
            from kywsd.tagger.long_sentence import LongSentence

            earlier = self._sentences(lines[:-1], whole) if len(lines) > 1 else []
            return [*earlier, LongSentence.of(self._model, last, options, self._names)]
        tagged = Analysis(self._model, Batch.of(lines), options).tagged()
        origins = bounds_of(np.array([len(text) + 1 for text in texts]))
        columns, firsts = Columns(tagged, self._names), tagged.starts.searchsorted(origins).tolist()
        return [
            Sentence(text, columns, range(first, stop - 1), origin)
            for text, first, stop, origin in zip(texts, firsts, firsts[1:], origins.tolist(), strict=False)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is not None and self._origin.is_intact():
            return _from_origin, (self._origin, self._model.user_words)
        return _from_bytes, (bytes(serialise(self._model)),)

    def __deepcopy__(self, memo: dict[int, Any]) -> Tagger:
        return self

    def __repr__(self) -> str:
        return f"<Tagger {self._model.card.get('name', 'with no name')}>"


def _checked(line: Any) -> Any:
    if not isinstance(line, str | Annotation):
        raise TypeError(f"expected a str to tag, not {type(line).__name__}")
    return line


def _from_origin(origin: Origin, user_words: KeptWords | None) -> Tagger:
    model = reopen(origin)
    return Tagger(model if user_words is None else replace(model, user_words=user_words), origin)


def _from_bytes(data: bytes) -> Tagger:
    return Tagger(deserialise(data, "the pickled model"))


def load(path: PathLike | None = None, *, userdict: Paths | None = None, encoding: str = "utf-8") -> Tagger:
    """Open a model, ours or KyTea's. With no path: `$KYWSD_MODEL`, else the bundled model.

    The words of `userdict`, one or more files in `encoding`, stay whole and take their tags.
    """
    model, origin = read_with_origin(model_path(path))
    if userdict is not None:
        from kywsd.tagger.user_dictionary import with_user_dictionary

        model = with_user_dictionary(model, listed_paths(userdict), encoding)
    return Tagger(model, origin)
