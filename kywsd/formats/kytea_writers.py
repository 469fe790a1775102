"""KyTea's output formats."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from kywsd.formats.memo import Memo
from kywsd.formats.numbers import decimals, integers
from kywsd.formats.pieces import Mark, Pieces, join, marked, slices
from kywsd.formats.writer import Style, Writer, entry_keys, lists
from kywsd.text.arrays import Array, code_points
from kywsd.text.tagged import UNKNOWN_TAG, Column, Ranking, Tagged

Parts = list[Pieces | Mark]


def _backslashed(*delimiters: str) -> dict[bytes, bytes]:
    """A delimiter of several characters never matches in input, so it is not escaped."""
    return {d.encode(): b"\\" + d.encode() for d in delimiters if len(d) == 1}


class RawWriter(Writer):
    def sections(self, tagged: Tagged) -> list[Pieces]:
        return [Pieces.of([tagged.text[tagged.starts[0] : tagged.ends[-1]].encode()])]


class TokWriter(Writer):
    def __init__(self, style: Style) -> None:
        super().__init__(style)
        # Doubled, because in KyTea's files a backslash before a single delimiter is the end of a word.
        self.escapes = {mark: text + mark for mark, text in _backslashed(style.delimiters.wordbound).items()}

    def sections(self, tagged: Tagged) -> list[Pieces]:
        first, is_word = tagged.starts[0], ~tagged.ends_line
        text, marks = code_points(tagged.text[first : tagged.ends[-1]]), []
        if self.style.unktag:
            marks.append((self.style.unktag, tagged.ends[is_word & ~tagged.known()] - first))
        later_starts = tagged.starts.compress(is_word & ~tagged.starts_line)
        marks.append((self.style.delimiters.wordbound, later_starts - first))
        for plain, escaped in self.escapes.items():
            if plain != b"\n":
                marks.append((escaped.decode()[:-1], (text == ord(plain.decode())).nonzero()[0]))
        return [marked(text, marks)]


class FullWriter(TokWriter):
    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self.wordbound, self.tagbound, self.elembound = (mark.encode() for mark in style.delimiters[:3])
        self.escapes = _backslashed("\\", *style.delimiters[:3])
        self.deftag = self.escaped([style.deftag]).data.tobytes()
        self._lemmas = Memo()

    def sections(self, tagged: Tagged) -> list[Pieces]:
        tags = self.tags(tagged)
        return [self.line_of(tagged, [self.surfaces(tagged), *tags])] if tags else super().sections(tagged)

    def line_of(self, tagged: Tagged, word: Parts) -> Pieces:
        """`word` must be empty for an LF."""
        between = Mark(self.wordbound, ~(tagged.starts_line | tagged.ends_line))
        return join(len(tagged.starts), [between, *word, Mark(b"\n", tagged.ends_line)])

    def unknown_mark(self, tagged: Tagged) -> Parts:
        return (
            [Mark(self.style.unktag.encode(), ~(tagged.known() | tagged.ends_line))]
            if self.style.unktag
            else []
        )

    def tags(
        self,
        tagged: Tagged,
        first_bound: bool = True,
        answers: Callable[[Column], list[Pieces]] | None = None,
    ) -> Parts:
        """`answers` spells what is shown at a level, if not the best tag."""
        is_word, parts = ~tagged.ends_line, Parts()
        follows = is_word if first_bound else np.zeros_like(is_word)
        for column in tagged.columns:
            if not column.predicted and not column.extra and not len(column.pool):
                continue  # A skipped level, with nothing given.
            has_tag = (column.tags >= 0) & is_word
            shown = is_word if column.predicted and self.deftag else has_tag
            spelt = answers(column) if answers else self.names(column, column.tags)
            parts += [Mark(self.tagbound, shown & follows), *(names.only(is_word) for names in spelt)]
            parts.append(Mark(self.deftag, shown & ~has_tag))
            follows = follows | shown
        if self.style.lemmas:
            lemmas = self._lemmas.pieces(entry_keys(tagged), lambda token: self._lemma(tagged, token))
            has_lemma = is_word & (tagged.words >= 0)
            parts += [Mark(self.tagbound, has_lemma & follows), lemmas.only(has_lemma)]
        return parts + self.unknown_mark(tagged)

    def _lemma(self, tagged: Tagged, token: int) -> bytes:
        return b"".join(self.escapes.get(c, c) for c in map(str.encode, tagged.entry(token).lemma))


class TagsWriter(FullWriter):
    def sections(self, tagged: Tagged) -> list[Pieces]:
        return [self.line_of(tagged, self.tags(tagged, first_bound=False))]


class ConfWriter(FullWriter):
    """The full line with all candidates, the gaps' confidences, each level's, and an empty line."""

    batch_shares = 0.75, 0.35

    def sections(self, tagged: Tagged) -> list[Pieces]:
        is_word, size = ~tagged.ends_line, len(tagged.starts)
        shown = {column: column.ranking.top(self.style.tagmax) for column in tagged.columns}

        def candidates(column: Column) -> list[Pieces]:
            return [lists(shown[column].counts, self.elembound, [*self.names(column, shown[column].tags)])]

        words = [self.surfaces(tagged), *self.tags(tagged, answers=candidates)]
        lines = [self.line_of(tagged, words), self._gaps(tagged)]
        for column, ranking in shown.items():
            if column.predicted:
                confidences = lists(ranking.counts, self.elembound, [decimals(ranking.confidences)])
                none = Mark(b"0", is_word & (ranking.counts == 0))
                lines.append(self.line_of(tagged, [confidences.only(is_word), none]))
        return [*lines, join(size, [Mark(b"\n", tagged.ends_line)])]

    def _gaps(self, tagged: Tagged) -> Pieces:
        """For each token, the gaps before its characters."""
        in_line, has_gap, bounds = _characters(tagged)
        values = np.nan_to_num(tagged.gap_confidences()[tagged.starts[0] : tagged.ends[-1]])
        numbers: Parts = [Mark(self.wordbound, has_gap & (in_line > 1)), decimals(values).only(has_gap)]
        line_feeds = Mark(b"\n", tagged.ends_line.repeat(np.diff(bounds)))
        return join(len(values), [*numbers, line_feeds]).merged(bounds)


class PartWriter(FullWriter):
    """Characters alternate with marks. Shows each candidate whose confidence is above 0."""

    batch_shares = 0.75, 0.35

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self.escapes, self.deftag = _backslashed("\\", *style.delimiters[1:]), b""
        self._tag_writer = FullWriter(style)
        self._tag_writer.escapes = _backslashed("\\", *style.delimiters[1:4])

    def sections(self, tagged: Tagged) -> list[Pieces]:
        marks, (_, has_gap, bounds) = self.style.delimiters, _characters(tagged)
        is_open = np.isnan(tagged.gap_confidences()[tagged.starts[0] : tagged.ends[-1]])
        is_cut = np.zeros_like(has_gap)
        is_cut[bounds[:-1]] = True
        characters: Parts = [
            Mark(marks.hasbound.encode(), has_gap & is_cut),
            Mark(marks.nobound.encode(), has_gap & ~is_cut & ~is_open),
            Mark(marks.unkbound.encode(), has_gap & ~is_cut & is_open),
            slices(tagged.text, np.arange(tagged.starts[0], tagged.ends[-1] + 1), self.escapes),
        ]
        words, is_word, tags = join(len(has_gap), characters).merged(bounds), ~tagged.ends_line, Parts()
        for column in tagged.columns:
            ranking = _positive(column.ranking.top(self.style.tagmax))
            names = lists(ranking.counts, self.elembound, [*self._tag_writer.names(column, ranking.tags)])
            tags += [Mark(self.tagbound, is_word & (ranking.counts > 0)), names.only(is_word)]
        parts = [words.only(is_word), *tags, *self.unknown_mark(tagged), Mark(b"\n", tagged.ends_line)]
        return [join(len(is_word), parts)]


class EdaWriter(Writer):
    """A header for each line, then a row for each word, with the next word as its head."""

    counts_lines = True
    batch_shares = 0.75, 0.35

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._lines = self._words_in_line = 0

    def sections(self, tagged: Tagged) -> list[Pieces]:
        first, is_word, tokens = tagged.starts_line, ~tagged.ends_line, np.arange(len(tagged.starts))
        lines = first.cumsum() + self._lines
        numbers = tokens + 1 - np.maximum.accumulate(np.where(first, tokens, -self._words_in_line))
        self._lines, self._words_in_line = int(lines[-1]), int(numbers[-1])
        column = tagged.columns[0] if tagged.columns else Column.empty(len(tokens))
        default = (self.style.deftag if column.predicted else "") or UNKNOWN_TAG
        space = Mark(b" ", is_word)
        parts: Parts = [Mark(b"ID=", first), integers(lines).only(first), Mark(b"\n", first)]
        parts += [integers(numbers).only(is_word), space, integers(numbers + 1).only(is_word), space]
        parts += [
            self.surfaces(tagged),
            space,
            *(names.only(is_word) for names in self.names(column, column.tags)),
        ]
        parts += [Mark(default.encode(), is_word & (column.tags < 0)), Mark(b" 0", is_word), Mark(b"\n")]
        return [join(len(tokens), parts)]


def _characters(tagged: Tagged) -> tuple[Array, Array, Array]:
    """Each character's offset in its line; whether a gap comes before it; and each token's characters."""
    lengths, bounds = (
        tagged.ends - tagged.starts,
        np.append(tagged.starts, tagged.ends[-1]) - tagged.starts[0],
    )
    in_line = np.arange(bounds[-1]) + (tagged.offsets_in_line - bounds[:-1]).repeat(lengths)
    return in_line, (in_line > 0) & ~tagged.ends_line.repeat(lengths), bounds


def _positive(ranking: Ranking) -> Ranking:
    """`ranking` must be stored token after token."""
    kept = ranking.confidences > 0
    before = np.concatenate(([0], kept.cumsum()))
    starts = before.take(ranking.starts)
    counts = before.take(ranking.starts + ranking.counts) - starts
    return Ranking(starts, counts, ranking.tags[kept], ranking.confidences[kept])
