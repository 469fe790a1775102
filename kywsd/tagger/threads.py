"""Runs batches on several cores, in order. NumPy releases the interpreter's lock while it works."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

Result = TypeVar("Result")
Job = Callable[[], Result] | None

_MOST_BY_DEFAULT = 2
"""Each further thread costs about 60 MB, and mostly waits for the lock."""


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_BY_DEFAULT)


def in_order(jobs: Iterable[Job[Result]], threads: int) -> Iterator[Result]:
    """The jobs' results. None in `jobs` says that the next may be long in coming, so nothing is held back.

    If `jobs` fails, the results before the failure come first. Threads start once two jobs are at hand.
    """
    remaining = _ending_in_none(jobs)
    for job in filter(None, remaining):
        if threads > 1 and (following := next(remaining)) is not None:
            yield from _pooled(chain((job, following), remaining), threads)
        else:
            yield job()


def _ending_in_none(jobs: Iterable[Job[Result]]) -> Iterator[Job[Result]]:
    try:
        yield from jobs
    except Exception:
        yield None
        raise
    yield None


def _pooled(jobs: Iterator[Job[Result]], threads: int) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for job in jobs:
            if job is not None:
                running.append(pool.submit(job))
            while len(running) > (0 if job is None else threads):
                yield running.popleft().result()
