"""Progress bars on standard error, when that is a terminal."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from kywsd.formats.lines import PathLike

Item = TypeVar("Item")


class Progress(NamedTuple):
    shown: bool = True

    def each(self, items: Iterable[Item], path: PathLike, unit: str) -> Iterable[Item]:
        from tqdm import tqdm

        return tqdm(items, os.path.basename(path), unit=unit, disable=None if self.shown else True)

    @contextmanager
    def stage(self, name: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
        """Yields a function that advances the bar."""
        from tqdm import tqdm

        with tqdm(desc=name, total=total, unit=unit, disable=None if self.shown else True) as bar:
            yield bar.update
            bar.update(max(0, (total or 0) - bar.n))
