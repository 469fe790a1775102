"""Builds the bundled model: python -m corpora.build DATA GINZA_WHEEL [-o models/wsd.mod]"""

from __future__ import annotations

import argparse
import gc
import os
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpora.recipe import cuts, pos, senses
from corpora.recipe.affinity import Vectors
from corpora.recipe.calibration import calibrated, fit_factors, without_words_of
from corpora.recipe.card import CARD
from corpora.recipe.labels import Label
from corpora.recipe.materials import count_words, list_words, teacher_text
from corpora.recipe.sense_choices import dictionary_level, entry_of
from corpora.recipe.sharing import describe_senses, slot_inputs
from corpora.recipe.sources import DataFolder, sentence_hash
from corpora.recipe.supervision import Supervision
from corpora.recipe.teacher import gold, teach
from corpora.recipe.text import lessons, marked_spans
from corpora.recipe.vectors import read_vectors
from corpora.recipe.vocabulary import build_vocabulary, style_leanings, with_attested
from kywsd.engine.model import Model
from kywsd.formats.jmdict import Entry, read_jmdict
from kywsd.storage.atomic import check_writable
from kywsd.storage.model_file import read_model, write_model
from kywsd.text.alphabet import standard_alphabet

_START = time.monotonic()


def dictionary_model(
    folder: DataFolder, entries: list[Entry], vectors: Vectors, labels: Supervision
) -> Model:
    """Cuts and POS trained; senses from the dictionary's priors alone."""
    treebank = gold(folder)
    taught = teacher_text(folder, treebank)
    counts = count_words(taught, treebank)
    _report("teacher's text")
    words = with_attested(list_words(entries, counts, labels.sampled, vectors), counts, count_words(treebank))
    text, trusted = list(lessons(taught)), list(lessons(treebank))
    leanings = style_leanings(count_words(teach(folder.sentences("tatoeba")[::2])), counts)
    vocabulary = build_vocabulary(words, text, vectors, leanings)
    untrained_pos = pos.untrained_pos(words, vocabulary)
    dictionary, morphology = dictionary_level(words, vocabulary, entries)
    del words, counts, taught
    _report("word list")

    model = Model(standard_alphabet(), vocabulary, None, [], keeps_numbers=True)
    # GSD's own cuts stand wherever it has them.
    spans = [one for one in labels.sampled if one.senses and one.source != "ud_japanese_gsd"]
    batches = (
        [lesson.batch for lesson in text],
        [lesson.batch for lesson in trusted],
        list(marked_spans(spans)),
    )
    model = replace(model, segmenter=cuts.train_segmenter(model, *batches))
    _report("cuts")
    levels = [pos.train_pos(model, untrained_pos, text, trusted), dictionary]
    _report("POS")
    return replace(model, levels=levels, morphology=morphology)


def with_senses(model: Model, entries: list[Entry], vectors: Vectors, labels: Supervision) -> Model:
    """Trains twice: first without some sentences and some words, on which confidences are calibrated."""
    dictionary = model.levels[1]
    shared = slot_inputs(vectors), describe_senses(entries, vectors, dictionary.tags)

    def locate(pairs: Sequence[tuple[Label, float]]) -> list[senses.Located]:
        return list(senses.locate(model, [label for label, _ in pairs], np.array([w for _, w in pairs])))

    def is_held_out(label: Label) -> bool:
        return int(sentence_hash(label.text), 16) % 10 == 0

    kept = locate([pair for pair in labels.weighted() if not is_held_out(pair[0])])
    tested = [(label, 1.0) for label in labels.sampled if label.senses]
    unseen = [pair for pair in tested if zlib.crc32(entry_of(pair[0].senses[0]).encode()) % 20 == 0]
    trial = senses.train_senses(dictionary, list(without_words_of(dictionary, locate(unseen), kept)), *shared)
    factors = fit_factors(
        trial, locate(list(dict.fromkeys([*unseen, *(p for p in tested if is_held_out(p[0]))])))
    )
    located = kept + locate([pair for pair in labels.weighted() if is_held_out(pair[0])])
    level = calibrated(senses.train_senses(dictionary, located, *shared), factors)
    _report("senses")
    settings = {
        "model-labelled senses": len(labels.sampled) + len(labels.chosen),
        "model-written examples": len(labels.written),
        "Tatoeba's tags": len(labels.tatoeba),
        "learner": "multinomial logistic regression by AdaGrad",
        "calibration factors": {"dictionary defaults": factors[0], "the rest": factors[1]},
    }
    return replace(model, levels=[model.levels[0], level], card=CARD | {"settings": settings})


def _report(step: str) -> None:
    print(f"{time.monotonic() - _START:4.0f} s  {step}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the data folder; see corpora/README.md")
    parser.add_argument("wheel", help="the ja-ginza wheel, for its word vectors")
    parser.add_argument("-o", "--output", default=Path(__file__).parents[1] / "models" / "wsd.mod")
    parser.add_argument("--no-tatoeba", action="store_true", help="leave out Tatoeba's own sense tags")
    parser.add_argument(
        "--stage", help="keep the model without sense weights here, and reuse it if it exists"
    )
    parser.add_argument(
        "--withhold", help="span JSON Lines whose words get no labels, to measure the fallback"
    )
    arguments = parser.parse_args()
    check_writable(arguments.output)
    gc.disable()  # The build makes millions of small objects and no cycles.
    folder, vectors = DataFolder(arguments.data), read_vectors(arguments.wheel)
    entries = list(read_jmdict(folder.jmdict))
    labels = Supervision(folder, entries, not arguments.no_tatoeba)
    if arguments.withhold:
        labels.withhold(arguments.withhold, entries)
    if arguments.stage and os.path.exists(arguments.stage):
        model = read_model(arguments.stage)
    else:
        model = dictionary_model(folder, entries, vectors, labels)
        if arguments.stage:
            write_model(model, arguments.stage)
    write_model(with_senses(model, entries, vectors, labels), arguments.output)


if __name__ == "__main__":
    main()
