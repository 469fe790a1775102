"""Counts of right and wrong answers, matched by character span."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from kywsd.text.annotation import CUT, UNKNOWN, Annotation, Word
from kywsd.text.tagged import NO_SENSE, STEM_SUFFIX, UNKNOWN_TAG
from kywsd.workflows.evaluation_answers import Answer

CALIBRATION_BINS = 10


@dataclass
class Score:
    """Each gold item is right, wrong or miscut. `predicted` counts only answers that the gold bears on."""

    right: int = 0
    wrong: int = 0
    miscut: int = 0
    predicted: int = 0

    @property
    def gold(self) -> int:
        return self.right + self.wrong + self.miscut

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.gold + self.predicted, 1)

    def as_dict(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "gold")} | asdict(self)


class WorstWord(NamedTuple):
    lemma: str
    errors: int
    occurrences: int


class Confusion(NamedTuple):
    kind: str
    """A key of `Report.scores`."""
    gold: str
    predicted: str
    times: int
    example: str


class Report(NamedTuple):
    """The results of one mode."""

    scores: dict[str, Score]
    """Where they apply: "cuts", "words", "level 1", ..., "senses", "first sense", "most frequent sense"."""
    calibration_error: float | None
    genres: dict[str, dict[str, Score]]
    worst_words: list[WorstWord]
    confusions: list[Confusion]

    def as_dict(self) -> dict[str, Any]:
        return {
            "scores": {name: score.as_dict() for name, score in self.scores.items()},
            "calibration_error": self.calibration_error,
            "genres": {g: {n: s.as_dict() for n, s in scores.items()} for g, scores in self.genres.items()},
            "worst_words": [word._asdict() for word in self.worst_words],
            "confusions": [confusion._asdict() for confusion in self.confusions],
        }


def is_sense(tag: str) -> bool:
    return tag not in (NO_SENSE, UNKNOWN_TAG)


class Tally:
    def __init__(self, levels: int, sense_level: int | None) -> None:
        self.levels, self.sense_level = levels, sense_level
        self.scores: dict[str | None, dict[str, Score]] = defaultdict(lambda: defaultdict(Score))
        self.occurrences, self.errors = Counter[str](), Counter[str]()
        self.confusions: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        self.confidences: list[tuple[float, bool]] = []

    def add_cuts(self, line: Annotation, answers: list[Answer], genre: str | None) -> None:
        gaps, predicted = np.frombuffer(line.gaps, np.uint8), np.zeros(len(line.text) + 1, bool)
        predicted[[edge for answer in answers for edge in answer[:2]]] = True
        spaces = np.array([character.isspace() for character in line.text], bool)
        known, predicted = (gaps != UNKNOWN) & ~spaces[1:] & ~spaces[:-1], predicted[1:-1]
        for score in self._scores("cuts", genre):
            score.right += int((known & predicted & (gaps == CUT)).sum())
            score.miscut += int((known & ~predicted & (gaps == CUT)).sum())
            score.predicted += int((known & predicted).sum())

    def add_words(
        self, line: Annotation, answers: list[Answer], lemmas: Sequence[str], genre: str | None
    ) -> None:
        """`lemmas` has one for each gold word."""
        self._add("words", line, answers, genre, None)
        for level in range(self.levels):
            self._add(f"level {level + 1}", line, answers, genre, level)
        self.add_senses("senses", line, answers, genre)
        by_span, cuts = {answer[:2]: answer for answer in answers}, {answer.start for answer in answers}
        for word, lemma in zip(line.words, lemmas, strict=True):
            answer, surface = by_span.get(word[:2]), line.text[word.start : word.end]
            if answer is None:
                marked = "".join("|" * (n in cuts) + line.text[n] for n in range(word.start, word.end))
                ends = word.end in cuts or not line.text[word.end : word.end + 1].strip()
                cut = (marked[1:] if word.start in cuts else f"…{marked}") + "…" * (not ends)
                faults = [("words", surface, cut)]
            else:
                faults = [
                    (f"level {n + 1}", _whole(word.tags[n][0]), _whole(answer.tags[n]))
                    for n in range(self.levels)
                    if word.tags_at(n) and not _agrees(word, answer, n)
                ]
                self._add_confidence(word, answer)
            self.occurrences[lemma] += 1
            self.errors[lemma] += bool(faults)
            for fault in faults:
                self.confusions[fault].append(lemma)

    def add_senses(self, name: str, line: Annotation, answers: list[Answer], genre: str | None) -> None:
        """Leaves out "0" and UNK, on both sides: particles would swamp the words that have senses."""
        if self.sense_level is not None:
            self._add(name, line, answers, genre, self.sense_level, only_senses=True)

    def _add(
        self,
        name: str,
        line: Annotation,
        answers: list[Answer],
        genre: str | None,
        level: int | None,
        only_senses: bool = False,
    ) -> None:
        words = [word for word in line.words if level is None or word.tags_at(level)]
        by_span, covered = (
            {answer[:2]: answer for answer in answers},
            {n for w in words for n in range(*w[:2])},
        )
        predicted = {span for span in by_span if not covered.isdisjoint(range(*span))}
        if only_senses and level is not None:
            words = [word for word in words if is_sense(word.tags[level][0])]
            predicted = {span for span in predicted if is_sense(by_span[span].tags[level])}
        matched = [word for word in words if word[:2] in by_span]
        right = {word[:2] for word in matched if level is None or _agrees(word, by_span[word[:2]], level)}
        for score in self._scores(name, genre):
            score.right += len(right)
            score.wrong += len(matched) - len(right)
            score.miscut += len(words) - len(matched)
            score.predicted += len(predicted | right)

    def _scores(self, name: str, genre: str | None) -> list[Score]:
        return [self.scores[key][name] for key in dict.fromkeys([None, genre])]

    def _add_confidence(self, word: Word, answer: Answer) -> None:
        level = self.sense_level
        if (
            level is not None
            and word.tags_at(level)
            and any(map(is_sense, [*word.tags[level], answer.tags[level]]))
        ):
            self.confidences.append((answer.confidence, _agrees(word, answer, level)))

    def report(self, top: int, has_probabilities: bool) -> Report:
        scores = {
            g: {n: s for n, s in named.items() if s.gold or (n == "cuts" and s.predicted)}
            for g, named in self.scores.items()
        }
        overall, error = scores.pop(None, {}), None
        if has_probabilities and self.confidences:
            confidences, right = np.array(self.confidences).T
            bins = np.minimum((confidences * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
            error = float(np.abs(np.bincount(bins, confidences - right)).sum() / len(bins))
        worst = [WorstWord(w, n, self.occurrences[w]) for w, n in self.errors.most_common(top or None) if n]
        confusions = [
            Confusion(*fault, len(lemmas), Counter(lemmas).most_common(1)[0][0])
            for fault, lemmas in sorted(self.confusions.items(), key=lambda item: -len(item[1]))
        ]
        kept = [c for name in overall for c in [c for c in confusions if c.kind == name][: top or None]]
        return Report(overall, error, {str(g): scores[g] for g in sorted(scores, key=str)}, worst, kept)


def _whole(tag: str) -> str:
    return tag.removesuffix(STEM_SUFFIX)


def _agrees(word: Word, answer: Answer, level: int) -> bool:
    return _whole(answer.tags[level]) in map(_whole, word.tags_at(level))
