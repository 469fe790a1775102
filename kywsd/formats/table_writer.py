"""A table for people: a row for each whole word, in columns that line up in a terminal."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache

import numpy as np

from kywsd.formats.memo import Memo
from kywsd.formats.pieces import Mark, Pieces, join, slices
from kywsd.formats.writer import Output, Style, Writer, entry_keys, sense_and_gloss, tag_keys
from kywsd.text.arrays import Array, bounds_of, code_points
from kywsd.text.tagged import NO_TAG, Column, Tagged
from kywsd.text.width import width

# Fixed, so that each line can be answered at once. A longer cell pushes the rest of its own row along.
_WORD, _LEMMA, _READING, _POS, _SENSE, _CONFIDENCE = 14, 14, 18, 19, 12, 6
_GAP = 2
_HEADER = {"word": _WORD, "lemma": _LEMMA, "reading": _READING, "pos": _POS, "sense": _SENSE}
_SPACES = Pieces.of([b" " * count for count in range(_WORD + 1)])


@lru_cache(maxsize=1 << 16)
def _shown(character: str) -> str:
    """What is unseen, or steers a terminal, as a picture or an escape. Emoji keep their joiner."""
    if character <= " ":
        return chr(0x2400 + ord(character))
    is_unseen = unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp") and character != "\u200d"
    return character.encode("unicode_escape").decode() if is_unseen else character


def _visible(text: str | None) -> str:
    return "".join(c if c == " " else _shown(c) for c in text or "")


def _cell(text: str | None, cells: int) -> bytes:
    shown = _visible(text)
    return (shown + " " * max(_GAP, cells - width(shown))).encode()


@cache
def _hundredths() -> Pieces:
    """Row 1000 + n is n / 100. Margins, unlike probabilities, can be negative or large."""
    numbers = [f"{number / 100:.2f}".encode() for number in range(-1000, 10001)]
    return Pieces.of(numbers)


class TableWriter(Writer):
    whole_words = True
    batch_shares = 0.4, 0.2

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._entries, self._pos, self._senses, self._glosses = Memo(), Memo(), Memo(), Memo()
        self._header = (
            b"".join(map(_cell, _HEADER, _HEADER.values())) + _cell("conf", _CONFIDENCE) + b"gloss\n"
        )

    def arranged(self, sections: list[Pieces], ends_line: Array) -> Output:
        header, self._header = self._header, b""
        yield header
        yield from super().arranged(sections, ends_line)

    def sections(self, tagged: Tagged) -> list[Pieces]:
        size, level, is_word = len(tagged.starts), tagged.lexicon.sense_level, ~tagged.ends_line
        pos = tagged.columns[0] if level else Column.empty(size)
        senses = Column.empty(size) if level is None else tagged.columns[level]

        def entry_cells(token: int) -> bytes:
            lemma, reading = tagged.entry(token)
            return _cell(lemma.strip(), _LEMMA) + _cell(reading, _READING)

        def pos_cell(token: int) -> bytes:
            return _cell("-" if pos.tags[token] == NO_TAG else pos.name(int(pos.tags[token])), _POS)

        def sense_cell(token: int) -> bytes:
            sense = sense_and_gloss(tagged, senses, int(senses.tags[token]))[0]
            return _cell(sense, _SENSE) if sense else b""

        def gloss_cell(token: int) -> bytes:
            gloss = sense_and_gloss(tagged, senses, int(senses.tags[token]))[1]
            return f"  {_visible(gloss)}".encode() if gloss else b""

        sense_keys, surfaces, widths = tag_keys(senses, senses.tags), *_surfaces(tagged)
        sense_cells = self._senses.pieces(sense_keys, sense_cell)
        has_sense = sense_cells.lengths > 0
        hundredths = np.rint(senses.confidences * 100).clip(-1000, 10000).astype(np.intp)
        cells = [
            *(surfaces, _SPACES.take(np.maximum(_GAP, _WORD - widths))),
            # A desinence that has lost its stem is its own lemma, so it must not share the key of an LF.
            self._entries.pieces(entry_keys(tagged) * ((tagged.words >= 0) | tagged.ends_line), entry_cells),
            *(self._pos.pieces(tag_keys(pos, pos.tags), pos_cell), sense_cells),
            *(
                _hundredths().take(hundredths + 1000).only(has_sense),
                self._glosses.pieces(sense_keys, gloss_cell),
            ),
        ]
        ending = [Mark(b"-", is_word & ~has_sense), Mark(b"\n")]
        return [join(size, [*(cell.only(is_word) for cell in cells), *ending])]


def _surfaces(tagged: Tagged) -> tuple[Pieces, Array]:
    """Each token as it is shown, and its width."""
    text = tagged.text[tagged.starts[0] : tagged.ends[-1]]
    bounds = np.append(tagged.starts, tagged.ends[-1]) - tagged.starts[0]
    codes, places = np.unique(code_points(text), return_inverse=True)
    shown = {character: _shown(character) for character in map(chr, codes.tolist())}
    edges = bounds_of(np.array(list(map(_width, shown.values()))).take(places)).take(bounds)
    return slices(text, bounds, {c.encode(): s.encode() for c, s in shown.items() if c != s}), np.diff(edges)


_width = lru_cache(maxsize=1 << 16)(width)
