"""Progress bars on standard error, when that is a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from kywsd.formats.lines import PathLike

Item = TypeVar("Item")


class Progress(NamedTuple):
    shown: bool = True

    @property
    def _is_drawn(self) -> bool:
        """Even a disabled bar takes a lock that forked processes share, and that a killed one never frees."""
        return self.shown and hasattr(sys.stderr, "isatty") and sys.stderr.isatty()

    def each(self, items: Iterable[Item], path: PathLike, unit: str) -> Iterable[Item]:
        if not self._is_drawn:
            return items
        from tqdm import tqdm

        return tqdm(items, os.path.basename(path), unit=unit)

    @contextmanager
    def stage(self, name: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
        """Yields a function that advances the bar."""
        if not self._is_drawn:
            yield lambda _: None
            return
        from tqdm import tqdm

        with tqdm(desc=name, total=total, unit=unit) as bar:
            yield bar.update
            bar.update(max(0, (total or 0) - bar.n))
