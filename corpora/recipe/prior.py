"""The dictionary fallback: how likely each sense of a word is before any example of the word is seen."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, hstack

from corpora.recipe.affinity import MEASURES, Affinity, Vectors
from corpora.recipe.lexicon import Analysis, Lexicon
from corpora.recipe.sense_features import NO_SENSE, Candidate, EntryIndex, describe
from kywsd.formats.jmdict import Entry, split_sense_id

__all__ = ["NO_SENSE", "EntryIndex", "Example", "Prior", "describe"]

Example = tuple[str, str, Sequence[str]]
"""An NFKC surface, its POS, and its right senses or ("0",)."""

PENALTY = 15.0
"""The L2 penalty, against a loss in which a word with one example counts once."""
FLATTENING = 0.6
"""A word with n examples weighs n ** (1 - FLATTENING), since the prior serves rare words."""


class Prior:
    """A conditional logit over a word's candidate senses, on features that all words share."""

    def __init__(self, lexicon: Lexicon, entries: Iterable[Entry], vectors: Vectors | None = None) -> None:
        """An untrained prior. Word vectors are optional, but worth about two points."""
        self.lexicon = lexicon
        self.entries = EntryIndex(entries)
        self.weights: dict[str, float] = {}
        self._affinity = Affinity(self.entries.values(), vectors) if vectors else None
        self._measures: dict[str, np.ndarray] = {}
        self._measure_weights = np.zeros(len(MEASURES))

    @classmethod
    def fit(
        cls,
        examples: Iterable[Example],
        lexicon: Lexicon,
        entries: Iterable[Entry],
        vectors: Vectors | None = None,
    ) -> Prior:
        prior = cls(lexicon, entries, vectors)
        prior.refit(examples)
        return prior

    def refit(self, examples: Iterable[Example]) -> None:
        """Learn afresh. Examples whose senses are not among their word's candidates are passed over."""
        counts: defaultdict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for surface, pos, senses in examples:
            counts[surface, pos][tuple(senses)] += 1
        choices = []
        word_counts: defaultdict[str, float] = defaultdict(float)
        for (surface, pos), answers in sorted(counts.items()):
            candidates = describe(surface, pos, self.lexicon.get(surface, ()), self.entries)
            votes = _votes(candidates, answers)
            if len(candidates) > 1 and votes.any():
                choices.append((candidates, votes))
                word_counts[candidates[0].analysis.lemma] += votes.sum()
        for candidates, votes in choices:
            votes /= word_counts[candidates[0].analysis.lemma] ** FLATTENING
        self.weights, self._measure_weights = {}, np.zeros(len(MEASURES))
        if choices:
            rows = [candidate for candidates, _ in choices for candidate in candidates]
            names, indicators = _indicators(rows)
            weights = _solve(
                hstack([indicators, self.measures(rows)], "csr"), [votes for _, votes in choices]
            )
            self.weights = dict(zip(names, weights[: len(names)].tolist(), strict=True))
            self._measure_weights = weights[len(names) :]

    def measures(self, candidates: Sequence[Candidate]) -> np.ndarray:
        """(candidates, MEASURES): the features that are numbers."""
        result = np.zeros((len(candidates), len(MEASURES)))
        for place, candidate in enumerate(candidates):
            if self._affinity and candidate.sense != NO_SENSE:
                entry_id, number = split_sense_id(candidate.sense)
                if entry_id not in self._measures:
                    self._measures[entry_id] = self._affinity.measure(self.entries[entry_id])
                result[place] = self._measures[entry_id][number - 1]
        return result

    def candidates(self, surface: str, pos: str) -> list[tuple[Analysis, str, float]]:
        """(analysis, sense id or "0", log probability), best first; empty if the lexicon lacks the word.

        A word's only sense is certain, and "0" is never put above the best sense.
        """
        analyses = [analysis for analysis in self.lexicon.get(surface, ()) if analysis.pos == pos]
        if len({sense for analysis in analyses for sense in analysis.senses}) <= 1:
            only = [(analysis, analysis.senses[0], 0.0) for analysis in analyses if analysis.senses]
            return only[:1] or [(analysis, NO_SENSE, 0.0) for analysis in analyses[:1]]
        described = describe(surface, pos, analyses, self.entries)
        scores = (self.measures(described) @ self._measure_weights).tolist()
        for place, candidate in enumerate(described):
            scores[place] += sum(filter(None, map(self.weights.get, candidate.features)))
        best = max(scores[:-1])
        scores[-1] = min(scores[-1], best - 0.1)
        total = best + math.log(sum(math.exp(score - best) for score in scores))
        ranked = [(c.analysis, c.sense, score - total) for c, score in zip(described, scores, strict=True)]
        return sorted(ranked, key=lambda candidate: -candidate[2])


def _votes(candidates: list[Candidate], answers: Counter[tuple[str, ...]]) -> np.ndarray:
    """How often each candidate is right. Senses that are equally right share the vote."""
    places = {candidate.sense: place for place, candidate in enumerate(candidates)}
    votes = np.zeros(len(candidates))
    for senses, count in sorted(answers.items()):
        right = [places[sense] for sense in senses if sense in places]
        votes[right] += count / max(len(right), 1)
    return votes


def _indicators(candidates: list[Candidate]) -> tuple[list[str], csr_matrix]:
    """The features' names, and the (candidates, features) matrix."""
    columns: dict[str, int] = {}
    indices = [
        columns.setdefault(name, len(columns)) for candidate in candidates for name in candidate.features
    ]
    ends = np.cumsum([0, *(len(candidate.features) for candidate in candidates)])
    return list(columns), csr_matrix((np.ones(len(indices)), indices, ends))


def _solve(matrix: csr_matrix, votes_by_word: list[np.ndarray]) -> np.ndarray:
    """The weights that best predict the votes. The matrix has a row for each candidate of each word."""
    votes = np.concatenate(votes_by_word)
    sizes = np.array([len(word) for word in votes_by_word])
    starts = np.cumsum(sizes) - sizes
    totals = np.repeat(np.add.reduceat(votes, starts), sizes)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        scores -= np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        loss = PENALTY / 2 * (weights**2).sum() - (votes * scores).sum()
        return loss, PENALTY * weights + matrix.T @ (totals * np.exp(scores) - votes)

    return minimize(loss_and_gradient, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", tol=1e-7).x
