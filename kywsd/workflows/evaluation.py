"""Scores a model against gold annotation, beside the two usual baselines."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kywsd.engine.model import Model
from kywsd.errors import InputError, UsageError
from kywsd.tagger.ranking import rank_spans
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation, Word
from kywsd.text.tagged import UNKNOWN_TAG
from kywsd.workflows.evaluation_answers import (
    Answer,
    cuts_to_give,
    first_sense,
    in_gold_units,
    marks_bare_stems,
    predict,
)
from kywsd.workflows.evaluation_gold import Gold, GoldLine, read_gold, whole_words
from kywsd.workflows.evaluation_scores import Report, Tally, is_sense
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


class _Line(NamedTuple):
    gold: GoldLine
    """In whole words."""
    cuts: Annotation
    raw: list[Answer]
    given: list[Answer]
    """One for each gold word."""
    lemmas: list[str]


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
    lines, bare_stems = _answered(model, read_gold(gold, format, encoding))
    if not any(line.gold.line.words or any(line.gold.line.gaps) for line in lines):
        raise InputError("the gold has no annotation to score against")
    counts = _sense_counts(
        lines if train is None else _answered(model, read_gold(train, format, encoding))[0], level
    )
    if train is not None and not counts:
        raise InputError("the training data has no senses to count")

    def report(answers: Iterable[list[Answer]], from_raw: bool = False, is_limited: bool = False) -> Report:
        tally = Tally(len(model.levels), level)
        for line, own in zip(lines, answers, strict=True):
            annotation, genre = line.gold.line, line.gold.genre
            if from_raw:
                tally.add_cuts(annotation, own, genre)
            tally.add_words(annotation, own, line.lemmas, genre)
            if level is not None:
                limits = _limits(model, line, counts) if is_limited else {}
                for name, guesses in _baselines(line, own, level, counts, limits, train is None):
                    tally.add_senses(name, annotation, guesses, genre)
        return tally.report(top, not model.margins)

    return Evaluation(
        raw=report((line.raw for line in lines), from_raw=True) if model.segmenter else None,
        given_cuts=report(line.given for line in lines),
        limited=report(_limited(model, lines, counts), is_limited=True) if limited else None,
        units="stems" if bare_stems else "whole words",
        frequencies_from="gold, leaving one out" if train is None else "training data",
    )


def _answered(model: Model, gold: Iterable[GoldLine]) -> tuple[list[_Line], bool]:
    rows = [row for row in gold if row.line.text]
    wholes = [whole_words(row.line) for row in rows]
    if len(model.levels) == 1:  # Span JSON Lines put the sense second, and here it is the only level.
        wholes = [line._replace(words=tuple(map(_sense_first, line.words))) for line in wholes]
    raw = list(predict(model, (line.text for line in wholes))) if model.segmenter else [[] for _ in rows]
    bare_stems = marks_bare_stems(wholes, raw)
    cuts = [
        cuts_to_give(model, r.line, whole, found) for r, whole, found in zip(rows, wholes, raw, strict=True)
    ]
    lines = []
    for row, whole, cut, found, given in zip(rows, wholes, cuts, raw, predict(model, cuts), strict=True):
        by_start = {part.start: part for answer in given for part in (answer, answer.desinence) if part}
        lost = Answer(0, 0, (UNKNOWN_TAG,) * len(model.levels), "", 0.0, ())
        given = [
            by_start.get(word.start, lost)._replace(start=word.start, end=word.end) for word in whole.words
        ]
        lemmas = [row.lemma or answer.lemma or whole.text[answer.start : answer.end] for answer in given]
        lines.append(
            _Line(row._replace(line=whole), cut, in_gold_units(whole, found, bare_stems), given, lemmas)
        )
    return lines, bare_stems


def _sense_first(word: Word) -> Word:
    return word if word.tags_at(0) else word._replace(tags=word.tags[1:])


def _labelled(line: _Line, level: int | None) -> Iterator[tuple[Word, str, str]]:
    """The gold words that have a tag at the sense level, each with its lemma and its first tag."""
    for word, lemma in zip(line.gold.line.words, line.lemmas, strict=True):
        if level is not None and word.tags_at(level):
            yield word, lemma, word.tags[level][0]


def _sense_counts(lines: list[_Line], level: int | None) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        for _, lemma, sense in _labelled(line, level):
            counts[lemma][sense] += 1
    return dict(counts)


def _baselines(
    line: _Line,
    answers: list[Answer],
    level: int,
    counts: dict[str, Counter[str]],
    limits: dict[tuple[int, int], list[str]],
    leaves_one_out: bool,
) -> Iterator[tuple[str, list[Answer]]]:
    """Both keep the model's cuts and parts of speech, and change only the sense."""
    labelled = {word[:2]: (lemma, sense) for word, lemma, sense in _labelled(line, level)}
    covered = {n for span in labelled for n in range(*span)}
    firsts, commonest = [], []
    for answer in (answer for answer in answers if not covered.isdisjoint(range(*answer[:2]))):
        allowed, (lemma, own) = limits.get(answer[:2], []), labelled.get(answer[:2], (answer.lemma, None))
        first, seen = first_sense(answer.listed, allowed), counts.get(lemma, Counter())
        others = {
            s: n - (leaves_one_out and s == own) for s, n in seen.items() if not allowed or s in allowed
        }
        # Ties go to the first sense, and then by name: the order of the gold must not tell.
        ranked = [first, *sorted(others)]
        firsts.append(_with_sense(answer, level, first))
        commonest.append(_with_sense(answer, level, max(ranked, key=lambda sense: others.get(sense, 0))))
    yield from (("first sense", firsts), ("most frequent sense", commonest))


def _with_sense(answer: Answer, level: int, sense: str) -> Answer:
    return answer._replace(tags=(*answer.tags[:level], sense, *answer.tags[level + 1 :]))


def _limits(model: Model, line: _Line, counts: dict[str, Counter[str]]) -> dict[tuple[int, int], list[str]]:
    """The row's candidates; else the senses of the gold's entry; else all that were counted for the lemma."""
    assert model.sense_level is not None
    limits, level = {}, model.levels[model.sense_level]
    for word, lemma, sense in _labelled(line, model.sense_level):
        if is_sense(sense) or line.gold.candidates:
            numbered = entry_and_number(sense)
            listed = line.gold.candidates or (senses_of_entry(level, numbered[0]) if numbered else ())
            limits[word[:2]] = list(listed) or sorted({sense, *counts.get(lemma, ())})
    return limits


def _limited(model: Model, lines: list[_Line], counts: dict[str, Counter[str]]) -> Iterator[list[Answer]]:
    assert model.sense_level is not None
    remaining = iter(lines)
    for batch in in_batches(line.cuts for line in lines):
        own = [(line, _limits(model, line, counts)) for _, line in zip(batch, remaining, strict=False)]
        queries = [(line.cuts, *span, allowed) for line, limits in own for span, allowed in limits.items()]
        rankings = iter(rank_spans(model, queries))
        for line, limits in own:
            best = {span: next(rankings)[0] for span in limits}
            yield [
                _with_sense(a, model.sense_level, best[a[:2]].tag)._replace(confidence=best[a[:2]].confidence)
                if a[:2] in best
                else a
                for a in line.given
            ]
