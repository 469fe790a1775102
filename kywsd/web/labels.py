"""The answers given on the page, kept as span JSON Lines that survive a crash at any moment."""

from __future__ import annotations

import json
import os
import threading
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kywsd.errors import InputError, KywsdError, UsageError
from kywsd.formats.json_rows import parse_row, read_rows
from kywsd.formats.jsonl_reader import annotation_of
from kywsd.formats.lines import COMPRESSIONS, PathLike
from kywsd.storage.atomic import check_writable, remove_drafts, replacing, sync_folder
from kywsd.text.annotation import CUT, JOIN, Annotation
from kywsd.text.arrays import Array


class _Label(NamedTuple):
    row: dict[str, Any]
    line: Annotation

    @property
    def is_answered(self) -> bool:
        """The file may also hold questions from `kywsd active` that nobody has filled in."""
        words = self.line.words
        return any(any(word.tags) for word in words) if words else any(self.line.gaps)


class LabelFile:
    def __init__(self, path: PathLike) -> None:
        self.path, self._lock = Path(path), threading.Lock()
        if self.path.suffix in COMPRESSIONS or (self.path.exists() and not self.path.is_file()):
            raise UsageError(f"cannot append labels to {self.path}; name a plain .jsonl file")
        check_writable(path)
        remove_drafts(path)
        self.torn: Path | None = None
        """Where an unfinished last line, which was never acknowledged, has been set aside."""
        self._labels = self._read()

    def annotations(self) -> list[Annotation]:
        return [label.line for label in self._labels if label.is_answered]

    def add(self, row: dict[str, Any]) -> None:
        """Returns once the row is on disk. It replaces the earlier answers that it contradicts."""
        new = _Label(row, annotation_of(row, ""))
        if not new.is_answered:
            raise InputError('a label needs "sense" or "pos" for a span, or "cut" for a gap')
        with self._lock:
            if not any(_clashes(old.line, new.line) for old in self._labels):
                self._append(_encoded(row))
                self._labels = [*self._labels, new]
                return
            # Read afresh, so that rows which another program has added are kept.
            labels = [*(old for old in self._read() if not _clashes(old.line, new.line)), new]
            with replacing(self.path) as file:
                file.writelines(_encoded(label.row) for label in labels)
            self._labels = labels

    def _append(self, data: bytes) -> None:
        try:
            with open(self.path, "a+b", buffering=0) as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(max(size - 1, 0))
                data = data if file.read(1) in (b"", b"\n") else b"\n" + data
                try:
                    while data:
                        data = data[file.write(data) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(size)
                    raise
            if not size:
                sync_folder(self.path)
        except OSError as error:
            raise KywsdError(f"the label was not saved to {self.path}: {error.strerror}") from None

    def _read(self) -> list[_Label]:
        if not self.path.exists():
            return []
        data, labels = self.path.read_bytes(), []
        start = data.rfind(b"\n") + 1
        try:
            for origin, row in read_rows(self.path):
                labels.append(_Label(row, annotation_of(row, origin)))
        except InputError:
            earlier = sum(bool(line.strip()) for line in data[:start].split(b"\n"))
            if len(labels) < earlier or not _is_torn(data[start:]):
                raise
            self.torn = self.path.with_name(self.path.name + ".torn")
            with open(self.torn, "ab") as aside:
                aside.write(data[start:] + b"\n")
            os.truncate(self.path, start)
        return labels


def corrected(text: str, labels: list[Annotation]) -> Annotation:
    """A line with all its labels. Where rows from elsewhere disagree, the last wins."""
    kept: list[Annotation] = []
    for label in labels:
        if label.text == text:
            kept = [*(old for old in kept if not _clashes(old, label)), label]
    gaps = np.max([np.zeros(len(text[1:]), np.uint8), *map(_gaps, kept)], axis=0).tobytes()
    return Annotation(text, gaps, tuple(sorted(word for label in kept for word in label.words)))


def _clashes(old: Annotation, new: Annotation) -> bool:
    if old.text != new.text:
        return False
    if not old.words and not new.words and old.gaps == new.gaps:
        return True
    same_word = not {word[:2] for word in old.words}.isdisjoint(word[:2] for word in new.words)
    return same_word or bool((_gaps(old) | _gaps(new) == CUT | JOIN).any())


def _gaps(line: Annotation) -> Array:
    return np.frombuffer(line.gaps, np.uint8)


def _is_torn(last_line: bytes) -> bool:
    """Some file systems leave zeros where a write was cut short."""
    try:
        parse_row(last_line, "")
    except InputError:
        return last_line.startswith((b"{", b"\0"))
    return False


def _encoded(row: dict[str, Any]) -> bytes:
    return (json.dumps(row, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
