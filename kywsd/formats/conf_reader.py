"""KyTea's conf format: a full line, confidences for the gaps and for any number of levels, an empty line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kywsd.errors import InputError
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.kytea_readers import LineParser
from kywsd.text.annotation import CUT, JOIN, UNKNOWN
from kywsd.text.chunks import Chunk, Chunked

_USUAL_BLOCK_LINES = 5


def parse_conf(lines: Iterable[tuple[str, str]], delimiters: Delimiters, strays: str) -> Iterator[Chunked]:
    """An empty sentence is a block of empty lines. Only a sentence with words shows how long a block is."""
    parser, rest = LineParser(delimiters, strays), iter(lines)
    block_lines, empty_lines, origin = 0, 0, ""
    for origin, line in rest:
        sentence = parser.full(line, origin)
        if not sentence.text:
            empty_lines += 1
            if empty_lines == block_lines:
                empty_lines = 0
                yield sentence
            continue
        gap_origin, gap_line = next(rest, (origin, ""))
        gaps = _numbers(gap_line, len(sentence.gaps), "gap", delimiters, gap_origin)
        levels = []
        for level_origin, level_line in rest:
            if not level_line.strip():
                break
            levels.append(_numbers(level_line, len(sentence.chunks), "word", delimiters, level_origin))
        block_lines = len(levels) + 3
        yield from [Chunked("", b"", [], origin)] * (empty_lines // block_lines)
        empty_lines = 0
        yield _with_confidences(sentence, gaps, levels)
    if empty_lines and not block_lines:
        yield from [Chunked("", b"", [], origin)] * max(1, empty_lines // _USUAL_BLOCK_LINES)


def _numbers(line: str, count: int, unit: str, delimiters: Delimiters, origin: str) -> list[float]:
    """Of a word's several confidences, the first."""
    fields = line.replace(delimiters.wordbound or " ", " ").split()
    if (bound := delimiters.elembound or "&") in line:
        fields = [field.partition(bound)[0] for field in fields]
    try:
        numbers = list(map(float, fields))
    except ValueError:
        raise InputError(
            f"expected a number for each {unit}, or an empty line to end the sentence", origin
        ) from None
    if len(numbers) != count:
        raise InputError(
            f"expected {count} confidences, one for each {unit}, but found {len(numbers)}", origin
        )
    return numbers


def _with_confidences(sentence: Chunked, values: list[float], levels: list[list[float]]) -> Chunked:
    """Cuts are the full line's, unless the numbers have signs. A confidence of 0 is no annotation."""
    gaps, chunks, is_signed = sentence.gaps, sentence.chunks, min(values, default=0) < 0
    if is_signed or not all(values):
        gaps = bytes(
            UNKNOWN if value == 0 else gap if not is_signed else CUT if value > 0 else JOIN
            for gap, value in zip(gaps, values, strict=True)
        )
    for level, confidences in enumerate(levels):
        if not min(confidences) > 0:
            pairs = zip(chunks, confidences, strict=True)
            chunks = [_without_level(chunk, level) if value <= 0 else chunk for chunk, value in pairs]
    if is_signed:
        chunks = list(_still_words(chunks, sentence.gaps, gaps))
    return Chunked(sentence.text, gaps, chunks, sentence.origin)


def _without_level(chunk: Chunk, level: int) -> Chunk:
    return Chunk(
        chunk.text, chunk.gaps, tuple(() if n == level else tags for n, tags in enumerate(chunk.tags))
    )


def _still_words(chunks: list[Chunk], written: bytes, signed: bytes) -> Iterator[Chunk]:
    """A chunk is no word if the signs cut it otherwise."""
    start = 0
    for chunk in chunks:
        around = slice(max(start - 1, 0), start + len(chunk.text))
        is_word = signed[around] == written[around] or UNKNOWN in signed[around]
        yield chunk if is_word else Chunk(chunk.text, chunk.gaps, is_word=False)
        start += len(chunk.text)
