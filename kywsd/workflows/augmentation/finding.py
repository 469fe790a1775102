"""Finds words where they stand alone in raw text: never inside a compound, a name or an idiom."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.hashing import KeyIndex
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import WordKeys
from kywsd.tagger.expressions import find_expressions
from kywsd.tagger.streaming import in_batches
from kywsd.text.arrays import Array, bounds_of
from kywsd.text.batch import Batch
from kywsd.workflows.augmentation.headwords import UNINFLECTED, Headword, kind_of_pos

MAX_SENTENCE = 1000
"""Characters. A longer sentence is passed over."""
_MOST_UNITS = 4
_BREAK = re.compile(r"(?<=[。！？])(?![。！？」』）\n])|\n")
_NOMINAL = ("名詞", "接尾辞", "形状詞-一般", "記号")
_JOINERS = list(map(ord, "・･=＝-"))


class Use(NamedTuple):
    word: Headword
    form: str
    sentence: str
    start: int
    end: int
    pos: str
    sense: str
    """As the lexicon tags the first short unit."""


def sentences_of(pieces: Iterable[str]) -> Iterator[str]:
    """From text in pieces of any size, which ends in LF. Where the pieces end makes no difference."""
    rest = ""
    for piece in pieces:
        parts = _BREAK.split(rest + piece)
        # What comes next may belong to the last sentence, as a closing bracket does.
        is_open = len(parts) > 1 and not parts[-1] and not (rest + piece).endswith("\n")
        *sentences, rest = parts[:-1] if is_open else parts
        rest = rest[-MAX_SENTENCE - 1 :]
        yield from (text.strip() for text in sentences if len(text) <= MAX_SENTENCE and text.strip())


class Finder:
    def __init__(self, lexicon: Model, words: Iterable[Headword]) -> None:
        self._model, self._pos = lexicon, [*lexicon.levels[0].tags.tolist(), ""]
        forms = [(word, form) for word in dict.fromkeys(words) for form in word.forms()]
        keys = WordKeys.of([form for _, form in forms], lexicon.alphabet).keys
        self._index, self._forms = KeyIndex.of(keys), dict[int, list[tuple[Headword, str]]]()
        for row, form in zip(self._index.find(keys).tolist(), forms, strict=True):
            self._forms.setdefault(row, []).append(form)

    def uses(self, sentences: Iterable[str]) -> Iterator[Use]:
        for batch in in_batches(sentences):
            yield from self._in_batch(batch)

    def _in_batch(self, sentences: Sequence[str]) -> Iterator[Use]:
        analysis = Analysis(self._model, Batch.of(sentences))
        firsts, lasts, rows = self._matches(analysis)
        if not len(rows):
            return
        free = self._stand_alone(analysis, firsts, lasts)
        firsts, lasts, rows = firsts[free], lasts[free], rows[free]
        origins = bounds_of(np.array([len(sentence) + 1 for sentence in sentences]))
        lines = origins.searchsorted(analysis.starts[firsts], "right") - 1
        starts, ends = analysis.starts[firsts] - origins[lines], analysis.ends[lasts] - origins[lines]
        pos, senses = analysis.decision(0).tags, analysis.decision(1).tags
        morphology, names = self._model.morphology, self._model.levels[1].tags
        assert morphology is not None
        columns = (column.tolist() for column in (rows, firsts, lasts, lines, starts, ends))
        for row, first, last, line, start, end in zip(*columns, strict=True):
            tag, sense = self._pos[pos[last]], names[senses[first]] if senses[first] >= 0 else ""
            for word, form in self._forms[row]:
                if word.kind != kind_of_pos(tag):
                    continue
                if word.kind != UNINFLECTED and analysis.words.rows[last]:
                    # 行っ may be a form of 行く or of 行う.
                    lemma = morphology.lemma(analysis.words.spell(last), int(analysis.forms[last]))
                    runs_on = self._pos[pos[last + 1]].startswith("名詞") and form != word.lemma
                    if not word.lemma.endswith(lemma) or (runs_on and not form.endswith("く")):
                        continue
                yield Use(word, form, sentences[line], start, end, tag, sense)

    def _matches(self, analysis: Analysis) -> tuple[Array, Array, Array]:
        """Each run of words that spells a form: its first and last word, and the form's row."""
        words, found = analysis.words, []
        for extra in range(min(_MOST_UNITS, len(words))):
            rows = self._index.find(
                words.hasher.spans(words.starts[: len(words) - extra], words.ends[extra:])
            )
            firsts = np.flatnonzero(rows)
            found.append(np.stack((firsts, firsts + extra, rows[firsts])))
        table = np.hstack(found)
        firsts, lasts, rows = table[:, table[0].argsort(kind="stable")]
        return firsts, lasts, rows

    def _stand_alone(self, analysis: Analysis, firsts: Array, lasts: Array) -> Array:
        """A batch ends in LF, so every word has another after it, and the word at -1 is harmless."""
        pos, starts, ends = analysis.decision(0).tags, analysis.starts[firsts], analysis.ends[lasts]

        def are(words: Array, *kinds: str) -> Array:
            found: Array = np.array([name.startswith(kinds) for name in self._pos])[pos[words]]
            return found

        inflects, codes = are(lasts, "動詞", "形容詞"), analysis.batch.codes
        bound = are(firsts, "名詞-固有名詞", "接") & ~are(firsts, "接続詞") | are(lasts, "助", "接尾辞") & (
            firsts == lasts
        )
        bound |= are(firsts - 1, *_NOMINAL, "接頭辞") | are(lasts + 1, "接尾辞")
        bound |= ~inflects & ~are(lasts, "副詞", "連体詞", "接続詞") & are(lasts + 1, *_NOMINAL)
        bound |= inflects & are(firsts - 1, "動詞") | are(lasts, "動詞") & are(lasts + 1, "動詞", "形容詞")
        bound |= np.isin(codes[starts - 1], _JOINERS) | np.isin(codes[ends], _JOINERS)
        bound |= (codes[starts - 1] == ord("『")) & (codes[ends] == ord("』"))
        idioms = find_expressions(analysis)
        if len(idioms.starts):
            nearest = idioms.starts.searchsorted(ends) - 1
            overlaps = (nearest >= 0) & (idioms.ends[nearest] > starts)
            bound |= overlaps & ((idioms.starts[nearest] < starts) | (idioms.ends[nearest] > ends))
        return ~bound
