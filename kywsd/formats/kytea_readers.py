"""One line of KyTea's tok, full and part formats."""

from __future__ import annotations

import re
from itertools import accumulate

from kywsd.errors import InputError
from kywsd.formats.delimiters import Delimiters
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Annotation, Tags, Word

_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_FIRST_MASK = 0xD800
"""Escaped delimiters hide as surrogates, which no text holds, while a line is split."""
_NEVER = "\udfff"
_MOST_CACHED = 100_000
_CUT, _JOIN = bytes([CUT]), bytes([JOIN])


class LineParser:
    def __init__(self, delimiters: Delimiters) -> None:
        # As in KyTea, a delimiter of several characters, or of none, never matches.
        self.marks = marks = Delimiters(*(mark if len(mark) == 1 else _NEVER for mark in delimiters))
        self._masks = {mark: chr(_FIRST_MASK + number) for number, mark in enumerate(marks)}
        self._unmasking = {ord(mask): mark for mark, mask in self._masks.items()}
        self._gap_values = {marks.unkbound: UNKNOWN, marks.skipbound: UNKNOWN, marks.nobound: JOIN}
        self._part_delimiters = frozenset(marks[1:])
        self._repeated_unkbound = re.compile(f"{re.escape(marks.unkbound)}{{2,}}")
        self._known_tags: dict[str, Tags] = {}

    def tok(self, line: str, origin: str) -> Annotation:
        """A backslash is plain, as in KyTea, except before two word delimiters, which then stand for one."""
        bound = self.marks.wordbound
        if "\\" in line:
            pieces = line.replace("\\" + 2 * bound, self._masks[bound]).split(bound)
            surfaces = [piece.translate(self._unmasking) for piece in pieces if piece]
        else:
            surfaces = list(filter(None, line.split(bound)))
        return _fully_cut(surfaces, [()] * len(surfaces), origin)

    def full(self, line: str, origin: str) -> Annotation:
        marks, known, is_escaped = self.marks, self._known_tags, "\\" in line
        tokens = (self._masked(line, origin) if is_escaped else line).split(marks.wordbound)
        parts = [token.partition(marks.tagbound) for token in tokens if token]
        surfaces = [part[0] for part in parts]
        if "" in surfaces:
            advice = f"write \\{marks.tagbound} for a plain {marks.tagbound}"
            raise InputError(f"a tag has no word before it; {advice}", origin)
        if marks.elembound in "".join(surfaces):
            raise InputError(f"write \\{marks.elembound} for a {marks.elembound} in a word", origin)
        if is_escaped:
            surfaces = [surface.translate(self._unmasking) for surface in surfaces]
        return _fully_cut(surfaces, [known.get(part[2]) or self._tags(part[2]) for part in parts], origin)

    def part(self, line: str, origin: str) -> Annotation:
        """Its words are the chunks that have tags, or no unknown gap inside."""
        marks = self.marks
        line = (self._masked(line, origin) if "\\" in line else line).strip(marks.unkbound)
        texts, gaps, words, start = [], [], [], 0
        for chunk in line.removesuffix(marks.hasbound).split(marks.hasbound) if line else ():
            body, _, written_tags = chunk.partition(marks.tagbound)
            text, inside = self._chunk(body, origin)
            tags = self._known_tags.get(written_tags) or self._tags(written_tags)
            if tags or UNKNOWN not in inside:
                words.append(Word(start, start + len(text), tags))
            texts.append(text)
            gaps.append(inside)
            start += len(text)
        return Annotation("".join(texts).translate(self._unmasking), _CUT.join(gaps), tuple(words), origin)

    def _chunk(self, body: str, origin: str) -> tuple[str, bytes]:
        if self.marks.unkbound * 2 in body:
            body = self._repeated_unkbound.sub(lambda run: run[0][0], body)
        if len(body) % 2 == 0 and body[-1:] in self._gap_values:
            body = body[:-1]
        text = body[::2]
        if not text or not self._part_delimiters.isdisjoint(text):
            problem = "a mark stands where a character should; put a backslash before a plain one"
            raise InputError(f"{problem} (near {self._shown(body)})", origin)
        try:
            return text, bytes(map(self._gap_values.__getitem__, body[1::2]))
        except KeyError:
            marks = self.marks
            wanted = f"{marks.hasbound!r}, {marks.nobound!r} or {marks.unkbound!r}"
            problem = f"partial annotation needs {wanted} between every two characters"
            raise InputError(f"{problem} (near {self._shown(body)})", origin) from None

    def _shown(self, masked: str) -> str:
        return repr(masked[:20].translate(self._unmasking))

    def _masked(self, line: str, origin: str) -> str:
        def mask(escape: re.Match[str]) -> str:
            if not escape[1]:
                raise InputError("the line ends in a backslash; write \\\\ for a plain one", origin)
            return self._masks.get(escape[1], escape[1])

        return _ESCAPE.sub(mask, line)

    def _tags(self, written: str) -> Tags:
        if not written:
            return ()
        if len(self._known_tags) > _MOST_CACHED:
            self._known_tags.clear()
        tags = self._known_tags[written] = tuple(
            tuple(tag.translate(self._unmasking) for tag in level.split(self.marks.elembound) if tag)
            for level in written.split(self.marks.tagbound)
        )
        return tags


def _fully_cut(surfaces: list[str], tags: list[Tags], origin: str) -> Annotation:
    lengths = list(map(len, surfaces))
    edges = list(accumulate(lengths, initial=0))
    gaps = _CUT.join([_JOIN * (length - 1) for length in lengths])
    return Annotation("".join(surfaces), gaps, tuple(map(Word, edges, edges[1:], tags)), origin)
