"""The sense labels of every kind, and how much each counts."""

from __future__ import annotations

import json
import random
from collections import Counter

from corpora.recipe.examples import read_examples
from corpora.recipe.labels import LABEL_FOLDER, Label, read_labels
from corpora.recipe.sense_choices import entry_of
from corpora.recipe.sources import DataFolder
from corpora.recipe.tatoeba import tatoeba_labels
from kywsd.formats.jmdict import Entry
from kywsd.formats.lines import PathLike, read_lines
from kywsd.text.inflection import inflected_forms

NO_SENSE_WEIGHT, TATOEBA_WEIGHT, EXAMPLE_WEIGHT = 0.5, 0.3, 0.3
MOST_TATOEBA_LABELS = 400
"""For one entry. Tatoeba tags 彼 22,000 times."""


class Supervision:
    """Everything that says which sense a word has."""

    def __init__(self, folder: DataFolder, entries: list[Entry], with_tatoeba: bool = True) -> None:
        self.sampled = read_labels(folder, [LABEL_FOLDER / "first.tsv"])
        """Random occurrences of each word, so their senses are in natural proportions."""
        self.chosen = read_labels(folder, sorted(LABEL_FOLDER.glob("round*.tsv")))
        self.written = read_examples(LABEL_FOLDER.parent / "examples.tsv")
        tatoeba = tatoeba_labels(folder, entries) if with_tatoeba else []
        random.Random(0).shuffle(tatoeba)
        self.tatoeba: list[Label] = []
        counts: Counter[str] = Counter()
        for label in tatoeba:
            counts[entry_of(label.senses[0])] += 1
            if counts[entry_of(label.senses[0])] <= MOST_TATOEBA_LABELS:
                self.tatoeba.append(label)

    def weighted(self) -> list[tuple[Label, float]]:
        parts = (
            (self.sampled + self.chosen, 1),
            (self.tatoeba, TATOEBA_WEIGHT),
            (self.written, EXAMPLE_WEIGHT),
        )
        return [
            (one, weight if one.senses else NO_SENSE_WEIGHT) for labels, weight in parts for one in labels
        ]

    def withhold(self, items: PathLike, entries: list[Entry]) -> None:
        """Drop every label of these items' words, under any spelling, and of their homographs."""
        rows = [json.loads(line) for _, line in read_lines(items) if line.strip()]
        lemmas, gold = {row["lemma"] for row in rows}, {entry_of(s) for row in rows for s in row["senses"]}
        spellings = {entry.id: {s.text for s in entry.kanji + entry.readings} for entry in entries}
        ids = gold | {entry for entry, texts in spellings.items() if texts & lemmas}
        # A label that says "no sense" names no entry, so it is known by its surface.
        words = lemmas.union(*(spellings[entry] for entry in ids))
        surfaces = words | {form for word in words for form in inflected_forms(word, len(word) - 1)}
        for labels in self.sampled, self.chosen, self.written, self.tatoeba:
            labels[:] = [
                label
                for label in labels
                if ids.isdisjoint(map(entry_of, label.senses))
                and (label.senses or label.text[label.start : label.end] not in surfaces)
            ]
