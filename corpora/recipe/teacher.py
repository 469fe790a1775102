"""Whole short units and their POS, in the convention of UD Japanese GSD: its gold, and MeCab's imitation.

treebank = gold(folder)
taught = teach(folder.sentences("wikinews"), treebank)
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpora.recipe.corrections import Corrections
from corpora.recipe.mecab import WIDE_SPACE, Parse, context_pos, parse
from corpora.recipe.sources import DataFolder
from kywsd.formats.conllu import read_conllu
from kywsd.formats.words import SPACE_POS

POS: tuple[str, ...] = (
    *("名詞-普通名詞", "名詞-固有名詞", "名詞-数詞", "名詞-助動詞語幹", "代名詞"),
    *("動詞-一般", "動詞-非自立可能", "形容詞-一般", "形容詞-非自立可能"),
    *("形状詞-一般", "形状詞-タリ", "形状詞-助動詞語幹"),
    *("副詞", "連体詞", "接続詞", "感動詞-一般", "感動詞-フィラー", "助動詞"),
    *("助詞-格助詞", "助詞-係助詞", "助詞-副助詞", "助詞-接続助詞", "助詞-終助詞", "助詞-準体助詞"),
    *("接頭辞", "接尾辞-名詞的", "接尾辞-形状詞的", "接尾辞-形容詞的", "接尾辞-動詞的"),
    *("記号-一般", "記号-文字", "補助記号-一般", "補助記号-句点", "補助記号-読点"),
    *("補助記号-括弧開", "補助記号-括弧閉", "補助記号-ＡＡ", SPACE_POS),
)
# GSD has a handful of tags that are not UniDic's. BOS/EOS is MeCab's tag of a line's end.
_ALIASES = {"絵文字・記号等": "補助記号-ＡＡ", "外国語": "名詞-普通名詞", "BOS/EOS": SPACE_POS}
_POS_INDEX = {pos: POS.index(_ALIASES.get(pos, pos)) for pos in (*POS, *_ALIASES)}
_NUMBER = re.compile(r"[０-９]+(?:[，．][０-９]+)+")
_BATCH_LINES = 1000


class Taught(NamedTuple):
    """Lines that are covered entirely by words."""

    lines: list[str]
    word_counts: np.ndarray
    """int32, one for each line."""
    lengths: np.ndarray
    """int32, one for each word."""
    pos: np.ndarray
    """uint8, one for each word: an index into POS."""


def teach(sentences: Sequence[str], treebank: Taught | None = None) -> Taught:
    """Cut and tag with MeCab. Given `gold(folder)`, first learn from it to mend MeCab's habits."""
    corrections = _learn(treebank) if treebank else None
    lines = list(sentences)
    batches = (parse(lines[at : at + _BATCH_LINES]) for at in range(0, len(lines), _BATCH_LINES))
    columns = [_teach_batch(batch, corrections) for batch in batches]
    empty = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.uint8)
    return Taught(lines, *map(np.concatenate, zip(empty, *columns, strict=True)))


def gold(folder: DataFolder, part: str = "train") -> Taught:
    """A part of GSD. Sentences that are held out for evaluation are left out of `train`."""
    sentences = list(read_conllu(folder.gsd(part), split_stems=False))
    if part == "train":
        allowed = set(folder.sentences("ud_japanese_gsd"))
        sentences = [sentence for sentence in sentences if sentence.text in allowed]
    lines = [sentence.text for sentence in sentences]
    words = [word for sentence in sentences for word in sentence.words]
    as_published = Taught(
        lines,
        np.array([len(sentence.words) for sentence in sentences]),
        np.array([word.end - word.start for word in words]),
        np.array([_POS_INDEX[word.tags[0][0]] for word in words]),
    )
    codes = parse(lines).codes
    published_ends, pos = _with_line_ends(as_published)
    ends = _settle_cuts(codes, published_ends)
    return Taught(lines, *_columns(codes, ends, pos[np.searchsorted(published_ends, ends)]))


def _learn(treebank: Taught) -> Corrections:
    return Corrections(parse(treebank.lines), *_with_line_ends(treebank))


def _with_line_ends(taught: Taught) -> tuple[np.ndarray, np.ndarray]:
    """Word ends and POS, with each line's end as a word, as in a Parse."""
    places = np.cumsum(taught.word_counts)
    return np.insert(taught.lengths, places, 1).cumsum(), np.insert(taught.pos, places, _POS_INDEX[SPACE_POS])


def _teach_batch(parsed: Parse, corrections: Corrections | None) -> tuple[np.ndarray, ...]:
    ends = np.flatnonzero(corrections.cuts(parsed)) + 1 if corrections else parsed.ends
    ends = _settle_cuts(parsed.codes, ends)
    table = np.array([_POS_INDEX[pos] for pos in context_pos()], np.uint8)
    pos = table[parsed.context[np.searchsorted(parsed.ends, ends)]]
    return _columns(parsed.codes, ends, corrections.pos(parsed, ends, pos) if corrections else pos)


def _numbers(codes: np.ndarray) -> list[tuple[int, int]]:
    """The spans of numbers such as 12,800 and 0.75."""
    return [number.span() for number in _NUMBER.finditer(codes.tobytes().decode("utf-32-le"))]


def _settle_cuts(codes: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Never cut inside a number or a run of white space; always cut around the latter and at line ends."""
    cuts = np.zeros(len(codes), bool)
    cuts[ends - 1] = True
    space, digit = codes == WIDE_SPACE, (codes >= ord("０")) & (codes <= ord("９"))
    cuts[:-1] &= ~(digit[:-1] & digit[1:] | space[:-1])
    cuts[:-1] |= space[:-1] != space[1:]
    for start, end in _numbers(codes):
        cuts[start : end - 1] = False
    line_ends = np.flatnonzero(codes == ord("\n"))
    cuts[line_ends] = cuts[line_ends - 1] = True
    return np.flatnonzero(cuts) + 1


def _columns(codes: np.ndarray, ends: np.ndarray, pos: np.ndarray) -> tuple[np.ndarray, ...]:
    """Taught's arrays, with the POS of numbers and white space settled and the line ends dropped."""
    pos, last = pos.astype(np.uint8), codes[ends - 1]
    pos[pos == _POS_INDEX[SPACE_POS]] = _POS_INDEX["補助記号-一般"]
    pos[last == WIDE_SPACE] = _POS_INDEX[SPACE_POS]
    pos[np.isin(ends, [end for _, end in _numbers(codes)])] = _POS_INDEX["名詞-数詞"]
    is_word = last != ord("\n")
    word_counts = np.diff(np.flatnonzero(~is_word), prepend=-1) - 1
    return word_counts.astype(np.int32), np.diff(ends, prepend=0)[is_word].astype(np.int32), pos[is_word]
