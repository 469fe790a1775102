"""How often a word has each sense: in a corpus, or in a model's opinion."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from kywsd.engine.model import Model
from kywsd.errors import InputError
from kywsd.tagger.ranking import rank_spans
from kywsd.text.annotation import Annotation, Word
from kywsd.text.inflection import split_stem
from kywsd.text.tagged import UNKNOWN_TAG
from kywsd.workflows.augmentation.headwords import Headword
from kywsd.workflows.evaluation_gold import Gold, read_gold, whole_words

UNSEEN_WEIGHT = 0.5
"""In examples: what the senses that a corpus lacks share among them."""


def corpus_counts(
    corpus: Gold, targets: Iterable[Headword], level: int, encoding: str
) -> dict[str, Counter[str]]:
    """By target, over all its forms, whether the corpus splits their stems or not."""
    counts: dict[str, Counter[str]] = {}
    lemmas: dict[str, set[str]] = {}
    for target in targets:
        stem = split_stem(target.lemma, target.lemma, target.conjugation)[0] if target.conjugation else ""
        for form in (*target.forms(), target.noun or stem):
            lemmas.setdefault(form, set()).add(target.lemma)
    has_senses = False
    for gold in read_gold(corpus, encoding=encoding):
        line = whole_words(gold.line)
        for word in line.words:
            senses = word.tags_at(1) or word.tags_at(level)
            if senses and senses[0] != UNKNOWN_TAG:
                has_senses = True
                for lemma in lemmas.get(unicodedata.normalize("NFKC", line.text[word.start : word.end]), ()):
                    counts.setdefault(lemma, Counter())[senses[0]] += 1
    if not has_senses:
        name = os.fspath(corpus) if isinstance(corpus, str | os.PathLike) else "the corpus to match"
        raise InputError(
            f"{name} has no sense labels; its format is its name's ending, such as .part or .jsonl"
        )
    return counts


def corpus_weights(counts: Mapping[str, int], senses: Collection[str]) -> dict[str, float]:
    unseen = [sense for sense in senses if not counts.get(sense)]
    return {sense: counts.get(sense) or UNSEEN_WEIGHT / len(unseen) for sense in senses}


def model_weights(
    model: Model, uses: Sequence[tuple[str, Word]], senses: Collection[str]
) -> dict[str, float]:
    """The model's probabilities, added up over some uses. A sense that it never offers gets an even share."""
    totals: dict[str, float] = {}
    if model.levels:
        queries = [(Annotation.of_words(text, [word]), word.start, word.end, None) for text, word in uses]
        for ranking in rank_spans(model, queries):
            for place, (sense, confidence, _) in enumerate(ranking):
                # A margin is no probability, so an SVM's answers are counted instead.
                share = (place == 0) + 0.5 / len(uses) if model.margins else confidence
                totals[sense] = totals.get(sense, 0.0) + share
    known = [totals[sense] for sense in senses if sense in totals]
    return {sense: totals.get(sense, sum(known) / len(known) if known else 1.0) for sense in senses}
