"""Replaces a file so that a reader, or a crash at any moment, finds all of the old or all of the new."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kywsd.errors import KywsdError
from kywsd.formats.lines import PathLike


def check_writable(path: PathLike) -> None:
    """Fail before a long job rather than after it."""
    target = Path(path).resolve()
    if target.is_dir():
        raise KywsdError(f"cannot write {os.fspath(path)}: it is a folder")
    if not target.parent.is_dir():
        raise KywsdError(f"cannot write {os.fspath(path)}: there is no folder {target.parent}")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise KywsdError(f"cannot write {os.fspath(path)}: permission denied")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    check_writable(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe cannot be replaced.
            with open(path, "wb") as device:
                yield device
        else:
            with _draft_of(Path(path).resolve()) as draft:
                yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KywsdError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def remove_drafts(path: PathLike) -> None:
    """Those of runs that were killed. One that is still being written then fails, rather than undo ours."""
    target = Path(path).resolve()
    with suppress(OSError):
        for other in target.parent.iterdir():
            if other.name.startswith(_draft_prefix(target)):
                other.unlink(missing_ok=True)


def sync_folder(path: PathLike) -> None:
    """A new name is durable only once its folder is. Windows and some file systems have no such call."""
    with suppress(OSError):
        folder = os.open(Path(path).resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _draft_prefix(target: Path) -> str:
    return f".{target.name}.kywsd-draft-"


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    remove_drafts(target)  # First, as they may be what fills the disk.
    draft = target.with_name(_draft_prefix(target) + os.urandom(6).hex())
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(target)
