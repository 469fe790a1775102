"""Bytes to text. Every reader of text files starts here, so all treat BOM, CRLF and bad bytes alike."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import cast

from kywsd.errors import InputError, UsageError

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

READ_BYTES = 1 << 16
MAX_LINE_CHARACTERS = 20_000_000
"""For files that are read a whole line at a time. Raw text to tag has no such limit."""

COMPRESSIONS = {".xz": "lzma", ".gz": "gzip", ".bz2": "bz2"}
_KYTEA_ENCODINGS = {"euc": "euc_jp", "sjis": "cp932"}


def listed_paths(paths: Paths) -> list[PathLike]:
    if isinstance(paths, io.IOBase):
        raise TypeError("expected a file's path, or several, not an open file")
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def codec_name(encoding: str) -> str:
    """Python's name for an encoding that is named as Python or KyTea does."""
    name = _KYTEA_ENCODINGS.get(encoding.lower(), encoding)
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {encoding!r}; try utf8, sjis, euc or utf-16") from None
    return codecs.lookup(name).name


def refuse_surrogates(text: str, holder: str, origin: str = "") -> None:
    """JSON and Python can spell them, but no file can hold them."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{holder} holds a lone surrogate, which is no character", origin) from None


def without_surrogates(text: str) -> str:
    """For text that may hold a file's name, which need not be Unicode."""
    return text.encode(errors="replace").decode()


def opener_for(path: PathLike) -> Callable[[PathLike, str], io.BufferedIOBase]:
    """`open`, or that of the compression which the name ends in: .xz, .gz or .bz2."""
    module = import_module(COMPRESSIONS.get(os.path.splitext(path)[1], "io"))
    return cast(Callable[[PathLike, str], io.BufferedIOBase], module.open)


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedIOBase]:
    try:
        stream = opener_for(path)(path, "rb")
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
    with stream:
        yield stream


def read_available(stream: io.BufferedIOBase, name: str, size: int = READ_BYTES) -> bytes:
    """What the stream has now, so that a line sent down a pipe does not wait for more."""
    try:
        return stream.read1(size)
    except Exception as error:  # Each decompressor has exceptions of its own.
        raise InputError(f"cannot read {name}: {error}") from None


def read_text(stream: io.BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the text as it arrives, in pieces that may end inside a line.

    Every line ends in LF, the last too. A BOM that starts a line is dropped, since `cat` leaves them there.
    The lines before an undecodable one are yielded before the error is raised.
    """
    encoding = codec_name(encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held, at_line_start = 1, "", True
    while True:
        data = read_available(stream, name)
        state, failed = decoder.getstate(), False
        try:
            text = held + decoder.decode(data, final=not data)
        except UnicodeError as error:
            decoder.setstate((b"", state[1]))
            text, failed = held + _decodable_start(decoder, error), True
            text = text[: text.rfind("\n") + 1]
        # A CR may be the first half of a CRLF.
        text, held = (text[:-1], "\r") if data and text.endswith("\r") else (text, "")
        if not data and not failed and (text or not at_line_start):
            text += "\n"
        if text:
            ended = text[-1] == "\n"
            if "\ufeff" in text:
                text = (text.removeprefix("\ufeff") if at_line_start else text).replace("\n\ufeff", "\n")
            if text:
                yield text.replace("\r\n", "\n") if "\r" in text else text
                line, at_line_start = line + text.count("\n"), ended
        if data and not text:
            yield ""  # The caller may have something to do before the next read blocks.
        if failed:
            advice = "name the file's encoding with -encode (sjis, euc, utf-16, ...), or save it as UTF-8"
            if encoding != "utf-8":
                advice = "-encode applies to all of a command's files, so save them in one encoding"
            raise InputError(f"not valid {encoding}; {advice}", f"{name}:{line}")
        if not data:
            return


def _decodable_start(decoder: codecs.IncrementalDecoder, error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    try:
        return decoder.decode(error.object[: error.start])
    except UnicodeError:  # UTF-16 without a BOM.
        return ""


def split_lines(pieces: Iterator[str], name: str) -> Iterator[list[tuple[str, str]]]:
    """Regroup `read_text`'s pieces into the whole lines that have arrived, each as (`file:line`, text)."""
    number, partial, size = 1, list[str](), 0
    for piece in pieces:
        *lines, rest = piece.split("\n")
        if lines:
            lines[0], partial, size = "".join([*partial, lines[0]]), [], 0
            yield [(f"{name}:{number + index}", line) for index, line in enumerate(lines)]
            number += len(lines)
        partial.append(rest)
        size += len(rest)
        if size > MAX_LINE_CHARACTERS:
            raise InputError(f"line is over {MAX_LINE_CHARACTERS:,} characters long", f"{name}:{number}")


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """Yield (`file:line`, text) for each line of a file, blank ones too."""
    name = os.fspath(path)
    with open_bytes(path) as stream:
        for lines in split_lines(read_text(stream, name, encoding), name):
            yield from lines


def read_records(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """`read_lines` for a format in which lines that end in CR alone would pass for one long record."""
    lines = read_lines(path, encoding)
    for origin, line in lines:
        # A CR that is text is a word of its own, so a delimiter comes before it.
        if line.count("\r") > 1 or re.search(r"[^\s|?-]\r", line):
            raise InputError("the lines end in CR alone; save the file with LF or CRLF", origin)
        yield origin, line
        break
    yield from lines
