"""Builds models/phrases.mod, the bunsetsu chunker and head chooser.

    python -m corpora.phrases DATA_FOLDER models/phrases.mod

Roles are learnt from raw text as the bundled model tags it, bunsetsu and heads from GSD train. Each is
shown both whole words and stems with desinences, since a model may cut either way.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpora.recipe.bunsetsu import NO_HEAD, Chunked, derive, gold_chunks, with_stems, words_of
from corpora.recipe.sources import RAW_SOURCES, DataFolder
from kywsd.engine.features import Features
from kywsd.engine.phraser import HeadPairs, Phraser, Scorer
from kywsd.engine.phrases import ROLES
from kywsd.engine.weights import WeightTable
from kywsd.formats.conllu import read_trees
from kywsd.storage.model_file import bundled_model_path, write_model
from kywsd.tagger.tagger import load
from kywsd.text.arrays import Array
from kywsd.text.tagged import ENDING_SUFFIX
from kywsd.training.online import Examples, Schedule, learn

ROLE_TEMPLATES = [
    *("word", "types", "last", "first length", "word-1", "word+1", "script script+1", "type-1 script"),
    *("word word+1", "word-1 word", "last char+1", "tail2 tail1"),
]
START_TEMPLATES = [
    *(
        "pos",
        "pos-1 pos",
        "pos-2 pos-1 pos",
        "pos-1 pos pos+1",
        "word",
        "word-1",
        "word-1 word",
        "word-1 pos",
    ),
    *("pos-1 word", "word word+1", "word-1 word word+1", "word-2 word-1 word", "pos-2 word-1 word"),
    *("word-2 word-1 pos", "word pos+1", "last-1 pos-1 pos", "types-1 types", "word-1 word word+1 word+2"),
    *("pos-1 pos word+1", "word-1 script", "pos-1 pos pos+1 pos+2", "length-1 script-1 length script"),
]
_MODIFIER_VIEWS = ("particle-1 close_role-1 close-1 mark-1", "close_role-1 mark-1")
_HEAD_VIEWS = (
    *("distance", "lead+1", "opener+1", "lead_role+1 opener_role+1", "particle+1 mark+1", "final+1 distance"),
    *(
        "close_role+1 close+1 mark+1",
        "lead_role+1 distance",
        "inflects+1 predicates",
        "commas mark+1",
        "depth",
    ),
    *(
        "topics",
        "first_particle+1 inflects+1",
        "lead_role+1 particle+1",
        "opener+2 inflects+1",
        "twin mark+1",
    ),
    *("lead_role-1 lead_role+1 rhyme", "inflects+1 particle+1 inner+1", "distance opener_role-2 particle-2"),
    "predicates commas final+1",
)
HEAD_TEMPLATES = [
    *(f"{modifier} {head}" for modifier in _MODIFIER_VIEWS for head in _HEAD_VIEWS),
    *("lead-1 particle-1 distance", "lead-1 lead+1", "lead-1 particle-1 lead_role+1", "lead-1 final+1"),
    *(
        "inner-1 particle-1 distance",
        "inner-1 particle-1 final+1 mark+1",
        "lead+1 distance",
        "rhyme distance",
    ),
]
_STEPS_PER_NAT = 24
_SENTENCES_PER_SOURCE, _COMMON = 30_000, 12
CARD = {
    "name": "bunsetsu chunker and head chooser",
    "licence": "CC BY-SA 4.0",
    "credit": "UD Japanese GSD (Asahara, Matsuda, Omura and others); the raw text that wsd.mod credits",
}


def role_of(pos: str) -> int:
    """ROLES has the more specific of two names first. White space and other marks are symbols."""
    pos = "語尾" if pos.endswith(ENDING_SUFFIX) else pos.replace("名詞-助動詞語幹", "助動詞")
    return next((number for number, role in enumerate(ROLES) if pos.startswith(role)), len(ROLES) - 1)


def train_roles(lines: Sequence[str]) -> Scorer:
    tagger, sentences, names = load(bundled_model_path()), [], []
    for whole in (False, True):
        for sentence in tagger.tag_many(lines[whole::2], whole=whole):
            sentences.append([token.surface for token in sentence])
            names += [*(token.pos or "" for token in sentence), ""]
    numbers = {name: role_of(name) for name in set(names)}
    words, roles = words_of(sentences), np.array([numbers[name] for name in names])
    # Common words are thinned out, as they would take most of the time and teach the least.
    _, inverse, counts = np.unique(words.keys, return_inverse=True, return_counts=True)
    kept = np.random.default_rng(0).random(len(words)) < (_COMMON / counts[inverse]) ** 0.45
    targets = np.flatnonzero(kept & ~words.ends_line)
    keys, lanes = (
        Features(ROLE_TEMPLATES, {}).keys(words, None, targets),
        np.arange(len(ROLES), dtype=np.int8),
    )
    examples = _examples(keys, 1, len(ROLES), np.tile(lanes, len(targets)), roles[targets, None] == lanes)
    schedule = Schedule(rate=0.5, epochs=3, batch=512, dropout=0.1, least_count=2, most_rows=70_000)
    return _learnt(ROLE_TEMPLATES, examples, len(ROLES), schedule, steps_per_nat=12)


def train_parser(roles: Scorer, sentences: Sequence[Chunked]) -> Phraser:
    untrained = Scorer([], WeightTable.empty(1))
    phraser = Phraser(roles, untrained, untrained, card=CARD)
    chunks = gold_chunks(phraser, sentences)
    words, targets = chunks.words, np.flatnonzero(~chunks.words.ends_line)
    begins = np.isin(targets, chunks.firsts)
    keys = Features(START_TEMPLATES, {}).keys(words, chunks.roles, targets)
    examples = _examples(keys, 1, 2, np.tile([0, -1], len(targets)), np.stack((begins, ~begins), axis=1))
    starts = _learnt(
        START_TEMPLATES, examples, 1, Schedule(rate=0.2, epochs=6, dropout=0.2, most_rows=40_000)
    )

    # The padding after each sentence counts as a bunsetsu.
    steps = [step - n for sentence in sentences for n, step in enumerate([*sentence.heads, NO_HEAD])]
    pairs = HeadPairs.of(chunks)
    items, owners, bounds = pairs.candidates
    right = items == (np.arange(len(chunks)) + steps)[pairs.modifiers][owners]
    features, sizes = Features(HEAD_TEMPLATES, {}), np.diff(bounds)
    keys = features.keys_of(pairs.values(features))
    examples = _examples(keys, sizes, sizes, np.arange(len(items)) - bounds[owners], right)
    examples = examples.take(np.flatnonzero(np.add.reduceat(right, bounds[:-1]) * (sizes > 1)))
    schedule = Schedule(rate=0.06, epochs=6, batch=64, dropout=0.3, least_count=4, most_rows=90_000)
    return replace(phraser, starts=starts, heads=_learnt(HEAD_TEMPLATES, examples, 1, schedule, 64))


def _examples(
    keys: Array, blocks: Array | int, candidates: Array | int, cells: Array, right: Array
) -> Examples:
    ones = np.ones(keys.shape[1] if isinstance(blocks, int) else len(blocks), np.int32)
    offsets, keys = np.zeros(len(cells), np.float32), np.ascontiguousarray(keys.T)
    weights = ones.astype(np.float32)
    return Examples(weights, ones * blocks, ones * candidates, keys, cells[:, None], offsets, right.ravel())


def _learnt(
    templates: list[str],
    examples: Examples,
    lanes: int,
    schedule: Schedule,
    steps_per_nat: int = _STEPS_PER_NAT,
) -> Scorer:
    keys, rows = learn(examples, lanes, schedule)
    return Scorer(templates, WeightTable.of(keys, (rows * steps_per_nat).clip(-127, 127)))


def raw_sample(folder: DataFolder) -> list[str]:
    sources = (folder.sentences(source) for source in RAW_SOURCES if source != "aozora")
    return [
        line
        for all_ in sources
        for line in random.Random(0).sample(all_, min(len(all_), _SENTENCES_PER_SOURCE))
    ]


def treebank(folder: DataFolder) -> list[Chunked]:
    allowed = set(folder.sentences("ud_japanese_gsd"))
    trees = [tree for tree in read_trees(folder.gsd("train")) if tree.text.strip() in allowed]
    return [sentence for tree in trees for sentence in (derive(tree), with_stems(tree))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=DataFolder)
    parser.add_argument("model")
    arguments = parser.parse_args()
    roles = train_roles(raw_sample(arguments.folder))
    write_model(train_parser(roles, treebank(arguments.folder)), arguments.model)


if __name__ == "__main__":
    main()
