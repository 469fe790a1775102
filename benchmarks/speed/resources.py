"""Start-up, large input, threads, memory and training."""

from __future__ import annotations

import compileall
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kywsd
from benchmarks import SHARED
from benchmarks.speed.texts import mixture
from benchmarks.speed.timing import KYWSD, Bench, Row, command, in_turns
from benchmarks.training import reference_flags, systems

_VERBOSE = "conf", "jsonl"


def start_up(bench: Bench) -> Iterator[Row]:
    compileall.compile_dir(Path(kywsd.__file__).parent, quiet=1)  # As installing does.
    jobs = (
        command(*KYWSD, source=bench.file("line", "国民の声を聞く\n")),
        command(sys.executable, "-c", "import numpy"),
    )
    ours, numpy = in_turns(jobs, 7 * bench.rounds)
    yield Row("start to first line, wall time", "`import numpy`", ours.wall * 1e3, numpy.wall * 1e3, "ms")


def large_input(bench: Bench) -> Iterator[Row]:
    """Our times include start-up, and reading and writing the text."""
    import fugashi

    text = bench.text("huge", mixture(bench.large))
    flags = [["-threads", "1"], ["-threads", "2"], *(["-threads", "1", "-out", form] for form in _VERBOSE)]
    jobs = [command(*KYWSD, *words, source=text.path) for words in flags]
    jobs.append(text.call(partial(map, fugashi.Tagger().parse)).work)
    one, two, *verbose, mecab = in_turns(jobs, min(bench.rounds, 2))
    size = text.size
    yield Row(f"text to text, {size} of all genres", "fugashi `parse`", one.cpu, mecab.cpu, "s")
    for form, cost in zip(_VERBOSE, verbose, strict=True):
        yield Row(f"`-out {form}`, {size}", "`-out full`", cost.cpu, one.cpu, "s")
    yield Row(f"two threads, {size}, wall time", "one thread", two.wall, one.wall, "s")
    yield Row(f"peak memory, two threads, {size}", "one thread", two.megabytes, one.megabytes, "MB")
    heaviest = command(*KYWSD, "-threads", "2", "-out", _VERBOSE[-1], source=text.path)()
    yield Row(
        f"the same, `-out {_VERBOSE[-1]}`", "one thread", heaviest.megabytes, verbose[-1].megabytes, "MB"
    )


def training(bench: Bench) -> Iterator[Row]:
    """One turn each, as it takes minutes. `benchmarks.training` also scores the models."""
    flags = [*reference_flags(bench.reference), "-model", bench.folder / "trained.mod", "-debug", "0"]
    ours, theirs = in_turns([command(*system.trainer, *flags) for system in systems(SHARED)], 1)
    yield Row("training on the reference corpus", "KyTea wheel", ours.cpu, theirs.cpu, "s")
    yield Row("peak memory in that training", "KyTea wheel", ours.megabytes, theirs.megabytes, "MB")
