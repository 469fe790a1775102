"""Rivals take turns and each keeps its least time, so that a busy spell on the machine favours none."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.training import Argument

KYWSD: list[Argument] = [sys.executable, "-m", "kywsd"]
TAG: list[Argument] = [*KYWSD, "-threads", "1"]
PLAIN = "plain tagging"
# A child's peak memory starts at its parent's, so commands are started by a small go-between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status > 0)
"""


class Row(NamedTuple):
    job: str
    peer: str
    ours: float
    theirs: float
    unit: str = "ns/char"


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    @classmethod
    def least(cls, costs: Iterable[Cost]) -> Cost:
        return cls(*map(min, zip(*costs, strict=True)))


Job = Callable[[], Cost]


class Reading(NamedTuple):
    """A job on some text."""

    work: Job
    characters: int
    start_up: Job = lambda: Cost(0, 0, 0)


def command(*words: Argument, source: Argument = os.devnull) -> Job:
    def run() -> Cost:
        with open(source, "rb") as stdin:
            done = subprocess.run(
                [sys.executable, "-S", "-c", _METER, *words], stdin=stdin, capture_output=True
            )
        if done.returncode:
            sys.exit(done.stderr.decode())
        return Cost(*map(float, done.stdout.split()))

    return run


def call(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> Job:
    def run() -> Cost:
        cpu, wall = clock(), time.perf_counter()
        work()
        return Cost(clock() - cpu, time.perf_counter() - wall, 0)

    return run


def in_turns(jobs: Sequence[Job], rounds: int) -> list[Cost]:
    costs = [[job() for job in jobs] for _ in range(rounds)]
    return [Cost.least(own) for own in zip(*costs, strict=True)]


def per_character(readings: Sequence[Reading], rounds: int) -> list[float]:
    """CPU nanoseconds, without start-up."""
    costs = in_turns([job for reading in readings for job in (reading.work, reading.start_up)], rounds)
    return [
        (work.cpu - start_up.cpu) * 1e9 / reading.characters
        for reading, work, start_up in zip(readings, costs[::2], costs[1::2], strict=True)
    ]


class Text:
    def __init__(self, path: Path, lines: list[str]) -> None:
        self.path, self.lines = path, lines
        self.characters = sum(len(line) + 1 for line in lines)
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
        self.size = f"{path.stat().st_size / 1e6:.0f} MB"

    def command(self, *words: Argument) -> Reading:
        """Reads standard input. Its start-up is its time on one short line."""
        line = self.path.with_name("short line")
        line.write_text("国民の声を聞く\n", encoding="utf-8")
        return Reading(command(*words, source=self.path), self.characters, command(*words, source=line))

    def call(self, work: Callable[[list[str]], Iterable[object]]) -> Reading:
        return Reading(call(lambda: deque(work(self.lines), 0)), self.characters)


@dataclass
class Bench:
    """What every group of rows is given."""

    reference: Path
    folder: Path
    characters: int
    large: int
    """The characters of a large text."""
    rounds: int

    def text(self, name: str, lines: list[str]) -> Text:
        return Text(self.folder / name, lines)

    def file(self, name: str, content: str) -> Path:
        (self.folder / name).write_text(content, encoding="utf-8")
        return self.folder / name

    def against_plain(self, text: Text, readings: dict[str, Reading]) -> Iterator[Row]:
        plain, *times = per_character([text.command(*TAG), *readings.values()], self.rounds)
        return (Row(job, PLAIN, ours, plain) for job, ours in zip(readings, times, strict=True))
