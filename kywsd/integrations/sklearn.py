"""Words, lemmas and senses as features for scikit-learn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from sklearn.base import BaseEstimator, TransformerMixin

from kywsd.errors import UsageError
from kywsd.tagger.default import default_tagger
from kywsd.tagger.tagger import Tagger
from kywsd.tagger.views import Sentence

# The prefixes keep a word apart from a lemma or a sense that is spelt the same.
_FEATURES: dict[str, Callable[[Sentence], list[str]]] = {
    "words": lambda sentence: [token.surface for token in sentence if not token.surface.isspace()],
    "lemmas": lambda sentence: [f"lemma={token.lemma}" for token in sentence if not token.surface.isspace()],
    "senses": lambda sentence: [f"sense={token.sense}" for token in sentence if token.sense],
}
Features = str | Sequence[str]


class Analyzer:
    """From a document to its features, for `CountVectorizer(analyzer=Analyzer())`.

    `features` is "words", "lemmas" or "senses", or several of them. Verbs and adjectives are whole words.
    """

    def __init__(self, features: Features = ("words", "senses"), tagger: Tagger | None = None) -> None:
        self.features, self.tagger = (features,) if isinstance(features, str) else tuple(features), tagger
        if not self.features or not set(self.features) <= set(_FEATURES):
            raise UsageError(f"features must be one or more of {', '.join(_FEATURES)}, not {features!r}")

    def __call__(self, document: str) -> list[str]:
        return next(self.many([document]))

    def many(self, documents: Iterable[str]) -> Iterator[list[str]]:
        for sentence in (self.tagger or default_tagger()).tag_many(documents, whole=True):
            yield [feature for name in self.features for feature in _FEATURES[name](sentence)]

    def __repr__(self) -> str:
        return f"Analyzer({self.features})"


class Featurizer(TransformerMixin, BaseEstimator):
    """As `Analyzer`, in batches, which is faster for short documents. It learns nothing.

    It gives a list of features for each document, for `CountVectorizer(analyzer=list)` or `FeatureHasher`.
    """

    def __init__(self, features: Features = ("words", "senses"), tagger: Tagger | None = None) -> None:
        self.features, self.tagger = features, tagger

    def fit(self, X: Iterable[str], y: object = None) -> Featurizer:
        return self

    def transform(self, X: Iterable[str]) -> list[list[str]]:
        if getattr(X, "ndim", 1) != 1:  # Iterating over a data frame would give its column names.
            raise UsageError("expected one column of documents, such as frame['text'], not a table")
        return list(Analyzer(self.features, self.tagger).many(X))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.string = False, False, True
        return tags
