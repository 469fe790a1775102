"""The tokens of a string too long to analyse at once."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from itertools import chain
from typing import Any

from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.model import Model
from kywsd.tagger.streaming import between, tag_text
from kywsd.tagger.views import Columns, Expression, Sentence, Token
from kywsd.text.batch import Batch

_WINDOWS_KEPT, _WINDOW_SHARE = 4, 0.5


class LongSentence(Sentence):
    """Keeps only where its windows are, and tags one again when a token in it is wanted."""

    __slots__ = ("_firsts", "_part")

    def __init__(self, text: str, firsts: list[int], part: Callable[[int], Sentence]) -> None:
        """`firsts` has the number of each part's first token, and then the number of tokens."""
        self.text, self._firsts, self._part = text, firsts, part

    @classmethod
    def of(cls, model: Model, text: str, options: Options, names: dict[int, Any]) -> LongSentence:
        windows, firsts, done = [], [0], 0
        for tagged in tag_text(model, (text, "\n"), options._replace(batch_share=_WINDOW_SHARE)):
            start, end = int(tagged.starts[0]), int(tagged.ends[-1])
            windows.append((done - start, len(tagged.text) - 1, start, end))
            firsts.append(firsts[-1] + len(tagged.starts))
            done += end - start
        firsts[-1] -= 1  # The added LF.

        @lru_cache(_WINDOWS_KEPT)
        def part(number: int) -> Sentence:
            offset, size, start, end = windows[number]
            tagged = Analysis(model, Batch(text[offset : offset + size] + "\n"), options).tagged()
            tokens = range(firsts[number + 1] - firsts[number])
            return Sentence(text, Columns(between(tagged, start, end, 0), names), tokens, -offset)

        return cls(text, firsts, part)

    @property
    def expressions(self) -> list[Expression]:
        return [
            found
            for part in filter(None, self._parts())
            for found in part.expressions
            if part[0].start <= found.start < part[-1].end
        ]

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Token]:
        return chain.from_iterable(self._parts())

    def __getitem__(self, index: Any) -> Any:
        tokens = range(len(self))[index]
        return [self._token(token) for token in tokens] if isinstance(tokens, range) else self._token(tokens)

    def __reduce__(self) -> tuple[Any, ...]:
        # Each copy lets go of its window's analysis.
        return LongSentence, (self.text, self._firsts, list(map(copy, self._parts())).__getitem__)

    def _parts(self) -> Iterator[Sentence]:
        return map(self._part, range(len(self._firsts) - 1))

    def _token(self, token: int) -> Token:
        number = bisect_right(self._firsts, token) - 1
        return self._part(number)[token - self._firsts[number]]
