"""Which JMdict senses a UniDic word may have, and which UniDic POS a JMdict word takes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from corpora.recipe.unidic import Word, hiragana, nfkc
from kywsd.formats.jmdict import Entry, Sense, Spelling
from kywsd.text.conjugation import kind_of

NOUN, NAME, VERB, ADJECTIVE = "名詞-普通名詞", "名詞-固有名詞", "動詞-一般", "形容詞-一般"

_POS_OF_CODE = {
    **dict.fromkeys(("n", "n-t", "n-adv", "n-pr", "adj-no", "adj-f", "vs"), NOUN),
    **dict.fromkeys(("adj-na", "adj-nari"), "形状詞-一般"),
    **dict.fromkeys(("adv", "adv-to"), "副詞"),
    **dict.fromkeys(("suf", "n-suf", "ctr"), "接尾辞-名詞的"),
    **dict.fromkeys(("pref", "n-pref"), "接頭辞"),
    "adj-t": "形状詞-タリ",
    "pn": "代名詞",
    "adj-pn": "連体詞",
    "conj": "接続詞",
    "int": "感動詞-一般",
}
_OPEN_CLASSES = frozenset((NOUN, "代名詞", "副詞", "形状詞-一般", "形状詞-タリ"))
"""The two dictionaries draw the lines between these differently, so any uninflected sense suits them."""
_CODES_OF_KIND = {
    "接頭辞": {"pref", "n-pref"},
    "接尾辞-名詞的": {"suf", "n-suf", "ctr"},
    "接尾辞-形状詞的": {"suf", "n-suf", "adj-na"},
    "連体詞": {"adj-pn", "adj-f"},
    "接続詞": {"conj"},
    "感動詞-一般": {"int"},
    "感動詞-フィラー": {"int"},
}
_INFLECTING_SUFFIXES = {"接尾辞-動詞的": VERB, "接尾辞-形容詞的": ADJECTIVE}
_FUNCTION_CODES = frozenset(("prt", "cop", "aux-v", "aux-adj"))
_ASIDE = re.compile(r"\s*\([^)]*\)\s*")
_KANA = re.compile("[ぁ-ゖァ-ヶーゝゞヽヾ]+")
_CAPITALISED = re.compile(r"(?:\([^)]*\) |the )?[A-Z][a-z]")


class Listing(NamedTuple):
    """An entry under one of its spellings."""

    entry: Entry
    spelling: Spelling
    readings: tuple[str, ...]  # Of this spelling, in hiragana.
    senses: Sequence[Sense]  # Those that this spelling can have.

    @property
    def is_usual(self) -> bool:
        """False for the mere reading of a word that is written in kanji."""
        if self.spelling in self.entry.kanji or self.spelling.no_kanji or not self.entry.kanji:
            return True
        return any("uk" in sense.misc for sense in self.senses)

    def is_read_as(self, word: Word) -> bool:
        return word.reading in self.readings or word.headword_reading in self.readings

    def is_headed_as(self, word: Word) -> bool:
        spellings = self.entry.kanji or self.entry.readings
        return any(spelling.text == word.headword for spelling in spellings) and self.is_read_as(word)


def is_kana(text: str) -> bool:
    return _KANA.fullmatch(text) is not None


def inflects(pos: str) -> bool:
    return pos.startswith(("動詞", "形容詞"))


@cache
def conjugations(codes: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a sense's POS codes that name a conjugation."""
    return tuple(code for code in codes if kind_of(code))


@cache
def pos_of(codes: tuple[str, ...]) -> str | None:
    """The UniDic POS for a sense's codes; None for function words and bare expressions."""
    for code in conjugations(codes):
        return ADJECTIVE if code.startswith("adj") else VERB
    return next((_POS_OF_CODE[code] for code in codes if code in _POS_OF_CODE), None)


def commonness(spelling: Spelling) -> int:
    """Higher for a spelling that more of JMdict's frequency lists hold, and nearer their top."""
    return sum(
        50 - int(mark[2:]) if mark.startswith("nf") else 40 if mark.endswith("1") else 10
        for mark in spelling.priorities
    )


def bare_gloss(gloss: str) -> str:
    """Without its remarks in brackets."""
    return _ASIDE.sub(" ", gloss).strip() if "(" in gloss else gloss


def is_name(sense: Sense) -> bool:
    return pos_of(sense.pos) == NOUN and any(map(_CAPITALISED.match, sense.glosses[:1]))


def listing_of(entry: Entry, spelling: Spelling) -> Listing:
    readings = tuple(hiragana(reading) for reading in entry.readings_of(spelling.text))
    return Listing(entry, spelling, readings, entry.senses_of(spelling.text))


class Inventory:
    """JMdict, indexed by NFKC spelling."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        listings = defaultdict(list)
        for entry in entries:
            for spelling in (*entry.kanji, *entry.readings):
                listings[nfkc(spelling.text)].append(listing_of(entry, spelling))
        self.listings: dict[str, list[Listing]] = dict(listings)

    def senses_for(self, words: Sequence[Word]) -> tuple[str, ...]:
        """The senses of all homographs of `words`, which share POS and lemma and come likeliest first."""
        found: list[tuple[Listing, Sequence[Sense]]] = []
        for word in words:
            spelt = self._suitable(word.lemma, word)
            found += spelt
            # UniDic spells the headwords of names in katakana, which would match unrelated words.
            if word.pos != NAME and not any(listing.is_read_as(word) for listing, _ in spelt):
                found += [pair for pair in self._suitable(word.headword, word) if pair[0].is_read_as(word)]
        if len(found) > 1:
            found.sort(key=lambda pair: rank(pair[0], words))
        return tuple(dict.fromkeys(sense.id for _, senses in found for sense in senses))

    def _suitable(self, spelling: str, word: Word) -> list[tuple[Listing, Sequence[Sense]]]:
        pairs = ((listing, _suitable_senses(listing, word)) for listing in self.listings.get(spelling, ()))
        found = [pair for pair in pairs if pair[1]]
        may_be_ichidan = word.is_potential and word.conjugation == "五段" and word.lemma.endswith("る")
        if len(found) > 1 and word.conjugation and not may_be_ichidan:
            # いっ is a form of the godan いる only.
            return [pair for pair in found if _conjugates_as(pair[1], word)] or found
        return found


def rank(listing: Listing, words: Sequence[Word] = ()) -> tuple[int, ...]:
    """A sort key that puts the likeliest entry first."""
    headed = next((place for place, word in enumerate(words) if listing.is_headed_as(word)), len(words))
    read = next((place for place, word in enumerate(words) if listing.is_read_as(word)), len(words))
    unusual = not listing.is_usual and headed == len(words)
    return unusual, read, headed, -commonness(listing.spelling), int(listing.entry.id)


def _conjugates_as(senses: Sequence[Sense], word: Word) -> bool:
    kinds = {kind_of(code) for sense in senses for code in conjugations(sense.pos)}
    return not kinds or kind_of(word.conjugation) in kinds


def _suitable_senses(listing: Listing, word: Word) -> Sequence[Sense]:
    pos, senses = _INFLECTING_SUFFIXES.get(word.pos, word.pos), listing.senses
    if pos in _OPEN_CLASSES:
        uninflected = [sense for sense in senses if not conjugations(sense.pos)]
        if all(_FUNCTION_CODES.issuperset(sense.pos) for sense in uninflected):
            return ()
        return uninflected
    if inflects(pos):
        # A verb's entry may mark a sense only as a suffix or an auxiliary, so the entry decides.
        is_verb = pos.startswith("動詞")
        wanted, auxiliary = (VERB, "aux-v") if is_verb else (ADJECTIVE, "aux-adj")
        suits = any(pos_of(sense.pos) == wanted or auxiliary in sense.pos for sense in senses)
        is_suffix = pos != word.pos and any("suf" in sense.pos for sense in senses)
        return senses if suits or is_suffix else ()
    if pos == NAME:
        is_plausible = listing.is_usual and (word.subclass != "人名" or listing.is_read_as(word))
        return [sense for sense in senses if is_plausible and is_name(sense)]
    codes = _CODES_OF_KIND.get(pos)
    if codes is None:
        return ()
    # JMdict lists many affixes only as nouns, and many interjections only as expressions.
    near = {"n", "adj-no", "adj-na", "n-adv", "n-t"} if pos.startswith(("接頭辞", "接尾辞")) else {"exp"}
    if listing.is_read_as(word) and (listing.is_usual or listing.is_headed_as(word)):
        codes = codes | near
    return [sense for sense in senses if not codes.isdisjoint(sense.pos)]
