"""Many lines as one string and a few columns, so that no step loops over characters or words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kywsd.errors import InputError
from kywsd.text.annotation import CUT, Annotation, Tags, check_levels
from kywsd.text.arrays import Array

BATCH_CHARACTERS = 32_000
"""Large enough that a table's rows are used many times while they are in the processor's cache."""

# Once a block this large has been freed, glibc keeps freed memory instead of returning it to the system
# and faulting it in again for every batch, which costs a quarter of the time. The block is never touched.
np.empty(30 << 20, np.uint8)

_NO_WORDS = np.zeros(0, np.intp)


class Batch:
    """Raw, partly annotated or fully annotated lines."""

    def __init__(self, text: str) -> None:
        """`text` is lines that each end in LF."""
        self.text = text
        try:
            self.codes: Array = np.frombuffer(text.encode("utf-32-le"), "<u4")
        except UnicodeEncodeError as error:
            code = ord(text[error.start])
            raise InputError(
                f"the text holds a lone surrogate, U+{code:04X}, which is no character"
            ) from None
        self.gaps: Array | None = None
        """UNKNOWN, CUT or JOIN for the gap before each character. None for raw text."""
        self.word_starts, self.word_ends = _NO_WORDS, _NO_WORDS
        """The spans of the words that came with tags."""
        self.word_tags: list[Tags] = []

    @classmethod
    def of(cls, lines: Sequence[str | Annotation]) -> Batch:
        batch = cls("\n".join([*(line if isinstance(line, str) else line.text for line in lines), ""]))
        if all(isinstance(line, str) for line in lines):
            return batch
        gaps, spans, offset = bytearray(len(batch.text)), [], 0
        for line in lines:
            if isinstance(line, str):
                offset += len(line) + 1
                continue
            gaps[offset : offset + len(line.gaps) + 1] = bytes([CUT]) + line.gaps
            for start, end, tags in line.words:
                if any(tags):
                    check_levels(len(tags), line.origin)
                    spans += [offset + start, offset + end]
                    batch.word_tags.append(tags)
            offset += len(line.text) + 1
        batch.gaps = np.frombuffer(gaps, np.uint8)
        batch.word_starts, batch.word_ends = np.array(spans, np.intp).reshape(-1, 2).T
        return batch
