"""Sentences and tokens: light views onto a tagged batch's columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import eq
from typing import Any, NamedTuple, overload

from kywsd.text.lazy import lazy
from kywsd.text.tagged import NO_SENSE, SOURCES, UNKNOWN_TAG, Column, ExpressionSense, ExpressionSpans, Tagged


class Candidate(NamedTuple):
    """One possible answer at a level."""

    tag: str
    confidence: float
    gloss: str | None = None

    @property
    def sense(self) -> str | None:
        """The tag, or None if it says that no sense fits."""
        return None if self.tag in (NO_SENSE, UNKNOWN_TAG) else self.tag


class Expression(NamedTuple):
    """A dictionary entry that spans several words."""

    surface: str
    start: int
    end: int
    lemma: str
    reading: str | None
    senses: tuple[ExpressionSense, ...]
    """All that this spelling has, in the dictionary's order."""


class Columns:
    """A batch's columns as Python lists, each made when a token first asks for it."""

    def __init__(self, tagged: Tagged, names: dict[int, dict[int, str | None]]) -> None:
        """`names` is the tagger's cache of each level's tags."""
        self.tagged, self._names = tagged, names
        level = tagged.lexicon.sense_level
        self.sense_level = level if level is not None and level < len(tagged.columns) else None

    @lazy
    def starts(self) -> list[int]:
        return list(self.tagged.starts.tolist())

    @lazy
    def ends(self) -> list[int]:
        return list(self.tagged.ends.tolist())

    @lazy
    def surfaces(self) -> list[str]:
        text = self.tagged.text
        return [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]

    @lazy
    def tags(self) -> list[list[str | None]]:
        return [self._spell(level, column) for level, column in enumerate(self.tagged.columns)]

    @lazy
    def pos(self) -> list[str | None]:
        return self.tags[0] if self.tags else [None] * len(self.starts)

    @lazy
    def senses(self) -> list[str | None]:
        if self.sense_level is None:
            return [None] * len(self.starts)
        return [None if tag in (NO_SENSE, UNKNOWN_TAG) else tag for tag in self.tags[self.sense_level]]

    @lazy
    def sense_column(self) -> Column:
        level = self.sense_level
        return Column.empty(len(self.starts)) if level is None else self.tagged.columns[level]

    @lazy
    def confidences(self) -> list[float]:
        return list(self.sense_column.confidences.tolist())

    @lazy
    def expressions(self) -> ExpressionSpans:
        return self.tagged.find_expressions()

    @lazy
    def gap_confidences(self) -> list[float]:
        return list(self.tagged.gap_confidences().tolist())

    def excerpt(self, tokens: range, origin: int) -> tuple[Columns, range, int]:
        """The same tokens in columns of their own, which need no model; and their origin there."""
        from kywsd.text.snapshot import snapshot

        own = snapshot(self.tagged, tokens, self.gap_confidences, self.expressions)
        return Columns(own, {}), range(len(tokens)), origin - self.starts[tokens.start] if tokens else 0

    def _spell(self, level: int, column: Column) -> list[str | None]:
        tags = column.tags.tolist()
        fresh: dict[int, str | None] = {-1: None}
        names = fresh if column.extra else self._names.setdefault(level, fresh)
        for tag in set(tags).difference(names):
            names[tag] = column.name(tag)
        return list(map(names.__getitem__, tags))

    def gloss(self, level: int | None, tag: int) -> str | None:
        is_sense = level is not None and level == self.sense_level and 0 <= tag < len(self.sense_column.pool)
        return self.tagged.lexicon.gloss(tag) if is_sense else None

    def candidates(self, level: int, token: int) -> list[Candidate]:
        column = self.tagged.columns[level]
        starts, counts, tags, confidences = column.ranking
        span = slice(starts[token], starts[token] + counts[token])
        pairs = zip(tags[span].tolist(), confidences[span].tolist(), strict=True)
        return [Candidate(column.name(tag), confidence, self.gloss(level, tag)) for tag, confidence in pairs]


class Token:
    """A word, a stem or a desinence. White space is a token too."""

    __slots__ = ("_columns", "_index", "_origin")

    def __init__(self, columns: Columns, index: int, origin: int) -> None:
        self._columns, self._index, self._origin = columns, index, origin

    @property
    def surface(self) -> str:
        """Exactly `text[start:end]`."""
        return self._columns.surfaces[self._index]

    @property
    def start(self) -> int:
        return self._columns.starts[self._index] - self._origin

    @property
    def end(self) -> int:
        return self._columns.ends[self._index] - self._origin

    @property
    def pos(self) -> str | None:
        """The tag at the first level."""
        return self._columns.pos[self._index]

    @property
    def sense(self) -> str | None:
        """None where the text form prints 0 or UNK."""
        return self._columns.senses[self._index]

    @property
    def tags(self) -> tuple[str | None, ...]:
        """The tag at each level; None where there is none."""
        return tuple(level[self._index] for level in self._columns.tags)

    @property
    def lemma(self) -> str:
        """The dictionary form: 聞く for the stem 聞."""
        return self._columns.tagged.entry(self._index).lemma

    @property
    def reading(self) -> str | None:
        """Of the lemma, in hiragana."""
        return self._columns.tagged.entry(self._index).reading

    @property
    def gloss(self) -> str | None:
        columns = self._columns
        return columns.gloss(columns.sense_level, int(columns.sense_column.tags[self._index]))

    @property
    def confidence(self) -> float:
        """The probability of the sense, given the cuts and the part of speech. 0 for an unknown word."""
        return self._columns.confidences[self._index]

    @property
    def cut_confidence(self) -> float:
        """That of the least sure gap at the token's edges and inside it."""
        columns, index = self._columns, self._index
        return min(columns.gap_confidences[columns.starts[index] : columns.ends[index] + 1])

    @property
    def source(self) -> str:
        """Of the sense: "classifier", "only candidate", "dictionary", "given" or "unknown"."""
        return SOURCES[self._columns.sense_column.sources[self._index]]

    @property
    def candidates(self) -> list[Candidate]:
        """All its possible senses, best first."""
        level = self._columns.sense_level
        return [] if level is None else self.candidates_at(level)

    def candidates_at(self, level: int) -> list[Candidate]:
        """Levels count from 0, as in `tags`."""
        return self._columns.candidates(level, self._index)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Token) and self._value() == other._value()

    def __hash__(self) -> int:
        return hash(self._value())

    def __reduce__(self) -> tuple[Any, ...]:
        columns, _, origin = self._columns.excerpt(range(self._index, self._index + 1), self._origin)
        return Token, (columns, 0, origin)

    def _value(self) -> tuple[Any, ...]:
        return self.surface, self.start, self.tags

    def __str__(self) -> str:
        return "/".join([self.surface, *(tag or UNKNOWN_TAG for tag in self.tags)])

    def __repr__(self) -> str:
        return f"<Token {self}>"


class Sentence(Sequence[Token]):
    """The tokens of one string. Their surfaces join to `text`."""

    __slots__ = ("_columns", "_origin", "_tokens", "text")

    def __init__(self, text: str, columns: Columns, tokens: range, origin: int) -> None:
        self.text, self._columns, self._tokens, self._origin = text, columns, tokens, origin

    @property
    def expressions(self) -> list[Expression]:
        """In order, not overlapping. Empty unless the model is the bundled one or adapted from it."""
        spans, origin = self._columns.expressions, self._origin
        own = slice(*spans.starts.searchsorted((origin, origin + len(self.text))))
        columns = (spans.starts[own] - origin, spans.ends[own] - origin, spans.headwords[own])
        return [
            Expression(self.text[start:end], start, end, *spans.entry(headword))
            for start, end, headword in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Iterator[Token]:
        return map(Token, repeat(self._columns), self._tokens, repeat(self._origin))

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        if isinstance(index, slice):
            return [Token(self._columns, token, self._origin) for token in self._tokens[index]]
        return Token(self._columns, self._tokens[index], self._origin)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and len(self) == len(other) and all(map(eq, self, other))

    def __reduce__(self) -> tuple[Any, ...]:
        return Sentence, (self.text, *self._columns.excerpt(self._tokens, self._origin))

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return " ".join(map(str, self))

    def __repr__(self) -> str:
        return f"<Sentence {self}>"
