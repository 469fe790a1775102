"""CoNLL-U: a sentence for each input line that has a word. White space is no word there."""

from __future__ import annotations

import numpy as np

from kywsd.formats.memo import Memo
from kywsd.formats.numbers import decimals, integers
from kywsd.formats.pieces import Mark, Pieces, join, slices
from kywsd.formats.universal_pos import universal_pos
from kywsd.formats.writer import Style, Writer, entry_keys, sense_and_gloss, tag_keys
from kywsd.text.arrays import Array, code_points
from kywsd.text.tagged import NO_SENSE, NO_TAG, Column, Tagged

# Control characters count as spaces, since they would break a row or a line.
_BLANKS = [c for c in map(chr, range(0x3001)) if (c.isspace() or c < " ") and c != "\n"]
_IS_BLANK = np.zeros(0x3002, bool)
_IS_BLANK[list(map(ord, _BLANKS))] = True
_ESCAPES = {blank.encode(): b" " for blank in _BLANKS if blank not in " \u3000\xa0"}


def _cell(text: str | None, space: str = " ") -> str:
    return space.join((text or "").split()) or "_"


def _attribute(name: str, value: str | None) -> str:
    return f"{name}={_cell(value)}".replace("|", "\\p") + "|" if value else ""


class ConlluWriter(Writer):
    counts_lines = whole_words = True
    batch_shares = 0.4, 0.2

    def __init__(self, style: Style) -> None:
        super().__init__(style)
        self._lines = self._words_in_line = 0
        self._lemmas, self._readings, self._pos, self._senses = Memo(), Memo(), Memo(), Memo()

    def sections(self, tagged: Tagged) -> list[Pieces]:
        size, ends_line = len(tagged.starts), tagged.ends_line
        is_word, forms, gaps = _forms_and_gaps(tagged)
        lines, counts = self._lines + tagged.starts_line.cumsum(), is_word.cumsum()
        before_line = np.where(tagged.starts_line, counts - is_word, -self._words_in_line)
        numbers = counts - np.maximum.accumulate(before_line)
        self._lines, self._words_in_line = int(lines[-1]), int(numbers[-1])

        opens, closes = is_word & (numbers == 1), Mark(b"\n", ends_line & (numbers > 0))
        header: list[Pieces | Mark] = [
            Mark(b"# sent_id = ", opens),
            integers(lines).only(opens),
            Mark(b"\n# text = ", opens),
        ]
        words = is_word.nonzero()[0]
        rows = self._rows(
            tagged.take(words), numbers.take(words), forms.take(words), gaps.lengths[words] == 0
        )
        return [
            join(size, [*header, forms, gaps, closes]),
            join(size, [rows.merged(np.append(0, counts)), closes]),
        ]

    def _rows(self, tagged: Tagged, numbers: Array, forms: Pieces, is_unspaced: Array) -> Pieces:
        size, level, keys = len(numbers), tagged.lexicon.sense_level, entry_keys(tagged)
        pos = tagged.columns[0] if tagged.columns else Column.empty(size)
        senses = Column.empty(size) if level is None else tagged.columns[level]

        def pos_cells(token: int) -> bytes:
            name = None if pos.tags[token] == NO_TAG else pos.name(int(pos.tags[token]))
            return f"\t{universal_pos(name)}\t{_cell(name, '_')}\t_\t_\t_\t_\t".encode()

        def sense_attributes(token: int) -> bytes:
            tag = int(senses.tags[token])
            sense, gloss = sense_and_gloss(tagged, senses, tag)
            sense = sense or (None if tag == NO_TAG else NO_SENSE)
            return (_attribute("Sense", sense) + _attribute("Gloss", gloss)).encode()

        parts: list[Pieces | Mark] = [
            *(integers(numbers), Mark(b"\t"), forms, Mark(b"\t")),
            self._lemmas.pieces(keys, lambda token: _cell(tagged.entry(token).lemma).encode()),
            self._pos.pieces(tag_keys(pos, pos.tags), pos_cells),
            self._senses.pieces(tag_keys(senses, senses.tags), sense_attributes),
            self._readings.pieces(
                keys, lambda token: _attribute("Reading", tagged.entry(token).reading).encode()
            ),
            *(Mark(b"Confidence="), decimals(senses.confidences), Mark(b"|SpaceAfter=No", is_unspaced)),
        ]
        return join(size, [*parts, Mark(b"\n")])


def _forms_and_gaps(tagged: Tagged) -> tuple[Array, Pieces, Pieces]:
    """Which tokens are words; each without white space around it; and the space before the line's next."""
    codes = code_points(tagged.text)
    inked = (~_IS_BLANK.take(codes, mode="clip")).nonzero()[0]
    first, stop = inked.searchsorted(tagged.starts), inked.searchsorted(tagged.ends)
    is_word = (first < stop) & ~tagged.ends_line
    starts, ends, nexts = inked.take(first), inked.take(stop - 1) + 1, inked.take(stop, mode="clip")
    has_next = is_word & (codes.take(nexts) != ord("\n"))
    characters = slices(tagged.text, np.arange(len(codes) + 1), _ESCAPES)
    start, end, following = (characters.starts.take(at, mode="clip") for at in (starts, ends, nexts))
    forms = Pieces(characters.pool, start, end - start).only(is_word)
    return is_word, forms, Pieces(characters.pool, end, following - end).only(has_next)
