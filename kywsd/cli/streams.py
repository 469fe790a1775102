"""The INPUT and OUTPUT of a command that filters text."""

from __future__ import annotations

import codecs
import io
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import cast

from kywsd.errors import KywsdError
from kywsd.formats.lines import codec_name, open_bytes

Send = Callable[[bytes | memoryview], object]


@contextmanager
def open_input(path: str | None) -> Iterator[tuple[io.BufferedIOBase, str]]:
    """The stream and its name for messages. None and "-" are standard input."""
    if path is None or path == "-":
        yield cast(io.BufferedIOBase, sys.stdin.buffer), "<stdin>"
    else:
        with open_bytes(path) as stream:
            yield stream, path


def with_pauses(pieces: Iterator[str], stream: io.BufferedIOBase) -> Iterator[str]:
    """Adds an empty piece whenever reading the next one might have to wait."""
    for piece in pieces:
        yield piece
        try:
            is_ready = stream.seekable() or bool(select.select([stream], [], [], 0)[0])
        except (OSError, ValueError):  # Windows cannot tell for a pipe.
            is_ready = False
        if not is_ready:
            yield ""


@contextmanager
def open_output(path: str | None, encoding: str = "utf-8") -> Iterator[Send]:
    """A function that takes UTF-8, writes it in `encoding`, and flushes. None and "-" are standard output."""
    encoding = codec_name(encoding)
    decoder, encoder = codecs.getincrementaldecoder("utf-8")(), codecs.getincrementalencoder(encoding)()
    with nullcontext(sys.stdout.buffer) if path is None or path == "-" else open(path, "wb") as stream:

        def send(data: bytes | memoryview) -> None:
            try:
                stream.write(data if encoding == "utf-8" else encoder.encode(decoder.decode(bytes(data))))
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise KywsdError(
                    f"{encoding} cannot write {character!r}; -out jsonl is always UTF-8"
                ) from None
            stream.flush()

        yield send
