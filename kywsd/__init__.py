"""Japanese words, parts of speech and dictionary senses.

>>> import kywsd
>>> [token.surface for token in kywsd.tag("声を聞く")]
['声', 'を', '聞', 'く']
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kywsd.errors import InputError, InputWarning, KywsdError, ModelError, UsageError

if TYPE_CHECKING:
    from kywsd.tagger.default import tag, tag_many
    from kywsd.tagger.tagger import Tagger, load
    from kywsd.tagger.views import Candidate, Expression, Sentence, Token
    from kywsd.text.inflection import split_stem
    from kywsd.training.adapt import adapt
    from kywsd.training.trainer import train
    from kywsd.workflows.active import Question, select_questions
    from kywsd.workflows.augmentation.augment import augment
    from kywsd.workflows.augmentation.suggestion import suggest_paraphrases
    from kywsd.workflows.evaluation import evaluate
    from kywsd.workflows.explanation import explain
    from kywsd.workflows.explanation_alpha import strongest_features
    from kywsd.workflows.inventory import look_up
    from kywsd.workflows.variants.model import Variants, load_variants, suggest_spellings
    from kywsd.workflows.variants.training import train_variants

__version__ = "0.1.0"

# Imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "tagger.default": ["tag", "tag_many"],
    "tagger.tagger": ["Tagger", "load"],
    "tagger.views": ["Candidate", "Expression", "Sentence", "Token"],
    "text.inflection": ["split_stem"],
    "training.adapt": ["adapt"],
    "workflows.active": ["Question", "select_questions"],
    "workflows.augmentation.augment": ["augment"],
    "workflows.augmentation.suggestion": ["suggest_paraphrases"],
    "training.trainer": ["train"],
    "workflows.evaluation": ["evaluate"],
    "workflows.explanation": ["explain"],
    "workflows.explanation_alpha": ["strongest_features"],
    "workflows.inventory": ["look_up"],
    "workflows.variants.model": ["Variants", "load_variants", "suggest_spellings"],
    "workflows.variants.training": ["train_variants"],
}

__all__ = [
    "Candidate",
    "Expression",
    "InputError",
    "InputWarning",
    "KywsdError",
    "ModelError",
    "Question",
    "Sentence",
    "Tagger",
    "Token",
    "UsageError",
    "Variants",
    "adapt",
    "augment",
    "evaluate",
    "explain",
    "load",
    "load_variants",
    "look_up",
    "select_questions",
    "split_stem",
    "strongest_features",
    "suggest_paraphrases",
    "suggest_spellings",
    "tag",
    "tag_many",
    "train",
    "train_variants",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"kywsd.{module}"), name))
    raise AttributeError(f"module 'kywsd' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
