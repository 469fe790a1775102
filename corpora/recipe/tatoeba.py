"""Tatoeba's human sense tags, moved from JMdict's units onto UniDic's short units."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from corpora.recipe.labels import Label
from corpora.recipe.sources import DataFolder
from corpora.recipe.teacher import POS, Taught, teach
from kywsd.formats.jmdict import Entry
from kywsd.formats.tatoeba import Headwords, IndexedSentence, read_index

_SENSELESS = ("助詞", "助動詞", "名詞-数詞", "記号", "補助記号", "空白")
_INFLECTING = ("動詞", "形容詞")


def tatoeba_labels(folder: DataFolder, entries: Iterable[Entry], single_sense: bool = False) -> list[Label]:
    """The numbered tokens of entries that have several senses.

    With `single_sense`, the tokens of entries that have one instead: they tell only homographs apart.
    """
    sentences = list(read_index(folder.tatoeba_index, folder.tatoeba_sentences))
    allowed = set(folder.sentences("tatoeba"))
    held_out = {sentence.english_id for sentence in sentences if sentence.text not in allowed} - {""}
    sentences = [s for s in sentences if s.text in allowed and s.english_id not in held_out]
    return list(dict.fromkeys(short_unit_labels(sentences, Headwords(entries), single_sense)))


def short_unit_labels(
    sentences: list[IndexedSentence], headwords: Headwords, single_sense: bool
) -> Iterator[Label]:
    """Label the first short unit of each token, if that unit is the whole entry and takes a sense."""
    taught = teach([sentence.text for sentence in sentences])
    for (text, tokens, *_), units in zip(sentences, _units(taught), strict=True):
        for token in tokens:
            end, pos = units.get(token.start, (0, ""))
            if not 0 < end <= token.end or pos.startswith(_SENSELESS):
                continue
            entry, sense = headwords.entry(token), headwords.sense(token)
            if not entry or not sense or (len(entry.senses) == 1) != single_sense:
                continue
            unit, forms = text[token.start : end], headwords.forms(entry)
            # A bare stem may be spelt like a noun, so a form counts only where MeCab sees it inflect.
            is_spelling = any(unit == spelling.text for spelling in entry.kanji + entry.readings)
            if end == token.end or is_spelling or (unit in forms and pos.startswith(_INFLECTING)):
                yield Label("tatoeba", text, token.start, end, (sense,))


def _units(taught: Taught) -> Iterator[dict[int, tuple[int, str]]]:
    """For each line, the end and POS of the word at each start."""
    first = 0
    for count in taught.word_counts.tolist():
        ends = np.cumsum(taught.lengths[first : first + count]).tolist()
        pos = [POS[index] for index in taught.pos[first : first + count].tolist()]
        yield dict(zip([0, *ends], zip(ends, pos, strict=True), strict=False))
        first += count
