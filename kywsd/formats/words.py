"""What the readers of tokenised corpora do alike to their words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kywsd.text.annotation import Word
from kywsd.text.inflection import split_stem

SPACE_POS = "空白"
_FIRST_UNSPACED = "\u2e80"  # The CJK blocks start here.


def with_spaces(text: str, words: Iterable[Word]) -> Iterator[Word]:
    """The words, which are in order, and the white space around them as words too."""
    position = 0
    for word in words:
        if word.start > position:
            yield Word(position, word.start, ((SPACE_POS,),))
        yield word
        position = word.end
    if position < len(text):
        yield Word(position, len(text), ((SPACE_POS,),))


def stem_and_desinence(text: str, word: Word, lemma: str, conjugation: str | None = None) -> list[Word]:
    """Split a verb or adjective that has a POS. The stem keeps the sense; an empty desinence is no word."""
    stem, desinence = split_stem(text[word.start : word.end], lemma, conjugation)
    pos, cut = word.tags[0][0], word.start + len(stem)
    words = [Word(word.start, cut, ((f"{pos}-語幹",), *word.tags[1:]))]
    return [*words, Word(cut, word.end, ((f"{pos}-語尾",), ("0",)))] if desinence else words


def space_between(left: str, right: str) -> str:
    """What separates two pieces whose spacing is lost: a space in Latin text, nothing in Japanese."""
    return " " if left and right and max(left[-1], right[0]) < _FIRST_UNSPACED else ""
