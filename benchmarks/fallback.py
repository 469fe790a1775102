"""Accuracy on mixed dev when a word's own labels are withheld, so that only priors and sharing answer.

python -m benchmarks.fallback STAGE GINZA_WHEEL

STAGE is from `python -m corpora.build --stage STAGE --withhold eval/senses-mixed-dev.jsonl`, so its priors
have seen none of these words. The words are dealt into folds. For each, the senses are retrained without any
label whose word shares a JMdict entry with a word of the fold.
"""

from __future__ import annotations

import argparse
import zlib
from dataclasses import replace

import numpy as np

from benchmarks import SHARED
from benchmarks.accuracy import answers, calibration_error, read_items
from corpora.recipe import senses
from corpora.recipe.calibration import calibrated, without_words_of
from corpora.recipe.labels import Label
from corpora.recipe.sharing import describe_senses, slot_inputs
from corpora.recipe.sources import DataFolder
from corpora.recipe.supervision import Supervision
from corpora.recipe.vectors import read_vectors
from kywsd.formats.jmdict import read_jmdict
from kywsd.storage.model_file import read_model
from kywsd.tagger.tagger import Tagger, load

FOLDS = 5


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
