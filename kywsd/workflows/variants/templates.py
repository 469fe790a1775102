"""The features that choose a spelling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kywsd.engine.model import Model
from kywsd.engine.phraser import Phraser
from kywsd.engine.phrases import MODIFIERS, edge_ngram_templates
from kywsd.engine.vocabulary import GROUP, WordKeys
from kywsd.storage.model_file import read_phraser
from kywsd.training.phrasing import pack_thesaurus
from kywsd.workflows.variants.lexemes import Lexeme

_MOST_CLASSED_WORDS = 60_000


def spelling_templates() -> list[str]:
    """The phrase features that help here, and more of the sentence's topic.

    `written` is a word as the text spells it; `word` has the groups' stand-ins.
    """

    def around(title: str, name: str, kind: str, reach: int) -> list[str]:
        return [f"{title}: {name}@sentence_{kind}{n:+d}" for n in range(-reach, reach + 1) if n]

    chunks = [("head", "head"), *(("modifier", chunk) for chunk in MODIFIERS[:3])]
    return [
        *edge_ngram_templates(5),
        *("type-1", "type+1", "type-2 type-1", "type+1 type+2", "type-1 type+1", "char-1 char+1"),
        *("word", "word-2 word-1", "word+1 word+2", *(f"word{n:+d}" for n in (-3, -2, -1, 1, 2, 3))),
        *(
            f"{title} {kind} {name}: {name}@{chunk}_{kind}-1"
            for title, chunk in chunks
            for kind, name in (("content", "word"), ("function", "word"), ("content", "class_v"))
        ),
        *("before: class_v@sentence_content-1", "after: class_v@sentence_content+1"),
        *around("noun", "written", "noun", 8),
        *around("inflecting", "written", "inflecting", 2),
        *around("topic", "class_v", "noun", 5),
        *around("field", "class_ii", "noun", 5),
        *around("character", "first", "content", 6),
        *around("character", "last", "content", 6),
    ]


def phraser_with_classes(model: Model, lexemes: Sequence[Lexeme], counts: Sequence[int]) -> Phraser:
    """The parser, with the tagger's word classes as its thesaurus: two digits of field, three of class.

    They are copied, so that the spelling model outlives any renumbering in a later tagger.
    """
    ranked = (lexemes[n] for n in np.argsort(counts, kind="stable")[::-1].tolist())
    words = list(dict.fromkeys(one.surface for one in ranked if one.surface))[:_MOST_CLASSED_WORDS]
    vocabulary, classes = model.vocabulary, {}
    if {"field", "class"} <= vocabulary.group_attributes.keys():
        rows = vocabulary.index.find(WordKeys.of_normalised(words, model.alphabet).keys)
        groups = vocabulary.attributes[GROUP].take(rows)
        fields, kinds = (
            vocabulary.group_attributes[name].take(groups).tolist() for name in ("field", "class")
        )
        classes = {
            word: f"{field % 100:02}{kind % 1000:03}"
            for word, group, field, kind in zip(words, groups.tolist(), fields, kinds, strict=True)
            if group
        }
    return replace(read_phraser(), thesaurus=pack_thesaurus(classes, conjugates=False))
