"""Why a cut was made or a tag was chosen."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.cutting import Cutting
from kywsd.engine.level import Decision
from kywsd.engine.lexicon import Note
from kywsd.errors import UsageError
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import UNKNOWN, Annotation
from kywsd.text.batch import Batch
from kywsd.text.tagged import FROM_INPUT, NO_TAG, SOURCES, STEM_SUFFIX, UNKNOWN_TAG, Ranking
from kywsd.workflows.explanation_terms import Feature, cut_terms, tag_terms

MAX_CHARACTERS = 20_000
CAUSES = {
    "classifier": "the features' weights decided",
    "dictionary": "no example of this word was seen, so the dictionary's default decided",
    "only candidate": "there is no other candidate",
    "unknown": "the model has no candidate for this word",
    "subwords": "the word is unknown, so the tag is guessed from its pieces",
    "given": "the given annotation decided, whatever the scores",
    "user word": "a word of the user dictionary decided, whatever the scores",
    "learnt word": "a word learnt in adaptation stays whole, whatever the scores",
    "rule": "a rule decided, whatever the scores: numbers, white space, grapheme clusters or a line's edge",
    "stem": "the word's tag parts its stem from its desinence; the scores are for whole words",
}


class Scored(NamedTuple):
    """A candidate. Its score is the sum of its weights in all the features."""

    tag: str
    score: float
    confidence: float
    gloss: str | None = None


class Explanation(NamedTuple):
    """Of the tag of `text[start:end]`; or, where start == end, of the gap before `text[start]`."""

    text: str
    start: int
    end: int
    level: int | None
    """From 0, as in `Token.tags`. None for a gap."""
    answer: str
    """The tag; or "cut" or "join"."""
    decided_by: str
    """A key of CAUSES."""
    candidates: tuple[Scored, ...] = ()
    """Best score first."""
    features: tuple[Feature, ...] = ()
    """Those that most part the first two candidates come first."""

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {
            "cause": CAUSES[self.decided_by],
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "features": [feature._asdict() for feature in self.features],
        }


def explain(
    tagger: Tagger, text: str | Annotation, where: str | tuple[int, int], level: int | None = None
) -> Explanation:
    """Explain the tag of the word in which `where` starts: a span, or the first occurrence of a string.

    `level` counts from 0; the default is the senses. An empty span, such as (3, 3), asks about that gap.
    """
    explainer = Explainer(tagger, text)
    if isinstance(where, str):
        if not where or where not in explainer.text:
            raise UsageError(f"{where!r} is not in the text")
        return explainer.tag(explainer.text.index(where), level)
    start, end = where
    if not 0 <= start <= end <= len(explainer.text):
        raise UsageError(f"{where} is not a span in a text of {len(explainer.text)} characters")
    return explainer.cut(start) if start == end else explainer.tag(start, level)


class Explainer:
    """Tags one text, then answers any number of questions about it."""

    def __init__(self, tagger: Tagger, text: str | Annotation) -> None:
        self.model, self.text = tagger.model, text if isinstance(text, str) else text.text
        if len(self.text) > MAX_CHARACTERS:
            raise UsageError(f"a text to explain may have at most {MAX_CHARACTERS:,} characters")
        if self.model.segmenter is None and isinstance(text, str):
            raise UsageError("this model was trained without cuts (-nows); give text that is cut (-in tok)")
        self.analysis = Analysis(self.model, Batch.of([text]))
        self.tagged = self.analysis.tagged()
        self._marked = {} if isinstance(text, str) else {word.start: word for word in text.words}
        self._unfiltered: dict[int, tuple[Decision, Ranking]] = {}

    def tag(self, offset: int, level: int | None = None) -> Explanation:
        analysis, number = self.analysis, self.model.sense_level if level is None else level
        if number is None or not 0 <= number < len(self.model.levels):
            raise UsageError(f"no such level of tags: this model has {len(self.model.levels)}")
        word = int(analysis.starts.searchsorted(offset, "right")) - 1
        start, end = int(analysis.starts[word]), int(analysis.ends[word])
        column, token = self.tagged.columns[number], int(self.tagged.starts.searchsorted(start))
        answer = UNKNOWN_TAG if column.tags[token] == NO_TAG else column.name(column.tags[token])
        if self.model.morphology is not None and number == 0:
            answer = answer.removesuffix(STEM_SUFFIX)
        candidates, features = self._scored(number, word)
        cause = SOURCES[column.sources[token]]
        if column.sources[token] == FROM_INPUT:
            is_marked = start in self._marked and any(self._marked[start].tags)
            cause = "given" if is_marked else "user word"
        elif not candidates and column.tags[token] != NO_TAG:
            cause = "subwords"
        elif candidates and candidates[0].tag != answer:
            cause = "given"  # A given stem rules out the candidates that inflect otherwise.
        return Explanation(self.text, start, end, number, answer, cause, candidates, _by_effect(features))

    def _scored(self, number: int, word: int) -> tuple[tuple[Scored, ...], list[Feature]]:
        """As the model sees them, even where something given overrules it."""
        analysis, level = self.analysis, self.model.levels[number]
        if number not in self._unfiltered:
            decision = Decision(level, analysis.words, analysis.pos(number))
            self._unfiltered[number] = decision, decision.column(self.model.margins).ranking
        decision, (starts, counts, tags, confidences) = self._unfiltered[number]
        scores, features = np.zeros(counts[word]), list[Feature]()
        if counts[word] > 1:
            choice, terms = next(tag_terms(analysis, number, np.array([word])))
            scores = decision.scores[decision.contested.take(decision.rivals.owners) == word]
            order = np.argsort(-scores, kind="stable")
            scores = scores[order] * choice.scale
            features = [Feature(name, tuple(weights[n] for n in order)) for name, weights in terms]
        ranked = slice(starts[word], starts[word] + counts[word])
        rows = zip(tags[ranked].tolist(), scores.tolist(), confidences[ranked].tolist(), strict=True)
        return tuple(
            Scored(level.tags[t], s, c, Note.of(level, t).gloss or None) for t, s, c in rows
        ), features

    def cut(self, offset: int) -> Explanation:
        if not 0 < offset < len(self.text):
            raise UsageError(f"a gap lies between two characters; this text has {len(self.text)}")
        cutting, offsets = self.analysis.cutting, self.analysis.encoded.offsets
        gap, is_cut = int(offsets.searchsorted(offset)), offset in self.tagged.starts
        place = (self.text, offset, offset, None, "cut" if is_cut else "join")
        if offsets[gap] != offset or "\n" in self.text[offset - 1 : offset + 1]:
            return Explanation(*place, "rule")
        if self.model.segmenter is None:
            return Explanation(*place, self._cause_of_cut(offset, gap, is_cut))
        score = float(cutting.log_odds[gap])
        probability = float(np.exp(-np.logaddexp(0, -score)))
        confidences = (score, -score) if self.model.margins else (probability, 1 - probability)
        order = slice(None, None, 1 if score > 0 else -1)
        candidates = tuple(map(Scored, ("cut", "join"), (score, 0.0), confidences))[order]
        features = [Feature(name, weights[order]) for name, weights in cut_terms(cutting, gap)]
        return Explanation(*place, self._cause_of_cut(offset, gap, is_cut), candidates, _by_effect(features))

    def _cause_of_cut(self, offset: int, gap: int, is_cut: bool) -> str:
        cutting, given = self.analysis.cutting, self.analysis.batch.gaps
        if given is not None and given[offset] != UNKNOWN:
            return "given"
        if is_cut and not cutting.cuts[gap]:
            return "stem"
        if cutting.fixed[gap] == UNKNOWN:
            return "classifier" if cutting.segment else "unknown"
        matches = cutting.user_matches
        if (
            matches is not None
            and ((matches.starts <= gap) & (gap <= matches.starts + matches.lengths)).any()
        ):
            return "user word"
        return "rule" if self._rules_alone.fixed[gap] == cutting.fixed[gap] else "learnt word"

    @cached_property
    def _rules_alone(self) -> Cutting:
        return Cutting(replace(self.model, learnt_words=None, user_words=None), self.analysis.encoded)


def _by_effect(features: list[Feature]) -> tuple[Feature, ...]:
    return tuple(sorted(features, key=lambda feature: -abs(feature.weights[0] - feature.weights[1])))
