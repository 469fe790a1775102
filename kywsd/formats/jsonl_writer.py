"""JSON Lines: one object for each input line, with its text and all that is known of its tokens."""

from __future__ import annotations

import json

import numpy as np

from kywsd.formats.memo import Memo
from kywsd.formats.numbers import decimals, integers
from kywsd.formats.pieces import Mark, Pieces, join, slices
from kywsd.formats.writer import Output, Style, Writer, entry_keys, lists, sense_and_gloss, tag_keys
from kywsd.text.arrays import Array
from kywsd.text.tagged import NO_TAG, SOURCES, Column, Tagged

# JSON allows these, but `str.splitlines` and some other readers take them for line ends.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_ESCAPED = {*map(chr, [*range(32), *_LINE_ENDS]), '"', "\\"} - {"\n"}
_ESCAPES = {character.encode(): json.dumps(character)[1:-1].encode() for character in sorted(_ESCAPED)}
_to_json = json.JSONEncoder(ensure_ascii=False).encode
_SOURCES = Pieces.of([b',"source":"%s","candidates":[' % source.encode() for source in SOURCES])


def _quoted(text: str | None) -> str:
    if text is None:
        return "null"
    return _to_json(text) if text.isprintable() else _to_json(text).translate(_LINE_ENDS)


class JsonlWriter(Writer):
    batch_shares = 0.38, 0.14

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self.escapes = _ESCAPES
        self._pos, self._entries, self._senses, self._headwords = Memo(), Memo(), Memo(), Memo()
        self._continues_list = False
        """Whether the unfinished line has had an expression."""

    def arranged(self, sections: list[Pieces], ends_line: Array) -> Output:
        if self.style.expressions:
            sections = [*sections[:-1], self._continued(sections[-1], ends_line)]
        yield from super().arranged(sections, ends_line)

    def _continued(self, expressions: Pieces, ends_line: Array) -> Pieces:
        """Only here, in order of input, is it known whether a long line's list needs a comma to go on."""
        filled = expressions.lengths.nonzero()[0]
        if not len(filled):
            return expressions
        needs_comma = self._continues_list and not ends_line[filled[0]]
        self._continues_list = not ends_line[filled[-1]]
        if not needs_comma:
            return expressions
        return join(len(ends_line), [Mark(b",", np.arange(len(ends_line)) == filled[0]), expressions])

    def sections(self, tagged: Tagged) -> list[Pieces]:
        size, surfaces, ends_line = len(tagged.starts), self.surfaces(tagged), tagged.ends_line
        opening = b'","levels":1,"tokens":[' if len(tagged.columns) == 1 else b'","tokens":['
        text = join(size, [Mark(b'{"text":"', tagged.starts_line), surfaces, Mark(opening, ends_line)])
        words = (~ends_line).nonzero()[0]
        tokens = self._tokens(tagged.take(words), surfaces.take(words), tagged.offsets_in_line.take(words))
        # An LF has no object, so it borrows the empty end of the one before.
        tokens = tokens.merged(np.concatenate(([0], (~ends_line).cumsum())))
        ending = Mark(b"]}\n", ends_line)
        if not self.style.expressions:
            return [text, tokens, join(size, [ending])]
        between = join(size, [Mark(b'],"expressions":[', ends_line)])
        return [text, tokens, between, join(size, [self._expressions(tagged), ending])]

    def _expressions(self, tagged: Tagged) -> Pieces:
        """Each in the row of its first token."""
        spans = tagged.find_expressions()
        bounds = spans.starts.searchsorted(np.append(tagged.starts, tagged.ends[-1]))
        own = slice(bounds[0], bounds[-1])
        starts, ends, headwords = spans.starts[own], spans.ends[own], spans.headwords[own]
        tokens = tagged.starts.searchsorted(starts, "right") - 1
        line_starts = (tagged.starts - tagged.offsets_in_line).take(tokens)
        is_later = np.concatenate(([False], np.diff(line_starts) == 0))[: len(starts)]

        def fields(row: int) -> bytes:
            lemma, reading, senses = spans.entry(int(headwords[row]))
            listed = ",".join(f'{{"sense":{_quoted(s)},"gloss":{_quoted(gloss)}}}' for s, gloss in senses)
            return f',"lemma":{_quoted(lemma)},"reading":{_quoted(reading)},"senses":[{listed}]}}'.encode()

        surfaces = slices(tagged.text, np.stack((starts, ends), axis=1).ravel(), self.escapes)
        parts: list[Pieces | Mark] = [
            *(Mark(b",", is_later), Mark(b'{"surface":"'), surfaces.take(np.arange(len(starts)) * 2)),
            *(
                Mark(b'","start":'),
                integers(starts - line_starts),
                Mark(b',"end":'),
                integers(ends - line_starts),
            ),
            self._headwords.pieces(headwords + 1, fields),
        ]
        return join(len(starts), parts).merged(bounds - bounds[0])

    def _tokens(self, tagged: Tagged, surfaces: Pieces, starts: Array) -> Pieces:
        size, level, is_ending = len(starts), tagged.lexicon.sense_level, tagged.words < 0
        columns = tagged.columns or [Column.empty(size)]
        entries = self._entries.pieces(entry_keys(tagged), lambda token: self._entry(tagged, token))
        parts: list[Pieces | Mark] = [
            *(Mark(b",", starts > 0), Mark(b'{"surface":"'), surfaces, Mark(b'","start":'), integers(starts)),
            *(Mark(b',"end":'), integers(starts + tagged.ends - tagged.starts)),
            *(self._pos_field(columns[0]), surfaces.only(is_ending), entries),
        ]
        if len(columns) > 2:
            for number, column in enumerate(columns):
                parts += [Mark(b"," if number else b'"tags":['), *self._string(column)]
            parts.append(Mark(b"],"))
        senses = Column.empty(size) if level is None else columns[level]
        ranking = senses.ranking.top(self.style.tagmax)
        # The last row serves the tokens without candidates.
        best = np.where(ranking.counts, ranking.starts, -1)
        named = self._sense_fields(tagged, senses, np.append(ranking.tags, NO_TAG))
        numbers = decimals(np.append(ranking.confidences, 0.0))
        rows = np.arange(len(ranking.tags))
        candidates = lists(
            ranking.counts, b",", [Mark(b"{"), named.take(rows), numbers.take(rows), Mark(b"}")]
        )
        parts += [named.take(best), numbers.take(best), _SOURCES.take(senses.sources)]
        return join(size, [*parts, candidates, Mark(b"]}")])

    def _pos_field(self, column: Column) -> Pieces:
        """Up to the inside of the lemma's quotes."""

        def field(token: int) -> bytes:
            tag = int(column.tags[token])
            return f',"pos":{_quoted(None if tag == NO_TAG else column.name(tag))},"lemma":"'.encode()

        return self._pos.pieces(tag_keys(column, column.tags), field)

    def _string(self, column: Column) -> list[Pieces | Mark]:
        has_tag = column.tags >= 0
        return [
            Mark(b"null", ~has_tag),
            Mark(b'"', has_tag),
            *self.names(column, column.tags),
            Mark(b'"', has_tag),
        ]

    @staticmethod
    def _entry(tagged: Tagged, token: int) -> bytes:
        """From inside the lemma's quotes. A desinence is its own lemma, which is written already."""
        lemma, reading = ("", None) if tagged.words.item(token) < 0 else tagged.entry(token)
        return f'{_quoted(lemma)[1:]},"reading":{_quoted(reading)},'.encode()

    def _sense_fields(self, tagged: Tagged, column: Column, tags: Array) -> Pieces:
        def fields(row: int) -> bytes:
            sense, gloss = sense_and_gloss(tagged, column, tags.item(row))
            return f'"sense":{_quoted(sense)},"gloss":{_quoted(gloss)},"confidence":'.encode()

        return self._senses.pieces(tag_keys(column, tags), fields)
