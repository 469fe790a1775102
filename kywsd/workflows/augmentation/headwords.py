"""What the lexicon knows of a table's words: how each inflects, and how to put it in another's form."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from kywsd.engine.vocabulary import WordKeys
from kywsd.storage.model_file import bundled_model_path
from kywsd.tagger.tagger import Tagger, load
from kywsd.text.conjugation import GODAN_ROWS, conjugate
from kywsd.text.inflection import inflected_forms, reinflect
from kywsd.workflows.inventory import Sense, look_up

VERB, ADJECTIVE, UNINFLECTED = "verb", "adjective", "word that does not inflect"
_KINDS = {"動詞": VERB, "形容詞": ADJECTIVE}
_WITH_SURU = "vs-i"


class Headword(NamedTuple):
    lemma: str
    conjugation: str
    """A JMdict code; empty if it does not inflect."""

    @property
    def kind(self) -> str:
        return ADJECTIVE if self.conjugation == "adj-i" else VERB if self.conjugation else UNINFLECTED

    @property
    def noun(self) -> str:
        """The 説明 of 説明する, which is a word by itself and has the sense. Empty for any other word."""
        return self.lemma[:-2] if self.conjugation == _WITH_SURU else ""

    def forms(self) -> list[str]:
        return conjugate(self.lemma, self.conjugation)

    def in_place_of(self, old: Headword, surface: str, following: str) -> tuple[str, str] | None:
        """This word's form, and what then follows: (読ん, だ) for 書い and た. None if it has none."""
        if not self.conjugation:
            return self.lemma, following
        text = reinflect(surface, old.lemma, old.conjugation, self.lemma, self.conjugation, following)
        fitting = [form for form in self.forms() if text and text.startswith(form)]
        if not text or not fitting:
            return None
        form = max(fitting, key=lambda form: (form + following == text, len(form)))
        return form, text[len(form) :]


def lexicon_for(tagger: Tagger) -> Tagger:
    """A model that `train` made knows only its corpora's words and no lemmas, so the bundled one steps in."""
    return tagger if tagger.model.morphology is not None else load(bundled_model_path())


@lru_cache(maxsize=512)
def offered_senses(tagger: Tagger, word: str) -> tuple[Sense, ...]:
    """Of exactly this spelling, where `look_up` would also try its first word."""
    model = tagger.model
    is_known = (
        len(model.levels) > 1 and model.vocabulary.index.find(WordKeys.of([word], model.alphabet).keys)[0]
    )
    return tuple(sense for sense in look_up(tagger, word) if sense.pos) if is_known else ()


def kind_of_pos(pos: str) -> str:
    return _KINDS.get(pos.partition("-")[0], UNINFLECTED)


def headword(lexicon: Tagger, lemma: str, sense: str = "", like: str = "") -> Headword:
    """`sense` tells homographs apart. Where the lexicon allows it, the word is of the kind `like`."""
    lemma_senses = offered_senses(lexicon, lemma)
    senses = [one for one in lemma_senses if one.id == sense] or list(lemma_senses)
    words = lexicon.tag(lemma, whole=True)
    if lemma == "する" or (len(words) > 1 and words[-1].surface == "する"):
        return Headword(lemma, _WITH_SURU)
    kinds = [kind_of_pos(pos) for one in senses for pos in one.pos]
    kinds = kinds or [kind_of_pos(words[-1].pos or ""), like]
    kind = like if like in kinds else kinds[0]
    if kind == ADJECTIVE and lemma.endswith("い"):
        return Headword(lemma, "adj-i")
    if kind != VERB or lemma[-1] not in GODAN_ROWS or len(lemma) < 2:
        return Headword(lemma, "")
    verbs = [one for one in senses if VERB in map(kind_of_pos, one.pos)]
    return Headword(lemma, _verb_conjugation(lexicon, lemma, verbs[0] if verbs else None))


def _verb_conjugation(lexicon: Tagger, lemma: str, sense: Sense | None) -> str:
    """Spelling does not tell 切る from 着る, but only one has the form 切ら."""

    def has_form(form: str) -> bool:
        return sense is not None and any(one.id == sense.id for one in offered_senses(lexicon, form))

    stem = lemma[:-1]
    if not lemma.endswith("る"):
        return "v5"
    if lemma.endswith("来る") and (sense is None or (sense.reading or "").endswith("くる")):
        return "vk"
    if has_form(stem + "ら") and has_form(stem + "り"):
        return "v5"
    if lemma.endswith(("する", "ずる")):
        return "vs-s"
    if lemma.endswith("くる"):
        return "vk"
    return "v1" if stem in inflected_forms(lemma, len(stem)) else "v5"
