"""What the dictionaries say of a candidate sense, as features that mean the same for every word."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from corpora.recipe.inventory import Listing, bare_gloss, commonness, is_kana, is_name, listing_of
from corpora.recipe.lexicon import Analysis
from corpora.recipe.unidic import Word, nfkc
from kywsd.formats.jmdict import Entry, Sense, Spelling, split_sense_id

NO_SENSE = "0"

_ENGLISH_WORD = re.compile("[a-z]{3,}")
_STOP_WORDS = {"the", "one", "and", "for", "with", "etc", "esp", "from", "something", "someone", "oneself"}
_DOUBLINGS = (1, 2, 3, 5, 9, 17, 33, 65)


class Candidate(NamedTuple):
    analysis: Analysis
    sense: str
    features: list[str]


class EntryIndex(dict[str, Entry]):
    """JMdict's entries by id, with the hints of frequency that entries give about each other."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        super().__init__((entry.id, entry) for entry in entries)
        self.references: Counter[tuple[str, int]] = Counter()  # By spelling and sense number, 0 for none.
        self.common_glosses: Counter[str] = Counter()
        self.compounds: defaultdict[str, list[Entry]] = defaultdict(list)
        self.cache: dict[tuple[str, str], list[list[str]]] = {}
        spellings = {spelling.text for entry in self.values() for spelling in _headwords(entry)}
        for entry in self.values():
            for sense in entry.senses:
                for reference in sense.references:
                    target, *rest = reference.split("・")
                    self.references[target, int(rest[-1]) if rest and rest[-1].isdecimal() else 0] += 1
                if entry.readings[0].priorities:
                    self.common_glosses.update(map(bare_gloss, sense.glosses))
            text = _headwords(entry)[0].text
            for part in {part for cut in range(1, len(text)) for part in (text[:cut], text[cut:])}:
                if part in spellings:
                    self.compounds[part].append(entry)


def describe(surface: str, pos: str, analyses: Sequence[Analysis], entries: EntryIndex) -> list[Candidate]:
    """The senses that those of a surface's analyses with this POS offer, each once, and then no sense."""
    analyses = [analysis for analysis in analyses if analysis.pos == pos]
    words = sorted((word for analysis in analyses for word in analysis.words), key=lambda word: word.cost)
    groups: dict[str, tuple[Analysis, dict[int, str]]] = {}
    for analysis in analyses:
        for sense_id in analysis.senses:
            entry_id, number = split_sense_id(sense_id)
            groups.setdefault(entry_id, (analysis, {}))[1][number] = sense_id
    script = "kanji" if not is_kana(surface) else "hiragana" if surface[0] <= "ゖ" else "katakana"
    subclass = words[0].subclass if words else ""
    listings = [_listing(entries[entry_id], analysis) for entry_id, (analysis, _) in groups.items()]
    best = max((commonness(listing.spelling) for listing in listings), default=0)
    candidates = []
    for place, (listing, (analysis, senses)) in enumerate(zip(listings, groups.values(), strict=True)):
        entry = listing.entry
        shared = [f"entry rank {min(place, 4)} {script}", f"senses {_size(len(senses))}"]
        shared += _entry_features(listing, analysis, words, script, best, entries)
        of_senses = _sense_features(entry, pos, entries)
        for order, (number, sense_id) in enumerate(sorted(senses.items())):
            sense = entry.senses[number - 1]
            features = [*shared, *of_senses[number - 1], f"order {_size(order)} of {_size(len(senses))}"]
            features.append(f"uk {'uk' in sense.misc} {script} {bool(entry.kanji)}")
            features += [f"code {code} {pos} {subclass}" for code in sense.pos[:3]]
            if sense.only_kanji or sense.only_readings:
                features.append(f"restricted {bool(sense.only_kanji)} {script}")
            if any(analysis.lemma in note for note in sense.notes):
                features.append(f"note names spelling {script}")
            elif any(kanji.text in note for note in sense.notes for kanji in entry.kanji):
                features.append(f"note names another spelling {script}")
            candidates.append(Candidate(analysis, sense_id, features))
    if analyses:
        length = min(len(surface), 3)
        features = ["none", f"none {pos} {subclass}", f"none {script} {length}", f"none common {best > 0}"]
        candidates.append(Candidate(analyses[0], NO_SENSE, features))
    return candidates


def _size(count: int) -> int:
    return bisect(_DOUBLINGS, count)


def _headwords(entry: Entry) -> Sequence[Spelling]:
    return entry.kanji or entry.readings


def _listing(entry: Entry, analysis: Analysis) -> Listing:
    spellings = (*entry.kanji, *entry.readings)
    for text in (analysis.lemma, *(word.headword for word in analysis.words)):
        for spelling in spellings:
            if spelling.text == text or nfkc(spelling.text) == text:
                return listing_of(entry, spelling)
    return listing_of(entry, spellings[0])


def _entry_features(
    listing: Listing, analysis: Analysis, words: Sequence[Word], script: str, best: int, entries: EntryIndex
) -> list[str]:
    entry, spelling = listing.entry, listing.spelling
    position = (entry.kanji if spelling in entry.kanji else entry.readings).index(spelling)
    common = commonness(spelling)
    features = [
        f"spelling {min(position, 2)} {script}",
        f"spelt so {nfkc(spelling.text) == analysis.lemma}",
        f"usual {listing.is_usual} {script} {bool(entry.kanji)}",
        f"common {common // 30} {script}",
        f"behind commonest {_size((best - common) // 10)} {script}",
        f"entry common {any(reading.priorities for reading in entry.readings)} {common > 0}",
        f"entry age {entry.id[:2] if entry.id < '3' else 'new'}",
        f"referred to {_size(entries.references[_headwords(entry)[0].text, 0])}",
        *(f"mark {mark} {script}" for mark in spelling.priorities if not mark.startswith("nf")),
        *(f"spelling note {note}" for note in spelling.notes),
    ]
    own = [word for word in words if word.lemma == analysis.lemma]
    for name, agrees in (("read", listing.is_read_as), ("headed", listing.is_headed_as)):
        word = next(filter(agrees, own), None)
        gap = _size((word.cost - words[0].cost + 399) // 400) if word else None
        features += [f"{name} {gap}", f"{name} {gap if gap in (0, None) else 'later'} {script}"]
    if own:
        features.append(f"first reading {listing.readings[0] == own[0].reading} {script}")
        features.append(f"potential {own[0].is_potential}")
    return features


def _sense_features(entry: Entry, pos: str, entries: EntryIndex) -> list[list[str]]:
    """For each of the entry's senses, the features that no surface changes."""
    if (entry.id, pos) in entries.cache:
        return entries.cache[entry.id, pos]
    family, headword, first = pos.partition("-")[0], _headwords(entry)[0].text, entry.senses[0]
    support = _compound_support(entry, entries.compounds.get(headword, ()))
    familiarity = [
        max((entries.common_glosses[bare_gloss(g)] for g in s.glosses), default=0) for s in entry.senses
    ]
    most_glosses = max(len(sense.glosses) for sense in entry.senses)
    result = []
    for index, sense in enumerate(entry.senses):
        gloss, is_first = "".join(sense.glosses[:1]), index == 0
        features = [
            f"number {_size(index)} {family}",
            f"glosses {min(len(sense.glosses), 8)}",
            f"more glosses than first {max(-3, min(3, len(sense.glosses) - len(first.glosses)))}",
            f"most glosses {len(sense.glosses) == most_glosses} {is_first}",
            f"gloss words {min(bare_gloss(gloss).count(' '), 4)} {family}",
            f"gloss asides {_size(sum('(' in gloss for gloss in sense.glosses))} {'(' in gloss}",
            f"familiar {_size(familiarity[index])}",
            f"most familiar {familiarity[index] == max(familiarity)} {is_first}",
            f"codes {len(sense.pos)}",
            f"codes as first {sense.pos == first.pos}",
            f"first code {''.join(sense.pos[:1])} {pos}",
            f"sense referred to {_size(entries.references[headword, index + 1])} {is_first}",
            f"refers {min(len(sense.references), 2)} {is_first}",
            f"name {is_name(sense)} {pos}",
            f"support {_size(int(support[index]))}",
            f"support share {int(5 * (support[index] + 0.5) / (sum(support) + 0.5 * len(support)))}",
            *(f"code {code}" for code in sense.pos),
            *(f"misc {code}" for code in sense.misc),
            *(f"field {code}" for code in sense.fields),
        ]
        marks = {"field": sense.fields, "dialect": sense.dialects, "note": sense.notes}
        marks["misc"] = tuple(code for code in sense.misc if code != "uk")
        features += [f"has {name} {is_first}" for name, values in marks.items() if values]
        result.append(features)
    entries.cache[entry.id, pos] = result
    return result


def _english(senses: Iterable[Sense]) -> set[str]:
    text = " ".join(gloss for sense in senses for gloss in sense.glosses)
    return {word[:5] for word in _ENGLISH_WORD.findall(text) if word not in _STOP_WORDS}


def _compound_support(entry: Entry, compounds: Sequence[Entry]) -> list[float]:
    """For each sense, how many of the word's compounds have glosses that echo its own."""
    support = [0.0] * len(entry.senses)
    if len(support) > 1:
        own = [_english([sense]) for sense in entry.senses]
        for compound in compounds:
            english = _english(compound.senses)
            echoed = [index for index, words in enumerate(own) if not words.isdisjoint(english)]
            for index in echoed:
                support[index] += 1 / len(echoed)
    return support
