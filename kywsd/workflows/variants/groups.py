"""Finds which spellings compete, from a text's words and what the lexicon says of them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from kywsd.engine.speller import LISTED, ONE_ENTRY, SOUND_ALIKE, Group
from kywsd.formats.spelling_table import MAX_SPELLINGS
from kywsd.workflows.variants.lexemes import NAME, OTHER, VERB, Lexeme

_UNAMBIGUOUS = 0.9
"""The share of a spelling's uses that one entry must have."""
_USUAL = 0.25
"""To compete with other entries, a spelling needs this share of the uses of its entry's commonest."""
_FURTHER = 0.05
"""The share of a word's uses that a third spelling needs. A rare one would only drag its grade down."""
_KANJI = re.compile("[㐀-鿿々]")
_GLOSS_FILLER = re.compile(r"\(.*?\)|^(?:to|an?|the) ")
_GODAN_ENDINGS = ("ら", "り", "っ")

Node = TypeVar("Node", bound=Hashable)


class Thresholds(NamedTuple):
    """A word must be seen more often than `word`, and each of its spellings more often than `spelling`."""

    word: int = 100
    spelling: int = 10


class _Spelling:
    """What a text shows of one dictionary form with one reading."""

    def __init__(self, lemma: str) -> None:
        self.lemma, self.count, self.godan_count = lemma, 0, 0
        self.entries: Counter[str] = Counter()
        self.meanings: set[str] = set()

    def add(self, lexeme: Lexeme, count: int) -> None:
        self.count += count
        self.godan_count += count * lexeme.surface[len(lexeme.lemma) - 1 :].startswith(_GODAN_ENDINGS)
        if lexeme.entry:
            self.entries[lexeme.entry] += count
            self.meanings.update(
                _GLOSS_FILLER.sub("", gloss.strip()).strip() for gloss in lexeme.gloss.split(";")
            )

    @property
    def entry(self) -> str:
        """Empty if the spelling is ambiguous."""
        entry, count = max(self.entries.items(), key=lambda item: item[1], default=("", 0))
        return entry if count >= _UNAMBIGUOUS * self.entries.total() else ""


def lexicon_groups(counts: Iterable[tuple[Lexeme, int]], thresholds: Thresholds) -> list[Group]:
    by_sound: dict[tuple[str, str, str], dict[str, _Spelling]] = defaultdict(dict)
    for lexeme, count in counts:
        if lexeme.reading and lexeme.kind != NAME:
            # The lexicon reads the classical 長し as ながい, but it takes other endings.
            ending = "" if lexeme.kind == OTHER else lexeme.lemma[-1]
            spellings = by_sound[lexeme.reading, lexeme.kind, ending]
            spellings.setdefault(lexeme.lemma, _Spelling(lexeme.lemma)).add(lexeme, count)
    groups = []
    for (reading, kind, _), spellings in sorted(by_sound.items()):
        by_entry = defaultdict(list)
        for spelling in sorted(spellings.values(), key=lambda one: (-one.count, one.lemma)):
            if spelling.count > thresholds.spelling and spelling.entry:
                by_entry[spelling.entry].append(spelling)
        rivals = [(ONE_ENTRY, own) for own in by_entry.values()]
        rivals += [(SOUND_ALIKE, own) for own in _near_synonyms(by_entry.values(), kind)]
        found: dict[tuple[str, ...], str] = {}
        for source, own in rivals:
            found.setdefault(
                tuple(_qualifying({one.lemma: one.count for one in own}, thresholds, _FURTHER)), source
            )
        groups += [Group(list(lemmas), kind, reading, source) for lemmas, source in found.items() if lemmas]
    return _with_stand_ins(groups)


def listed_groups(
    counts: Iterable[tuple[Lexeme, int]], table: Iterable[Sequence[str]], thresholds: Thresholds
) -> list[Group]:
    totals: Counter[str] = Counter()
    for lexeme, count in counts:
        totals[lexeme.lemma] += count
    rows = (_qualifying({lemma: totals[lemma] for lemma in row}, thresholds) for row in table)
    return _with_stand_ins(
        [Group(list(row), "", "", LISTED) for row in dict.fromkeys(map(tuple, rows)) if row]
    )


def _qualifying(counts: Mapping[str, int], thresholds: Thresholds, further: float = 0.0) -> list[str]:
    ranked = sorted(counts, key=lambda lemma: (-counts[lemma], lemma))
    lemmas = [lemma for lemma in ranked if counts[lemma] > thresholds.spelling][:MAX_SPELLINGS]
    lemmas[2:] = [lemma for lemma in lemmas[2:] if counts[lemma] >= further * sum(counts.values())]
    return lemmas if len(lemmas) > 1 and sum(map(counts.__getitem__, lemmas)) > thresholds.word else []


def _near_synonyms(entries: Iterable[list[_Spelling]], kind: str) -> Iterator[list[_Spelling]]:
    """Of entries that sound alike: verbs and adjectives that conjugate alike, other words that share a gloss.

    The former are one native word that kanji have divided (会う, 合う). Kana could stand for any of them.
    """
    links: dict[_Spelling, set[str]] = {}
    for entry in entries:
        by_kanji = {"".join(_KANJI.findall(one.lemma)): one for one in reversed(entry)}
        is_godan = kind == VERB and 50 * sum(one.godan_count for one in entry) > entry[0].count
        for kanji, one in by_kanji.items():
            if kanji and one.count >= _USUAL * entry[0].count:
                links[one] = {one.entry, *one.meanings} - {""} if kind == OTHER else {f"godan {is_godan}"}
    return (found for found in _connected(links) if len({one.entry for one in found}) > 1)


def _with_stand_ins(groups: list[Group]) -> list[Group]:
    """Groups that share a spelling share their stand-in, so that it says nothing about any of them."""
    links = {n: {f"{g.kind} {g.reading} {lemma}" for lemma in g.spellings} for n, g in enumerate(groups)}
    for numbers in _connected(links):
        # Kana くる has no stem to put an ending on.
        stand_in = next(lemma for lemma in groups[min(numbers)].spellings if lemma != "くる")
        for number in numbers:
            groups[number] = groups[number]._replace(stand_in=stand_in)
    return groups


def _connected(links: Mapping[Node, set[str]]) -> Iterator[list[Node]]:
    """The sets of nodes that shared links join."""
    by_link, seen = defaultdict(list), set()
    for node, own in links.items():
        for link in own:
            by_link[link].append(node)
    for node in links:
        if node not in seen:
            found = [node]
            seen.add(node)
            for member in found:
                for link in links[member]:
                    others = [other for other in by_link.pop(link, ()) if other not in seen]
                    seen.update(others)
                    found += others
            yield found
