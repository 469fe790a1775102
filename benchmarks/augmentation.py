"""Does data made from paraphrases help a word that has few labels?

python benchmarks/augmentation.py [--shared DIR] [--glosses-only] [--any-sense] [--most N] [--phrase]

Each word's classifier has the features and the solver of `kywsd train`, on the bundled model's cuts and POS.
"""

from __future__ import annotations

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import kywsd
from benchmarks import SHARED
from corpora.recipe.labels import LABEL_FOLDER, Label, read_labels
from corpora.recipe.senses import CHAINS, locate
from corpora.recipe.sources import SOURCES, DataFolder
from kywsd.engine.features import Features
from kywsd.engine.phrases import phrase_templates
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import Array
from kywsd.training.labels import CONTENT, context_templates
from kywsd.training.phrasing import load_phraser
from kywsd.training.problem import ABSENT, FIRST_FEATURE
from kywsd.training.settings import Settings
from kywsd.training.solver import scores_of, solve
from kywsd.workflows.augmentation.augment import MOST
from kywsd.workflows.augmentation.proportions import corpus_weights
from kywsd.workflows.augmentation.sampling import Sample, quotas
from kywsd.workflows.augmentation.suggestion import Suggestion

SIZES, DRAWS = (5, 15, 30), 5
LEAST_LABELS, LEAST_RUNNER_UP, SENTENCES_A_SOURCE, UNMATCHED = 45, 3, 60_000, 500
SKEWED = 0.8
SOLVERS = {"logistic": Settings(solver=0), "SVM": Settings(solver=1)}
ROWS = ("most frequent sense", "real", "real + new", "new alone", "real + new, matched", "new alone, matched")


class Task(NamedTuple):
    """One word. Rows of `features` are its real examples, then its new ones."""

    features: Array
    senses: list[tuple[str, ...]]
    real: int
    pools: dict[str, list[int]]
    found: dict[str, int]

    @property
    def skew(self) -> float:
        return max(Counter(senses[0] for senses in self.senses[: self.real]).values()) / self.real


def by_lemma(tagger: kywsd.Tagger, labels: Sequence[Label]) -> dict[str, list[Label]]:
    labels, words = [label for label in labels if label.senses], defaultdict(list)
    lines = (
        Annotation.of_words(one.text, [Word(one.start, one.end, ((), one.senses[:1]))]) for one in labels
    )
    for label, sentence in zip(labels, tagger.tag_many(lines, whole=True), strict=True):
        words[next(token.lemma for token in sentence if token.end > label.start)].append(label)
    return words


def is_worth_testing(labels: list[Label]) -> bool:
    counts = sorted(Counter(label.senses[0] for label in labels).values())
    return len(labels) >= LEAST_LABELS and len(counts) > 1 and counts[-2] >= LEAST_RUNNER_UP


def raw_text(folder: DataFolder, labels: Iterable[Label]) -> list[str]:
    """An even sample of each source, without the labelled sentences."""
    labelled, lines = {label.text for label in labels}, []
    for source in SOURCES:
        sentences = [text for text in folder.sentences(source) if text not in labelled]
        lines += sentences[:: -(-len(sentences) // SENTENCES_A_SOURCE)]
    return lines


def tasks_of(
    tagger: kywsd.Tagger, words: dict[str, list[Label]], table: list[Suggestion], raw: list[str], phrase: bool
) -> dict[str, Task]:
    samples: dict[str, dict[str, Sample[Label]]] = {word: {} for word in words}
    for row in table:
        samples[row.target].setdefault(row.sense, Sample(UNMATCHED))
    for text, start, end, target, sense, *_ in kywsd.augment(tagger, table, raw, match=False):
        samples[target][sense].offer(f"{start} {text}", Label("", text, start, end, (sense,)))
    model, templates = tagger.model, context_templates(Settings(), 1, True)
    if phrase:
        model = replace(model, vocabulary=replace(model.vocabulary, phraser=load_phraser(None, "utf-8")))
        templates = list(dict.fromkeys([*templates, *phrase_templates(0)]))
    content = np.array([pos.startswith(CHAINS[CONTENT]) for pos in (*model.levels[0].tags.tolist(), "")])
    features, tasks = Features(templates, {CONTENT: content}), {}
    for word, real in words.items():
        labels, pools = list(real), {}
        for sense, sample in samples[word].items():
            pools[sense] = list(range(len(labels), len(labels) + len(sample.items())))
            labels += sample.items()
        parts = locate(model, labels, np.ones(len(labels)))
        keys = np.vstack([features.keys(part.words, part.pos, part.targets).T for part in parts])
        numbers = np.unique(keys, return_inverse=True)[1].reshape(keys.shape) + FIRST_FEATURE
        found = {sense: sample.offered for sense, sample in samples[word].items()}
        senses = [label.senses for label in labels]
        tasks[word] = Task(np.where(keys, numbers, ABSENT).astype(np.int32), senses, len(real), pools, found)
    return tasks


def accuracy(task: Task, taught: list[int], tested: list[int], settings: Settings | None) -> float:
    """Without settings, that of the commonest sense. Any of a label's senses is right."""
    counts = Counter(task.senses[row][0] for row in taught)
    names = [sense for sense, _ in counts.most_common()]
    answers = np.zeros(len(tested), int)
    if settings is not None and len(names) > 1:
        labels = np.array([names.index(task.senses[row][0]) for row in taught])
        weights = solve(task.features[taught], labels, int(task.features.max()) + 1, settings)
        answers = scores_of(weights, task.features[tested]).argmax(axis=1)
    return float(np.mean([names[n] in task.senses[row] for n, row in zip(answers, tested, strict=True)]))


def new_rows(task: Task, weights: dict[str, float], most: int) -> list[int]:
    shares = quotas({sense: len(pool) for sense, pool in task.pools.items()}, weights, most)
    return [row for sense, pool in task.pools.items() for row in pool[: shares[sense]]]


def measure(task: Task, size: int, settings: Settings, most: int) -> Array:
    """Each of ROWS, averaged over draws of the real examples. The rest of the labels are the test."""
    results, everything = [], new_rows(task, dict(task.found), UNMATCHED)
    for draw in range(DRAWS):
        order = random.Random(draw).sample(range(task.real), task.real)
        real, tested = order[:size], order[size:]
        counts = Counter(task.senses[row][0] for row in real)
        matched = new_rows(task, corpus_weights(counts, task.pools), most)
        lessons = (real, real + everything, everything or real, real + matched, matched or real)
        scores = [accuracy(task, taught, tested, settings) for taught in lessons]
        results.append([accuracy(task, real, tested, None), *scores])
    return 100 * np.mean(results, axis=0)


def report(tasks: dict[str, Task], most: int) -> None:
    columns = [(name, size) for name in SOLVERS for size in SIZES]
    scores = np.array(
        [[measure(t, size, SOLVERS[name], most) for name, size in columns] for t in tasks.values()]
    )
    skews, words = np.array([task.skew for task in tasks.values()]), np.array(list(tasks))
    groups = {"all": skews > 0, "skewed": skews >= SKEWED, "others": skews < SKEWED}
    for title, chosen in (groups | {word: words == word for word in ("他", "情報") if word in tasks}).items():
        print(f"\n{title}: {chosen.sum()} words, commonest sense {skews[chosen].mean():.0%}")
        print(f"{'':22}" + "".join(f"{f'{name} {size}':>13}" for name, size in columns))
        for row, means in zip(ROWS, scores[chosen].mean(axis=0).T, strict=True):
            print(f"{row:22}" + "".join(f"{mean:13.1f}" for mean in means))
        if chosen.sum() > 1:
            gains = (
                scores[chosen, :, ROWS.index("real + new, matched")] - scores[chosen, :, ROWS.index("real")]
            )
            pairs = zip(gains.mean(axis=0), gains.std(axis=0, ddof=1) / len(gains) ** 0.5, strict=True)
            print(f"{'gain over real':22}" + "".join(f"{gain:+8.1f} ±{error:.1f}" for gain, error in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=DataFolder, default=DataFolder(SHARED))
    parser.add_argument("--glosses-only", action="store_true", help="suggest from the model's glosses alone")
    parser.add_argument("--any-sense", action="store_true", help="drop the column 'synonym sense'")
    parser.add_argument("--most", type=int, default=MOST)
    parser.add_argument("--phrase", action="store_true", help="add the phrase features")
    arguments = parser.parse_args()
    folder, tagger = arguments.shared, kywsd.load()
    labels = read_labels(folder, [LABEL_FOLDER / "first.tsv"])
    words = {word: own for word, own in by_lemma(tagger, labels).items() if is_worth_testing(own)}
    files = {"jmdict": folder.jmdict, "synonyms": folder.data / "sudachi-synonyms" / "synonyms.txt.xz"}
    table = kywsd.suggest_paraphrases(tagger, words, **({} if arguments.glosses_only else files))
    table = [row._replace(synonym_sense="") for row in table] if arguments.any_sense else table
    raw = raw_text(folder, labels)
    print(f"{len(table):,} paraphrases; {sum(map(len, raw)):,} characters of raw text")
    report(tasks_of(tagger, words, table, raw, arguments.phrase), arguments.most)


if __name__ == "__main__":
    main()
