"""Checks that the parts of a model fit together, so that a file with a valid checksum cannot fail later.

Each object is checked after its fields. A fault is a ValueError, or whatever the engine raises on trial.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from kywsd.engine.choices import Choices
from kywsd.engine.confinement import STYLE, Confinement
from kywsd.engine.features import parse_template
from kywsd.engine.hashing import KeyIndex, SpanHasher
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import ANY_POS, Level
from kywsd.engine.model import Model
from kywsd.engine.morphology import ENDINGS, Morphology
from kywsd.engine.segmenter import MAX_TYPE_NGRAM, MAX_WINDOW, Segmenter
from kywsd.engine.subword import Scores, SubwordModel
from kywsd.engine.vectors import VectorTerm
from kywsd.engine.vocabulary import GROUP, MAX_WORD_LENGTH, SHORT, Vocabulary, WordKeys
from kywsd.engine.weights import WeightTable
from kywsd.engine.words import Words
from kywsd.formats.lines import codec_name
from kywsd.storage.shapes import check_field_types, is_array, is_bounds, is_real, is_within, require
from kywsd.text.alphabet import CODE_LIMIT, KANJI, PAD, TYPE_LETTERS, TYPE_SHIFT, Alphabet, Encoded
from kywsd.text.arrays import rows_of
from kywsd.text.strings import Records, StringPool

if TYPE_CHECKING:
    from kywsd.engine.phraser import Phraser, Scorer
    from kywsd.engine.phrases import Thesaurus
    from kywsd.engine.speller import Speller

_MOST_LEVELS, _MOST_LANES, _MOST_TEMPLATES, _MOST_CANDIDATES = 256, 256, 2048, 1 << 16
_MOST_WORDS_AWAY = 128

Rule = TypeVar("Rule", bound=Callable[[Any], None])
_RULES: dict[str, Callable[[Any], None]] = {}


def _rule(check: Rule) -> Rule:
    """Registers the check for the class that its parameter is annotated with."""
    _RULES[next(iter(check.__annotations__.values()))] = check
    return check


def check_consistent(part: Any) -> Any:
    check_field_types(part)
    rule = _RULES.get(type(part).__name__)
    try:
        if rule is not None:
            rule(part)
    except (ValueError, KeyError) as error:
        raise ValueError(f"its {type(part).__name__} has inconsistent {error}") from None
    return part


@_rule
def _alphabet(alphabet: Alphabet) -> None:
    lengths, flags, variants = alphabet.run_lengths, alphabet.run_flags, alphabet.variants
    require(is_within(lengths, 1, CODE_LIMIT + 1) and lengths.sum() == CODE_LIMIT, "runs")
    types = flags >> TYPE_SHIFT & 7
    require(is_array(flags, "u4", len(lengths)) and not (flags & 0x78FFFFFF).any(), "types")
    ends, padding = lengths.cumsum(), types == PAD
    require(ends[padding].tolist() == [11] and lengths[padding] == 1 and not flags[padding], "padding")
    for codes in variants, alphabet.usual_forms:
        is_unfit = (codes == ord("\n")) | (codes >> 11 == 0xD800 >> 11)
        require(is_within(codes, 0, CODE_LIMIT, len(variants)) and not is_unfit.any(), "variants")


@_rule
def _key_index(index: KeyIndex) -> None:
    require(is_array(index.keys, "u8", None) and index.keys[:1].tolist() == [0], "keys")
    buckets = len(index.multipliers)
    require(is_array(index.multipliers, "u2", None) and buckets > 1 and buckets.bit_count() == 1, "buckets")


@_rule
def _weight_table(table: WeightTable) -> None:
    require(is_array(table.rows, "i", len(table.index), None) and 0 < table.lanes <= _MOST_LANES, "rows")


@_rule
def _records(records: Records) -> None:
    require(is_array(records.data, "u1", None) and is_bounds(records.bounds, len(records.data)), "bounds")


@_rule
def _string_pool(pool: StringPool) -> None:
    _records(Records(pool.data, pool.bounds))
    if pool.data.max(initial=0) > 127:
        pool.data.tobytes().decode()
        require(not (pool.data.take(pool.bounds[pool.bounds < len(pool.data)]) >> 6 == 2).any(), "text")


@_rule
def _vocabulary(words: Vocabulary) -> None:
    require(is_array(words.dictionaries, "u1", len(words)), "dictionaries")
    require(is_within(words.lengths, SHORT + 1, MAX_WORD_LENGTH + 1), "lengths")
    require(is_bounds(words.length_bounds, len(words.lengths), len(words.prefixes), 256), "prefixes")
    require(all(is_array(values, "n", len(words)) for values in words.attributes.values()), "attributes")
    groups = int(words.attributes[GROUP].max()) if words.group_attributes else 0
    require(not words.group_attributes or words.attributes[GROUP].min() >= 0, "groups")
    require(
        all(is_array(v, "n", None) and len(v) > groups for v in words.group_attributes.values()), "groups"
    )


@_rule
def _kept_words(words: KeptWords) -> None:
    require(
        len(words.tags) <= _MOST_LEVELS and all(len(t) == len(words.vocabulary) for t in words.tags), "tags"
    )


@_rule
def _segmenter(cuts: Segmenter) -> None:
    require(min(cuts.char_window, cuts.type_window) >= 0 and cuts.window <= MAX_WINDOW, "windows")
    require(0 <= cuts.char_ngram <= 2 * MAX_WINDOW and 0 <= cuts.type_ngram <= MAX_TYPE_NGRAM, "n-grams")
    require(2 * cuts.window <= cuts.ngrams.lanes <= 2 * MAX_WINDOW, "lanes")
    slots = len(cuts.dictionary_weights)
    require(is_array(cuts.dictionary_weights, "i", None, 256) and slots in range(0, 384, 3), "dictionaries")
    require(abs(cuts.bias) < 1 << 31 and is_real(cuts.scale), "scale")


@_rule
def _choices(choices: Choices) -> None:
    size, cells, scorers = len(choices.tags), choices.cells, len(choices.scales)
    require(is_bounds(choices.bounds, size, len(choices), _MOST_CANDIDATES) and len(choices), "bounds")
    require(is_array(choices.scales, "f", None) and is_real(np.abs(choices.scales).max()), "scales")
    require(is_within(choices.scorers, 0, scorers), "scorers")
    require(is_array(choices.salts, "u8", None), "salts")
    require(is_bounds(choices.block_bounds, len(choices.salts), scorers, _MOST_CANDIDATES), "blocks")
    require(is_within(choices.priors, -(1 << 29), 1 << 29, size), "priors")
    require(
        is_array(cells, "i", None, size) and len(cells) <= 256 and 0 < choices.lanes <= _MOST_LANES, "cells"
    )
    # Few choices have blocks, so it is quicker to count the cells of the others than to visit them.
    blocks = np.diff(choices.block_bounds).astype(np.intp)
    scored = (blocks > 0).take(choices.scorers).nonzero()[0]
    candidates = rows_of(choices.bounds, scored)
    own = cells.take(candidates.items, axis=1)
    lanes = blocks.take(choices.scorers.take(scored)).take(candidates.owners) * choices.lanes
    require((own < lanes).all() and np.count_nonzero(own >= 0) == np.count_nonzero(cells >= 0), "cells")


@_rule
def _vector_term(term: VectorTerm) -> None:
    _check_templates(term.atoms)
    require(term.atoms and all(len(parse_template(atom)) == 1 for atom in term.atoms), "atoms")
    require(is_array(term.context_rows, "i1", None, None) and term.context_rows.size, "context")
    require(is_within(term.first_rows, 0, len(term.context_rows), len(term.atoms)), "context")
    dimensions = term.context_rows.shape[1]
    require(is_array(term.tag_vectors, "i1", None, dimensions) and dimensions <= 1024, "vectors")
    require(is_within(term.tag_rows, 0, len(term.tag_vectors)) and len(term.tag_rows), "vectors")
    require(abs(term.unit) <= 16, "unit")


def _check_templates(templates: list[str]) -> None:
    require(len(templates) <= _MOST_TEMPLATES, "templates")
    for atoms in map(parse_template, templates):
        reaches = (abs(a.offset) <= (MAX_WINDOW if a.is_character else _MOST_WORDS_AWAY) for a in atoms)
        require(len(atoms) <= 2 * MAX_WINDOW and all(reaches), "templates")


@_rule
def _level(level: Level) -> None:
    _check_templates(level.templates)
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


@_rule
def _confinement(confinement: Confinement) -> None:
    require(is_array(confinement.foreign, "u2", len(confinement.salts)), "styles")


@_rule
def _morphology(forms: Morphology) -> None:
    size, rows = len(forms.lemma_endings), forms.reading_rows
    require(
        size and all(is_within(a, 0, 256, size) for a in (forms.stem_lengths, forms.kept_lengths)), "forms"
    )
    require(rows is None or is_array(rows, "n", None), "readings")


@_rule
def _scores(scores: Scores) -> None:
    values = scores.values
    require(is_array(values, "f", len(scores.strings)) and is_real(np.abs(values).max(initial=0)), "values")


@_rule
def _subwords(model: SubwordModel) -> None:
    require(len(model.pieces) == len(model.tag_pieces.values), "pieces")
    require(0 < model.order < 256 and 0 < model.vocabulary_size < 1 << 63, "sizes")


@_rule
def _model(model: Model) -> None:
    vocabulary, forms = model.vocabulary, model.morphology
    codec_name(model.encoding)
    require(len(model.levels) <= _MOST_LEVELS, "levels")
    if forms is not None:
        require(len(model.levels) > 1 and ENDINGS in vocabulary.attributes, "morphology")
        require(forms.reading_rows is None or len(forms.reading_rows) == len(vocabulary), "readings")
    words = _trial_words(vocabulary)
    targets = np.arange(len(words))
    for number, level in enumerate(model.levels):
        form_count = len(forms.lemma_endings) if forms is not None and number == 1 else 1 << 31
        require(is_within(level.choices.forms, 0, form_count, len(level.choices.tags)), "forms")
        require(len(level.word_choices) == len(vocabulary), "words")
        level.features.values(words, targets * 0 if number else None, targets)
        if level.confinement is not None:
            words.property(STYLE)


def _trial_words(vocabulary: Vocabulary) -> Words:
    """A line of one word. Finding its features shows that all they name is there."""
    symbols = np.array([ord("\n"), KANJI << TYPE_SHIFT | ord("字"), ord("\n")], np.uint32)
    encoded = Encoded(symbols, np.arange(-1, 2), None, np.array([2]), 1)
    return Words(encoded, SpanHasher(symbols), np.array([False, True, True]), vocabulary)


@_rule
def _scorer(scorer: Scorer) -> None:
    _check_templates(scorer.templates)


@_rule
def _thesaurus(thesaurus: Thesaurus) -> None:
    require(is_within(thesaurus.classes, 0, 1 << 31, len(thesaurus.index)), "classes")


@_rule
def _phraser(phraser: Phraser) -> None:
    from kywsd.engine.phraser import HeadPairs
    from kywsd.engine.phrases import ROLES

    require(phraser.roles.weights.lanes <= len(ROLES), "roles")
    nothing = np.zeros(0, np.uint64)
    words = _trial_words(Vocabulary.of(WordKeys(nothing, nothing.astype(np.intp), nothing), nothing))
    HeadPairs.of(phraser.chunk(words)).values(phraser.heads.features)


@_rule
def _speller(speller: Speller) -> None:
    _check_templates(speller.templates)
    for spellings, *others in speller.groups:
        texts = [*spellings, *others]
        require(type(spellings) is list and spellings and all(type(text) is str for text in texts), "groups")
    size = int(speller.bounds[-1])
    require(is_array(speller.counts, "n", size), "counts")
    require(all(is_array(values, "f", size) for values in (speller.biases, speller.recalls)), "weights")
