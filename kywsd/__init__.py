"""Japanese words, parts of speech and dictionary senses.

>>> import kywsd
>>> [token.surface for token in kywsd.tag("声を聞く")]
['声', 'を', '聞', 'く']
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kywsd.errors import InputError, KywsdError, ModelError, UsageError

if TYPE_CHECKING:
    from kywsd.tagger.default import tag, tag_many
    from kywsd.tagger.tagger import Tagger, load
    from kywsd.tagger.views import Candidate, Sentence, Token
    from kywsd.text.inflection import split_stem
    from kywsd.training.trainer import train

__version__ = "0.1.0"

# Imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "tagger.default": ["tag", "tag_many"],
    "tagger.tagger": ["Tagger", "load"],
    "tagger.views": ["Candidate", "Sentence", "Token"],
    "text.inflection": ["split_stem"],
    "training.trainer": ["train"],
}

__all__ = [
    "Candidate",
    "InputError",
    "KywsdError",
    "ModelError",
    "Sentence",
    "Tagger",
    "Token",
    "UsageError",
    "load",
    "split_stem",
    "tag",
    "tag_many",
    "train",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"kywsd.{module}"), name))
    raise AttributeError(f"module 'kywsd' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
