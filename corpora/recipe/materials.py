"""What the classifiers are trained from: teacher text, the word list with its priors, and labels."""

from __future__ import annotations

import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from corpora.recipe.affinity import Vectors
from corpora.recipe.labels import Label
from corpora.recipe.lexicon import build_lexicon
from corpora.recipe.prior import Example, Prior
from corpora.recipe.sources import DataFolder
from corpora.recipe.teacher import POS, Taught, teach
from kywsd.formats.jmdict import Entry
from kywsd.text.tagged import NO_SENSE

TEACHER_CHARACTERS = {
    "aozora": 7_000_000,
    "ict_whitepaper": 3_000_000,
    "realpersonachat": 6_000_000,
    "wikinews": 3_000_000,
    "wikipedia_jaquad": 5_000_000,
    "wikipedia_jsquad": 1_000_000,
    "wikipedia_kyoto": 7_000_000,
    "tatoeba": 3_000_000,
}
"""The most that is taken from each source."""


class Meaning(NamedTuple):
    """A candidate sense of a surface with one POS."""

    sense: str
    log_prior: float
    lemma: str
    stem_length: int


class Listed(NamedTuple):
    """A surface with one POS."""

    pos: str
    count: int  # type: ignore[assignment]
    cost: int | None
    """UniDic's; None if only JMdict has the word."""
    headword: str
    """UniDic's, which unites spellings."""
    reading: str
    meanings: tuple[Meaning, ...]


WordList = dict[str, list[Listed]]


def teacher_text(folder: DataFolder, treebank: Taught) -> Taught:
    """A seeded sample of every source, shuffled, and cut and tagged by the teacher."""
    shuffler, lines = random.Random(0), []
    for source, limit in TEACHER_CHARACTERS.items():
        sentences = folder.sentences(source)
        shuffler.shuffle(sentences)
        lines += [
            s for s, total in zip(sentences, accumulate(map(len, sentences)), strict=True) if total <= limit
        ]
    shuffler.shuffle(lines)
    return teach(lines, treebank)


def count_words(*texts: Taught) -> Counter[tuple[str, str]]:
    """How often each (NFKC surface, POS) occurs."""
    counts: Counter[tuple[str, str]] = Counter()
    for taught in texts:
        for (surface, pos), count in Counter(_words(taught)).items():
            counts[unicodedata.normalize("NFKC", surface), POS[pos]] += count
    return counts


def _words(taught: Taught) -> Iterator[tuple[str, int]]:
    text, start = "".join(taught.lines), 0
    for first in range(0, len(taught.lengths), 1 << 20):
        part = slice(first, first + (1 << 20))
        for length, pos in zip(taught.lengths[part].tolist(), taught.pos[part].tolist(), strict=True):
            yield text[start : start + length], pos
            start += length


def prior_examples(labels: list[Label]) -> list[Example]:
    """The labels whose span the teacher takes for one word, with its POS."""
    taught = teach([label.text for label in labels])
    firsts, examples = np.cumsum(taught.word_counts) - taught.word_counts, list[Example]()
    for label, first, count in zip(labels, firsts.tolist(), taught.word_counts.tolist(), strict=True):
        ends = list(accumulate(taught.lengths[first : first + count].tolist()))
        words = dict(zip(zip([0, *ends], ends, strict=False), taught.pos[first : first + count], strict=True))
        if (label.start, label.end) in words:
            surface = unicodedata.normalize("NFKC", label.text[label.start : label.end])
            examples.append((surface, POS[words[label.start, label.end]], label.senses or (NO_SENSE,)))
    return examples


def list_words(
    entries: list[Entry], counts: Counter[tuple[str, str]], labels: list[Label], vectors: Vectors
) -> WordList:
    lexicon = build_lexicon(entries, counts)
    prior = Prior.fit(prior_examples(labels), lexicon, entries, vectors)
    words: WordList = {}
    for surface, analyses in lexicon.items():
        for pos in dict.fromkeys(analysis.pos for analysis in analyses):
            candidates = prior.candidates(surface, pos)
            meanings = tuple(Meaning(sense, log, a.lemma, a.stem_length) for a, sense, log in candidates)
            first = next(analysis for analysis in analyses if analysis.pos == pos)
            headword = first.words[0].headword if first.words else first.lemma
            listed = Listed(pos, counts[surface, pos], first.cost, headword, first.reading, meanings)
            words.setdefault(surface, []).append(listed)
    return words
