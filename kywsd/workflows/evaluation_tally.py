"""Counts of right and wrong answers, matched by character span."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from kywsd.text.annotation import CUT, UNKNOWN
from kywsd.text.arrays import Array, numbered, places
from kywsd.text.tagged import NO_SENSE, UNKNOWN_TAG
from kywsd.workflows.evaluation_answers import Answers, whole_tag
from kywsd.workflows.evaluation_scores import Confusion, Report, Score, WorstWord
from kywsd.workflows.evaluation_words import GoldWords

CALIBRATION_BINS = 10


def is_sense(tag: str) -> bool:
    return tag not in (NO_SENSE, UNKNOWN_TAG)


def _are_senses(tags: Array) -> Array:
    return np.asarray((tags != NO_SENSE) & (tags != UNKNOWN_TAG))


class Tally:
    """Scores one set of answers."""

    def __init__(
        self, gold: GoldWords, genres: Sequence[str | None], lemmas: Array, answers: Answers
    ) -> None:
        """`genres` has one for each line, and `lemmas` one for each gold word."""
        self.gold, self.lemmas, self.answers = gold, lemmas, answers
        self._line_genres, self._genres = numbered(genres)
        self._matches = places(answers.starts, answers.ends, gold.starts, gold.ends)
        """Each gold word's answer, or -1 if it is miscut."""
        self._right_tags = cache(lambda level: gold.of_tags(level, lambda tags: tuple(map(whole_tag, tags))))
        self._scores: dict[str, list[Score]] = {}
        """Overall, and then for each genre."""
        self._faults: dict[str, list[tuple[int, str, str]]] = {}
        """The word, what the gold says, and what was predicted."""
        self._calibration_error: float | None = None

    def add_cuts(self) -> None:
        gold, predicted = self.gold, np.zeros(len(self.gold.text), bool)
        predicted[self.answers.starts] = predicted[self.answers.ends] = True
        known = (gold.gaps != UNKNOWN) & ~gold.spaces & ~np.roll(gold.spaces, 1)
        cuts = known & (gold.gaps == CUT)
        kinds = cuts & predicted, cuts[:0], cuts & ~predicted, known & predicted
        self._count("cuts", *(kind.nonzero()[0] for kind in kinds))

    def add_words(self) -> None:
        gold, is_cut = self.gold, self._matches >= 0
        self._add("words", np.ones(len(is_cut), bool), is_cut, np.ones(len(self.answers.starts), bool))
        cuts = set(self.answers.starts.tolist())
        miscut = (~is_cut).nonzero()[0].tolist()
        self._faults["words"] = [
            (word, *_miscut(gold.text, gold.starts[word], gold.ends[word], cuts)) for word in miscut
        ]

    def add_level(self, level: int) -> None:
        name, tags, wanted = f"level {level + 1}", self.answers.tags[level], self._right_tags(level)
        labelled, agrees = wanted.astype(bool), self._agreement(level, tags)
        self._add(name, labelled, agrees, np.ones(len(tags), bool))
        wrong = (labelled & ~agrees & (self._matches >= 0)).nonzero()[0].tolist()
        self._faults[name] = [(word, wanted[word][0], tags[self._matches[word]]) for word in wrong]

    def add_senses(self, name: str, level: int, tags: Array) -> None:
        """Leaves out "0" and UNK, on both sides: particles would swamp the words that have senses."""
        with_sense = self.gold.of_tags(level, lambda own: bool(own) and is_sense(own[0]), bool)
        labelled = self._right_tags(level).astype(bool)
        self._add(name, labelled, self._agreement(level, tags), _are_senses(tags), with_sense)

    def add_calibration(self, level: int) -> None:
        words = (self._right_tags(level).astype(bool) & (self._matches >= 0)).nonzero()[0]
        tags, with_sense = (
            self.answers.tags[level],
            self.gold.of_tags(level, lambda own: any(map(is_sense, own)), bool),
        )
        words = words[with_sense[words] | _are_senses(tags[self._matches[words]])]
        if len(words):
            confidences = self.answers.confidences[self._matches[words]].astype(float)
            bins = np.minimum((confidences * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
            excesses = np.bincount(bins, confidences - self._agreement(level, tags)[words])
            self._calibration_error = float(np.abs(excesses).sum() / len(bins))

    def _agreement(self, level: int, tags: Array) -> Array:
        """Whether each gold word has an answer, with one of its tags."""
        predicted = np.append(tags, "")[self._matches].tolist()
        return np.fromiter(map(tuple.__contains__, self._right_tags(level).tolist(), predicted), bool)

    def _add(
        self, name: str, labelled: Array, agrees: Array, claims: Array, counted: Array | None = None
    ) -> None:
        """An answer is predicted if it is right, or if it `claims` something of a labelled word."""
        gold, answers, is_cut = self.gold, self.answers, self._matches >= 0
        counted = labelled if counted is None else counted
        predicted = claims & gold.overlaps(labelled, answers.starts, answers.ends)
        predicted[self._matches[counted & agrees]] = True
        kinds = agrees, is_cut & ~agrees, ~is_cut
        self._count(name, *(gold.starts[counted & kind] for kind in kinds), answers.starts[predicted])

    def _count(self, name: str, *kinds: Array) -> None:
        """From the offsets of the items that count towards each field of a score."""
        lines = (self.gold.line_starts.searchsorted(offsets, "right") - 1 for offsets in kinds)
        counts = np.array([np.bincount(self._line_genres[own], minlength=len(self._genres)) for own in lines])
        self._scores[name] = [Score(*row) for row in [counts.sum(axis=1).tolist(), *counts.T.tolist()]]

    def report(self, top: int) -> Report:
        def scores(place: int) -> dict[str, Score]:
            own = ((name, scores[place]) for name, scores in self._scores.items())
            return {name: s for name, s in own if s.gold or (name == "cuts" and s.predicted)}

        genres = {genre: scores(n) for n, genre in enumerate(self._genres, 1) if genre is not None}
        confusions = [c for kind in self._faults for c in self._confusions(kind)[: top or None]]
        worst = self._worst_words()[: top or None]
        return Report(scores(0), self._calibration_error, dict(sorted(genres.items())), worst, confusions)

    def _worst_words(self) -> list[WorstWord]:
        faulty = {word for faults in self._faults.values() for word, _, _ in faults}
        errors, seen = Counter(self.lemmas[word] for word in faulty), Counter(self.lemmas.tolist())
        worst = [WorstWord(lemma, errors[lemma], count) for lemma, count in seen.items() if lemma in errors]
        return sorted(worst, key=lambda word: -word.errors)

    def _confusions(self, kind: str) -> list[Confusion]:
        lemmas = defaultdict(list)
        for word, wanted, predicted in self._faults[kind]:
            lemmas[wanted, predicted].append(self.lemmas[word])
        ranked = sorted(lemmas.items(), key=lambda item: -len(item[1]))
        return [Confusion(kind, *pair, len(own), Counter(own).most_common(1)[0][0]) for pair, own in ranked]


def _miscut(text: str, start: int, end: int, cuts: set[int]) -> tuple[str, str]:
    """A word, and how it was cut."""
    marked = "".join("|" * (n in cuts) + text[n] for n in range(start, end))
    has_end = end in cuts or text[end].isspace()
    return text[start:end], (marked[1:] if start in cuts else f"…{marked}") + "…" * (not has_end)
