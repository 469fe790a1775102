"""Proposes a few synonyms for each sense of a word."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kywsd.engine.vocabulary import GROUP, WordKeys
from kywsd.errors import UsageError
from kywsd.formats.lines import PathLike
from kywsd.formats.paraphrases import MAX_LENGTH, read_synonym_groups
from kywsd.tagger.ranking import rank_spans
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import Array
from kywsd.workflows.augmentation.headwords import headword, lexicon_for, offered_senses
from kywsd.workflows.augmentation.links import Links
from kywsd.workflows.inventory import Sense

PER_SENSE = 5
_GROUP_STRENGTH, _RIVAL_PENALTY, _RARE_WORD = 0.6, 0.5, 0.15
_FREE_POS = ("名詞-普通名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞", "連体詞", "接続詞")


class Suggestion(NamedTuple):
    """A row of a table of paraphrases, and why it was proposed."""

    synonym: str
    target: str
    sense: str
    synonym_sense: str
    """Empty if the synonym has no other."""
    gloss: str
    synonym_gloss: str
    reason: str


Evidence = dict[str, dict[str, dict[str, float]]]
"""Strengths by the synonym's sense, then by the target's, then by reason."""


def suggest_paraphrases(
    tagger: Tagger,
    words: str | Iterable[str],
    *,
    jmdict: PathLike | None = None,
    synonyms: PathLike | None = None,
    per_sense: int = PER_SENSE,
    encoding: str = "utf-8",
) -> list[Suggestion]:
    """For each sense of each word, the best synonyms first. `augment` takes the list as it is.

    `jmdict` adds fuller glosses and cross-references; `synonyms`, in `encoding`, is Sudachi's synonyms.txt.
    """
    if not isinstance(per_sense, int) or per_sense < 1:
        raise UsageError(f"synonyms for a sense must be a whole number from 1, not {per_sense!r}")
    lexicon, senses = lexicon_for(tagger), {}
    for word in [words] if isinstance(words, str) else words:
        word = word.strip()
        senses[word] = [one for one in offered_senses(lexicon, word) if _free_pos(one)]
        if not senses[word]:
            raise UsageError(f"the dictionary has no senses for {word!r}; give a word in its dictionary form")
    known = tagger.model.levels[tagger.model.sense_level or 0].tags.numbers if tagger.model.levels else {}
    if strangers := [word for word, own in senses.items() if not any(one.id in known for one in own)]:
        raise UsageError(
            f"synonyms are proposed for JMdict's senses, and this model has none for {strangers[0]}"
        )
    groups = read_synonym_groups(synonyms, encoding) if synonyms is not None else []
    proposer = _Proposer(lexicon, Links(lexicon.model.levels[1], jmdict), groups)
    return [row for word, own in senses.items() for row in proposer.propose(word, own, per_sense)]


class _Proposer:
    def __init__(self, lexicon: Tagger, links: Links, groups: list[list[str]]) -> None:
        self.lexicon, self.links, self.kin = lexicon, links, dict[str, set[str]]()
        for group in groups:
            for word in group:
                self.kin.setdefault(word, set()).update(group)

    def propose(self, word: str, senses: list[Sense], per_sense: int) -> list[Suggestion]:
        evidence = self._evidence(word, senses)
        spellings = [self.links.meanings[other].spelling for other in evidence]
        queries = [(Annotation.of_words(s, [Word(0, len(s))]), 0, len(s), None) for s in spellings]
        rankings, likeness = rank_spans(self.lexicon.model, queries), self._likeness(word, spellings)
        ranked: dict[str, list[tuple[float, str, str]]] = {sense.id: [] for sense in senses}
        for other, spelling, ranking, alike in zip(evidence, spellings, rankings, likeness, strict=True):
            share = next((confidence for tag, confidence, _ in ranking if tag == other), 0.0)
            totals = {sense: sum(reasons.values()) for sense, reasons in evidence[other].items()}
            best, *rivals = sorted(totals, key=totals.__getitem__, reverse=True)
            # A synonym of two of the target's senses teaches neither.
            lead = totals[best] - _RIVAL_PENALTY * (totals[rivals[0]] if rivals else 0)
            if share and spelling != word:
                ranked[best].append((-lead * share**0.5 * alike, spelling, other))
        rows: dict[str, Suggestion] = {}
        for sense in senses:
            enough, kind = len(rows) + per_sense, headword(self.lexicon, word, sense.id).kind
            for _, spelling, other in sorted(ranked[sense.id]):
                if len(rows) == enough:
                    break
                offered = {one.id: one for one in offered_senses(self.lexicon, spelling)}
                fits = other in offered and _free_pos(offered[other]) & _free_pos(sense)
                if fits and spelling not in rows and headword(self.lexicon, spelling, other).kind == kind:
                    own, glosses = other if len(offered) > 1 else "", (sense.gloss, offered[other].gloss)
                    reason = ", ".join(evidence[other][sense.id])
                    rows[spelling] = Suggestion(
                        spelling, word, sense.id, own, glosses[0] or "", glosses[1] or "", reason
                    )
        return list(rows.values())

    def _evidence(self, word: str, senses: list[Sense]) -> Evidence:
        evidence: Evidence = {}
        entries, kin = {sense.id.partition("-")[0] for sense in senses}, self.kin.get(word, set())
        for sense in senses:
            for other, strength, reason in self.links.of(sense.id):
                spelling = self.links.meanings[other].spelling
                if other.partition("-")[0] not in entries and len(spelling) <= MAX_LENGTH:
                    reasons = evidence.setdefault(other, {}).setdefault(sense.id, {})
                    reasons[reason] = strength
                    if spelling in kin:
                        reasons["synonym group"] = _GROUP_STRENGTH
        # A group does not say which sense it is of, unless a member does by its gloss or there is only one.
        for spelling in sorted(kin - {word}):
            found = [
                one.id for one in offered_senses(self.lexicon, spelling) if one.id in self.links.meanings
            ]
            is_new = (
                len(found) == 1 and found[0] not in evidence and found[0].partition("-")[0] not in entries
            )
            if is_new and (sense_id := self._sense_of_group(self.kin[spelling] & kin, evidence, senses)):
                evidence[found[0]] = {sense_id: {"synonym group": _GROUP_STRENGTH}}
        return evidence

    def _sense_of_group(self, group: set[str], evidence: Evidence, senses: list[Sense]) -> str | None:
        members = (by for other, by in evidence.items() if self.links.meanings[other].spelling in group)
        named = {sense for by in members for sense in by} if len(senses) > 1 else {senses[0].id}
        return named.pop() if len(named) == 1 else None

    def _likeness(self, word: str, others: list[str]) -> Array:
        """Up to 1, by the model's word vectors. A word without one is rare, and would find few sentences."""
        model, vectors = self.lexicon.model, self.lexicon.model.levels[1].vectors
        if vectors is None:
            return np.ones(len(others))
        rows = model.vocabulary.index.find(WordKeys.of([word, *others], model.alphabet).keys)
        groups = model.vocabulary.attributes[GROUP].take(rows).astype(np.intp)
        tables = np.unique(vectors.first_rows[[atom.startswith(GROUP) for atom in vectors.atoms]])
        points = np.hstack([vectors.context_rows[first + groups] for first in tables]).astype(float)
        points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1)
        likeness = ((1 + (points[1:] @ points[0]).round(6)) / 2) ** 2
        return np.where(groups[1:], likeness, _RARE_WORD / 2)


def _free_pos(sense: Sense) -> set[str]:
    """Its broad parts of speech, but for names and affixes."""
    return {pos.partition("-")[0] for pos in sense.pos if pos.startswith(_FREE_POS)}
