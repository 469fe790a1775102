"""What a model says of gold text, in the gold's own units."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kywsd.engine.analysis import Analysis
from kywsd.engine.model import Model
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.views import Columns, Token
from kywsd.text.annotation import CUT, Annotation
from kywsd.text.batch import Batch
from kywsd.text.tagged import ENDING_SUFFIX, NO_SENSE, STEM_SUFFIX, UNKNOWN_TAG
from kywsd.workflows.evaluation_gold import is_stem
from kywsd.workflows.inventory import entry_and_number


class Answer(NamedTuple):
    """A predicted word. `desinence` is the part of it that the model split off, if any."""

    start: int
    end: int
    tags: tuple[str, ...]
    lemma: str
    confidence: float
    listed: tuple[tuple[str, float], ...]
    """The word's candidate senses in the model's order, each with its prior."""
    desinence: Answer | None = None


def predict(model: Model, lines: Iterable[str | Annotation]) -> Iterator[list[Answer]]:
    """Whole words, line by line."""
    listings: dict[int, tuple[tuple[str, float], ...]] = {}
    names: dict[int, dict[int, str | None]] = {}

    def listed(analysis: Analysis, word: int) -> tuple[tuple[str, float], ...]:
        if model.sense_level is None or word < 0:
            return ()
        level, numbers = model.levels[model.sense_level], analysis.decision(model.sense_level).choices
        if (number := int(numbers[word])) not in listings:
            candidates, scale = level.choices.unpacked(numbers[word : word + 1])[0]
            listings[number] = tuple((level.tags[c.tag], c.prior * scale) for c in candidates)
        return listings[number]

    for batch in in_batches(lines):
        analysis = Analysis(model, Batch.of(batch))
        tagged = analysis.tagged()
        columns, origin, first = Columns(tagged, names), 0, 0
        for line in batch:
            length = len(line if isinstance(line, str) else line.text)
            stop, words = int(tagged.starts.searchsorted(origin + length)), list[Answer]()
            for index in range(first, stop):
                token = Token(columns, index, origin)
                tags = tuple(tag or UNKNOWN_TAG for tag in token.tags)
                senses = listed(analysis, int(tagged.words[index]))
                answer = Answer(token.start, token.end, tags, token.lemma, token.confidence, senses)
                if words and tags and tags[0].endswith(ENDING_SUFFIX) and _lacks_desinence(words[-1]):
                    words[-1] = words[-1]._replace(end=answer.end, desinence=answer)
                else:
                    words.append(answer)
            yield words
            origin, first = origin + length + 1, stop + 1


def _lacks_desinence(word: Answer) -> bool:
    return word.desinence is None and word.tags[0].endswith(STEM_SUFFIX)


def marks_bare_stems(lines: Sequence[Annotation], answers: Sequence[list[Answer]]) -> bool:
    """Whether gold words without a POS to say so are stems, going by which of the two they match more."""
    lead = 0
    for line, words in zip(lines, answers, strict=True):
        spans = {word[:2] for word in line.words if not word.tags_at(0)}
        for word in words:
            if word.desinence:
                lead += ((word.start, word.desinence.start) in spans) - (word[:2] in spans)
    return lead > 0


def in_gold_units(line: Annotation, words: list[Answer], bare_stems: bool) -> list[Answer]:
    """Split a word again where the gold marks its stem and says nothing of a desinence."""
    starts, units = {word.start for word in line.words}, []
    open_stems = {word[:2] for word in line.words if is_stem(word) and word.end not in starts}
    for word in words:
        ending = word.desinence
        if ending and (bare_stems or (word.start, ending.start) in open_stems):
            units += [word._replace(end=ending.start, desinence=None), ending]
        elif not line.text[word.start : word.end].isspace():
            units.append(word)
    return units


def cuts_to_give(model: Model, line: Annotation, whole: Annotation, raw: list[Answer]) -> Annotation:
    """The gold's cuts without its tags, in the model's own units."""
    if model.morphology is not None:
        return Annotation(whole.text, whole.gaps)
    # Such a model knows stems and desinences, if at all, as words of their own.
    gaps, spans = bytearray(line.gaps), {word[:2] for word in line.words}
    for word in raw:
        if word.desinence and word[:2] in spans:
            gaps[word.desinence.start - 1] = CUT
    return Annotation(line.text, bytes(gaps))


def first_sense(listed: Sequence[tuple[str, float]], allowed: Collection[str] = ()) -> str:
    """The lowest-numbered sense of the entry with the most prior; in other inventories, the first listed."""
    senses = [(s, prior) for s, prior in listed if s != NO_SENSE and (not allowed or s in allowed)]
    senses = senses or [(sense, 0.0) for sense in allowed]
    if not senses:
        return NO_SENSE
    weights: dict[str, float] = defaultdict(float)
    numbers, highest = defaultdict(list), max(prior for _, prior in senses)
    for sense, prior in senses:
        if numbered := entry_and_number(sense):
            weights[numbered[0]] += math.exp(prior - highest)
            numbers[numbered[0]].append((numbered[1], sense))
    return min(numbers[max(weights, key=weights.__getitem__)])[1] if weights else senses[0][0]
