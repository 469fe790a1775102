"""Reads text as dictionary words. Each distinct word is looked up once, however often it occurs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.hashing import scramble
from kywsd.engine.lexicon import lexicon_of
from kywsd.engine.model import Model
from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.errors import UsageError
from kywsd.storage.model_file import bundled_model_path, read_model
from kywsd.tagger.tagger import Tagger
from kywsd.text.arrays import Array
from kywsd.text.batch import Batch
from kywsd.text.inflection import reinflect
from kywsd.text.tagged import NO_SENSE, NO_TAG

VERB, ADJECTIVE, NAME, OTHER = "verb", "adjective", "name", "other"
_KINDS = {"動詞": VERB, "形容詞": ADJECTIVE, "名詞-固有名詞": NAME}
_LONGEST_PIECE = 4000
_UP_TO_LAST_BREAK = re.compile(r".*[。！？!?]|.*[、\s]|.*", re.DOTALL)
_SAME_SOUNDS = {
    "ー": "",
    "ゔぁ": "ば",
    "ゔぃ": "び",
    "ゔぇ": "べ",
    "ゔぉ": "ぼ",
    "ゔ": "ぶ",
    "づ": "ず",
    "ぢ": "じ",
}
_SOUND = re.compile("|".join(_SAME_SOUNDS))
_GIVEN_READING = re.compile("[(（《][ぁ-ゖー・=＝ \u3000]{1,60}(?=[)）》、,，;；:：/／])")
"""As in 学校（がっこう）, where kana is no choice of spelling."""
_IRREGULAR = {"くる": "vk", "する": "vs-i"}


class Lexeme(NamedTuple):
    surface: str
    lemma: str
    kind: str
    reading: str
    """Without the differences that spelling alone makes: コンピューター is read as コンピュータ is."""
    entry: str
    """In the dictionary; empty if it has none."""
    gloss: str


def tagging_model(tagger: Tagger | None) -> Model:
    model = read_model(bundled_model_path()) if tagger is None else tagger.model
    if model.morphology is None or model.segmenter is None:
        raise UsageError("spellings need a tagger with a lexicon: the bundled model, or one adapted from it")
    return model


def pieces(line: str) -> Iterator[tuple[int, str]]:
    """(offset, text) for parts of a bounded size, which end with a sentence wherever they can."""
    start = 0
    while len(line) - start > _LONGEST_PIECE:
        match = _UP_TO_LAST_BREAK.match(line, start + _LONGEST_PIECE // 2, start + _LONGEST_PIECE)
        assert match is not None
        yield start, line[start : match.end()]
        start = match.end()
    yield start, line[start:]


def in_form_of(surface: str, lemma: str, spelling: str) -> str | None:
    """Another spelling with the same ending: 引き揚げ for 引き上げ. None if it has no such form."""
    if surface == lemma:
        return spelling
    return spelling[:-1] + surface[len(lemma) - 1 :] if lemma[-1:] == spelling[-1:] else None


def respelt(word: Lexeme, spelling: str, following: str) -> str | None:
    """`in_form_of`, also for the verbs whose stem changes in kana but not in kanji: 来ない, こない."""
    conjugation = _IRREGULAR.get(spelling) if word.kind == VERB and word.surface != word.lemma else None
    if conjugation is None or word.surface[len(word.lemma) - 1 :][:1] in ("ら", "り", "っ"):
        return in_form_of(word.surface, word.lemma, spelling)
    found = reinflect(word.surface, word.lemma, conjugation, spelling, conjugation, following)
    return found.removesuffix(following) if found else None


class LexemeReader:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.lexemes = [Lexeme("", "", NAME, "", "", "")]
        """The first stands for whatever is no word to judge."""
        self._numbers: dict[int, int] = {}

    def read(self, lines: Iterable[str]) -> tuple[Analysis, Array]:
        """The lines' analysis, and each of its words' number in `lexemes`."""
        analysis = Analysis(self.model, Batch.of(list(lines)))
        pos, senses, lexicon = analysis.decision(0).tags, analysis.decision(1).tags, lexicon_of(analysis)
        keys = analysis.words.keys + scramble((senses << 20 | analysis.forms) << 12 | pos + 1)
        distinct, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        numbers = np.array([self._numbers.get(key, -1) for key in distinct.tolist()], np.intp)
        for new in np.flatnonzero(numbers < 0).tolist():
            word = int(firsts[new])
            numbers[new] = self._numbers[int(distinct[new])] = len(self.lexemes)
            if (
                analysis.words.ends_line[word]
                or analysis.ends[word] - analysis.starts[word] > MAX_WORD_LENGTH
            ):
                self.lexemes.append(self.lexemes[0])
                continue
            (lemma, reading), tag = lexicon.entry(word), int(senses[word])
            name = self.model.levels[0].tags[pos[word]] if pos[word] != NO_TAG else ""
            sense = self.model.levels[1].tags[tag] if tag != NO_TAG else NO_SENSE
            self.lexemes.append(
                Lexeme(
                    surface=analysis.words.spell(word),
                    lemma=lemma,
                    kind=next((kind for start, kind in _KINDS.items() if name.startswith(start)), OTHER),
                    reading=_SOUND.sub(lambda match: _SAME_SOUNDS[match[0]], reading or ""),
                    entry="" if sense == NO_SENSE else sense.rpartition("-")[0],
                    gloss="" if sense == NO_SENSE else lexicon.gloss(tag) or "",
                )
            )
        return analysis, numbers.take(inverse) * ~_in_given_readings(analysis)


def _in_given_readings(analysis: Analysis) -> Array:
    edges = [edge for match in _GIVEN_READING.finditer(analysis.batch.text) for edge in match.span()]
    inside: Array = np.searchsorted(edges, analysis.starts, "right") % 2 == 1
    return inside
