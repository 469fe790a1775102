"""Checks that the parts of a model fit together, so that a file with a valid checksum cannot fail later.

Each object is checked after its fields. A fault is a ValueError, or whatever the engine raises on trial.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

import kywsd.storage.consistency_levels  # noqa: F401 (registers its rules)
from kywsd.engine.digest import Digest
from kywsd.engine.hashing import KeyIndex
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.segmenter import MAX_TYPE_NGRAM, MAX_WINDOW, Segmenter
from kywsd.engine.vocabulary import GROUP, MAX_WORD_LENGTH, SHORT, Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.storage.shapes import (
    MOST_LANES,
    MOST_LEVELS,
    RULES,
    check_field_types,
    is_array,
    is_bounds,
    is_real,
    is_within,
    require,
    rule,
)
from kywsd.text.alphabet import CODE_LIMIT, PAD, TYPE_SHIFT, Alphabet
from kywsd.text.strings import Records, StringPool


def check_consistent(part: Any) -> Any:
    check_field_types(part)
    if type(part).__name__ in ("Scorer", "Thesaurus", "Phraser", "Speller", "ExpressionFinder"):
        import_module("kywsd.storage.consistency_helpers")  # Late, since most starts need none of them.
    check = RULES.get(type(part).__name__)
    try:
        if check is not None:
            check(part)
    except (ValueError, KeyError) as error:
        raise ValueError(f"its {type(part).__name__} has inconsistent {error}") from None
    return part


@rule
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


@rule
def _key_index(index: KeyIndex) -> None:
    require(is_array(index.keys, "u8", None) and index.keys[:1].tolist() == [0], "keys")
    buckets = len(index.multipliers)
    require(is_array(index.multipliers, "u2", None) and buckets > 1 and buckets.bit_count() == 1, "buckets")


@rule
def _weight_table(table: WeightTable) -> None:
    require(is_array(table.rows, "i", len(table.index), None) and 0 < table.lanes <= MOST_LANES, "rows")


@rule
def _records(records: Records) -> None:
    require(is_array(records.data, "u1", None) and is_bounds(records.bounds, len(records.data)), "bounds")


@rule
def _string_pool(pool: StringPool) -> None:
    _records(Records(pool.data, pool.bounds))
    if pool.data.max(initial=0) > 127:
        pool.data.tobytes().decode()
        require(not (pool.data.take(pool.bounds[pool.bounds < len(pool.data)]) >> 6 == 2).any(), "text")


@rule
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


@rule
def _kept_words(words: KeptWords) -> None:
    require(
        len(words.tags) <= MOST_LEVELS and all(len(t) == len(words.vocabulary) for t in words.tags), "tags"
    )


@rule
def _digest(digest: Digest) -> None:
    require(is_array(digest.listings, "u1", len(digest.totals.index), SHORT + 1), "listings")


@rule
def _segmenter(cuts: Segmenter) -> None:
    require(min(cuts.char_window, cuts.type_window) >= 0 and cuts.window <= MAX_WINDOW, "windows")
    require(0 <= cuts.char_ngram <= 2 * MAX_WINDOW and 0 <= cuts.type_ngram <= MAX_TYPE_NGRAM, "n-grams")
    require(2 * cuts.window <= cuts.ngrams.lanes <= 2 * MAX_WINDOW, "lanes")
    slots = len(cuts.dictionary_weights)
    require(is_array(cuts.dictionary_weights, "i", None, 256) and slots in range(0, 384, 3), "dictionaries")
    require(abs(cuts.bias) < 1 << 31 and is_real(cuts.scale), "scale")
    if cuts.digest is not None:
        require(cuts.digest.totals.lanes == cuts.ngrams.lanes and cuts.char_ngram <= SHORT, "digest")
