"""`consistency`'s rules for the models beside the tagger: of bunsetsu, spellings and expressions."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kywsd.engine.features import Features, parse_template
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.engine.words import Words
from kywsd.errors import ModelError
from kywsd.storage.consistency_levels import check_templates, trial_words
from kywsd.storage.shapes import is_array, is_real, is_within, require, rule

if TYPE_CHECKING:
    from kywsd.engine.expressions import ExpressionFinder
    from kywsd.engine.phraser import Phraser, Scorer
    from kywsd.engine.phrases import Thesaurus
    from kywsd.engine.speller import Speller

_MOST_CHARACTERS_AWAY = 5
"""The padding that a spelling's context is given."""


@rule
def _scorer(scorer: Scorer) -> None:
    check_templates(scorer.templates)
    require(scorer.templates and all(map(parse_template, scorer.templates)), "templates")


@rule
def _thesaurus(thesaurus: Thesaurus) -> None:
    require(is_within(thesaurus.classes, 0, 1 << 31, len(thesaurus.index)), "classes")


@rule
def _phraser(phraser: Phraser) -> None:
    from kywsd.engine.phraser import HeadPairs
    from kywsd.engine.phrases import ROLES

    require(phraser.roles.weights.lanes <= len(ROLES), "roles")
    HeadPairs.of(phraser.chunk(_unlisted_words())).values(phraser.heads.features)


def _unlisted_words(phraser: Phraser | None = None) -> Words:
    """These models serve any tagger, so they may rely on nothing in its vocabulary."""
    nothing = np.zeros(0, np.uint64)
    vocabulary = Vocabulary.of(WordKeys(nothing, nothing.astype(np.intp), nothing), nothing)
    return trial_words(replace(vocabulary, phraser=phraser))


@rule
def _speller(speller: Speller) -> None:
    _check_spelling_templates(speller.templates, speller.phraser)
    require(speller.groups, "groups")
    for spellings, *others in speller.groups:
        require(type(spellings) is list and spellings and all(spellings), "groups")
        require(all(type(text) is str and "\n" not in text for text in (*spellings, *others)), "groups")
    size = int(speller.bounds[-1])
    require(is_within(speller.counts, 0, 1 << 62, size), "counts")
    for values in speller.biases, speller.recalls:
        require(is_array(values, "f", size) and is_real(np.abs(values).max()), "weights")


def _check_spelling_templates(templates: list[str], phraser: Phraser) -> None:
    check_templates(templates)
    require(templates and all(template.partition(":")[0].strip() for template in templates), "templates")
    for atoms in map(parse_template, templates):
        characters = [atom for atom in atoms if atom.is_character]
        require(atoms and characters in ([], atoms), "templates")
        require(
            all(a.name in ("char", "type") and abs(a.offset) <= _MOST_CHARACTERS_AWAY for a in characters),
            "templates",
        )
    features = Features([template.replace("written", "word") for template in templates], {})
    features.values(_unlisted_words(phraser), None, np.arange(1))


def checked_evidence(speller: Speller, spelling: int) -> tuple[list[Any], list[Any]]:
    """A spelling's clues and examples. They are checked as they are read, which proofreading never does."""
    try:
        clues, examples = json.loads(speller.evidence[spelling])
        require(type(clues) is type(examples) is list, "evidence")
        for feature, alpha in clues:
            require(feature.encode() and is_real(alpha), "clues")
        for before, word, after in examples:
            "".join((before, word, after)).encode()
        require(all(type(item) is list for item in (*clues, *examples)), "evidence")
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ModelError("the spelling model is damaged: its clues and examples cannot be read") from None
    return clues, examples


@rule
def _expression_finder(finder: ExpressionFinder) -> None:
    from kywsd.engine.expressions import PREFIX_BITS

    headwords = len(finder.entries)
    require(is_array(finder.prefixes, "u1", 1 << PREFIX_BITS - 3), "prefixes")
    require(is_array(finder.entries, "n", None) and is_array(finder.kinds, "n", headwords), "headwords")
    require(is_within(finder.form_headwords, 0, headwords, len(finder.forms)), "forms")
    require(is_array(finder.weights, "i", len(finder.features)), "weights")
