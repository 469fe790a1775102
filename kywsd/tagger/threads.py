"""Runs batches on several cores, in order. NumPy releases the interpreter's lock while it works."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")

_MOST_BY_DEFAULT = 2
"""Each further thread costs about 90 MB, and mostly waits for the lock."""


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_BY_DEFAULT)


def in_order(jobs: Iterable[Callable[[], Result] | None], threads: int) -> Iterator[Result]:
    """The jobs' results. None in `jobs` says that the next may be long in coming, so nothing is held back.

    If `jobs` fails, the results before the failure come first. The first job starts no thread.
    """
    remaining = iter(jobs)
    for job in remaining:
        if job is not None:
            yield job()
            if threads > 1:
                break
    for job in remaining:
        if job is not None:
            yield from _pooled(job, remaining, threads)


def _pooled(
    first: Callable[[], Result], jobs: Iterator[Callable[[], Result] | None], threads: int
) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque([pool.submit(first)])
        while True:
            try:
                job = next(jobs)
            except Exception as error:
                while running:
                    yield running.popleft().result()
                if isinstance(error, StopIteration):
                    return
                raise
            if job is not None:
                running.append(pool.submit(job))
            while len(running) > (0 if job is None else threads):
                yield running.popleft().result()
