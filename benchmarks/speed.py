"""Speed and memory, each as a ratio to a peer in the same run.

python -m benchmarks.speed REFERENCE [--megabytes 100] [--chart docs/images/speed.png]

REFERENCE is the folder that kytea/reference.py wrote. Needs the `bench` extra, on Linux.
"""

from __future__ import annotations

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import kywsd
from benchmarks.speed_text import first, genres, mixture
from benchmarks.training import SHARED, Argument
from kywsd.engine.analysis import Analysis
from kywsd.formats.kytea_writers import FullWriter
from kywsd.formats.writer import Style
from kywsd.tagger.streaming import in_batches
from kywsd.text.batch import Batch

KYWSD: list[Argument] = [sys.executable, "-m", "kywsd"]
KYTEA: list[Argument] = [sys.executable, SHARED / "kytea" / "kytea_wheel.py", "run"]
# A child's peak memory starts at its parent's, so commands are started by a small go-between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status > 0)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Row(NamedTuple):
    job: str
    peer: str
    ours: float
    theirs: float
    unit: str = "ns/char"


def run(command: Sequence[Argument], source: Argument = os.devnull, repeats: int = 3) -> Cost:
    """The least of each cost over some runs."""
    costs = []
    for _ in range(repeats):
        with open(source, "rb") as stdin:
            output = subprocess.check_output([sys.executable, "-S", "-c", _METER, *command], stdin=stdin)
        costs.append([float(number) for number in output.split()])
    return Cost(*map(min, zip(*costs, strict=True)))


class Text:
    def __init__(self, folder: Path, name: str, lines: list[str]) -> None:
        self.lines, self.path, self.characters = lines, folder / name, sum(len(line) + 1 for line in lines)
        self.path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")

    def command(self, *command: Argument, repeats: int = 3) -> float:
        """CPU nanoseconds a character, without start-up."""
        return (
            (run(command, self.path, repeats).cpu - run(command, repeats=repeats).cpu) * 1e9 / self.characters
        )

    def call(self, work: Callable[[list[str]], Iterable[Any]], repeats: int = 3) -> float:
        times = []
        for _ in range(repeats):
            start = time.process_time()
            deque(work(self.lines), 0)
            times.append(time.process_time() - start)
        return min(times) * 1e9 / self.characters


def against_kytea(text: Text, reference: Path, folder: Path) -> Iterator[Row]:
    import vaporetto

    theirs, converted = reference / "kytea.mod", folder / "converted.mod"
    subprocess.run([*KYWSD, "convert", theirs, converted], check=True, capture_output=True)
    ours = partial(text.command, *KYWSD, "-threads", "1")
    tags, words = (text.command(*KYTEA, "-model", theirs, *flags, repeats=1) for flags in ([], ["-notags"]))
    yield Row("bundled model, text to text", "KyTea wheel", ours(), tags)
    yield Row("KyTea's weights, words and two tags", "KyTea wheel", ours("-model", converted), tags)
    our_words = ours("-model", converted, "-notags")
    yield Row("KyTea's weights, words only", "KyTea wheel", our_words, words)
    cutter = vaporetto.Vaporetto.create_from_kytea_model(theirs.read_bytes())
    yield Row(
        "KyTea's weights, words only",
        "Vaporetto",
        our_words,
        text.call(partial(map, cutter.tokenize_to_string)),
    )


def against_dictionary_taggers(text: Text, folder: Path) -> Iterator[Row]:
    import fugashi
    import sudachipy
    from janome.tokenizer import Tokenizer

    mecab, tagger = fugashi.Tagger(), kywsd.load()
    for genre, lines in genres().items():
        part = Text(folder, genre, first(lines, 2_000_000))
        ours = part.command(*KYWSD, "-threads", "1")
        yield Row(f"text to text, {genre}", "fugashi `parse`", ours, part.call(partial(map, mecab.parse)))

    def our_tokens(lines: list[str]) -> Iterator[Any]:
        return ([(t.surface, t.pos, t.sense) for t in sentence] for sentence in tagger.tag_many(lines))

    def their_tokens(lines: list[str]) -> Iterator[Any]:
        return ([(word.surface, word.feature.pos1) for word in mecab(line)] for line in lines)

    short = [line for line in text.lines if len(line) < 1000]
    for name, lines in ("1,000 sentences", short[:: len(short) // 1000][:1000]), ("large input", short[::3]):
        part = Text(folder, name, lines)
        ours = part.call(our_tokens)
        yield Row(f"`tag_many`, reading tokens, {name}", "fugashi's words", ours, part.call(their_tokens))
    sudachi = sudachipy.Dictionary().tokenizer()
    theirs = part.call(
        lambda lines: ([(m.surface(), m.part_of_speech()) for m in sudachi.tokenize(s)] for s in lines)
    )
    yield Row("`tag_many`, reading tokens, large input", "SudachiPy", ours, theirs)

    single, janome = Text(folder, "single", [line for line in short if len(line) == 40][:300]), Tokenizer()
    ours, theirs = (
        single.call(partial(map, tagger.tag)),
        single.call(lambda lines: (list(janome.tokenize(s)) for s in lines)),
    )
    yield Row("`tag`, one sentence of 40 characters", "Janome", ours * 41e-3, theirs * 41e-3, "µs")


def against_itself(text: Text, folder: Path) -> Iterator[Row]:
    ours = partial(text.command, *KYWSD, "-threads", "1")
    plain, dictionary = ours(), folder / "user.dict"
    dictionary.write_text(
        "".join(f"型番A-{number:05}号/名詞\n" for number in range(100_000)), encoding="utf-8"
    )
    for flags in "-out conf", "-out jsonl", "-out part", "-out eda", "-out conllu", "-out table", "-whole":
        yield Row(f"`{flags}`", "`-out full`", ours(*flags.split(), repeats=2), plain)
    yield Row("`-userdict`, 100,000 entries", "`-out full`", ours("-userdict", dictionary, repeats=2), plain)
    for form in "tok", "full", "part":
        marked = folder / form
        subprocess.run([*KYWSD, "-out", form, "-tagmax", "1", text.path, marked], check=True)
        yield Row(
            f"`-in {form}`",
            "`-out full`",
            run([*KYWSD, "-in", form], marked, 1).cpu * 1e9 / text.characters,
            plain,
        )
    yield Row("`active`", "`-out full`", text.command(*KYWSD, "active", repeats=1), plain)


def start_and_scale(folder: Path, megabytes: int) -> Iterator[Row]:
    compileall.compile_dir(Path(kywsd.__file__).parent, quiet=1)  # As installing does.
    line, numpy = Text(folder, "line", ["国民の声を聞く"]), [sys.executable, "-c", "import numpy"]
    yield Row(
        "start to first line",
        "`import numpy`",
        run(KYWSD, line.path, 20).wall * 1e3,
        run(numpy, repeats=20).wall * 1e3,
        "ms",
    )
    large = Text(folder, "large", mixture(megabytes * 350_000))
    one, two = (run([*KYWSD, "-threads", threads], large.path, 1) for threads in "12")
    size = f"{large.path.stat().st_size / 1e6:.0f} MB"
    yield Row(f"two threads, {size}, wall time", "one thread", two.wall, one.wall, "s")
    yield Row(f"peak memory, two threads, {size}", "one thread", two.megabytes, one.megabytes, "MB")


def stages(text: Text) -> dict[str, float]:
    """CPU nanoseconds a character."""
    model, writer = kywsd.load().model, FullWriter(Style())
    totals = dict.fromkeys(["cuts", "POS", "senses", "stems", "writing"], 0.0)

    def timed(stage: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.process_time(), work(*arguments)
        totals[stage] += (time.process_time() - start) * 1e9 / text.characters
        return result

    for lines in in_batches(text.lines):
        analysis = timed("cuts", Analysis, model, Batch.of(lines))
        timed("POS", analysis.decision, 0)
        timed("senses", analysis.decision, 1)
        timed("writing", writer.sections, timed("stems", analysis.tagged))
    return totals


def chart(rows: list[Row], path: str) -> None:
    import matplotlib.pyplot as plt

    shown = [row for row in rows if row.peer not in ("`-out full`", "one thread", "`import numpy`")][::-1]
    figure, axes = plt.subplots(figsize=(9, 4.5), layout="constrained")
    bars = axes.barh(
        [f"{r.job} / {r.peer}".replace("`", "") for r in shown], [r.theirs / r.ours for r in shown]
    )
    axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.axvline(1, color="grey")
    axes.set(xlabel="times as fast as the peer")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--chart")
    arguments, rows = parser.parse_args(), []
    print("| job | peer | kywsd | peer's | unit | times as fast |\n|---|---|--:|--:|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        text = Text(folder, "mixture", mixture(2_000_000))
        for group in (
            against_kytea(text, arguments.reference, folder),
            against_dictionary_taggers(text, folder),
            against_itself(text, folder),
            start_and_scale(folder, arguments.megabytes),
        ):
            for row in group:
                ratio = "" if row.unit == "MB" else f"{row.theirs / row.ours:.2f}"
                print(
                    f"| {row.job} | {row.peer} | {row.ours:.4g} | {row.theirs:.4g} | {row.unit} | {ratio} |",
                    flush=True,
                )
                rows.append(row)
        print("\n" + ", ".join(f"{stage} {cost:.0f}" for stage, cost in stages(text).items()) + " ns/char")
    if arguments.chart:
        chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
