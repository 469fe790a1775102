"""KyTea's conf format: a full line, confidences for the gaps and for any number of levels, an empty line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kywsd.errors import InputError
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.kytea_readers import LineParser
from kywsd.text.annotation import CUT, JOIN, UNKNOWN, Annotation, Word

_USUAL_BLOCK_LINES = 5


def parse_conf(lines: Iterable[tuple[str, str]], delimiters: Delimiters) -> Iterator[Annotation]:
    """An empty sentence is a block of empty lines. Only a sentence with words shows how long a block is."""
    parser, rest = LineParser(delimiters), iter(lines)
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
            levels.append(_numbers(level_line, len(sentence.words), "word", delimiters, level_origin))
        block_lines = len(levels) + 3
        yield from [Annotation("", b"", (), origin)] * (empty_lines // block_lines)
        empty_lines = 0
        yield _with_confidences(sentence, gaps, levels)
    if empty_lines and not block_lines:
        yield from [Annotation("", b"", (), origin)] * max(1, empty_lines // _USUAL_BLOCK_LINES)


def _numbers(line: str, count: int, unit: str, delimiters: Delimiters, origin: str) -> list[float]:
    """Of a word's several confidences, the first."""
    fields = line.replace(delimiters.wordbound or " ", " ").split()
    try:
        numbers = [float(field.partition(delimiters.elembound or "&")[0]) for field in fields]
    except ValueError:
        raise InputError(
            f"expected a number for each {unit}, or an empty line to end the sentence", origin
        ) from None
    if len(numbers) != count:
        raise InputError(
            f"expected {count} confidences, one for each {unit}, but found {len(numbers)}", origin
        )
    return numbers


def _with_confidences(sentence: Annotation, values: list[float], levels: list[list[float]]) -> Annotation:
    """Cuts are the full line's, unless the numbers have signs. A confidence of 0 is no annotation."""
    is_signed = min(values, default=0) < 0
    gaps = bytes(
        UNKNOWN if value == 0 else gap if not is_signed else CUT if value > 0 else JOIN
        for gap, value in zip(sentence.gaps, values, strict=True)
    )
    words = []
    for number, (start, end, tags) in enumerate(sentence.words):
        kept = tuple(() if n < len(levels) and levels[n][number] <= 0 else tag for n, tag in enumerate(tags))
        around = slice(max(start - 1, 0), end)
        if not is_signed or gaps[around] == sentence.gaps[around] or UNKNOWN in gaps[around]:
            words.append(Word(start, end, kept))
    return sentence._replace(gaps=gaps, words=tuple(words))
