"""A learning curve: labels chosen by `select_questions`, against labels chosen at random.

    python -m benchmarks.active_learning BASE [-plot docs/images/active-learning.png]

BASE has seen none of Tatoeba's tags (`python -m corpora.build --no-tatoeba`). Its unreserved tags are split
by sentence into a pool and a held-out set. The simulated labeller answers, in order, the questions that the
pool has a tag for, and skips the rest. Each round adapts BASE to all answers so far. Needs the `bench` extra.
"""

from __future__ import annotations

import argparse
import random
from statistics import fmean

import kywsd
from benchmarks.adaptation import accuracy, as_lines, unreserved_tatoeba
from corpora.recipe.labels import Label

POOL_SENTENCES, HELD_OUT_SENTENCES = 12_000, 4_000
ROUNDS, LABELS_PER_ROUND, RANDOM_RUNS = 10, 200, 3
QUESTIONS_PER_ROUND = 10_000


def split(labels: list[Label]) -> tuple[list[Label], list[Label]]:
    texts = sorted({label.text for label in labels})
    random.Random(0).shuffle(texts)
    pool, held_out = set(texts[:POOL_SENTENCES]), set(texts[-HELD_OUT_SENTENCES:])
    return [one for one in labels if one.text in pool], [one for one in labels if one.text in held_out]


def random_curve(base: kywsd.Tagger, pool: list[Label], held_out: list[Label], seed: int) -> list[float]:
    drawn, gold = as_lines(random.Random(seed).sample(pool, len(pool))), as_lines(held_out)
    sizes = (number * LABELS_PER_ROUND for number in range(1, ROUNDS + 1))
    return [accuracy(kywsd.adapt(base, annotations=drawn[:size]), gold) for size in sizes]


def active_curve(base: kywsd.Tagger, pool: list[Label], held_out: list[Label]) -> list[float]:
    unasked, gold = {(one.text, one.start, one.end): one for one in pool}, as_lines(held_out)
    texts, tagger, answers, curve = list(dict.fromkeys(one.text for one in pool)), base, [], []
    for _ in range(ROUNDS):
        questions = kywsd.select_questions(tagger, texts, QUESTIONS_PER_ROUND, "senses")
        spans = [(q.text, q.start, q.end) for q in questions if (q.text, q.start, q.end) in unasked]
        assert len(spans) >= LABELS_PER_ROUND, "too few questions can be answered"
        answers += [unasked.pop(span) for span in spans[:LABELS_PER_ROUND]]
        tagger = kywsd.adapt(base, annotations=as_lines(answers))
        curve.append(accuracy(tagger, gold))
    return curve


def plot(sizes: list[int], active: list[float], at_random: list[float], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(sizes, active, "o-", label="kywsd active")
    axes.plot(sizes, at_random, "s-", label=f"random (mean of {RANDOM_RUNS})")
    axes.axhline(at_random[-1], color="grey", linestyle=":")
    axes.set(xlabel="labels", ylabel="sense accuracy on held-out Tatoeba tags (%)")
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def report(base: kywsd.Tagger, labels: list[Label], plot_path: str | None) -> None:
    pool, held_out = split(labels)
    first, sizes = accuracy(base, as_lines(held_out)), [n * LABELS_PER_ROUND for n in range(ROUNDS + 1)]
    runs = [random_curve(base, pool, held_out, seed) for seed in range(RANDOM_RUNS)]
    at_random = [first, *map(fmean, zip(*runs, strict=True))]
    active = [first, *active_curve(base, pool, held_out)]
    print(f"{len(pool):,} labels in the pool, {len(held_out):,} held out.\nlabels  active  random")
    for row in zip(sizes, active, at_random, strict=True):
        print("{:6} {:7.1f} {:7.1f}".format(*row))
    needed = next((size for size, score in zip(sizes, active, strict=True) if score >= at_random[-1]), None)
    outcome = "never" if needed is None else f"with {needed:,} labels ({needed / sizes[-1]:.0%})"
    print(f"Active selection reaches random selection's final accuracy {outcome}.")
    if plot_path:
        plot(sizes, active, at_random, plot_path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("base")
    parser.add_argument("-plot")
    arguments = parser.parse_args()
    report(kywsd.load(arguments.base), unreserved_tatoeba(), arguments.plot)


if __name__ == "__main__":
    main()
