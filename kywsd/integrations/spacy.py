"""A tokenizer and a component for spaCy, which finds both through entry points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from spacy.attrs import IDX, IS_SPACE, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch, registry
from spacy.vocab import Vocab

from kywsd.formats.universal_pos import universal_pos
from kywsd.storage.model_file import deserialise, serialise
from kywsd.tagger import views
from kywsd.tagger.default import default_tagger
from kywsd.tagger.tagger import Tagger, load
from kywsd.text.annotation import Annotation, Word

_TOKEN_ATTRIBUTES = ("sense", "gloss", "confidence")
_MODEL_FILE = "model.mod"
_universal_pos = lru_cache(maxsize=1024)(universal_pos)


def register_extensions() -> None:
    """The component calls this. So must a process that only reads the documents."""
    for name in _TOKEN_ATTRIBUTES:
        if not Token.has_extension(name):
            Token.set_extension(name, default=None)
    if not Span.has_extension("senses"):
        Span.set_extension("senses", default=None)


class _WithModel:
    """Saves a custom model with the pipeline, and opens the original only if no saved copy is loaded."""

    def __init__(self, model: str | None, userdict: str | None) -> None:
        self._model, self._userdict = model, userdict
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> Tagger:
        if self._tagger is None:
            self._tagger = load(self._model, userdict=self._userdict) if self._is_custom else default_tagger()
        return self._tagger

    @property
    def _is_custom(self) -> bool:
        return self._model is not None or self._userdict is not None

    def to_disk(self, path: str | Path, **_: object) -> None:
        Path(path).mkdir(exist_ok=True)
        if self._is_custom:
            self.tagger.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, **_: object) -> Any:
        if self._is_custom:
            self._tagger = load(Path(path, _MODEL_FILE))
        return self

    def to_bytes(self, **_: object) -> bytes:
        return bytes(serialise(self.tagger.model)) if self._is_custom else b""

    def from_bytes(self, data: bytes, **_: object) -> Any:
        if data:
            self._tagger = Tagger(deserialise(data, "the pipeline's model"))
        return self


class Tokenizer(_WithModel):
    """Cuts whole words, and sets `tag_`, `pos_` and `lemma_`."""

    def __init__(self, vocab: Vocab, model: str | None = None, userdict: str | None = None) -> None:
        super().__init__(model, userdict)
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        return self._doc(self.tagger.tag(text, whole=True))

    def pipe(self, texts: Iterable[str], batch_size: int = 0) -> Iterator[Doc]:
        """Batches go by characters, so `batch_size` is ignored."""
        return map(self._doc, self.tagger.tag_many(texts, whole=True))

    def _doc(self, sentence: views.Sentence) -> Doc:
        words, spaces, tags, universals, lemmas = [], list[bool](), [], [], []
        for token in sentence:
            surface, tag = token.surface, token.pos
            if surface == " " and spaces and not spaces[-1]:
                spaces[-1] = True
                continue
            words.append(surface)
            spaces.append(False)
            tags.append(tag or "")
            universals.append("SPACE" if surface.isspace() else _universal_pos(tag))
            lemmas.append(surface if surface.isspace() else token.lemma)
        return Doc(self.vocab, words=words, spaces=spaces, tags=tags, pos=universals, lemmas=lemmas)


class Senses(_WithModel):
    """Sets `token._.sense`, `gloss` and `confidence`, and `doc.spans["expressions"]`. It keeps the cuts."""

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        register_extensions()  # A worker may have got this component as a pickle.
        for batch in minibatch(docs, batch_size):
            yield from map(_annotated, batch, self.tagger.tag_many(map(_cuts_of, batch), whole=True))


def _cuts_of(doc: Doc) -> Annotation:
    """From arrays, since making spaCy's tokens, as `doc.text` also does, takes longer than tagging them."""
    strings, pieces, words = doc.vocab.strings, [], []
    for word, has_space, start, is_space in doc.to_array([ORTH, SPACY, IDX, IS_SPACE]).tolist():
        text = strings[word]
        pieces.append(text + " " * has_space)
        if not is_space:
            words.append(Word(start, start + len(text)))
    return Annotation.of_words("".join(pieces), words)


def _annotated(doc: Doc, sentence: views.Sentence) -> Doc:
    starts = set(doc.to_array(IDX).tolist())
    extensions: dict[Any, Any] = doc.user_data
    for word in sentence:
        if word.sense is not None and (start := word.start) in starts:
            for name in _TOKEN_ATTRIBUTES:
                # Where `token._` keeps them, in memory and in saved documents.
                extensions["._.", name, start, None] = getattr(word, name)
    spans = []
    for expression in sentence.expressions:
        if (span := doc.char_span(expression.start, expression.end, label=expression.lemma)) is not None:
            span._.senses = [list(sense) for sense in expression.senses]
            spans.append(span)
    doc.spans["expressions"] = spans
    return doc


@registry.tokenizers("kywsd.Tokenizer.v1")
def make_tokenizer(model: str | None = None, userdict: str | None = None) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, model, userdict)


@Language.factory(
    "kywsd_senses",
    default_config={"model": None, "userdict": None},
    assigns=[*(f"token._.{name}" for name in _TOKEN_ATTRIBUTES), "doc.spans"],
)
def make_senses(nlp: Language, name: str, model: str | None, userdict: str | None) -> Senses:
    register_extensions()
    return Senses(model, userdict)
