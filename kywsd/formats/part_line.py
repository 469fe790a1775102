"""An annotation as one line of the part format. Tagged batches have a faster writer of their own."""

from __future__ import annotations

from kywsd.formats.delimiters import Delimiters
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Annotation

_MARKS = Delimiters()
_GAPS = {CUT: _MARKS.hasbound, JOIN: _MARKS.nobound, UNKNOWN: _MARKS.unkbound}
_ESCAPES = {ord(mark): "\\" + mark for mark in ("\\", *_MARKS)}
_TAG_ESCAPES = {ord(mark): "\\" + mark for mark in ("\\", *_MARKS[:4])}


def part_line(line: Annotation) -> str:
    """Without a newline. Each tagged word must have a cut on both sides."""
    pieces = [character.translate(_ESCAPES) for character in line.text]
    for word in line.words:
        for level in word.tags:
            tags = (tag.translate(_TAG_ESCAPES) for tag in level)
            pieces[word.end - 1] += _MARKS.tagbound + _MARKS.elembound.join(tags)
    marks = [*(_GAPS[gap] for gap in line.gaps), ""]
    return "".join(piece + mark for piece, mark in zip(pieces, marks, strict=False))
