"""Scores a model against gold annotation, beside the two usual baselines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from kywsd.engine.model import Model
from kywsd.errors import InputError, UsageError
from kywsd.tagger.ranking import rank_spans
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import Array
from kywsd.workflows.evaluation_answers import (
    Answers,
    Predictor,
    at_gold_words,
    in_gold_units,
    marks_bare_stems,
    whole_tag,
    with_model_stems,
)
from kywsd.workflows.evaluation_baselines import Baselines, Counts, Limit, first_tags, sense_counts
from kywsd.workflows.evaluation_gold import Gold, GoldLine, read_gold, whole_words
from kywsd.workflows.evaluation_scores import Report
from kywsd.workflows.evaluation_tally import Tally, is_sense
from kywsd.workflows.evaluation_words import GoldWords, each, objects
from kywsd.workflows.inventory import entry_and_number, senses_of_entry


class Evaluation(NamedTuple):
    raw: Report | None
    """From raw text. None for a model that cannot cut."""
    given_cuts: Report
    limited: Report | None
    """From given cuts, each sense limited to its word's candidates. None unless asked for."""
    units: str
    """"whole words", or "stems" for gold that splits verbs with no tags to join them by."""
    frequencies_from: str
    """Where the most frequent sense comes from: "training data" or "gold, leaving one out"."""

    def as_dict(self) -> dict[str, Any]:
        return {name: v.as_dict() if isinstance(v, Report) else v for name, v in self._asdict().items()}


class _Answered(NamedTuple):
    rows: list[GoldLine]
    words: GoldWords
    """Whole words. `given`, `lemmas` and `senses` have an item for each."""
    cuts: list[Annotation]
    raw: Answers | None
    given: Answers
    lemmas: Array
    senses: Array
    bare_stems: bool


def evaluate(
    tagger: Tagger,
    gold: Gold,
    *,
    train: Gold | None = None,
    limited: bool = False,
    top: int = 10,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Evaluation:
    """`gold` and `train` are each a file, or annotations, or rows of span JSON Lines.

    A file's format is `format`, else its name's ending, else full. `train` supplies the most frequent sense.
    `top` limits the worst words, and the confusions of each kind; 0 keeps all.
    """
    model, level = tagger.model, tagger.model.sense_level
    if limited and level is None:
        raise UsageError("this model has no tags to limit")
    predictor = Predictor(model)
    test = _answered(predictor, read_gold(gold, format, encoding))
    if test is None or not (len(test.words.starts) or test.words.gaps.any()):
        raise InputError("the gold has no annotation to score against")
    counted = test if train is None else _answered(predictor, read_gold(train, format, encoding))
    counts = {} if counted is None else sense_counts(counted.lemmas.tolist(), counted.senses.tolist())
    if train is not None and not counts:
        raise InputError("the training data has no senses to count")
    baselines = None if level is None else Baselines(model.levels[level], counts, train is None)
    no_limits = objects([()] * len(test.lemmas))

    def report(answers: Answers, limits: Array = no_limits) -> Report:
        tally = Tally(test.words, [row.genre for row in test.rows], test.lemmas, answers)
        if answers is test.raw:
            tally.add_cuts()
        tally.add_words()
        for number in range(len(model.levels)):
            tally.add_level(number)
        if level is not None and baselines is not None:
            tally.add_senses("senses", level, answers.tags[level])
            for name, guesses in baselines.guesses(test.words, test.lemmas, test.senses, limits, answers):
                tally.add_senses(name, level, guesses)
            if not model.margins:
                tally.add_calibration(level)
        return tally.report(top)

    return Evaluation(
        raw=None if test.raw is None else report(test.raw),
        given_cuts=report(test.given),
        limited=report(*_limited(model, test, counts)) if limited else None,
        units="stems" if test.bare_stems else "whole words",
        frequencies_from="gold, leaving one out" if train is None else "training data",
    )


def _answered(predictor: Predictor, gold: Iterable[GoldLine]) -> _Answered | None:
    model, rows = predictor.model, [row for row in gold if row.line.text]
    if not rows:
        return None
    wholes = [whole_words(row.line) for row in rows]
    if len(model.levels) == 1:  # Span JSON Lines put the sense second, and here it is the only level.
        wholes = [line._replace(words=tuple(map(_sense_first, line.words))) for line in wholes]
    words, raw, bare_stems = GoldWords(wholes), None, False
    written = words if model.morphology is not None else GoldWords([row.line for row in rows])
    gaps = written.gaps
    if model.segmenter is not None:
        tokens = predictor.tokens(line.text for line in wholes)
        bare_stems = marks_bare_stems(words, tokens)
        raw = in_gold_units(words, tokens, bare_stems)
        gaps = gaps if model.morphology is not None else with_model_stems(written, tokens)
    cuts = words.without_tags(gaps)
    given = at_gold_words(words, predictor.tokens(cuts))
    lemmas = objects(row.lemma for row in rows)[words.line_numbers]
    lemmas = np.where(lemmas.astype(bool), lemmas, given.lemmas)
    for word in (lemmas == "").nonzero()[0]:
        lemmas[word] = words.text[words.starts[word] : words.ends[word]]
    level = model.sense_level
    senses = np.full(len(lemmas), None) if level is None else first_tags(words, level)
    return _Answered(rows, words, cuts, raw, given, lemmas, senses, bare_stems)


def _sense_first(word: Word) -> Word:
    return word if word.tags_at(0) else word._replace(tags=word.tags[1:])


def _limited(model: Model, test: _Answered, counts: Counts) -> tuple[Answers, Array]:
    """The answers from given cuts, each within its word's limit; and those limits."""
    assert model.sense_level is not None
    level, gold, given = model.levels[model.sense_level], test.words, test.given

    def limit(sense: str | None, lemma: str, candidates: Limit) -> Limit:
        """The row's candidates; else the senses of the gold's entry; else all counted for the lemma."""
        if sense is None or not (is_sense(sense) or candidates):
            return ()
        numbered = entry_and_number(sense)
        listed = candidates or (senses_of_entry(level, numbered[0]) if numbered else ())
        return tuple(listed or sorted({sense, *counts.get(lemma, ())}))

    limits = each(
        limit, test.senses, test.lemmas, objects(row.candidates for row in test.rows)[gold.line_numbers]
    )
    words, tags, confidences = limits.nonzero()[0], given.tags.copy(), given.confidences.astype(float)
    starts, ends = (edges - gold.line_starts[gold.line_numbers] for edges in (gold.starts, gold.ends))
    for lines in in_batches(test.cuts[line] for line in gold.line_numbers[words]):
        some, words = words[: len(lines)], words[len(lines) :]
        queries = list(zip(lines, starts[some].tolist(), ends[some].tolist(), limits[some], strict=True))
        for word, (best, *_) in zip(some, rank_spans(model, queries), strict=True):
            tags[model.sense_level, word], confidences[word] = whole_tag(best.tag), best.confidence
    return given._replace(tags=tags, confidences=confidences), limits
