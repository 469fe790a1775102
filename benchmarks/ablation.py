"""What each part of the sense model is worth: it is retrained without that part.

python -m benchmarks.ablation STAGE GINZA_WHEEL

STAGE is the file that `python -m corpora.build --stage STAGE` keeps. Scores are on mixed dev, and on a fifth
of the first label set's sentences, which is left out of training here.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from benchmarks import SHARED
from benchmarks.accuracy import answers, read_items
from corpora.recipe import senses
from corpora.recipe.labels import Label
from corpora.recipe.sharing import describe_senses, slot_inputs
from corpora.recipe.sources import DataFolder, sentence_hash
from corpora.recipe.supervision import Supervision
from corpora.recipe.vectors import read_vectors
from kywsd.formats.jmdict import read_jmdict
from kywsd.storage.model_file import read_model
from kywsd.tagger.tagger import Tagger


def _is_held_out(label: Label) -> bool:
    return int(sentence_hash(label.text), 16) % 5 == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage")
    parser.add_argument("wheel")
    arguments, folder = parser.parse_args(), DataFolder(SHARED)
    model, vectors, entries = (
        read_model(arguments.stage),
        read_vectors(arguments.wheel),
        list(read_jmdict(folder.jmdict)),
    )
    labels = Supervision(folder, entries)
    inputs, descriptions = slot_inputs(vectors), describe_senses(entries, vectors, model.levels[1].tags)
    held_out = [
        one._asdict()
        for one in labels.sampled
        if _is_held_out(one) and one.senses and one.source != "tatoeba"
    ]
    pairs = [pair for pair in labels.weighted() if not _is_held_out(pair[0])]

    def report(name: str, tagger: Tagger) -> None:
        scores = (100 * answers(tagger, items)[0].mean() for items in (held_out, read_items("mixed dev")))
        print(f"| {name} | {' | '.join(f'{score:.1f}' for score in scores)} |", flush=True)

    def retrain(name: str, without: list[Label], words: float = 1, glosses: float = 1) -> None:
        dropped = set(without)
        kept, weights = zip(*(pair for pair in pairs if pair[0] not in dropped), strict=True)
        located = list(senses.locate(model, kept, np.array(weights)))
        level = senses.train_senses(
            model.levels[1], located, [words * t for t in inputs], glosses * descriptions
        )
        report(name, Tagger(replace(model, levels=[model.levels[0], level])))

    print(f"| | {len(held_out):,} held-out labels | mixed dev |\n|---|--:|--:|")
    retrain("everything", [])
    retrain("without the labels that `active` chose", labels.chosen)
    retrain("without Tatoeba", labels.tatoeba)
    retrain("without the written examples", labels.written)
    retrain("without sharing between words", [], glosses=0)
    retrain("without word vectors, and so without sharing", [], words=0)
    with patch.object(senses, "TEMPLATES", ["word", "pos", "style"]):
        retrain("without neighbouring words as features of their own", [])
    report("the dictionary's priors alone", Tagger(model))


if __name__ == "__main__":
    main()
