"""Accuracy on mixed dev when a word's own labels are withheld, so that only priors and sharing answer.

python -m benchmarks.fallback STAGE GINZA_WHEEL

STAGE is from `python -m corpora.build --stage STAGE --withhold eval/senses-mixed-dev.jsonl`, so its priors
have seen none of these words. The words are dealt into folds. For each, the senses are retrained without any
label whose word shares a JMdict entry with a word of the fold.
"""

from __future__ import annotations

import argparse
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.accuracy import answers, calibration_error, read_items
from benchmarks.training import SHARED
from corpora.recipe import senses
from corpora.recipe.calibration import calibrated
from corpora.recipe.labels import Label
from corpora.recipe.sense_choices import entry_of
from corpora.recipe.sharing import describe_senses, slot_inputs
from corpora.recipe.sources import DataFolder
from corpora.recipe.supervision import Supervision
from corpora.recipe.vectors import read_vectors
from kywsd.engine.level import Level
from kywsd.formats.jmdict import read_jmdict
from kywsd.storage.model_file import read_model
from kywsd.tagger.tagger import Tagger, load
from kywsd.text.arrays import Array, rows_of

FOLDS = 5


def entry_numbers(level: Level) -> Array:
    """For each tag; 0 for "no sense"."""
    return np.array([int(entry_of(tag)) for tag in level.tags.tolist()])


def _candidates(level: Level, batch: senses.Located) -> tuple[Array, Array]:
    """The tags of the labelled words' candidates, and the label that each belongs to."""
    items, owners, _ = rows_of(level.choices.bounds, level.choose(batch.words, batch.pos)[batch.targets])
    return level.choices.tags[items], owners


def without_words_of(
    level: Level, withheld: Sequence[senses.Located], located: Sequence[senses.Located]
) -> Iterator[senses.Located]:
    entries = entry_numbers(level)
    tags = np.concatenate([part for b in withheld for part in (_candidates(level, b)[0], b.right_tags[:, 0])])
    is_withheld = np.isin(entries, entries[tags]) & (entries > 0)
    for batch in located:
        tags, owners = _candidates(level, batch)
        shares_one = np.bincount(owners[is_withheld[tags]], minlength=len(batch.targets)) > 0
        yield batch._replace(weights=batch.weights * ~shares_one)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage")
    parser.add_argument("wheel")
    arguments, folder = parser.parse_args(), DataFolder(SHARED)
    model, vectors = read_model(arguments.stage), read_vectors(arguments.wheel)
    entries, dictionary, items = list(read_jmdict(folder.jmdict)), model.levels[1], read_items("mixed dev")
    shared = slot_inputs(vectors), describe_senses(entries, vectors, dictionary.tags)
    labels, weights = zip(*Supervision(folder, entries).weighted(), strict=True)
    located, results = list(senses.locate(model, labels, np.array(weights))), []
    factors = tuple(load().info["settings"]["calibration factors"].values())
    for fold in range(FOLDS):
        own = [item for item in items if zlib.crc32(item["lemma"].encode()) % FOLDS == fold]
        spans = [Label("", item["text"], item["start"], item["end"], item["senses"]) for item in own]
        withheld = list(senses.locate(model, spans, np.ones(len(own))))
        level = senses.train_senses(
            dictionary, list(without_words_of(dictionary, withheld, located)), *shared
        )
        results.append(
            answers(Tagger(replace(model, levels=[model.levels[0], calibrated(level, factors)])), own)
        )
    right, confidences, _ = map(np.concatenate, zip(*results, strict=True))
    print(f"priors alone: {100 * answers(Tagger(model), items)[0].mean():.1f}")
    print(f"with sharing: {100 * right.mean():.1f}")
    print(
        f"calibration error: {calibration_error(right[confidences >= 0], confidences[confidences >= 0]):.3f}"
    )


if __name__ == "__main__":
    main()
