"""What adaptation gains, what it costs elsewhere, and how long it takes.

    python -m benchmarks.adaptation BASE [RETRAINED]

BASE has seen none of Tatoeba's tags (`python -m corpora.build --no-tatoeba`). RETRAINED was trained on
everything, and is by default the bundled model. The corpora are in $KYWSD_SHARED, by default ../shared.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, median

import kywsd
from benchmarks import SHARED
from corpora.recipe.labels import Label
from corpora.recipe.sources import DataFolder
from corpora.recipe.tatoeba import tatoeba_labels
from kywsd.formats.jmdict import read_jmdict
from kywsd.text.annotation import Annotation, Word

FOLDER = DataFolder(SHARED)
MIXED_DEV, TATOEBA_TEST = (FOLDER.path / "eval" / f"senses-{n}.jsonl" for n in ("mixed-dev", "tatoeba-test"))
# The first word of each pair learns the meaning of the second.
BORROWINGS = (
    "川 会社",
    "窓 選挙",
    "鳥 試合",
    "花 事件",
    "橋 映画",
    "島 大学",
    "船 病院",
    "山 番組",
    "声 列車",
    "道 地震",
)
EXAMPLES, MOST_HELD_OUT = 20, 200


def unreserved_tatoeba() -> list[Label]:
    return tatoeba_labels(FOLDER, read_jmdict(FOLDER.jmdict))


def as_lines(labels: Iterable[Label]) -> list[Annotation]:
    return [Annotation.of_words(one.text, [Word(one.start, one.end, ((), one.senses))]) for one in labels]


def accuracy(tagger: kywsd.Tagger, gold: Path | Sequence[Annotation]) -> float:
    """From raw text, in percent: a sense counts only if its word is cut rightly too."""
    report = kywsd.evaluate(tagger, gold).raw
    assert report is not None
    return 100 * report.scores["senses"].recall


def domain(base: kywsd.Tagger, retrained: kywsd.Tagger, labels: list[Label]) -> None:
    started = time.perf_counter()
    adapted = kywsd.adapt(base, annotations=as_lines(labels))
    print(f"Adapting to {len(labels):,} of Tatoeba's tags took {time.perf_counter() - started:.1f} s.")
    print(f"{'':10} {'Tatoeba test':>12} {'mixed dev':>10}")
    for name, tagger in ("base", base), ("adapted", adapted), ("retrained", retrained):
        print(f"{name:10} {accuracy(tagger, TATOEBA_TEST):12.1f} {accuracy(tagger, MIXED_DEV):10.1f}")


def uses(tagger: kywsd.Tagger, sentences: list[str], word: str) -> list[Label]:
    """The word's first use in each sentence, in random order, with the sense that the tagger gives it."""
    texts = [text for text in sentences if word in text]
    random.Random(0).shuffle(texts)
    found = []
    for sentence in tagger.tag_many(texts):
        token = next((t for t in sentence if t.surface == word and t.pos == "名詞-普通名詞"), None)
        if token is not None and token.sense:
            found.append(Label("", sentence.text, token.start, token.end, (token.sense,)))
        if len(found) == EXAMPLES + MOST_HELD_OUT:
            break
    return found


def new_senses(base: kywsd.Tagger, sentences: list[str]) -> None:
    """A word takes another's place in that word's sentences, so the right answers need no labeller."""
    before, rows = accuracy(base, MIXED_DEV), []
    print(f"\n{EXAMPLES} examples of a new sense: new sense found, old senses kept, mixed dev lost;")
    print(f"then the first two with {EXAMPLES} examples of the old senses as well.")
    for word, lender in map(str.split, BORROWINGS):
        new = as_lines(
            Label("", text[:start] + word + text[end:], start, start + len(word), ("new",))
            for _, text, start, end, _ in uses(base, sentences, lender)
        )
        old, row = as_lines(uses(base, sentences, word)), []
        for examples in new[:EXAMPLES], new[:EXAMPLES] + old[:EXAMPLES]:
            adapted = kywsd.adapt(base, annotations=examples)
            row += [accuracy(adapted, new[EXAMPLES:]), accuracy(adapted, old[EXAMPLES:])]
            if len(examples) == EXAMPLES:
                row.append(before - accuracy(adapted, MIXED_DEV))
        rows.append(row)
        print(word, lender, *(f"{figure:7.2f}" for figure in row))
    print("mean   ", *(f"{fmean(column):7.2f}" for column in zip(*rows, strict=True)))


def speed(base_path: str, labels: list[Label]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows, path = (
            (label._asdict() for label in random.Random(0).sample(labels, 1000)),
            Path(folder, "labels"),
        )
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        command = [sys.executable, "-m", "kywsd", "adapt", "-base", base_path, "-jsonl", str(path)]
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run([*command, "-model", str(Path(folder, "adapted.mod"))], check=True)
            seconds.append(time.perf_counter() - started)
    print(f"\n`kywsd adapt` on 1,000 labels, start to finish: {median(seconds):.1f} s (median of 3).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("base")
    parser.add_argument("retrained", nargs="?")
    arguments = parser.parse_args()
    base, labels = kywsd.load(arguments.base), unreserved_tatoeba()
    domain(base, kywsd.load(arguments.retrained), labels)
    new_senses(base, FOLDER.sentences("wikinews") + FOLDER.sentences("tatoeba"))
    speed(arguments.base, labels)


if __name__ == "__main__":
    main()
