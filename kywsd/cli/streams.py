"""The INPUT and OUTPUT of a command that filters text."""

from __future__ import annotations

import codecs
import io
import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import cast

from kywsd.errors import KywsdError
from kywsd.formats.lines import codec_name, open_bytes, opener_for

Send = Callable[[bytes | memoryview], object]

_TYPED_CHARACTERS, _REFILL_SECONDS = 2000, 0.002
"""After a longer piece, a pipe gets this long to fill again, since small batches are slow."""


@contextmanager
def open_input(path: str | None) -> Iterator[tuple[io.BufferedIOBase, str]]:
    """The stream and its name for messages. None and "-" are standard input."""
    if path is None or path == "-":
        with suppress(OSError, AttributeError):  # Not every stream, or system, can.
            os.set_blocking(sys.stdin.fileno(), True)  # Or a pause would pass for the end.
        yield cast(io.BufferedIOBase, sys.stdin.buffer), "<stdin>"
    else:
        with open_bytes(path) as stream:
            yield stream, path


def with_pauses(pieces: Iterator[str], stream: io.BufferedIOBase, size: int) -> Iterator[str]:
    """Pieces of `size`. Whenever reading more might have to wait: what there is, then an empty piece.

    If `pieces` fails, those before the failure are yielded first.
    """
    held = ""
    try:
        for piece in pieces:
            held += piece
            while len(held) >= size:
                full, held = held[:size], held[size:]
                yield full
            if not _is_ready(stream, _REFILL_SECONDS if len(piece) > _TYPED_CHARACTERS else 0):
                rest, held = held, ""
                yield from (rest, "")
    except Exception:
        yield held
        raise
    yield held


def _is_ready(stream: io.BufferedIOBase, seconds: float) -> bool:
    try:
        return stream.seekable() or bool(select.select([stream], [], [], seconds)[0])
    except (OSError, ValueError):  # Windows cannot tell for a pipe.
        return False


@contextmanager
def open_output(path: str | None, encoding: str = "utf-8", errors: str = "strict") -> Iterator[Send]:
    """A function that takes UTF-8, writes it in `encoding`, and flushes. None and "-" are standard output."""
    encoding = codec_name(encoding)
    decoder, encoder = codecs.getincrementaldecoder("utf-8")(), codecs.getincrementalencoder(encoding)(errors)
    with (
        nullcontext(sys.stdout.buffer)
        if path is None or path == "-"
        else opener_for(path)(path, "wb") as stream
    ):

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
