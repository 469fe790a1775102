"""Everything that a model file holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import Level
from kywsd.engine.morphology import Morphology
from kywsd.engine.segmenter import Segmenter
from kywsd.engine.vocabulary import Vocabulary
from kywsd.text.alphabet import Alphabet
from kywsd.text.lazy import lazy


@dataclass(frozen=True, eq=False)
class Model:
    alphabet: Alphabet
    vocabulary: Vocabulary
    segmenter: Segmenter | None
    levels: list[Level]
    card: dict[str, Any] = field(default_factory=dict)
    """What `kywsd info` prints: inventory, sources, licences and settings."""
    morphology: Morphology | None = None
    keeps_numbers: bool = False
    """Whether a number such as 12,800 or 0.75, and a run of white space, is always one word."""
    learnt_words: KeptWords | None = None
    """From adaptation. They stay whole unless an edge is clearly inside another word."""
    user_words: KeptWords | None = None
    """From a user dictionary. They always stay whole, and take its tags."""
    margins: bool = False
    """Whether confidences are an SVM's margins rather than probabilities."""
    from_kytea: bool = False
    """Whether what was given has KyTea's confidence of 100, rather than 1."""
    encoding: str = "utf-8"
    """Of input and output, unless the user names another."""

    @lazy
    def padding(self) -> int:
        windows = [level.features.window for level in self.levels]
        return max(1, self.segmenter.window if self.segmenter else 0, *windows)

    @property
    def sense_level(self) -> int | None:
        """Senses are the second level, or the only one."""
        return min(len(self.levels), 2) - 1 if self.levels else None
