"""How to train. Settings that KyTea has too are named after its flags."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from kywsd.engine.segmenter import MAX_TYPE_NGRAM, MAX_WINDOW
from kywsd.errors import UsageError
from kywsd.text.annotation import MAX_LEVELS

RANGES = {
    "charw": (0, MAX_WINDOW),
    "charn": (0, 8),
    "typew": (0, MAX_WINDOW),
    "typen": (0, MAX_TYPE_NGRAM),
    "dictn": (0, 32),
    "unkn": (1, 16),
    "solver": (0, 7),
    "numtags": (0, MAX_LEVELS),
}
L2_LOGISTIC_COST = 100.0
_L2_LOGISTIC, _L1_SVM, _L1_LOGISTIC = (0, 7), 5, 6


@dataclass(frozen=True)
class Settings:
    charw: int = 3
    charn: int = 3
    typew: int = 3
    typen: int = 3
    dictn: int = 4
    unkn: int = 3
    solver: int = 0
    cost: float | None = None
    eps: float | None = None
    nobias: bool = False
    nows: bool = False
    notags: bool = False
    numtags: int = 0
    global_levels: tuple[int, ...] = ()
    """The levels, from 1, that have one classifier for all words."""
    noguess: bool = False
    """Whether unknown words are left without a first-level tag."""
    nocontext: bool = False
    """Whether features are only KyTea's: no corpus words for cuts, no words or first tags for tags."""
    phrase: bool = False
    """Whether every level has the phrase features too; see `kywsd.engine.phrases`."""
    templates: tuple[str, ...] = ()
    """More features for tags; see `kywsd.engine.features`. The first level omits those that need its tags."""

    def __post_init__(self) -> None:
        for name, kind in (("global_levels", int), ("templates", str)):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, kind) else tuple(value))
        for name, (least, most) in RANGES.items():
            _check_whole(name, getattr(self, name), least, most)
        for level in self.global_levels:
            _check_whole("a global level", level, 1, MAX_LEVELS)
        for name in ("cost", "eps"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise UsageError(f"{name} must be a number above 0, not {value!r}")
        if self.nows and self.notags:
            raise UsageError("-nows and -notags together leave nothing to train")
        if self.phrase and self.notags:
            raise UsageError("-phrase adds features for tags, and -notags trains none")
        if not (self.charw and self.charn) and not (self.typew and self.typen):
            raise UsageError(
                "there are no features: -charw and -charn, or -typew and -typen, must be above 0"
            )

    @property
    def gives_probabilities(self) -> bool:
        return self.solver in (*_L2_LOGISTIC, _L1_LOGISTIC)

    @property
    def is_sparse(self) -> bool:
        return self.solver in (_L1_SVM, _L1_LOGISTIC)

    @property
    def chosen_cost(self) -> float:
        return self.cost or (L2_LOGISTIC_COST if self.solver in _L2_LOGISTIC else 1.0)


def _check_whole(name: str, value: Any, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise UsageError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
