"""Tags text of any size in bounded memory, a batch at a time, with the same result however it is split."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import TypeVar

import numpy as np

from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.model import Model
from kywsd.errors import InputError
from kywsd.text.annotation import Annotation
from kywsd.text.batch import BATCH_CHARACTERS, Batch
from kywsd.text.chunks import Chunked
from kywsd.text.tagged import Tagged

Line = TypeVar("Line", bound=str | Annotation | Chunked)
Job = Callable[[], Tagged]

MAX_UNCUT_CHARACTERS = 2_000_000
"""The longest stretch of a line in which the model finds no cut."""
_MARGIN = 1024
"""In grapheme clusters. Further than any feature or listed word reaches, even through another word."""
_LARGEST_BATCH = 1.3
"""As a multiple of the usual size."""
LONG_TEXT = 256_000
"""A longer string is tagged in windows, even when it is given whole."""


def batch_size(options: Options) -> int:
    return int(BATCH_CHARACTERS * options.batch_share)


def in_batches(lines: Iterable[Line], size: int = BATCH_CHARACTERS) -> Iterator[list[Line]]:
    """If `lines` fails, those before the failure are yielded first."""
    batch: list[Line] = []
    characters = 0
    try:
        for line in lines:
            characters += len(line if isinstance(line, str) else line.text) + 1
            batch.append(line)
            if characters >= size:
                full, batch, characters = batch, [], 0
                yield full
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def tag_text(model: Model, pieces: Iterable[str], options: Options, name: str = "") -> Iterator[Tagged]:
    """Tag text that arrives in pieces, the last ending in LF. Each line is answered as it comes."""
    return (job() for job in tagging_jobs(model, pieces, options, name) if job is not None)


def tagging_jobs(
    model: Model, pieces: Iterable[str], options: Options, name: str = ""
) -> Iterator[Job | None]:
    """As `tag_text`, as jobs that may run in any order. An empty piece gives None.

    A long line is tagged in windows that overlap by a margin, and only each window's middle is kept.
    """

    def analyse(text: str, _: int) -> Analysis:
        return Analysis(model, Batch(text), options)

    window, line = _Window(analyse, options), 1
    for piece in pieces:
        if not piece:
            yield None
        for part in window.parts(piece):
            yield from window.feed(part)
            line += part.count("\n")
            if len(window.text) > MAX_UNCUT_CHARACTERS + 4 * _MARGIN and not (yield from window.advance()):
                origin = f"{name}:{line}" if name else ""
                raise InputError(f"found no end to a word within {MAX_UNCUT_CHARACTERS:,} characters", origin)


def tag_batch(model: Model, lines: Sequence[Annotation | Chunked], options: Options) -> Iterator[Tagged]:
    """One of `in_batches`, so only its last line can be long."""
    *earlier, last = lines
    if whole := earlier if len(last.text) > LONG_TEXT else lines:
        yield Analysis(model, Batch.of(whole), options).tagged()
    if whole is lines:
        return

    def analyse(text: str, offset: int) -> Analysis:
        return Analysis(model, Batch.of([last.excerpt(offset, offset + len(text) - 1)]), options)

    window = _Window(analyse, options)
    for part in window.parts(last.text + "\n"):
        yield from (job() for job in window.feed(part))


class _Window:
    """The unfinished line: some context that has been answered, then text that has not."""

    def __init__(self, analyse: Callable[[str, int], Analysis], options: Options) -> None:
        """`analyse` takes some text that ends in LF, and where in its line it starts."""
        self.analyse, self.text = analyse, ""
        self.answered = self.line_offset = 0
        self.size = self.next_try = batch_size(options)

    def parts(self, text: str) -> Iterator[str]:
        """To feed one by one. With the text that is held, they make even batches that are not too large."""
        start = 0
        while start < len(text):
            total = len(self.text) + len(text) - start
            batch = ceil(total / ceil(total / (_LARGEST_BATCH * self.size)))
            step = max(batch - len(self.text), self.size // 4)
            yield text[start : start + step]
            start += step

    def feed(self, piece: str) -> Iterator[Job]:
        end = piece.rfind("\n") + 1
        if end:
            yield partial(self._finish, self.text + piece[:end], self.answered, self.line_offset)
            self.text, self.answered, self.line_offset, self.next_try = "", 0, 0, self.size
        self.text += piece[end:]
        if len(self.text) >= self.next_try:
            yield from self.advance()

    def advance(self) -> Generator[Job, None, bool]:
        """Answer all that more text cannot change. Says whether there was any."""
        analysis = self.analyse(self.text + "\n", self.line_offset - self.answered)
        tagged, offsets = analysis.tagged(), analysis.encoded.offsets
        # A desinence stays with its stem, as a window must start where a whole word does.
        word_starts = tagged.starts[tagged.words >= 0]

        def before(offset: int, positions: int) -> int:
            return max(0, int(offsets[max(0, int(offsets.searchsorted(offset)) - positions)]))

        def word_start(offset: int) -> int:
            return int(word_starts[word_starts.searchsorted(offset, "right") - 1])

        end = word_start(before(len(self.text), _MARGIN))
        has_progress = end > self.answered
        if has_progress:
            yield partial(between, tagged, self.answered, end, self.line_offset)
            context = word_start(before(end, _MARGIN))
            context = context if context >= before(end, 2 * _MARGIN) else before(end, _MARGIN)
            self.line_offset += end - self.answered
            self.text, self.answered = self.text[context:], end - context
        # Doubling keeps the time linear when a word is longer than the window.
        self.next_try = max(self.size, 2 * len(self.text))
        return has_progress

    def _finish(self, text: str, answered: int, line_offset: int) -> Tagged:
        tagged = self.analyse(text, line_offset - answered).tagged()
        return between(tagged, answered, len(text), line_offset) if answered else tagged


def between(tagged: Tagged, start: int, end: int, line_offset: int) -> Tagged:
    tokens = np.arange(tagged.ends.searchsorted(start, "right"), tagged.starts.searchsorted(end))
    part = replace(tagged.take(tokens), line_offset=line_offset)
    # Nothing is lost or repeated even if a chain of overlapping listed words shifts the cuts in the context.
    part.starts[0] = start
    return part
