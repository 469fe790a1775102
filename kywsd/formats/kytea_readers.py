"""One line of KyTea's tok, full and part formats."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from kywsd.errors import InputError
from kywsd.formats.delimiters import OTHER_SPACES, Delimiters
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Tags
from kywsd.text.chunks import Chunk, Chunked

Parsed = TypeVar("Parsed")

_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_FIRST_MASK = 0xD800
"""Escaped delimiters hide as surrogates, which no text holds, while a line is split."""
_NEVER = "\udfff"
_MOST_CACHED, _LONGEST_CACHED = 100_000, 100
_CUT, _JOIN = bytes([CUT]), bytes([JOIN])


class _Cache(dict[str, Parsed]):
    """Most words of a text have come before, and looking those up runs no Python."""

    def __init__(self, parse: Callable[[str], Parsed]) -> None:
        self.parse = parse

    def __missing__(self, written: str) -> Parsed:
        parsed = self.parse(written)
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(written) <= _LONGEST_CACHED:
            self[written] = parsed
        return parsed


class LineParser:
    def __init__(self, delimiters: Delimiters, strays: str = "") -> None:
        """`strays` are dropped from the ends of a tag."""
        self._strays = strays
        # As in KyTea, a delimiter of several characters, or of none, never matches.
        self.marks = marks = Delimiters(*(mark if len(mark) == 1 else _NEVER for mark in delimiters))
        self._masks = {mark: chr(_FIRST_MASK + number) for number, mark in enumerate((*marks, *OTHER_SPACES))}
        self._unmasking = {ord(mask): mark for mark, mask in self._masks.items()}
        self._gap_values = {marks.unkbound: UNKNOWN, marks.skipbound: UNKNOWN, marks.nobound: JOIN}
        self._part_delimiters = frozenset(marks[1:])
        self._repeated_unkbound = re.compile(f"{re.escape(marks.unkbound)}{{2,}}")
        bounds = re.escape(marks.tagbound + marks.elembound)
        self._space_in_tag = re.compile(rf"[^\s{bounds}](?![{bounds}])([{OTHER_SPACES}])\s*[^\s{bounds}]")
        unknown, joined = re.escape(marks.unkbound), re.escape(marks.nobound)
        self._text_in_tag = re.compile(rf"{unknown}([ぁ-ん]$|[ぁ-ヶ一-龠][{unknown}{joined}])")
        self._tok_chunks, self._full_chunks = _Cache(self._word), _Cache(self._full_chunk)
        self._part_chunks, self._levels = _Cache(self._part_chunk), _Cache(self._level)

    def tok(self, line: str, origin: str) -> Chunked:
        """A backslash is plain, as in KyTea, except before two word delimiters, which then stand for one."""
        bound = self.marks.wordbound
        tokens = line.replace("\\" + 2 * bound, self._masks[bound]).split(bound)
        return _joined(filter(None, tokens), self._tok_chunks, origin)

    def full(self, line: str, origin: str) -> Chunked:
        tokens = self._masked(line, origin).split(self.marks.wordbound)
        return _joined(filter(None, tokens), self._full_chunks, origin)

    def part(self, line: str, origin: str) -> Chunked:
        """Its words are the chunks that have tags, or no unknown gap inside."""
        marks = self.marks
        line = self._masked(line, origin).strip(marks.unkbound)
        chunks = line.removesuffix(marks.hasbound).split(marks.hasbound) if line else []
        return _joined(chunks, self._part_chunks, origin)

    def _word(self, surface: str, tags: Tags = ()) -> Chunk:
        return Chunk(self._unmasked(surface), _JOIN * (len(surface) - 1), tags)

    def _full_chunk(self, written: str) -> Chunk:
        marks = self.marks
        surface, _, tags = written.partition(marks.tagbound)
        if not surface:
            advice = f"write \\{marks.tagbound} for a plain {marks.tagbound}"
            raise InputError(f"a tag has no word before it; {advice}")
        if marks.elembound in surface:
            raise InputError(f"write \\{marks.elembound} for a {marks.elembound} in a word")
        return self._word(surface, self._tags(tags, surface))

    def _part_chunk(self, written: str) -> Chunk:
        marks = self.marks
        body, _, tags = written.partition(marks.tagbound)
        if marks.unkbound * 2 in body:
            body = self._repeated_unkbound.sub(lambda run: run[0][0], body)
        if len(body) % 2 == 0 and body[-1:] in self._gap_values:
            body = body[:-1]
        text = body[::2]
        if not text or not self._part_delimiters.isdisjoint(text):
            problem = "a mark stands where a character should; put a backslash before a plain one"
            raise InputError(f"{problem} (near {self._unmasked(body[:20])!r})")
        try:
            gaps = bytes(map(self._gap_values.__getitem__, body[1::2]))
        except KeyError:
            wanted = f"{marks.hasbound!r}, {marks.nobound!r} or {marks.unkbound!r}"
            problem = f"partial annotation needs {wanted} between every two characters"
            raise InputError(f"{problem} (near {self._unmasked(body[:20])!r})") from None
        if self._text_in_tag.search(tags):
            problem = f"the text seems to run on in the tag {self._unmasked(tags[:40])!r}"
            raise InputError(f"{problem}; end it with {marks.hasbound!r}")
        is_word = bool(tags) or UNKNOWN not in gaps
        return Chunk(self._unmasked(text), gaps, self._tags(tags, text), is_word)

    def _tags(self, written: str, surface: str) -> Tags:
        bound, space = self.marks.tagbound, self._space_in_tag.search(written)
        # Two words that run together have as many tags each. A name's space is in its reading too.
        if space and space[1] not in surface and 2 * written.count(bound, space.end()) > written.count(bound):
            advice = "use the delimiter between words, or put a backslash before a space in a tag"
            raise InputError(f"two words seem to have {space[1]!r} between them; {advice}")
        return tuple(map(self._levels.__getitem__, written.split(bound))) if written else ()

    def _level(self, written: str) -> tuple[str, ...]:
        tags = filter(None, written.split(self.marks.elembound))
        return tuple(self._unmasked(tag.strip(self._strays) or tag) for tag in tags)

    def _masked(self, line: str, origin: str) -> str:
        if "\\" not in line:
            return line
        # Every other piece is what follows a backslash.
        pieces = _ESCAPE.split(line)
        if not pieces[-2]:
            raise InputError("the line ends in a backslash; write \\\\ for a plain one", origin)
        pieces[1::2] = map(self._masks.get, pieces[1::2], pieces[1::2])
        return "".join(pieces)

    def _unmasked(self, text: str) -> str:
        """No mask is printable, and testing that is quicker than translating."""
        return text if text.isprintable() else text.translate(self._unmasking)


def _joined(written: Iterable[str], cache: _Cache[Chunk], origin: str) -> Chunked:
    try:
        chunks = list(map(cache.__getitem__, written))
    except InputError as error:
        raise InputError(str(error), origin) from None
    text, gaps = "".join([chunk.text for chunk in chunks]), _CUT.join([chunk.gaps for chunk in chunks])
    return Chunked(text, gaps, chunks, origin)
