"""How closely translated models follow KyTea, and what translation costs.

    python benchmarks/kytea_agreement.py [-lines N] [-sentences N] [-reference KYTEA_MODEL]

Trains KyTea (the PyPI wheel, so Linux only) on UD Japanese-GSD's training part with each of SETTINGS.
Runs each model through both programs on Wikinews. The corpora are in $KYWSD_SHARED, by default ../shared.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks import SHARED
from kywsd.formats.lines import read_lines

KYTEA = [sys.executable, str(SHARED / "kytea" / "kytea_wheel.py")]
KYWSD = [sys.executable, "-m", "kywsd"]
SETTINGS = [
    "-full corpus -solver 0 -charw 2 -charn 2 -typew 4 -typen 4 -dict a -dictn 2",
    "-full corpus -solver 2 -charw 4 -charn 4 -typew 1 -typen 1 -cost 0.1 -modtext",
    "-full corpus -solver 3 -nobias -dict a -dict b -dict c -dictn 6",
    "-full corpus -solver 4 -global 1 -dict a -dict b",
    "-full corpus -solver 5 -global 1 -subword subwords -unkn 2 -dict a",
    "-full swapped -solver 6 -cost 4 -global 2 -dict swapped-a -subword swapped-subwords -unkn 4",
]
# Delimiters that the text lacks, since KyTea does not escape them in tags.
WORDBOUND, TAGBOUND, ELEMBOUND = "\x1d", "\x1e", "\x1f"
OUTPUT = ["-out", "conf", "-wordbound", WORDBOUND, "-tagbound", TAGBOUND, "-elembound", ELEMBOUND]
LINES_PER_SENTENCE = 5

Word = tuple[str, str, str]
"""Surface, part of speech, reading."""


def gsd_sentences() -> Iterator[list[Word]]:
    reserved, words = set((SHARED / "eval" / "reserved.txt").read_text().split()), list[Word]()
    for _, line in read_lines(SHARED / "data/ud_japanese_gsd/r2.9/ja_gsd-ud-train.conllu.xz"):
        if line.startswith("# text = "):
            digest = hashlib.sha1(line.partition("=")[2].strip().encode()).hexdigest()[:12]
        elif line[:1].isdigit():
            columns = line.split("\t")
            reading = re.search(r"UnidicInfo=(?:[^,]*,){4}([^,|]+)", columns[9])
            words.append((columns[1], columns[4].split("-")[0], reading[1] if reading else columns[1]))
        elif not line:
            if words and digest not in reserved and not any(" " in "".join(word) for word in words):
                yield words
            words = []


def write_corpus(path: Path, lines: Iterable[list[Word]], swapped: bool = False) -> None:
    def spell(word: Word) -> str:
        fields = (word[0], word[2], word[1]) if swapped else word
        return "/".join(re.sub(r"[\\/&]", r"\\\g<0>", field) for field in fields)

    path.write_text("".join(" ".join(map(spell, line)) + "\n" for line in lines), "utf-8")


def write_inputs(folder: Path, sentences: int, lines: int) -> None:
    corpus = list(gsd_sentences())
    words = list(dict.fromkeys(word for sentence in corpus for word in sentence))
    kana = [(chr(code), "", chr(code + 0x60)) for code in range(ord("ぁ"), ord("ゖ"))]
    kana += [(katakana, "", katakana) for _, _, katakana in kana]
    pieces = dict.fromkeys(
        kana + [(surface, "", reading) for surface, _, reading in words if len(surface) == 1]
    )
    files = {"corpus": corpus[:sentences], "subwords": [[piece] for piece in pieces]}
    files |= {name: [[word] for word in words[::step]] for name, step in (("a", 2), ("b", 3), ("c", 7))}
    for name, content in files.items():
        write_corpus(folder / name, content)
        write_corpus(folder / ("swapped" if name == "corpus" else f"swapped-{name}"), content, swapped=True)
    news = (line for _, line in read_lines(SHARED / "data/raw_wikinews/wikinews.txt.xz") if line)
    (folder / "text").write_text("".join(line + "\n" for line in islice(news, lines)), "utf-8")


def analyse(command: list[str], model: Path, text: Path) -> list[list[str]]:
    output = subprocess.run([*command, "-model", model, *OUTPUT, text], check=True, stdout=subprocess.PIPE)
    lines = output.stdout.decode().split("\n")[:-1]
    return [lines[start : start + LINES_PER_SENTENCE] for start in range(0, len(lines), LINES_PER_SENTENCE)]


def agreement(model: Path, text: Path) -> str:
    """A line agrees if its words and all their listed candidates are the same, in the same order."""

    def numbers(sentence: list[str]) -> list[float]:
        return [float(number) for number in " ".join(sentence[1:]).split()]  # The delimiters count as space.

    pairs = list(zip(analyse([*KYTEA, "run"], model, text), analyse(KYWSD, model, text), strict=True))
    same = [(theirs, ours) for theirs, ours in pairs if theirs[0] == ours[0]]
    close = sum(
        all(abs(a - b) <= 1e-4 for a, b in zip(numbers(theirs), numbers(ours), strict=True))
        for theirs, ours in same
    )
    return f"{len(same):,} of {len(pairs):,} | {close:,}"


def conversion(source: Path, target: Path) -> str:
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([*KYWSD, "convert", source, target]).pid, 0)
    if status:
        sys.exit(f"cannot convert {source}")
    sizes = " to ".join(f"{path.stat().st_size / 1e6:.0f} MB" for path in (source, target))
    times = f"{time.perf_counter() - started:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU)"
    return f"converted {sizes} in {times}, with a peak of {usage.ru_maxrss * 1024 / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-lines", type=int, default=10_000, help="of unseen text")
    parser.add_argument("-sentences", type=int, default=1_500, help="to train on")
    parser.add_argument("-reference", type=Path, help="a large KyTea model with two levels, to convert too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, arguments.sentences, arguments.lines)
        print("| settings | same words and tags | confidences within 1e-4 too |\n|---|---|---|")
        for settings in SETTINGS:
            train = [*KYTEA, "train", *settings.split(), "-model", "model", "-debug", "0"]
            subprocess.run(train, cwd=folder, check=True, capture_output=True)
            print(f"| `{settings}` | {agreement(folder / 'model', folder / 'text')} |", flush=True)
        if arguments.reference:
            print(f"| reference | {agreement(arguments.reference, folder / 'text')} |")
            print(conversion(arguments.reference, folder / "converted"))


if __name__ == "__main__":
    main()
