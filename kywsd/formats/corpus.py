"""Annotated text and dictionaries, by the name of their format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kywsd.errors import InputError, UsageError
from kywsd.formats.conf_reader import parse_conf
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.kytea_readers import LineParser
from kywsd.formats.lines import PathLike, read_records
from kywsd.text.annotation import Annotation, Word
from kywsd.text.chunks import Chunked

LINE_FORMATS = ("tok", "full", "part", "conf", "prob", "tags")
CORPUS_FORMATS = (*LINE_FORMATS, "conllu", "kaf", "senseval", "jsonl")
_USUAL = Delimiters()
_DICTIONARY_COLUMNS = {
    "word": ("words", "surface", "term", "単語", "語", "表記", "表層形", "見出し", "見出し語", "用語"),
    "pos": ("part of speech", "tag", "品詞"),
    "sense": ("sense id", "meaning", "語義", "意味"),
}


def parse_lines(
    lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters = _USUAL
) -> Iterator[Annotation]:
    """From (`file:line`, text) to sentences, empty ones too. No line is read before it is needed."""
    return (line.annotation for line in parse_chunks(lines, format, delimiters))


def parse_chunks(lines: Iterable[tuple[str, str]], format: str, delimiters: Delimiters) -> Iterator[Chunked]:
    """As `parse_lines`, in the form that is quicker to tag."""
    if format not in LINE_FORMATS:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(LINE_FORMATS)}")
    if format in ("conf", "prob"):
        return parse_conf(lines, delimiters)
    parser = LineParser(delimiters)
    parse = {"tok": parser.tok, "part": parser.part}.get(format, parser.full)
    return (parse(line, origin) for origin, line in lines)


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
    lines = _tidy_lines(path, encoding, escape_length=2 if format == "tok" else 1)
    return (sentence for sentence in parse_lines(lines, format, delimiters) if sentence.text)


def read_dictionary(
    path: PathLike, encoding: str = "utf-8", delimiters: Delimiters = _USUAL
) -> Iterator[Annotation]:
    """One word a line: in full syntax, or in the columns of a .tsv or .csv. Each annotation has one word."""
    from kywsd.formats.tables import is_table, read_table, unfenced

    if is_table(path):
        for origin, row in read_table(path, _DICTIONARY_COLUMNS, encoding):
            yield _tabled_entry(row["word"], row["pos"], row["sense"], origin)
        return
    for entry in unfenced(read_corpus(path, "full", encoding, delimiters), _untagged_text):
        tags = (tag for level in entry.words[0].tags for tag in level)
        if entry.text != "\r" and "\r" in "".join((entry.text, *tags)):
            raise InputError("a line ends in CR alone; save the file with LF or CRLF", entry.origin)
        if len(entry.text) > 1 and "\t" in entry.text:
            raise InputError("a word holds a tab; if this is a table, name the file .tsv", entry.origin)
        if len(entry.words) > 1:
            advice = f"put a backslash before a {delimiters.wordbound!r} inside a word or tag"
            raise InputError(f"a dictionary has one word a line; {advice}", entry.origin)
        yield entry


def _untagged_text(entry: Annotation) -> str:
    return "" if entry.words[0].tags else entry.text


def _tabled_entry(word: str, pos: str, sense: str, origin: str) -> Annotation:
    if not word or "\n" in word + pos + sense:
        raise InputError("each row needs a word, and no line break in its word or tags", origin)
    tags = [(tag,) if tag else () for tag in (pos, sense)]
    while tags and not tags[-1]:
        tags.pop()
    return Annotation.of_words(word, [Word(0, len(word), tuple(tags))], origin)


def _tidy_lines(path: PathLike, encoding: str, escape_length: int) -> Iterator[tuple[str, str]]:
    """Without the spaces and tabs that editors leave at the end, unless one is escaped."""
    for origin, line in read_records(path, encoding):
        trimmed = line.rstrip(" \t")
        is_escape = (len(trimmed) - len(trimmed.rstrip("\\"))) % 2 or (
            escape_length > 1 and trimmed[-1:] == "\\"
        )
        yield origin, line[: len(trimmed) + escape_length] if is_escape else trimmed
