"""Other ways to use the bundled model's labels.

python -m benchmarks.baselines REFERENCE

The most frequent sense, and the KyWSD paper's one SVM a word, both on our cuts and with the first sense for
words without labels. Then KyTea, trained on REFERENCE (from kytea/reference.py) and all our further labels.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from liblinear.liblinearutil import predict, train

import kywsd
from benchmarks import SHARED
from benchmarks.accuracy import SENSE_SETS, read_items, yardstick
from benchmarks.training import systems
from corpora.recipe.labels import Label
from corpora.recipe.sources import DataFolder
from corpora.recipe.supervision import Supervision
from kywsd.formats.jmdict import read_jmdict, split_sense_id
from kywsd.formats.lines import read_lines

_CONTENT = "名詞", "動詞", "形容詞", "形状詞"
_KYTEA_WINDOW = 3


def targets(labels: Sequence[Label], whole: bool) -> Iterator[tuple[Label, list[kywsd.Token], int]]:
    """Each label that we cut rightly, with its sentence's tokens and the place of its first."""
    for label, sentence in zip(
        labels, kywsd.tag_many((label.text for label in labels), whole=whole), strict=True
    ):
        tokens = list(sentence)
        place = next((place for place, token in enumerate(tokens) if token.start == label.start), None)
        if place is not None:
            has_ending = any((token.pos or "").endswith("語尾") for token in tokens[place + 1 : place + 2])
            if tokens[place + has_ending].end == label.end:
                yield label, tokens, place


def paper_features(tokens: list[kywsd.Token], place: int, classes: dict[str, str]) -> list[str]:
    before, after = tokens[:place][::-1], tokens[place + 1 :]
    features = [
        f"{side}{token.surface}" for side, rest in (("<", before), (">", after)) for token in rest[:1]
    ]
    for side, rest in ("(", before), (")", after):
        for token in [token for token in rest if (token.pos or "").startswith(_CONTENT)][:2]:
            lemma = token.lemma
            features += [
                side + lemma,
                *(f"#{classes[lemma][:digits]}" for digits in (5, 6) if lemma in classes),
            ]
    return features


def per_word_baselines(labels: list[Label]) -> None:
    table = (line.split("\t") for _, line in read_lines(SHARED / "data" / "wlsp-NC" / "word2wlsp.tsv.xz"))
    classes = {row[0]: row[4] for row in table if len(row) > 4}
    examples = defaultdict(list)
    for label, tokens, place in targets(labels, whole=True):
        examples[tokens[place].lemma].append((paper_features(tokens, place, classes), label.senses[0]))
    for name in SENSE_SETS:
        items = [
            Label("", item["text"], item["start"], item["end"], item["senses"]) for item in read_items(name)
        ]
        right: Counter[str] = Counter()
        for item, tokens, place in targets(items, whole=True):
            seen, candidates = (
                examples[tokens[place].lemma],
                [c.tag for c in tokens[place].candidates if c.sense],
            )
            if seen:
                frequent = Counter(sense for _, sense in seen).most_common(1)[0][0]
                learnt = _svm_answer(seen, paper_features(tokens, place, classes))
            else:
                frequent = learnt = min(candidates, key=lambda tag: split_sense_id(tag)[1], default="")
            right.update(
                {"most frequent sense": frequent in item.senses, "one SVM a word": learnt in item.senses}
            )
        print(
            name, {system: round(100 * count / len(items), 2) for system, count in right.items()}, flush=True
        )


def _svm_answer(seen: list[tuple[list[str], str]], features: list[str]) -> str:
    columns: dict[str, int] = {}
    senses = sorted({sense for _, sense in seen})
    rows = [
        {columns.setdefault(name, len(columns) + 1): 1 for name in row} for row, _ in [*seen, (features, "")]
    ]
    model = train([senses.index(sense) for _, sense in seen], rows[:-1], "-q -s 2 -B 1")
    return senses[int(predict([], rows[-1:], model, "-q")[0][0])]


def partial_line(label: Label, stem: kywsd.Token) -> str:
    """In KyTea's part format, with no more context than its features see."""

    def spelt(text: str, mark: str) -> str:
        return mark.join(re.sub(r"([\\/&| ?-])", r"\\\1", character) for character in text)

    before, after = label.text[: stem.start][-_KYTEA_WINDOW:], label.text[stem.end :][:_KYTEA_WINDOW]
    word = f"{spelt(stem.surface, '-')}//{label.senses[0]}"
    return "|".join(filter(None, [spelt(before, " "), word, spelt(after, " ")]))


def retrained_kytea(labels: list[Label], reference: Path) -> None:
    kytea = systems(SHARED)[1]
    with tempfile.TemporaryDirectory() as scratch:
        part, model = Path(scratch, "part"), Path(scratch, "model")
        lines = (
            partial_line(label, tokens[place]) + "\n" for label, tokens, place in targets(labels, whole=False)
        )
        part.write_text("".join(lines), encoding="utf-8")
        kytea.train(
            ["-full", reference / "kytea.full", "-part", part, "-dict", reference / "kytea.dict"], model
        )
        for name, file in SENSE_SETS.items():
            print(
                "KyTea,", name, yardstick("senses", SHARED / "eval" / file, [*kytea.tagger, "-model", model])
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    reference, folder = parser.parse_args().reference, DataFolder(SHARED)
    labels = Supervision(folder, list(read_jmdict(folder.jmdict)))
    further = [label for label in labels.chosen + labels.written + labels.tatoeba if label.senses]
    per_word_baselines([label for label in labels.sampled if label.senses] + further)
    retrained_kytea(further, reference)


if __name__ == "__main__":
    main()
