"""Annotated text, by the name of its format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kywsd.errors import InputError, UsageError
from kywsd.formats.conf_reader import parse_conf
from kywsd.formats.delimiters import OTHER_SPACES, Delimiters
from kywsd.formats.kytea_readers import LineParser
from kywsd.formats.lines import PathLike, read_records
from kywsd.formats.tidying import tidied, warning_of_spaces
from kywsd.text.annotation import Annotation
from kywsd.text.chunks import Chunked

LINE_FORMATS = ("tok", "full", "part", "conf", "prob", "tags")
CORPUS_FORMATS = (*LINE_FORMATS, "conllu", "kaf", "senseval", "jsonl")
_BLOCK_FORMATS = "conf", "prob"
_USUAL = Delimiters()


def parse_lines(
    lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters = _USUAL
) -> Iterator[Annotation]:
    """From (`file:line`, text) to sentences, empty ones too. No line is read before it is needed."""
    return (line.annotation for line in parse_chunks(lines, format, delimiters))


def parse_chunks(
    lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters, strays: str = ""
) -> Iterator[Chunked]:
    """As `parse_lines`, in the form that is quicker to tag. `strays` are dropped from the ends of tags."""
    if format not in LINE_FORMATS:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(LINE_FORMATS)}")
    if long_marks := [mark for mark in delimiters.used_in(format) if len(mark) > 1]:
        lines = _refusing(long_marks, lines)
    if format in _BLOCK_FORMATS:
        return parse_conf(lines, delimiters, strays)
    parser = LineParser(delimiters, strays)
    parse = {"tok": parser.tok, "part": parser.part}.get(format, parser.full)
    return (parse(line, origin) for origin, line in lines)


def _refusing(marks: list[str], lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for origin, line in lines:
        if mark := next((mark for mark in marks if mark in line), None):
            raise InputError(f"a delimiter of several characters, as {mark!r} is, cannot be read", origin)
        yield origin, line


def read_corpus(
    path: PathLike, format: str, encoding: str = "utf-8", delimiters: Delimiters = _USUAL
) -> Iterator[Annotation]:
    """A file's sentences, but for the empty ones. The readers that tagging seldom needs are imported late."""
    if format == "conllu":
        from kywsd.formats.conllu import read_conllu

        return read_conllu(path, encoding)
    if format == "kaf":
        from kywsd.formats.kaf import read_kaf

        return read_kaf(path, encoding)
    if format == "senseval":
        from kywsd.formats.senseval import read_senseval

        return read_senseval(path, encoding=encoding)
    if format == "jsonl":
        from kywsd.formats.jsonl_reader import read_jsonl

        return (sentence for sentence in read_jsonl(path, encoding) if sentence.text)
    if format not in LINE_FORMATS:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(CORPUS_FORMATS)}")
    return warning_of_spaces(read_line_format(path, format, encoding, delimiters))


def read_line_format(
    path: PathLike, format: str, encoding: str, delimiters: Delimiters
) -> Iterator[Annotation]:
    lines = read_records(path, encoding)
    if format not in _BLOCK_FORMATS:
        lines = tidied(lines, format, delimiters)
    return (line.annotation for line in parse_chunks(lines, format, delimiters, OTHER_SPACES) if line.text)
