"""The dictionary fallback: how likely each sense of a word is before any example of the word is seen."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from corpora.recipe.lexicon import Analysis, Lexicon
from corpora.recipe.sense_features import NO_SENSE, Candidate, EntryIndex, describe
from kywsd.formats.jmdict import Entry

__all__ = ["NO_SENSE", "EntryIndex", "Example", "Prior", "describe"]

Example = tuple[str, str, Sequence[str]]
"""An NFKC surface, its POS, and its right senses or ("0",)."""

PENALTY = 4.0
"""The L2 penalty, against a loss in which a word counts about once."""
FLATTENING = 0.75
"""A word with n examples weighs n ** (1 - FLATTENING), since the prior serves rare words."""


class Prior:
    """A conditional logit over a word's candidate senses, on features that all words share."""

    def __init__(self, weights: dict[str, float], lexicon: Lexicon, entries: EntryIndex) -> None:
        self.weights = weights
        self.lexicon = lexicon
        self.entries = entries

    @classmethod
    def fit(
        cls, examples: Iterable[Example], lexicon: Lexicon, entries: Iterable[Entry] | EntryIndex
    ) -> Prior:
        """Examples whose senses are not among their word's candidates are passed over."""
        index = entries if isinstance(entries, EntryIndex) else EntryIndex(entries)
        counts: defaultdict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for surface, pos, senses in examples:
            counts[surface, pos][tuple(senses)] += 1
        choices = []
        word_counts: defaultdict[str, float] = defaultdict(float)
        for (surface, pos), answers in sorted(counts.items()):
            candidates = describe(surface, pos, lexicon.get(surface, ()), index)
            votes = _votes(candidates, answers)
            if len(candidates) > 1 and votes.any():
                choices.append((candidates, votes))
                word_counts[candidates[0].analysis.lemma] += votes.sum()
        for candidates, votes in choices:
            votes /= word_counts[candidates[0].analysis.lemma] ** FLATTENING
        return cls(_solve(choices) if choices else {}, lexicon, index)

    def candidates(self, surface: str, pos: str) -> list[tuple[Analysis, str, float]]:
        """(analysis, sense id or "0", log probability), best first; empty if the lexicon lacks the word.

        A word's only sense is certain, and "0" is never put above the best sense.
        """
        analyses = [analysis for analysis in self.lexicon.get(surface, ()) if analysis.pos == pos]
        if len({sense for analysis in analyses for sense in analysis.senses}) <= 1:
            only = [(analysis, analysis.senses[0], 0.0) for analysis in analyses if analysis.senses]
            return only[:1] or [(analysis, NO_SENSE, 0.0) for analysis in analyses[:1]]
        described = describe(surface, pos, analyses, self.entries)
        scores = [sum(filter(None, map(self.weights.get, candidate.features))) for candidate in described]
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


def _solve(choices: list[tuple[list[Candidate], np.ndarray]]) -> dict[str, float]:
    """The weights that best predict each choice's votes."""
    rows = [candidate.features for candidates, _ in choices for candidate in candidates]
    columns: dict[str, int] = {}
    indices = [columns.setdefault(feature, len(columns)) for row in rows for feature in row]
    matrix = csr_matrix((np.ones(len(indices)), indices, np.cumsum([0, *map(len, rows)])))
    votes = np.concatenate([votes for _, votes in choices])
    sizes = np.array([len(candidates) for candidates, _ in choices])
    starts = np.cumsum(sizes) - sizes
    totals = np.repeat(np.add.reduceat(votes, starts), sizes)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        scores -= np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        loss = PENALTY / 2 * (weights**2).sum() - (votes * scores).sum()
        return loss, PENALTY * weights + matrix.T @ (totals * np.exp(scores) - votes)

    solution = minimize(loss_and_gradient, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-7)
    return dict(zip(columns, solution.x.tolist(), strict=True))
