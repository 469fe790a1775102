"""Train kywsd and KyTea on the same corpora with the same flags; compare accuracy, CPU time and memory.

    python -m benchmarks.training [--shared DIR] [--reference DIR]

`--reference` is the folder that kytea/reference.py wrote. Needs the `test` extra, on Linux.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import SHARED
from kywsd.formats.conllu import read_conllu
from kywsd.formats.corpus import parse_lines
from kywsd.text.annotation import Annotation, Word

Argument = str | Path


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class System(NamedTuple):
    name: str
    trainer: list[Argument]
    tagger: list[Argument]

    def train(self, flags: Sequence[Argument], model: Path) -> Cost:
        process = subprocess.Popen([*self.trainer, *flags, "-model", model, "-debug", "0"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{self.name} failed to train")
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def tag(self, model: Path, lines: Iterable[str], *flags: str) -> list[Annotation]:
        text = "".join(line + "\n" for line in lines).encode()
        output = subprocess.check_output([*self.tagger, "-model", model, *flags], input=text).decode()
        return list(parse_lines(((self.name, line) for line in output.split("\n")[:-1]), "full"))


def systems(shared: Path) -> list[System]:
    ours: list[Argument] = [sys.executable, "-m", "kywsd"]
    wheel: list[Argument] = [sys.executable, shared / "kytea" / "kytea_wheel.py"]
    return [System("kywsd", [*ours, "train"], ours), System("KyTea", [*wheel, "train"], [*wheel, "run"])]


def full_line(sentence: Annotation, levels: int | None = None) -> str:
    """In the full format, with each word's first tag at so many levels, or at all."""
    words = ([sentence.text[a:b], *("".join(t[:1]) for t in tags[:levels])] for a, b, tags in sentence.words)
    return " ".join("/".join(re.sub(r"([\\/& ])", r"\\\1", field) for field in word) for word in words)


def write_full(path: Path, sentences: Iterable[Annotation]) -> Path:
    path.write_text("".join(full_line(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    return path


def f1_scores(gold: list[Annotation], tagged: list[Annotation], levels: int) -> list[float]:
    """For words, then for words with each level's tag."""

    def items(sentences: list[Annotation], level: int) -> set[tuple[object, ...]]:
        words = ((number, word) for number, sentence in enumerate(sentences) for word in sentence.words)
        return {(number, word[:2], level and word.tags_at(level - 1)[:1]) for number, word in words}

    pairs = ((items(gold, level), items(tagged, level)) for level in range(levels + 1))
    return [200 * len(right & found) / (len(right) + len(found)) for right, found in pairs]


def with_readings(sentences: list[Annotation]) -> Iterator[Annotation]:
    """GSD's training part has no readings, so MeCab gives those of the words that it cuts alike."""
    import fugashi

    mecab = fugashi.Tagger()
    for sentence in sentences:
        readings, end = {}, 0
        for word in mecab(sentence.text):
            start = sentence.text.index(word.surface, end)
            end = start + len(word.surface)
            readings[start, end] = word.feature.kana
        words = (Word(a, b, (tags[0], (readings.get((a, b)) or "*",))) for a, b, tags in sentence.words)
        yield sentence._replace(words=tuple(words))


def subword_list(sentences: list[Annotation]) -> list[Annotation]:
    """Kana, and the words of one character."""
    pairs = {
        (chr(code - shift), chr(code)) for code in range(ord("ァ"), ord("ヴ") + 1) for shift in (0, 0x60)
    }
    pairs |= {(s.text[a], tags[1][0]) for s in sentences for a, b, tags in s.words if b - a == 1}
    return [
        Annotation(piece, b"", (Word(0, 1, ((), (tag,))),)) for piece, tag in sorted({*pairs, ("ー", "ー")})
    ]


def compare_on_gsd(shared: Path, scratch: Path, part: str) -> None:
    folder = shared / "data" / "ud_japanese_gsd" / "r2.9"
    train, test = (
        list(with_readings(list(read_conllu(folder / f"ja_gsd-ud-{name}.conllu.xz", split_stems=False))))
        for name in ("train", part)
    )
    reserved = set((shared / "eval" / "reserved.txt").read_text().split())
    train = [s for s in train if hashlib.sha1(s.text.strip().encode()).hexdigest()[:12] not in reserved]
    corpus, subwords = (
        write_full(scratch / "full", train),
        write_full(scratch / "subwords", subword_list(train)),
    )
    print("| flags | system | words | POS | readings | CPU s |\n|---|---|---|---|---|---|")
    for flags in ("", "-solver 1", "-solver 6", "-global 1 -subword F"):
        words = [subwords if word == "F" else word for word in flags.split()]
        for system in systems(shared):
            cost = system.train(["-full", corpus, *words], scratch / "model")
            scores = f1_scores(test, system.tag(scratch / "model", (s.text for s in test)), levels=2)
            row = flags or "none", system.name, *(f"{score:.2f}" for score in scores), f"{cost.seconds:.1f}"
            print("|", " | ".join(row), "|", flush=True)


def reference_flags(reference: Path) -> list[Argument]:
    return ["-full", reference / "kytea.full", "-dict", reference / "kytea.dict"]


def compare_on_reference(shared: Path, reference: Path, scratch: Path) -> None:
    print("| system | CPU s | peak MB | model MB | mixed dev |\n|---|---|---|---|---|")
    model, costs = scratch / "model", []
    for system in systems(shared):
        costs.append(system.train(reference_flags(reference), model))
        scorer = shared / "eval" / "score.py", "senses", shared / "eval" / "senses-mixed-dev.jsonl"
        report = subprocess.check_output([sys.executable, *scorer, "--", *system.tagger, "-model", model])
        figures = *costs[-1], model.stat().st_size / 1e6, json.loads(report.splitlines()[-1])["all"]
        print("| {} | {:.1f} | {:.0f} | {:.0f} | {:.1f} |".format(system.name, *figures), flush=True)
    ours, theirs = costs
    print(f"\nspeed {theirs.seconds / ours.seconds:.2f}, memory {ours.megabytes / theirs.megabytes:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--reference", type=Path, help="time the reference corpus instead of scoring on GSD")
    parser.add_argument("--part", choices=("dev", "test"), default="test", help="of GSD, to score on")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.reference:
            compare_on_reference(arguments.shared, arguments.reference, Path(scratch))
        else:
            compare_on_gsd(arguments.shared, Path(scratch), arguments.part)


if __name__ == "__main__":
    main()
