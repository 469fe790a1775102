"""`consistency`'s rules for the levels of tags, and for the model that holds them."""

from __future__ import annotations

import numpy as np

from kywsd.engine.choices import Choices
from kywsd.engine.confinement import STYLE, Confinement
from kywsd.engine.features import parse_template
from kywsd.engine.hashing import SpanHasher
from kywsd.engine.level import ANY_POS, Level
from kywsd.engine.model import Model
from kywsd.engine.morphology import ENDINGS, Morphology
from kywsd.engine.segmenter import MAX_WINDOW
from kywsd.engine.subword import Scores, SubwordModel
from kywsd.engine.vectors import VectorTerm
from kywsd.engine.vocabulary import Vocabulary
from kywsd.engine.words import Words
from kywsd.formats.lines import codec_name
from kywsd.storage.shapes import (
    MOST_LANES,
    MOST_LEVELS,
    is_array,
    is_bounds,
    is_real,
    is_within,
    require,
    rule,
)
from kywsd.text.alphabet import KANJI, TYPE_LETTERS, TYPE_SHIFT, Encoded
from kywsd.text.arrays import rows_of

_MOST_TEMPLATES, _MOST_CANDIDATES, _MOST_WORDS_AWAY = 2048, 1 << 16, 128


@rule
def _choices(choices: Choices) -> None:
    size, cells, scorers = len(choices.tags), choices.cells, len(choices.scales)
    require(is_bounds(choices.bounds, size, len(choices), _MOST_CANDIDATES) and len(choices), "bounds")
    require(is_array(choices.scales, "f", None) and is_real(np.abs(choices.scales).max()), "scales")
    require(is_within(choices.scorers, 0, scorers), "scorers")
    require(is_array(choices.salts, "u8", None), "salts")
    require(is_bounds(choices.block_bounds, len(choices.salts), scorers, _MOST_CANDIDATES), "blocks")
    require(is_within(choices.priors, -(1 << 29), 1 << 29, size), "priors")
    require(
        is_array(cells, "i", None, size) and len(cells) <= 256 and 0 < choices.lanes <= MOST_LANES, "cells"
    )
    # Few choices have blocks, so it is quicker to count the cells of the others than to visit them.
    blocks = np.diff(choices.block_bounds).astype(np.intp)
    scored = (blocks > 0).take(choices.scorers).nonzero()[0]
    candidates = rows_of(choices.bounds, scored)
    own = cells.take(candidates.items, axis=1)
    lanes = blocks.take(choices.scorers.take(scored)).take(candidates.owners) * choices.lanes
    require((own < lanes).all() and np.count_nonzero(own >= 0) == np.count_nonzero(cells >= 0), "cells")


@rule
def _vector_term(term: VectorTerm) -> None:
    check_templates(term.atoms)
    require(term.atoms and all(len(parse_template(atom)) == 1 for atom in term.atoms), "atoms")
    require(is_array(term.context_rows, "i1", None, None) and term.context_rows.size, "context")
    require(is_within(term.first_rows, 0, len(term.context_rows), len(term.atoms)), "context")
    dimensions = term.context_rows.shape[1]
    require(is_array(term.tag_vectors, "i1", None, dimensions) and dimensions <= 1024, "vectors")
    require(is_within(term.tag_rows, 0, len(term.tag_vectors)) and len(term.tag_rows), "vectors")
    require(abs(term.unit) <= 16, "unit")


def check_templates(templates: list[str]) -> None:
    require(len(templates) <= _MOST_TEMPLATES, "templates")
    for atoms in map(parse_template, templates):
        reaches = (abs(a.offset) <= (MAX_WINDOW if a.is_character else _MOST_WORDS_AWAY) for a in atoms)
        require(len(atoms) <= 2 * MAX_WINDOW and all(reaches), "templates")


@rule
def _level(level: Level) -> None:
    check_templates(level.templates)
    count, cases = len(level.choices), level.cases
    require(level.weights.lanes == level.choices.lanes, "lanes")
    require(is_within(level.choices.tags, -1, len(level.tags)), "tags")
    require(is_within(level.word_choices, 0, count), "choices")
    require(is_within(level.unknown_choices, 0, count, len(TYPE_LETTERS)), "choices")
    require(all(is_array(chain, "b", None) and len(chain) for chain in level.chains.values()), "chains")
    if cases is not None:
        require(is_within(cases.usual_pos, ANY_POS, 1 << 31, len(level.word_choices)), "cases")
        require(is_within(cases.choices, 0, count, len(cases.index)), "cases")
        fallbacks = cases.fallbacks
        require(is_array(fallbacks, "n", 2, None) and fallbacks.size, "cases")
        require(is_within(fallbacks.ravel(), 0, count), "cases")


@rule
def _confinement(confinement: Confinement) -> None:
    require(is_array(confinement.foreign, "u2", len(confinement.salts)), "styles")


@rule
def _morphology(forms: Morphology) -> None:
    size, rows = len(forms.lemma_endings), forms.reading_rows
    require(
        size and all(is_within(a, 0, 256, size) for a in (forms.stem_lengths, forms.kept_lengths)), "forms"
    )
    require(rows is None or is_array(rows, "n", None), "readings")


@rule
def _scores(scores: Scores) -> None:
    values = scores.values
    require(is_array(values, "f", len(scores.strings)) and is_real(np.abs(values).max(initial=0)), "values")


@rule
def _subwords(model: SubwordModel) -> None:
    require(len(model.pieces) == len(model.tag_pieces.values), "pieces")
    require(0 < model.order < 256 and 0 < model.vocabulary_size < 1 << 63, "sizes")


@rule
def _model(model: Model) -> None:
    vocabulary, forms = model.vocabulary, model.morphology
    codec_name(model.encoding)
    require(len(model.levels) <= MOST_LEVELS, "levels")
    require(type(model.card.get("adaptations", [])) is list, "history")
    if model.segmenter is not None and model.segmenter.digest is not None:
        require(
            int(model.segmenter.digest.listings.max()).bit_length() <= vocabulary.dictionary_count, "digest"
        )
    if forms is not None:
        require(len(model.levels) > 1 and ENDINGS in vocabulary.attributes, "morphology")
        require(forms.reading_rows is None or len(forms.reading_rows) == len(vocabulary), "readings")
    words = trial_words(vocabulary)
    targets = np.arange(len(words))
    for number, level in enumerate(model.levels):
        form_count = len(forms.lemma_endings) if forms is not None and number == 1 else 1 << 31
        require(is_within(level.choices.forms, 0, form_count, len(level.choices.tags)), "forms")
        require(len(level.word_choices) == len(vocabulary), "words")
        level.features.values(words, targets * 0 if number else None, targets)
        if level.confinement is not None:
            words.property(STYLE)


def trial_words(vocabulary: Vocabulary) -> Words:
    """A line of one word. Finding its features shows that all they name is there."""
    symbols = np.array([ord("\n"), KANJI << TYPE_SHIFT | ord("字"), ord("\n")], np.uint32)
    encoded = Encoded(symbols, np.arange(-1, 2), None, np.array([2]), 1)
    return Words(encoded, SpanHasher(symbols), np.array([False, True, True]), vocabulary)
