"""Dictionary entries that span several words, such as 図書館 and 手を貸す.

Every form of every entry is listed by its key, so a match is any run of whole words whose key is listed. A
classifier then says which matches are used as a unit, and the longest of those win.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kywsd.engine.hashing import KeyIndex, salt, scramble
from kywsd.engine.level import Level
from kywsd.engine.lexicon import Note, gloss_of, to_hiragana
from kywsd.engine.words import Words
from kywsd.text.arrays import Array, ranges
from kywsd.text.strings import Records, StringPool
from kywsd.text.tagged import NO_TAG, ExpressionEntry, ExpressionSense, ExpressionSpans

if TYPE_CHECKING:
    from kywsd.engine.analysis import Analysis
    from kywsd.engine.model import Model

MAX_LENGTH = 32
"""In characters."""
PREFIX_BITS = 22
_ROUNDS = 4
"""Of settling overlaps. The limit keeps the time linear, and a result independent of distant text."""
_TEMPLATES = (
    *("kind", "kind first_pos last_pos", "kind size", "kind pos_before first_pos", "kind last_pos pos_after"),
    *("kind first_word", "kind last_word", "kind last_pos word_after", "entry", "entry form"),
    *("entry first_pos second_pos last_pos", "entry pos_before", "entry pos_after", "entry word_before"),
    *("entry word_after", "entry word_after word_after_next", "entry word_before word_before_last"),
)


class Matches(NamedTuple):
    """Runs of words, from `firsts` to `lasts` inclusive, that spell a form of a headword."""

    firsts: Array
    lasts: Array
    headwords: Array

    def take(self, matches: Array) -> Matches:
        return Matches(*(column.take(matches) for column in self))


@dataclass(frozen=True, eq=False)
class ExpressionFinder:
    """It names words by key, tags by name and senses by id, so it fits any model of its inventory."""

    inventory: str
    """How the description of the inventory starts in the card of such a model."""
    prefixes: Array
    """Packed bits, set at the top bits of the key of each form's every prefix."""
    forms: KeyIndex
    """A form's second headword is listed under its key plus 1, and so on."""
    form_headwords: Array
    entries: Array
    kinds: Array
    """For each headword: its entry's number, and a class that it shares with headwords like it."""
    spellings: Records
    """For each headword: its spelling, the likely tag of its entry's sense 1, and its senses' numbers."""
    features: KeyIndex
    weights: Array

    def suits(self, model: Model) -> bool:
        return len(model.levels) > 1 and str(model.card.get("inventory")).startswith(self.inventory)

    def find(self, analysis: Analysis) -> ExpressionSpans:
        if not self.suits(analysis.model):
            return ExpressionSpans.none()
        matches = self.matches(analysis.words)
        scores = self.weights.take(self.features.find(self.feature_keys(analysis, matches))).sum(axis=0)
        used = (scores > 0).nonzero()[0]
        firsts, lasts, headwords = _longest(matches.take(used), scores.take(used), analysis.words)
        starts, ends, senses = (
            analysis.starts.take(firsts),
            analysis.ends.take(lasts),
            analysis.model.levels[1],
        )
        return ExpressionSpans(starts, ends, headwords, lambda headword: self._entry(headword, senses))

    def matches(self, words: Words) -> Matches:
        """Runs grow by a word at a time, for as long as some form may start with them."""
        firsts = lasts = np.arange(len(words))
        found = [Matches(firsts[:0], firsts[:0], firsts[:0])]
        keys = words.keys
        while len(firsts):
            bits = prefix_bits(keys)
            is_short = words.ends.take(lasts) - words.starts.take(firsts) < MAX_LENGTH
            may_grow = (self.prefixes.take(bits >> 3) >> (bits & 7) & 1).astype(bool) & is_short
            growing = (may_grow & ~words.ends_line.take(lasts)).nonzero()[0]
            firsts, lasts = firsts.take(growing), lasts.take(growing) + 1
            keys = words.hasher.spans(words.starts.take(firsts), words.ends.take(lasts))
            runs, tried = np.arange(len(keys)), keys
            while len(hits := (rows := self.forms.find(tried)).nonzero()[0]):
                runs, tried = runs.take(hits), tried.take(hits) + np.uint64(1)
                found.append(Matches(firsts.take(runs), lasts.take(runs), self.form_headwords[rows[hits]]))
        return Matches(*map(np.concatenate, zip(*found, strict=True)))

    def feature_keys(self, analysis: Analysis, matches: Matches) -> Array:
        """Shape (templates, matches)."""
        words, (firsts, lasts, headwords) = analysis.words, matches
        pos = _name_keys(analysis.model.levels[0].tags).take(analysis.decision(0).tags)
        pos, keys = (np.where(words.ends_line, np.uint64(0), column) for column in (pos, words.keys))
        # Index -1 is the batch's last LF, so the first line starts after an LF as the others do.
        before, after = firsts - 1, lasts + 1
        starts, ends = words.starts.take(firsts), words.ends.take(lasts)
        atoms = {
            "kind": self.kinds.take(headwords),
            "entry": self.entries.take(headwords),
            "form": words.hasher.spans(starts, ends),
            "size": np.minimum(ends - starts, 7) * 8 + np.minimum(lasts - firsts, 4),
            "pos_before": pos.take(before),
            "first_pos": pos.take(firsts),
            "second_pos": pos.take(firsts + 1),
            "last_pos": pos.take(lasts),
            "pos_after": pos.take(after),
            "word_before_last": keys.take(before - 1) * ~words.ends_line.take(before),
            "word_before": keys.take(before),
            "first_word": keys.take(firsts),
            "last_word": keys.take(lasts),
            "word_after": keys.take(after),
            "word_after_next": keys.take(after + 1, mode="clip") * ~words.ends_line.take(after),
        }
        terms = {name: scramble(values) * np.uint64(salt(name)) for name, values in atoms.items()}
        return np.array([sum((terms[a] for a in t.split()), np.uint64(salt(t))) for t in _TEMPLATES])

    def _entry(self, headword: int, level: Level) -> ExpressionEntry:
        lemma, hint, *numbers = self.spellings[headword].split("\t")
        ids = [f"{self.entries.item(headword)}-{number}" for number in numbers]
        tags = [_tag_of(level.tags, s, int(hint) + int(n) - 1) for s, n in zip(ids, numbers, strict=True)]
        reading = to_hiragana(lemma) if _is_kana(lemma) else Note.of(level, tags[0]).reading(lemma)
        senses = tuple(map(ExpressionSense, ids, [gloss_of(level, tag) for tag in tags]))
        return ExpressionEntry(lemma, reading or None, senses)


def _tag_of(tags: StringPool, name: str, hint: int) -> int:
    """A right hint saves indexing every tag by name, which takes as long as the rest of start-up."""
    return hint if 0 <= hint < len(tags) and tags[hint] == name else tags.numbers.get(name, NO_TAG)


def _is_kana(text: str) -> bool:
    return all("ぁ" <= character <= "ー" for character in text)


def prefix_bits(keys: Array) -> Array:
    return (keys >> np.uint64(64 - PREFIX_BITS)).view(np.intp)


@lru_cache(maxsize=8)
def _name_keys(tags: StringPool) -> Array:
    """With a last row for NO_TAG."""
    return np.array([*map(salt, tags.tolist()), 1], np.uint64)


def _longest(matches: Matches, scores: Array, words: Words) -> Matches:
    """Those that overlap no better one, in order: the longer is better, then the surer, then the earlier."""
    lengths = words.ends.take(matches.lasts) - words.starts.take(matches.firsts)
    matches = matches.take(np.lexsort((-matches.firsts, scores, lengths)))
    covered, ranks = ranges(matches.firsts, matches.lasts + 1 - matches.firsts)[:2]
    has_won = np.zeros(len(scores), bool)
    for _ in range(_ROUNDS):
        best = np.zeros(len(words), np.intp)
        np.maximum.at(best, covered, ranks)
        has_won[ranks] = True
        has_won[ranks[best.take(covered) != ranks]] = False
        is_taken, is_out = np.zeros(len(words), bool), np.zeros(len(scores), bool)
        is_taken[covered[has_won.take(ranks)]] = True
        is_out[ranks[is_taken.take(covered)]] = True
        is_open = ~is_out.take(ranks)
        covered, ranks = covered[is_open], ranks[is_open]
    winners = matches.take(has_won.nonzero()[0])
    return winners.take(winners.firsts.argsort())
