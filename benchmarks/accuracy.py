"""The bundled model's accuracy, scored by eval/score.py, with its calibration and coverage.

python -m benchmarks.accuracy [--model M] [--kytea KYTEA_MODEL] [--plot docs/images/calibration.png]
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

import kywsd
from benchmarks import SHARED
from benchmarks.training import Argument
from kywsd.formats.conllu import read_trees
from kywsd.formats.jmdict import read_jmdict
from kywsd.storage.model_file import bundled_model_path
from kywsd.text.arrays import Array

GSD = SHARED / "data" / "ud_japanese_gsd" / "r2.9"
SENSE_SETS = {"mixed dev": "senses-mixed-dev.jsonl", "Tatoeba test": "senses-tatoeba-test.jsonl"}
_CONTENT = "名詞-普通名詞", "代名詞", "動詞", "形容詞", "形状詞-一般", "形状詞-タリ", "副詞"

Item = dict[str, Any]


def read_items(name: str) -> list[Item]:
    return [json.loads(line) for line in (SHARED / "eval" / SENSE_SETS[name]).read_text("utf-8").splitlines()]


def yardstick(kind: str, gold: Path, command: list[Argument]) -> str:
    score = [sys.executable, SHARED / "eval" / "score.py", kind, gold, "--", *command]
    return subprocess.check_output(score, text=True).splitlines()[-1]


def answers(tagger: kywsd.Tagger, items: list[Item]) -> tuple[Array, Array, Array]:
    """For each item: whether it is right; the confidence, NaN if it is miscut; whether it is a default."""
    rows = []
    for item, sentence in zip(items, tagger.tag_many((i["text"] for i in items), whole=True), strict=True):
        token = next((t for t in sentence if (t.start, t.end) == (item["start"], item["end"])), None)
        rows.append(
            (token.sense in item["senses"], token.confidence, token.source == "dictionary")
            if token
            else (0, np.nan, 0)
        )
    right, confidences, defaults = np.array(rows, float).T
    return right, confidences, defaults > 0


def reliability(right: Array, confidences: Array) -> tuple[Array, Array, Array]:
    """The share of items, mean confidence and accuracy in each of ten equal bins that has any."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    counts, sums, hits = (np.bincount(bins, weights, 10) for weights in (None, confidences, right))
    used = counts > 0
    return counts[used] / len(bins), sums[used] / counts[used], hits[used] / counts[used]


def calibration_error(right: Array, confidences: Array) -> float:
    shares, said, true = reliability(right, confidences)
    return float(shares @ np.abs(said - true))


def dictionary_coverage(tagger: kywsd.Tagger) -> float:
    """Of GSD test's content words whose lemma JMdict lists, the share that is cut right and given a sense."""
    entries = read_jmdict(SHARED / "data" / "jmdict" / "JMdict_e.xml.xz")
    listed = {
        unicodedata.normalize("NFKC", s.text) for entry in entries for s in entry.kanji + entry.readings
    }
    found = []
    for tree in read_trees(GSD / "ja_gsd-ud-test.conllu.xz"):
        with_sense = {(token.start, token.end) for token in tagger.tag(tree.text, whole=True) if token.sense}
        for row in tree.rows:
            if row.xpos.startswith(_CONTENT) and unicodedata.normalize("NFKC", row.lemma) in listed:
                found.append((row.start, row.end) in with_sense)
    return 100 * float(np.mean(found))


def plot(results: dict[str, tuple[Array, Array]], path: str) -> None:
    import matplotlib.pyplot as plt

    figure, (left, right_side) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    left.plot([0, 1], [0, 1], ":", color="grey")
    for name, (right, confidences) in results.items():
        shares, said, true = reliability(right, confidences)
        filled = shares * len(right) >= 10
        left.plot(said[filled], true[filled], "o-", label=name)
        ranked, counts = right[np.argsort(-confidences, kind="stable")], np.arange(1, len(right) + 1)
        right_side.plot((counts / len(right))[100:], (ranked.cumsum() / counts)[100:], label=name)
    left.set(xlabel="confidence", ylabel="accuracy", title="Reliability (bins of 10 words or more)")
    right_side.set(
        xlabel="share of words answered, surest first", ylabel="accuracy", title="Accuracy against coverage"
    )
    left.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=bundled_model_path())
    parser.add_argument("--kytea", help="a KyTea model to score alongside, run by KyTea itself")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    commands: dict[str, list[Argument]] = {
        "kywsd": [sys.executable, "-m", "kywsd", "-model", arguments.model]
    }
    if arguments.kytea:
        commands["KyTea"] = [
            sys.executable,
            SHARED / "kytea" / "kytea_wheel.py",
            "run",
            "-model",
            arguments.kytea,
        ]
    for system, command in commands.items():
        for name, file in SENSE_SETS.items():
            print(f"{system}, {name}: {yardstick('senses', SHARED / 'eval' / file, command)}")
        for part in "dev", "test":
            print(f"{system}, GSD {part}: {yardstick('words', GSD / f'ja_gsd-ud-{part}.conllu.xz', command)}")

    tagger, results = kywsd.load(arguments.model), {}
    for name in SENSE_SETS:
        right, confidences, _ = answers(tagger, read_items(name))
        right, confidences = results[name] = right[confidences >= 0], confidences[confidences >= 0]
        print(f"{name}: calibration error {calibration_error(right, confidences):.3f}")
        for least in 0.5, 0.7, 0.9:
            sure = confidences >= least
            print(f"  confidence {least} or more: {sure.mean():.1%} of words, {right[sure].mean():.1%} right")
    print(f"GSD test's listed content words with a sense: {dictionary_coverage(tagger):.1f}")
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
