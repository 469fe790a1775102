"""A word's strongest features for each of its senses. Keys are hashed, so some text must supply the names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.lexicon import Note, lexicon_of
from kywsd.engine.vocabulary import WordKeys
from kywsd.errors import UsageError
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.tagger import Tagger
from kywsd.text.arrays import Array
from kywsd.text.batch import BATCH_CHARACTERS, Batch
from kywsd.workflows.explanation_terms import PRIOR, Feature, tag_terms

MAX_OCCURRENCES = 5000
"""Reading stops once the word has been seen this often."""


class Clue(NamedTuple):
    sense: str
    gloss: str | None
    feature: str
    alpha: float
    """The probability of the sense, given this feature alone."""
    occurrences: int


def strongest_features(
    tagger: Tagger, word: str, lines: Iterable[str], top: int = 5, level: int | None = None
) -> list[Clue]:
    """For each sense of a word or lemma, the `top` features met in `lines` that favour it most; 0 for all.

    Where the word's candidates vary with its form or part of speech, the commonest set is reported.
    """
    if isinstance(lines, str):
        raise TypeError("strongest_features takes an iterable of lines, not one string")
    model, number = tagger.model, tagger.model.sense_level if level is None else level
    if number is None or not 0 <= number < len(model.levels):
        raise UsageError(f"no such level of tags: this model has {len(model.levels)}")
    if model.segmenter is None:
        raise UsageError("this model was trained without cuts (-nows), so it cannot read raw text")
    seen: Counter[tuple[int, ...]] = Counter()
    found: dict[tuple[int, ...], Counter[Feature]] = defaultdict(Counter)
    for analysis, targets in _occurrences(tagger, word, lines, number):
        for choice, terms in tag_terms(analysis, number, targets):
            order = sorted(range(len(choice.candidates)), key=lambda n: choice.candidates[n].tag)
            tags = tuple(choice.candidates[n].tag for n in order)
            seen[tags] += 1
            found[tags].update(
                Feature(name, tuple(w[n] for n in order)) for name, w in terms if name != PRIOR
            )
    if not seen:
        raise UsageError(f"the text has no {word!r} with several candidates")
    tags, clues = seen.most_common(1)[0][0], list[Clue]()
    alphas = [(feature.name, feature.alphas, count) for feature, count in found[tags].items()]
    for place, tag in enumerate(tags):
        sense, gloss = model.levels[number].tags[tag], Note.of(model.levels[number], tag).gloss or None
        own = [Clue(sense, gloss, name, a[place], n) for name, a, n in alphas if min(a) < a[place] == max(a)]
        clues += sorted(own, key=lambda clue: (-clue.alpha, -clue.occurrences))[: top or None]
    return clues


def _occurrences(
    tagger: Tagger, word: str, lines: Iterable[str], level: int
) -> Iterator[tuple[Analysis, Array]]:
    own_key, wanted = WordKeys.of([word], tagger.model.alphabet).keys[0], MAX_OCCURRENCES
    has_lemma = {0: False}
    pieces = (line[n : n + BATCH_CHARACTERS] for line in lines for n in range(0, len(line), BATCH_CHARACTERS))
    for batch in in_batches(pieces):
        analysis = Analysis(tagger.model, Batch.of(batch))
        lexicon, contested = lexicon_of(analysis), analysis.decision(level).contested
        keys = lexicon.keys().take(contested).tolist()
        for key, number in zip(keys, contested.tolist(), strict=True):
            if key not in has_lemma:
                has_lemma[key] = lexicon.entry(number).lemma == word
        matches = np.array([has_lemma[key] for key in keys], bool) | (
            analysis.words.keys[contested] == own_key
        )
        targets = contested[matches][:wanted]
        if len(targets):
            yield analysis, targets
        if not (wanted := wanted - len(targets)):
            return
