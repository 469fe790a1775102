"""From raw text to a graded model."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from kywsd.engine.speller import LOW, STEP, Group, Speller, grade_of, spelling_bounds, weight_keys
from kywsd.engine.weights import WeightTable
from kywsd.errors import InputError, UsageError
from kywsd.formats.lines import PathLike
from kywsd.formats.spelling_table import read_spelling_table
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.tagger import Tagger
from kywsd.text.arrays import Array
from kywsd.text.strings import Records
from kywsd.training.problem import BIAS, FIRST_FEATURE
from kywsd.training.progress import Progress
from kywsd.training.solver import liblinear
from kywsd.workflows.variants.contexts import Finder
from kywsd.workflows.variants.examples import Corpus, Examples, count_lexemes
from kywsd.workflows.variants.fitting import Fit, fit_group, recalls_of
from kywsd.workflows.variants.groups import Thresholds, lexicon_groups, listed_groups
from kywsd.workflows.variants.lexemes import LexemeReader, tagging_model
from kywsd.workflows.variants.model import Variants
from kywsd.workflows.variants.templates import phraser_with_classes, spelling_templates

MOST_WEIGHTS = 800_000
"""With the parser and the evidence, this keeps a model under 15 MB."""
_CLUES, _TRIED_CLUES, _LEAST_SUPPORT = 5, 12, 3
_EXAMPLES, _EXAMPLE_MARGIN = 2, 16


class _Clue(NamedTuple):
    """A feature is a hash, so it is named later, from an example that has it."""

    example: int
    row: int
    alpha: float


def train_variants(
    lines: Iterable[str],
    *,
    table: PathLike | None = None,
    encoding: str = "utf-8",
    min_word: int = Thresholds().word,
    min_spelling: int = Thresholds().spelling,
    tagger: Tagger | None = None,
    licence: str | None = None,
    progress: bool = True,
) -> Variants:
    """Learn and cross-validate the spellings of raw text, in which a blank line ends a document.

    The groups are those of `table`, a file in `encoding`, or else the lexicon's. A word must be seen over
    `min_word` times, and each spelling that is kept over `min_spelling` times.
    """
    if isinstance(lines, str):
        raise TypeError("train_variants takes an iterable of lines, not one string")
    if min(min_word, min_spelling) < 0:
        raise UsageError("min_word and min_spelling cannot be negative")
    liblinear()
    listed = None if table is None else read_spelling_table(table, encoding)
    reader, bars = LexemeReader(tagging_model(tagger)), Progress(progress)
    corpus, thresholds = Corpus.of(lines), Thresholds(min_word, min_spelling)
    with bars.stage("counting", " lines", len(corpus.lines)) as advance:
        counts = count_lexemes(corpus, reader, advance)
    seen = zip(reader.lexemes, counts, strict=True)
    groups = lexicon_groups(seen, thresholds) if listed is None else listed_groups(seen, listed, thresholds)
    if not groups:
        raise InputError(
            f"no word is seen over {min_word} times with a second spelling seen over {min_spelling} times; "
            "give more text, or lower -min-word and -min-spelling"
        )
    phraser = phraser_with_classes(reader.model, reader.lexemes, counts)
    finder = Finder(reader, groups, phraser, templates := spelling_templates())
    with bars.stage("reading", " lines", len(corpus.lines)) as advance:
        learnt = _Learnt(corpus, Examples.of(corpus, finder, counts, advance))
    with bars.stage("fitting", " words", len(groups)) as advance:
        for group, first in zip(groups, spelling_bounds(groups).tolist(), strict=False):
            learnt.add(group, first)
            advance(1)
    card: dict[str, Any] = {"characters": sum(map(len, corpus.lines)), "documents": corpus.documents}
    card |= {"licence": licence} if licence else {}
    if listed is not None:
        kept = {lemma for group in groups for lemma in group.spellings}
        card["too rare"] = sorted({lemma for row in listed for lemma in row} - kept)
    columns = np.array(learnt.biases, np.float32), learnt.examples.counts, np.array(learnt.recalls)
    speller = Speller(phraser, templates, groups, learnt.weights(), *columns, learnt.evidence(finder), card)
    return Variants(speller, tagger)


class _Learnt:
    """What is kept of each spelling's fit."""

    def __init__(self, corpus: Corpus, examples: Examples) -> None:
        self.corpus, self.examples = corpus, examples
        self.biases, self.recalls = list[float](), list[float]()
        self._clues, self._typical = list[list[_Clue]](), list[list[int]]()
        self._weights = [(np.zeros(0, np.uint64), np.zeros(0, np.float32), np.zeros(0))]

    def add(self, group: Group, first: int) -> None:
        examples, size = self.examples, len(group.spellings)
        bounds = examples.bounds[first : first + size + 1]
        rows, labels = slice(bounds[0], bounds[-1]), np.arange(size).repeat(np.diff(bounds))
        folds = self.corpus.folds.take(examples.lines[rows])
        fit = fit_group(examples.keys[rows], labels, folds, examples.counts[first : first + size])
        recalls = recalls_of(fit, labels)
        self.biases += fit.weights[BIAS].tolist()
        self.recalls += recalls.tolist()
        for label in range(size):
            own = np.flatnonzero(labels == label)
            margins = fit.held_out[own, label] - np.delete(fit.held_out[own], label, axis=1).max(axis=1)
            # Sure, but not the surest, which tend to be copies of one set phrase.
            ranked = own[np.argsort(-margins, kind="stable")] + bounds[0]
            self._typical.append(ranked[len(own) // 8 :: max(1, len(own) // 4)][:_EXAMPLES].tolist())
            self._clues.append(list(_strongest(fit, own, label, int(bounds[0]))))
        if grade_of(recalls) != LOW:
            uses = np.bincount(fit.features.ravel(), minlength=len(fit.keys))[FIRST_FEATURE:]
            for label in range(1, size):
                weights = fit.weights[FIRST_FEATURE:, label]
                keys = weight_keys(fit.keys[FIRST_FEATURE:], first + label)
                kept = np.abs(weights) >= STEP / 2
                self._weights.append((keys[kept], weights[kept], (np.abs(weights) * uses**0.5)[kept]))

    def weights(self) -> WeightTable:
        keys, weights, usefulness = map(np.concatenate, zip(*self._weights, strict=True))
        kept = np.argsort(-usefulness, kind="stable")[:MOST_WEIGHTS]
        return WeightTable.of(keys[kept], (weights[kept, None] / STEP).clip(-127, 127))

    def evidence(self, finder: Finder) -> Records:
        names, records = self._names(finder), []
        for clues, typical in zip(self._clues, self._typical, strict=True):
            # The same words are often seen through several templates.
            by_text = {names[clue].partition(": ")[2].strip("＿"): clue for clue in reversed(clues)}
            best = sorted(by_text.values(), key=lambda clue: -clue.alpha)[:_CLUES]
            named = [(names[clue], round(clue.alpha, 3)) for clue in best]
            records.append(json.dumps([named, list(map(self._snippet, typical))], ensure_ascii=False))
        return Records.of(records)

    def _snippet(self, example: int) -> tuple[str, str, str]:
        line = self.corpus.lines[self.examples.lines[example]]
        start, end = int(self.examples.starts[example]), int(self.examples.ends[example])
        return (
            line[max(0, start - _EXAMPLE_MARGIN) : start],
            line[start:end],
            line[end : end + _EXAMPLE_MARGIN],
        )

    def _names(self, finder: Finder) -> dict[_Clue, str]:
        by_line, names = defaultdict(list), {}
        for clue in (clue for clues in self._clues for clue in clues):
            by_line[self.corpus.lines[self.examples.lines[clue.example]]].append(clue)
        for batch in in_batches(by_line):
            found = finder.find(batch)
            places = zip(found.lines.tolist(), found.starts.tolist(), strict=True)
            numbers = {place: number for number, place in enumerate(places)}
            for line, text in enumerate(batch):
                for clue in by_line[text]:
                    names[clue] = found.clue(numbers[line, int(self.examples.starts[clue.example])], clue.row)
        return names


def _strongest(fit: Fit, own: Array, label: int, first_example: int) -> Iterator[_Clue]:
    """By normalised α, the probability of the spelling given one feature alone. `own` are its examples."""
    numbers, places, support = np.unique(fit.features[own].ravel(), return_index=True, return_counts=True)
    odds = np.exp(fit.weights[numbers])
    alphas = odds[:, label] / odds.sum(axis=1) * (numbers >= FIRST_FEATURE) * (support >= _LEAST_SUPPORT)
    for best in np.argsort(-alphas, kind="stable")[:_TRIED_CLUES].tolist():
        if alphas[best] > 1 / odds.shape[1]:
            example, row = divmod(int(places[best]), fit.features.shape[1])
            yield _Clue(int(own[example]) + first_example, row, float(alphas[best]))
