"""Builds models/expressions.mod: JMdict's entries of several words, and when each is used as a unit.

python -m corpora.expressions DATA_FOLDER models/expressions.mod
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from liblinear.liblinearutil import train
from scipy.sparse import csr_matrix

from corpora.recipe.expression_gold import Gold, Unit, marks, split_index
from corpora.recipe.sources import DataFolder
from kywsd.engine.analysis import Analysis
from kywsd.engine.expressions import MAX_LENGTH, PREFIX_BITS, ExpressionFinder, prefix_bits
from kywsd.engine.hashing import KeyIndex, SpanHasher
from kywsd.engine.vocabulary import WordKeys
from kywsd.formats.jmdict import Entry, Spelling, read_jmdict, split_sense_id
from kywsd.formats.tatoeba import IndexedSentence
from kywsd.storage.model_file import bundled_model_path, write_model
from kywsd.tagger.streaming import in_batches
from kywsd.tagger.tagger import Tagger, load
from kywsd.text.arrays import Array, ranges
from kywsd.text.batch import Batch
from kywsd.text.conjugation import conjugate, kind_of
from kywsd.text.strings import Records

INVENTORY = "JMdict of 2020-07-31"
_CLASSES = ("v", "adj-i", "prt", "aux", "conj", "int", "adv", "pn", "adj", "n", "exp")
_COST, _SCALE = 0.5, 16
_LEANING = 1.0
"""Added to every score. The index misses some true units, so the learnt threshold is too strict."""


class Headword(NamedTuple):
    entry: int
    spelling: str
    senses: list[int]
    kind: int
    forms: list[str]


def headwords_of(entry: Entry, seen: Counter[str]) -> Iterator[Headword]:
    """`seen` counts the entry's surfaces in the index. They add forms such as かもしれません."""
    usually_kana = not entry.kanji or any("uk" in sense.misc for sense in entry.senses)
    headwords = []
    for spelling in entry.kanji + entry.readings:
        senses = entry.senses_of(spelling.text) or list(entry.senses)
        codes = sorted({code for sense in senses for code in sense.pos})
        inflections = [code for code in codes if kind_of(code)]
        if "exp" in codes and spelling.text.endswith(("ない", "無い")):
            inflections.append("adj-i")
        forms = [spelling.text, *(form for code in inflections for form in conjugate(spelling.text, code))]
        is_written = spelling in entry.kanji or usually_kana or "exp" in codes
        if is_written or any(surface.startswith(tuple(forms)) for surface in seen):
            numbers = [split_sense_id(sense.id)[1] for sense in senses]
            headwords.append(
                Headword(int(entry.id), spelling.text, numbers, _kind(entry, spelling, codes), forms)
            )
    known = tuple(form for headword in headwords for form in headword.forms)
    for surface, count in seen.items():
        if count > 1 and not surface.startswith(known):
            max(headwords, key=lambda headword: len(set(headword.spelling) & set(surface))).forms.append(
                surface
            )
    return iter(headwords)


def _kind(entry: Entry, spelling: Spelling, codes: list[str]) -> int:
    word_class = next((n for n, start in enumerate(_CLASSES) if any(c.startswith(start) for c in codes)), 15)
    flags = ("exp" in codes, bool(spelling.priorities), spelling in entry.readings)
    return word_class + sum(16 << bit for bit, flag in enumerate(flags) if flag)


def listing(headwords: list[Headword], tagger: Tagger) -> ExpressionFinder:
    """A finder without weights."""
    pairs = [
        (n, form)
        for n, h in enumerate(headwords)
        for form in dict.fromkeys(h.forms)
        if len(form) <= MAX_LENGTH
    ]
    owners, forms = zip(*pairs, strict=True)
    encoded = tagger.model.alphabet.encode(Batch.of(forms), padding=1)
    hasher, starts = SpanHasher(encoded.symbols), np.append(0, encoded.line_ends)[:-1] + 1
    words = WordKeys.of_spans(hasher, starts, encoded.line_ends)
    prefix_ends = ranges(starts + 1, words.lengths - 1)
    prefixes = np.zeros(1 << PREFIX_BITS, bool)
    prefixes[prefix_bits(hasher.spans(starts.take(prefix_ends.owners), prefix_ends.items))] = True
    order = words.keys.argsort(kind="stable")
    keys = words.keys[order]
    keys += (np.arange(len(keys)) - keys.searchsorted(keys)).astype(np.uint64)
    index, no_features = KeyIndex.of(keys), KeyIndex.of(keys[:0])
    tags = tagger.model.levels[1].tags.numbers
    records = [(h.spelling, tags.get(f"{h.entry}-1", 0), *h.senses) for h in headwords]
    return ExpressionFinder(
        inventory=INVENTORY,
        prefixes=np.packbits(prefixes, bitorder="little"),
        forms=index,
        form_headwords=index.spread(keys, np.array(owners, np.int32)[order]),
        entries=np.array([headword.entry for headword in headwords], np.int32),
        kinds=np.array([headword.kind for headword in headwords], np.uint8),
        spellings=Records.of(["\t".join(map(str, record)) for record in records]),
        features=no_features,
        weights=np.zeros(len(no_features), np.int8),
    )


def examples(
    finder: ExpressionFinder, tagger: Tagger, texts: list[str], gold: list[list[Unit]]
) -> tuple[Array, Array]:
    """Feature keys, a row a match, and labels. A match inside a marked expression would lose anyway."""
    keys, labels, first_line = [], [], 0
    for batch in in_batches(texts):
        analysis = Analysis(tagger.model, Batch.of(batch))
        matches, origins = finder.matches(analysis.words), np.cumsum([0, *(len(text) + 1 for text in batch)])
        starts, ends = analysis.starts[matches.firsts], analysis.ends[matches.lasts]
        lines = origins.searchsorted(starts, "right") - 1
        spans = (lines + first_line, starts - origins[lines], ends - origins[lines])
        kept = []
        for line, start, end, entry in np.stack((*spans, finder.entries[matches.headwords]), axis=1).tolist():
            label = marks(gold[line], start, end, entry)
            is_inner = any(u.is_expression and u.start < start and end <= u.end for u in gold[line])
            kept.append(not is_inner)
            labels += [label] * kept[-1]
        keys.append(finder.feature_keys(analysis, matches).T[kept])
        first_line += len(batch)
    return np.concatenate(keys), np.array(labels)


def with_weights(finder: ExpressionFinder, keys: Array, labels: Array) -> ExpressionFinder:
    features, columns = np.unique(keys.ravel(), return_inverse=True)
    matrix = csr_matrix((np.ones(keys.size), columns, np.arange(0, keys.size + 1, keys.shape[1])))
    model = train(np.where(labels, 1, -1), matrix, f"-s 0 -c {_COST} -q")
    weights = np.array(model.get_decfun(model.get_labels().index(1))[0])
    weights[np.unique(columns.reshape(keys.shape)[:, 0])] += _LEANING
    rounded = np.rint(weights * _SCALE).clip(-127, 127).astype(np.int8)
    kept = abs(rounded) > 2
    index = KeyIndex.of(features[kept])
    return replace(finder, features=index, weights=index.spread(features[kept], rounded[kept]))


def build(entries: Sequence[Entry], sentences: Sequence[IndexedSentence], tagger: Tagger) -> ExpressionFinder:
    texts, gold = [sentence.text for sentence in sentences], list(Gold(entries, tagger).units(sentences))
    seen: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for text, units in zip(texts, gold, strict=True):
        for unit in units:
            for number in unit.entries if unit.is_expression else ():
                seen[number][text[unit.start : unit.end]] += 1
    headwords = [headword for entry in entries for headword in headwords_of(entry, seen[int(entry.id)])]
    alone = tagger.tag_many([headword.spelling for headword in headwords], whole=True)
    wanted = [len(words) > 1 or bool(seen[h.entry]) for h, words in zip(headwords, alone, strict=True)]
    finder = listing(list(compress(headwords, wanted)), tagger)
    return with_weights(finder, *examples(finder, tagger, texts, gold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with data/ and eval/")
    parser.add_argument("output")
    arguments = parser.parse_args()
    folder = DataFolder(arguments.data)
    finder = build(list(read_jmdict(folder.jmdict)), split_index(folder)[0], load(bundled_model_path()))
    write_model(finder, arguments.output)


if __name__ == "__main__":
    main()
