"""Active learning: from a stream of raw text, the few cuts and senses most worth labelling.

A question is worth more the less sure the model is, the more doubt its word causes over the whole pool, and
the fewer questions on that word come before it. Two questions never share both word and neighbours.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from kywsd.engine.analysis import Options
from kywsd.engine.hashing import scramble
from kywsd.errors import UsageError
from kywsd.tagger.streaming import in_batches, tag_text
from kywsd.tagger.tagger import Tagger
from kywsd.tagger.views import Candidate, Token
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import Array, code_points
from kywsd.text.tagged import FROM_DICTIONARY, Tagged

Kind = Literal["senses", "cuts", "both"]

MAX_QUESTIONS = 1_000_000
_LEAST_DOUBT = 0.02
_DEFAULT_DOUBT = 0.3
"""The least doubt of a dictionary default with rivals: its confidence rests on no example of the word."""
_CONTEXT = 200
_TALLY_BITS = 22
_SHORTLIST = 4


class Question(NamedTuple):
    """The sense of `text[start:end]`; or, where start == end, whether to cut before `text[start]`."""

    text: str
    start: int
    end: int
    doubt: float
    lemma: str | None = None
    pos: str | None = None
    candidates: tuple[Candidate, ...] = ()

    @property
    def is_cut(self) -> bool:
        return self.start == self.end

    def as_row(self) -> dict[str, Any]:
        """Span JSON Lines, with `sense` or `cut` left null to be filled in."""
        marked = (
            f"{self.text[max(0, self.start - 20) : self.start]}【{self.text[self.start : self.end] or '|'}】"
        )
        row: dict[str, Any] = {"context": marked + self.text[self.end : self.end + 20]}
        if self.is_cut:
            return {"cut": None, **row, "text": self.text, "gap": self.start, "doubt": round(self.doubt, 3)}
        candidates = [
            {"sense": c.tag, "gloss": c.gloss, "confidence": round(c.confidence, 3)} for c in self.candidates
        ]
        place = {"text": self.text, "start": self.start, "end": self.end, "doubt": round(self.doubt, 3)}
        return {"sense": None, **row, "lemma": self.lemma, "candidates": candidates, **place}


class _Doubts(NamedTuple):
    """Places where the model is unsure, one a row."""

    topics: Array
    """A key for the word, or for the two characters at a gap."""
    contexts: Array
    doubts: Array
    starts: Array
    ends: Array

    def take(self, rows: Array) -> _Doubts:
        return _Doubts(*(column[rows] for column in self))


def select_questions(
    tagger: Tagger, lines: Iterable[str], count: int = 100, kind: Kind = "both"
) -> list[Question]:
    """The `count` best questions about some lines, best first. Memory does not grow with the pool."""
    if isinstance(lines, str):
        raise TypeError("select_questions takes an iterable of lines, not one string")
    pieces = ("".join(line.rstrip("\r\n") + "\n" for line in batch) for batch in in_batches(lines))
    return select_from_text(tagger, pieces, count, kind)


def select_from_text(
    tagger: Tagger, pieces: Iterable[str], count: int, kind: Kind, name: str = ""
) -> list[Question]:
    """As `select_questions`, from text in pieces that may end inside a line."""
    if not 0 < count <= MAX_QUESTIONS or kind not in ("senses", "cuts", "both"):
        raise UsageError(f"ask for 1 to {MAX_QUESTIONS:,} questions on 'senses', 'cuts' or 'both'")
    if tagger.model.segmenter is None:
        raise UsageError("this model was trained without cuts (-nows), so it cannot read a pool of raw text")
    shortlist = _Shortlist(_SHORTLIST * count + 2000)
    for tagged in tag_text(tagger.model, pieces, Options(whole=True), name):
        for doubts in _doubts(tagged, kind, tagger.model.margins):
            shortlist.offer(doubts, tagged.text)
    doubts, texts = shortlist.best(count)
    spans = list(
        zip(texts, doubts.starts.tolist(), doubts.ends.tolist(), doubts.doubts.tolist(), strict=True)
    )
    lines = (
        Annotation.of_words(text, [Word(start, end)] if start < end else []) for text, start, end, _ in spans
    )
    return [
        _question(*span, next((token for token in sentence if token.start == span[1] < span[2]), None))
        for span, sentence in zip(spans, tagger.tag_many(lines, whole=True), strict=True)
    ]


def _question(text: str, start: int, end: int, doubt: float, token: Token | None) -> Question:
    if token is None:
        return Question(text, start, end, doubt)
    return Question(text, start, end, doubt, token.lemma, token.pos, tuple(token.candidates))


def _doubts(tagged: Tagged, kind: Kind, margins: bool) -> Iterator[_Doubts]:
    letters = scramble(code_points(tagged.text))

    def doubt_of(confidences: Array) -> Array:
        return 1 / (1 + np.exp(np.minimum(3 * confidences, 30))) if margins else 1 - confidences

    def around(topics: Array, starts: Array, ends: Array) -> Array:
        before, after, later = (letters.take(places, mode="clip") for places in (starts - 1, ends, ends + 1))
        return scramble(scramble(scramble(topics + before) + after) + later)

    if kind != "cuts" and tagged.lexicon.sense_level is not None:
        column = tagged.columns[tagged.lexicon.sense_level]
        tokens = np.flatnonzero((column.ranking.counts > 1) & ~tagged.ends_line)
        if len(tokens):
            ranking, starts, ends = (
                column.take(tokens).ranking.top(0),
                tagged.starts[tokens],
                tagged.ends[tokens],
            )
            doubts = doubt_of(ranking.confidences[ranking.starts])
            doubts = np.maximum(doubts, _DEFAULT_DOUBT * (column.sources[tokens] == FROM_DICTIONARY))
            # The same candidates and first character: one word, however it is inflected.
            topics = scramble(np.add.reduceat(scramble(ranking.tags + 1), ranking.starts) + letters[starts])
            yield _Doubts(topics, around(topics, starts, ends), doubts, starts, ends)
    if kind != "senses" and len(tagged.starts):
        doubts = doubt_of(tagged.gap_confidences()[: tagged.ends[-1]])
        gaps = np.flatnonzero(doubts[tagged.starts[0] :] > _LEAST_DOUBT) + tagged.starts[0]
        topics = scramble(scramble(letters[gaps - 1]) + letters[gaps])
        yield _Doubts(topics, around(topics, gaps - 1, gaps + 1), doubts[gaps], gaps, gaps)


class _Shortlist:
    """The best questions so far, with the text around each."""

    def __init__(self, size: int) -> None:
        self.size, self.tally = size, np.zeros(1 << _TALLY_BITS)
        self.parts: list[_Doubts] = []
        self.texts: list[str] = []
        self.bar = 0.0

    def _weights(self, topics: Array) -> Array:
        return np.sqrt(self.tally[topics >> np.uint64(64 - _TALLY_BITS)])

    def offer(self, found: _Doubts, text: str) -> None:
        np.add.at(self.tally, found.topics >> np.uint64(64 - _TALLY_BITS), found.doubts)
        found = found.take(np.flatnonzero(found.doubts > _LEAST_DOUBT))
        found = found.take(np.flatnonzero(_merit(found) * self._weights(found.topics) >= self.bar))
        origins = []
        for start, end in zip(found.starts.tolist(), found.ends.tolist(), strict=True):
            first = max(start - _CONTEXT, text.rfind("\n", max(0, start - _CONTEXT), start) + 1)
            self.texts.append(text[first : end + _CONTEXT].partition("\n")[0])
            origins.append(first)
        moved = np.array(origins, np.intp)
        self.parts.append(found._replace(starts=found.starts - moved, ends=found.ends - moved))
        if len(self.texts) > 2 * self.size or len(self.parts) > 1000:
            found, self.texts = self.best(self.size)
            self.parts = [found]

    def best(self, count: int) -> tuple[_Doubts, list[str]]:
        if not self.parts:
            return _Doubts(*[np.zeros(0, np.intp)] * 5), []
        found = _Doubts(*map(np.concatenate, zip(*self.parts, strict=True)))
        merits = _merit(found)
        rows = np.argsort(-merits, kind="stable")
        rows = rows[np.sort(np.unique(found.contexts[rows], return_index=True)[1])]
        rows = rows[np.argsort(found.topics[rows], kind="stable")]
        topics = found.topics[rows]
        earlier = np.arange(len(rows)) - topics.searchsorted(topics)
        worth = merits[rows] * self._weights(topics) / (1 + earlier / 2)
        order = np.argsort(-worth, kind="stable")[:count]
        if len(order) == count:
            self.bar = float(worth[order[-1]])
        return found.take(rows[order]), [self.texts[row] for row in rows[order].tolist()]


def _merit(found: _Doubts) -> Array:
    """Doubt, jittered by context: the very least sure cases are often garbled text, and all alike."""
    jitter = (found.contexts >> np.uint64(54)) / 1024
    return np.minimum(found.doubts, 0.5) * (0.25 + jitter)
