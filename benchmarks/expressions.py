"""Score whole expressions against the index of Tatoeba's reserved sentences, and time them.

python -m benchmarks.expressions [--shared DIR]
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import kywsd
from benchmarks import SHARED
from benchmarks.speed.texts import mixture
from corpora.recipe.expression_gold import Gold, Unit, marks, split_index
from corpora.recipe.sources import DataFolder
from kywsd.cli.main import main as run_command
from kywsd.formats.jmdict import read_jmdict, split_sense_id


def count(sentences: Iterable[kywsd.Sentence], gold: Iterable[list[Unit]]) -> Counter[str]:
    """An expression is right if the index has its entry from the same start, to its end or beyond."""
    counts: Counter[str] = Counter()
    for sentence, units in zip(sentences, gold, strict=True):
        found = [(e.start, e.end, int(split_sense_id(e.senses[0].sense)[0])) for e in sentence.expressions]
        wanted = [unit for unit in units if unit.is_expression]
        counts["found"] += len(found)
        counts["right"] += sum(marks(units, *one) for one in found)
        counts["wanted"] += len(wanted)
        counts["recalled"] += sum(any(marks([unit], *one) for one in found) for unit in wanted)
    return counts


def time_formats() -> None:
    """The best of three runs each, on one thread, with the models already open."""
    with tempfile.TemporaryDirectory() as folder:
        source, seconds = Path(folder, "text"), dict[str, float]()
        source.write_text("\n".join(mixture(2_000_000)), "utf-8")
        for form in ["full", "jsonl", "conllu", "table"] * 3:
            start = time.process_time()
            if run_command(["-threads", "1", "-out", form, str(source), os.devnull]):
                raise SystemExit(1)
            seconds[form] = min(seconds.get(form, float("inf")), time.process_time() - start)
    for form, taken in seconds.items():
        print(f"-out {form}: {seconds['full'] / taken:.2f} of the speed of -out full")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", default=SHARED)
    folder, tagger = DataFolder(parser.parse_args().shared), kywsd.load()
    time_formats()
    reserved = split_index(folder)[1]
    gold = Gold(list(read_jmdict(folder.jmdict)), tagger).units(reserved)
    counts = count(tagger.tag_many(sentence.text for sentence in reserved), gold)
    print(f"{len(reserved):,} sentences, {counts['wanted']:,} expressions")
    precision, recall = counts["right"] / counts["found"], counts["recalled"] / counts["wanted"]
    print(f"precision {precision:.1%}, recall {recall:.1%}")


if __name__ == "__main__":
    main()
