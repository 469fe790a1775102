"""Bunsetsu and their heads: derived from a treebank's word dependencies, or read from CaboCha's format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.phraser import Phraser
from kywsd.engine.phrases import Chunks
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.engine.words import Words
from kywsd.formats.conllu import Row, Tree
from kywsd.formats.lines import PathLike, read_lines
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.arrays import bounds_of
from kywsd.text.batch import Batch
from kywsd.text.inflection import split_stem

NO_HEAD = -1
_INSIDE = {"case", "mark", "aux", "cop", "fixed", "punct", "compound", "flat", "dep", "nummod"}
"""The relations of a word to another of its own bunsetsu."""
_NEVER_FIRST = ("助詞", "助動詞", "接尾辞", "補助記号-読点", "補助記号-句点", "補助記号-括弧閉")


class Chunked(NamedTuple):
    """A sentence without its white space."""

    words: list[str]
    firsts: list[int]
    """The first word of each bunsetsu."""
    heads: list[int]
    """For each bunsetsu, the one that it modifies, or NO_HEAD."""

    def spans(self) -> list[tuple[int, int]]:
        """Of each bunsetsu, in characters."""
        edges = [len("".join(self.words[:first])) for first in (*self.firsts, len(self.words))]
        return list(pairwise(edges))


def derive(tree: Tree) -> Chunked:
    """A bunsetsu's head is the one that holds the head of its leading word."""
    rows = tree.rows
    owners = [_owner(rows, word) for word in range(len(rows))]
    firsts = [0] + [
        word
        for word in range(1, len(rows))
        if owners[word] != owners[word - 1] and not _continues(rows[word - 1], rows[word])
    ]
    ends = [*firsts[1:], len(rows)]
    chunk_of = [chunk for chunk, end in enumerate(ends) for _ in range(firsts[chunk], end)]
    heads = []
    for first, end in zip(firsts, ends, strict=True):
        later = [row.head - 1 for row in rows[first:end] if row.head and row.head > end]
        heads.append(chunk_of[later[-1]] if later else NO_HEAD)
    return Chunked([tree.text[row.start : row.end] for row in rows], firsts, heads)


def with_stems(tree: Tree) -> Chunked:
    """`derive`, with verbs and adjectives cut into stem and desinence."""
    words, firsts, heads = derive(tree)
    parts = [
        list(filter(None, split_stem(word, row.lemma))) if row.pos.startswith(("動詞", "形容詞")) else [word]
        for word, row in zip(words, tree.rows, strict=True)
    ]
    numbers = [0, *accumulate(map(len, parts))]
    return Chunked([part for word in parts for part in word], [numbers[first] for first in firsts], heads)


def words_of(sentences: Sequence[Sequence[str]]) -> Words:
    """Text that is cut already, as the engine holds it."""
    alphabet = standard_alphabet()
    encoded = alphabet.encode(Batch.of(["".join(words) for words in sentences]), padding=2)
    starts = bounds_of(np.array([size for words in sentences for size in (*map(len, words), 1)]))[:-1]
    cuts = np.zeros(len(encoded.symbols), bool)
    cuts[encoded.offsets.searchsorted(starts)] = True
    return Words(
        encoded, SpanHasher(encoded.symbols), cuts, Vocabulary.of(WordKeys.of([], alphabet), np.zeros(0))
    )


def gold_chunks(phraser: Phraser, sentences: Sequence[Chunked]) -> Chunks:
    """The given bunsetsu, with predicted roles."""
    words = words_of([sentence.words for sentence in sentences])
    begins = [word in (*s.firsts, len(s.words)) for s in sentences for word in range(len(s.words) + 1)]
    return Chunks(words, phraser.tag(words), np.array(begins))


def _continues(before: Row, row: Row) -> bool:
    """Compounds that the treebank gives the relations of a phrase: 特別+番組, 追い+始める."""
    return (
        row.pos.startswith(_NEVER_FIRST)
        or before.pos == "接頭辞"
        or (before.relation == "amod" and before.pos.startswith(("形状詞", "名詞")))
        or (before.pos.startswith("動詞") and row.pos == "動詞-非自立可能")
    )


def _owner(rows: Sequence[Row], word: int) -> int:
    """The word that leads the bunsetsu."""
    for _ in rows:
        row = rows[word]
        if not row.head or row.relation not in _INSIDE:
            break
        word = row.head - 1
    return word


def read_cabocha(path: PathLike) -> Iterator[Chunked]:
    sentence = Chunked([], [], [])
    for _, line in read_lines(path):
        if line == "EOS":
            yield sentence
            sentence = Chunked([], [], [])
        elif "\t" in line and not line.startswith("#!"):
            sentence.words.append(line.partition("\t")[0])
        elif line.startswith("* "):
            sentence.firsts.append(len(sentence.words))
            sentence.heads.append(int(line.split()[2].rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")))
