"""The bundled model's word list: every form of UniDic's and JMdict's words, with its possible senses."""

from __future__ import annotations

import gc
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from corpora.recipe.inventory import NAME, Inventory, Listing, conjugations, inflects, pos_of, rank
from corpora.recipe.unidic import Word, read_unidic
from kywsd.formats.jmdict import Entry, Sense
from kywsd.text.inflection import conjugate, split_stem

_KATAKANA = re.compile("[ァ-ヶ]")
_CONTRACTED_FORMS = re.compile("融合|ウ音便|省略|(?:終止|連体|未然)形-[撥促イ]音便")


class Analysis(NamedTuple):
    """One way to understand a surface."""

    pos: str
    lemma: str
    stem_length: int  # 0 for all but verbs and adjectives; the surface's length if it is not split.
    reading: str  # Of the lemma, in hiragana.
    senses: tuple[str, ...]  # Of all homographs, the likeliest entry's first.
    cost: int | None  # UniDic's; None for a word that only JMdict has.
    words: tuple[Word, ...] = ()  # The UniDic words behind it, cheapest first.


Lexicon = dict[str, list[Analysis]]
Attested = Mapping[tuple[str, str], int]


def build_lexicon(entries: list[Entry], attested: Attested, words: Iterable[Word] | None = None) -> Lexicon:
    """The analyses of each NFKC surface, likeliest first.

    `attested` counts (surface, POS) in teacher text; it orders the analyses, and saves rare forms from
    being dropped. `words` are UniDic's, by default all.
    """
    with _no_collection():
        inventory = Inventory(entries)
        kept = _worth_keeping(read_unidic() if words is None else words, attested, inventory)
        lexicon = _unidic_analyses(kept, inventory)
        _add_jmdict(lexicon, inventory)
        for surface, analyses in lexicon.items():
            if len(analyses) > 1:
                analyses.sort(key=lambda a: (-attested.get((surface, a.pos), 0), *_unlikeliness(a)))
    return lexicon


def _unlikeliness(analysis: Analysis) -> tuple[bool, bool, int | None]:
    """UniDic's costs alone would make the ん of ません the classical む."""
    is_classical = any(word.conjugation.startswith("文語") for word in analysis.words[:1])
    return analysis.cost is None, is_classical, analysis.cost


@contextmanager
def _no_collection() -> Iterator[None]:
    """Millions of tuples are made and none is cyclic, so the collector would only take time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _worth_keeping(words: Iterable[Word], attested: Attested, inventory: Inventory) -> list[Word]:
    kept, last_resorts = [], []
    for word in words:
        is_attested = (word.surface, word.pos) in attested
        if not word.surface.strip():
            continue
        if _is_classical(word) or (_is_respelt(word) and word.lemma not in inventory.listings):
            if is_attested:
                last_resorts.append(word)
        elif is_attested or not _is_rare_form(word):
            kept.append(word)
    # That 受け is attested says nothing for the classical 受く, since 受ける explains it.
    explained = {(word.surface, word.pos) for word in kept}
    return kept + [word for word in last_resorts if (word.surface, word.pos) not in explained]


def _is_classical(word: Word) -> bool:
    return inflects(word.pos) and word.conjugation.startswith("文語")


def _is_respelt(word: Word) -> bool:
    return word.pos != NAME and bool(_KATAKANA.search(word.surface)) and not _KATAKANA.search(word.headword)


def _is_rare_form(word: Word) -> bool:
    if not inflects(word.pos):
        return False
    if word.form == "意志推量形":
        return word.is_potential or not word.surface.endswith("う")
    if word.form == "命令形":
        return word.is_potential
    return bool(_CONTRACTED_FORMS.search(word.form))


def _unidic_analyses(words: list[Word], inventory: Inventory) -> Lexicon:
    groups: defaultdict[tuple[str, str, str, int], dict[tuple[str, ...], Word]] = defaultdict(dict)
    for word in sorted(words, key=lambda word: word.cost):
        length = len(split_stem(word.surface, word.lemma, word.conjugation)[0]) if inflects(word.pos) else 0
        identity = word.reading, word.headword, word.subclass, word.conjugation
        groups[word.surface, word.pos, word.lemma, length].setdefault(identity, word)
    lexicon: Lexicon = {}
    for (surface, pos, lemma, length), group in groups.items():
        first, *_ = alike = tuple(group.values())
        analysis = Analysis(pos, lemma, length, first.reading, inventory.senses_for(alike), first.cost, alike)
        lexicon.setdefault(surface, []).append(analysis)
    return lexicon


def _add_jmdict(lexicon: Lexicon, inventory: Inventory) -> None:
    for lemma, listings in inventory.listings.items():
        for listing in sorted(listings, key=rank) if len(listings) > 1 else listings:
            for surface, pos, length, senses in _forms(lemma, listing):
                analysis = Analysis(pos, lemma, length, listing.readings[0], senses, None)
                if surface in lexicon:
                    _merge(lexicon[surface], analysis, listing.is_usual, surface != lemma)
                else:
                    lexicon[surface] = [analysis]


def _forms(lemma: str, listing: Listing) -> Iterator[tuple[str, str, int, tuple[str, ...]]]:
    """(surface, POS, stem length, senses) for each form of a JMdict word."""
    by_pos: dict[str, list[Sense]] = {}
    for sense in listing.senses:
        if pos := pos_of(sense.pos):
            by_pos.setdefault(pos, []).append(sense)
    for pos, senses in by_pos.items():
        ids = tuple(sense.id for sense in senses)
        if not inflects(pos):
            yield lemma, pos, 0, ids
            continue
        # A phrase is cut into its words, so its forms would never be looked up.
        is_phrase = all("exp" in sense.pos for sense in senses)
        for code in dict.fromkeys(code for sense in senses for code in conjugations(sense.pos)):
            for surface in [lemma] if is_phrase else conjugate(lemma, code):
                yield surface, pos, len(split_stem(surface, lemma, code)[0]), ids


def _merge(analyses: list[Analysis], new: Analysis, is_usual: bool, is_inflected: bool) -> None:
    """Make the senses of `new` reachable, under a POS that UniDic gives the surface if possible."""
    reached = {sense for analysis in analyses for sense in analysis.senses}
    if reached.issuperset(new.senses):
        return
    in_unidic = [analysis.pos for analysis in analyses if analysis.cost is not None]
    family = new.pos.partition("-")[0] if inflects(new.pos) else new.pos
    hosts = [pos for pos in dict.fromkeys(in_unidic) if pos.startswith(family)]
    if in_unidic and not hosts:
        entry = new.senses[0].partition("-")[0] + "-"
        # の is not made a noun for the sake of 野, which is reached by its kanji.
        if not is_usual or any(sense.startswith(entry) for sense in reached):
            return
        if is_inflected and any(pos.startswith(("助詞", "助動詞")) for pos in in_unidic):
            return
    for pos in hosts or [new.pos]:
        for place, old in enumerate(analyses):
            if (old.pos, old.lemma, old.stem_length) == (pos, new.lemma, new.stem_length):
                analyses[place] = old._replace(senses=tuple(dict.fromkeys(old.senses + new.senses)))
                break
        else:
            analyses.append(new._replace(pos=pos))
