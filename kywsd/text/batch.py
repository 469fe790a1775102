"""Many lines as one string and a few columns, so that no step loops over characters or words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from kywsd.errors import InputError
from kywsd.text.annotation import CUT, MAX_LEVELS, Annotation, Tags, check_levels
from kywsd.text.arrays import Array, bounds_of, code_points, numbered
from kywsd.text.chunks import Chunked

BATCH_CHARACTERS = 120_000
"""Enough to repay reading the model's tables into the processor's cache, which each batch must do anew."""

# Once a block this large has been freed, glibc keeps freed memory instead of returning it to the system
# and faulting it in again for every batch, which costs a quarter of the time. The block is never touched.
np.empty(30 << 20, np.uint8)


class TaggedSpans(NamedTuple):
    """Spans of a batch's text, in order."""

    starts: Array
    ends: Array
    numbers: Array
    """The place of each span's tags in `distinct`."""
    distinct: list[Tags]


class Batch:
    """Raw, partly annotated or fully annotated lines."""

    def __init__(self, text: str) -> None:
        """`text` is lines that each end in LF."""
        self.text = text
        try:
            self.codes: Array = code_points(text)
        except UnicodeEncodeError as error:
            code = ord(text[error.start])
            raise InputError(
                f"the text holds a lone surrogate, U+{code:04X}, which is no character"
            ) from None
        self.gaps: Array | None = None
        """UNKNOWN, CUT or JOIN for the gap before each character. None for raw text."""
        self.tagged_spans: TaggedSpans | None = None
        """The words that came with tags, if any did."""

    @classmethod
    def of(cls, lines: Sequence[str | Annotation | Chunked]) -> Batch:
        texts = [line if isinstance(line, str) else line.text for line in lines]
        batch = cls("\n".join([*texts, ""]))
        is_annotated = [not isinstance(line, str) for line in lines]
        if not any(is_annotated):
            return batch
        annotated = [line for line in lines if not isinstance(line, str)]
        offsets = bounds_of(np.fromiter(map(len, texts), np.intp) + 1)[:-1][is_annotated]
        gaps = bytearray(len(batch.text))
        for line, offset in zip(annotated, offsets.tolist(), strict=True):
            gaps[offset : offset + len(line.gaps) + 1] = b"%c%b" % (CUT, line.gaps)
        batch.gaps = np.frombuffer(gaps, np.uint8)
        chunked = [line for line in annotated if isinstance(line, Chunked)]
        spans = _chunk_spans(chunked) if len(chunked) == len(lines) else word_spans(annotated, offsets)
        batch.tagged_spans = _with_tags(spans, annotated, offsets)
        return batch


def _chunk_spans(lines: list[Chunked]) -> TaggedSpans:
    numbers, chunks = numbered(chain.from_iterable(line.chunks for line in lines))
    lengths = np.array([len(chunk.text) for chunk in chunks], np.intp).take(numbers)
    ends = lengths.cumsum() + np.arange(len(lines)).repeat([len(line.chunks) for line in lines])
    return TaggedSpans(ends - lengths, ends, numbers, [chunk.tags for chunk in chunks])


def word_spans(lines: Sequence[Annotation | Chunked], offsets: Array) -> TaggedSpans:
    """`offsets` are where the lines start."""
    words = [(line.annotation if isinstance(line, Chunked) else line).words for line in lines]
    fields: list[Any] = list(chain.from_iterable(chain.from_iterable(words)))
    starts, ends = np.array([fields[::3], fields[1::3]], np.intp) + offsets.repeat(list(map(len, words)))
    try:
        numbers, distinct = numbered(fields[2::3])
    except TypeError:  # A program gave lists.
        numbers, distinct = numbered(tuple(map(tuple, tags)) for tags in fields[2::3])
    order = starts.argsort(kind="stable")
    return TaggedSpans(starts.take(order), ends.take(order), numbers.take(order), distinct)


def _with_tags(spans: TaggedSpans, lines: list[Annotation | Chunked], offsets: Array) -> TaggedSpans | None:
    distinct = [tags if any(tags) else () for tags in spans.distinct]
    levels = np.fromiter(map(len, distinct), np.intp).take(spans.numbers)
    for span in (levels > MAX_LEVELS).nonzero()[0]:
        check_levels(levels[span], lines[offsets.searchsorted(spans.starts[span], "right") - 1].origin)
    kept = levels.nonzero()[0]
    return (
        TaggedSpans(spans.starts[kept], spans.ends[kept], spans.numbers[kept], distinct)
        if len(kept)
        else None
    )
