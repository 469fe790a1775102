"""Trains the POS level. A common word has weights of its own, and a rare one shares its tags' weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpora.recipe.materials import Listed, WordList
from corpora.recipe.teacher import POS
from corpora.recipe.text import Lesson
from kywsd.engine.analysis import Analysis, Options
from kywsd.engine.choices import NO_CHOICE, Candidate, Choice, Choices
from kywsd.engine.hashing import salt
from kywsd.engine.level import Level
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.engine.weights import WeightTable
from kywsd.text import alphabet
from kywsd.text.arrays import Array, narrowest, softmax
from kywsd.text.strings import StringPool
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX
from kywsd.training.online import Examples, Schedule, learn
from kywsd.training.online_examples import tag_examples, weighted

LANES, SCALE = 4, 1 / 16
TEMPLATES = [
    *("word-1", "word+1", "word-2 word-1", "word+1 word+2", "class-1"),
    *("kind-1", "kind-2 kind-1", "kind-1 kind+1", "kind+1 kind+2"),
    *("field", "tail1", "script length kind"),
]
SCHEDULE = Schedule(rate=0.25, epochs=4, batch=512, damping=0.5, least_count=2, dropout=0.05)
MOST_ROWS = 150_000
GOLD_WEIGHT = 4.0
SURE = 0.97
ROUNDS = 0.015, 0.15, 1.0
OWN_WEIGHTS_FROM, SHARED_WEIGHTS_UNTIL = 20, 3000
"""Counts of a word in the teacher's text."""

# Tags that compete share a block, so that a word needs few.
_BLOCKS = [
    ("名詞-普通名詞", "名詞-固有名詞", "接尾辞-名詞的", "接頭辞"),
    ("動詞-一般", "形容詞-一般", "形状詞-一般", "副詞"),
    ("名詞-数詞", "記号-一般", "記号-文字", "補助記号-一般"),
]
_ORDER = list(dict.fromkeys([*(pos for block in _BLOCKS for pos in block), *POS]))
_NOUNS = "名詞-普通名詞", "名詞-固有名詞"
_UNKNOWN = {
    alphabet.PAD: ("空白",),
    alphabet.SPACE: ("空白",),
    alphabet.KANJI: (*_NOUNS, "名詞-数詞", "形状詞-一般"),
    alphabet.KATAKANA: (*_NOUNS, "形状詞-一般", "副詞"),
    alphabet.HIRAGANA: (*_NOUNS, "形状詞-一般", "副詞", "感動詞-一般"),
    alphabet.ROMAN: (*_NOUNS, "記号-文字", "記号-一般"),
    alphabet.DIGIT: ("名詞-数詞",),
    alphabet.OTHER: ("補助記号-一般", "記号-一般", "名詞-普通名詞"),
}


def untrained_pos(words: WordList, vocabulary: Vocabulary) -> Level:
    unknown = [_choice("unknown", dict.fromkeys(_UNKNOWN[t], 0.0), True, True) for t in sorted(_UNKNOWN)]
    choices, numbers = Choices.empty(LANES).extended([*unknown, *map(_word_choice, words, words.values())])
    keys = WordKeys.of(list(words), alphabet.standard_alphabet()).keys
    word_choices = narrowest(vocabulary.index.spread(keys, numbers[len(unknown) :]))
    assert word_choices[0] == NO_CHOICE
    inflecting = [pos for pos in POS if pos.startswith(("動詞", "形容詞"))]
    tags = [*POS, *(pos + suffix for pos in inflecting for suffix in (STEM_SUFFIX, ENDING_SUFFIX))]
    weights = WeightTable.empty(LANES)
    return Level(StringPool.of(tags), TEMPLATES, weights, choices, word_choices, numbers[: len(unknown)])


def _word_choice(surface: str, listed: list[Listed]) -> Choice:
    total = sum(one.count for one in listed)
    cheapest = min((one.cost for one in listed if one.cost is not None), default=0)
    shares = {}
    for one in listed:
        if one.count >= total / 500:
            # UniDic's costs stand in for counts where there are few.
            guess = 0.1 if one.cost is None else math.exp(-min(one.cost - cheapest, 4000) / 2000)
            shares[one.pos] = one.count + 2 * guess
    best = max(shares.values())
    # A rare word's counts include the examples being trained on, so they get less than their full say.
    priors = {pos: round(2 * 0.7 * math.log(share / best)) / 2 for pos, share in shares.items()}
    is_mixed = total - max(one.count for one in listed) >= 3
    has_own = total >= OWN_WEIGHTS_FROM and is_mixed
    return _choice(surface, priors, has_own, total < SHARED_WEIGHTS_UNTIL or not has_own)


def _choice(name: str, priors: dict[str, float], own: bool, shared: bool) -> Choice:
    ranked, candidates = sorted(priors, key=lambda pos: -priors[pos]), []
    for place, pos in enumerate(ranked):
        cells = []
        if own and len(ranked) > 1:
            cells.append((salt(f"{name} {ranked[place - place % LANES]} {place // LANES}"), place % LANES))
        if shared and len(ranked) > 1:
            block, lane = divmod(_ORDER.index(pos), LANES)
            cells.append((salt(f"shared {block}"), lane))
        candidates.append(Candidate(POS.index(pos), round(priors[pos] / SCALE), tuple(cells)))
    return Choice(tuple(candidates), SCALE)


def train_pos(model: Model, untrained: Level, taught: Sequence[Lesson], gold: Sequence[Lesson]) -> Level:
    """As for cuts, each round adds the words that the last round was unsure of."""
    model = replace(model, levels=[untrained], morphology=None)
    seen = [np.zeros(0, np.intp)] * len(taught)
    trusted = [_examples(model, lesson, None, GOLD_WEIGHT)[0] for lesson in gold]
    for number, share in enumerate(ROUNDS, 1):
        parts = list(trusted)
        for place, lesson in enumerate(taught[: max(1, round(share * len(taught)))]):
            part, seen[place] = _examples(model, lesson, seen[place] if number > 1 else None, 1.0)
            parts.append(part)
        examples = Examples.joined(parts)
        del parts
        schedule = SCHEDULE._replace(most_rows=MOST_ROWS if number == len(ROUNDS) else None)
        keys, rows = learn(examples, LANES, schedule)
        print(f"POS, round {number}: {len(examples.weights):,} examples", flush=True)
        del examples
        level = replace(untrained, weights=WeightTable.of(keys, (rows / SCALE).clip(-127, 127)))
        model = replace(model, levels=[level])
    return level


def _examples(model: Model, lesson: Lesson, seen: Array | None, weight: float) -> tuple[Examples, Array]:
    """Of every word with a choice; or, given `seen`, of those and the hard ones."""
    analysis = Analysis(model, lesson.batch, Options(segment=False))
    decision, right_tags, level = analysis.decision(0), lesson.pos[analysis.starts], model.levels[0]
    targets = decision.contested
    if seen is not None:
        candidates, owners, bounds = decision.rivals
        is_right = level.choices.tags[candidates] == right_tags[targets][owners]
        chances = np.add.reduceat(softmax(decision.scores * SCALE, owners, bounds) * is_right, bounds[:-1])
        targets = np.union1d(seen, targets[chances < SURE])
    return weighted(
        tag_examples(level, analysis.words, None, targets, right_tags[targets, None]), weight
    ), targets
