"""What an evaluation reports."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple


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
