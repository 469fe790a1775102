"""Puts a target where its synonym stood, and labels it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kywsd.errors import InputError
from kywsd.formats.paraphrases import Paraphrase, tidied
from kywsd.formats.words import stem_and_desinence
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation, Word
from kywsd.text.tagged import STEM_SUFFIX
from kywsd.workflows.augmentation.finding import Use
from kywsd.workflows.augmentation.headwords import ADJECTIVE, Headword, headword, lexicon_for, offered_senses

_DASH = re.compile(r"\s*[-_ー−‐–— ]\s*")
_PARTED_KANA = re.compile("[ぁ-ヾ][\u3099\u309a]")
"""A verb's form depends on what follows it, and ず is not す."""


class Example(NamedTuple):
    """A new sentence, in which `text[start:end]` is the target, desinence included."""

    text: str
    start: int
    end: int
    target: str
    sense: str
    synonym: str
    words: tuple[Word, ...]
    """The target with its tags: one word, or a stem and a desinence."""

    @property
    def annotation(self) -> Annotation:
        """As `kywsd.adapt` takes it."""
        return Annotation.of_words(self.text, self.words)


class Rule(NamedTuple):
    row: Paraphrase
    synonym: Headword
    target: Headword
    pos: tuple[str, ...]
    """Those with which the model offers the target this sense."""


class Substitution:
    def __init__(self, tagger: Tagger, rows: Iterable[tuple[str, Paraphrase]], whole: bool) -> None:
        """`rows` come with their origins. With `whole`, a verb is never split."""
        levels, self.tagger, self.lexicon = tagger.model.levels, tagger, lexicon_for(tagger)
        self._has_pos = len(levels) != 1
        tags = levels[0].tags.tolist() if len(levels) > 1 else []
        self._splits = not whole and any(tag.endswith(STEM_SUFFIX) for tag in tags)
        self.rules: dict[Headword, list[Rule]] = {}
        senses: dict[tuple[str, str], dict[str, str]] = {}
        for origin, given in rows:
            row = self._checked(tidied(given, origin), origin)
            earlier = senses.setdefault((row.synonym, row.target), {})
            for use, sense in earlier.items():
                if sense != row.sense and (use == row.synonym_sense or not use or not row.synonym_sense):
                    problem = f"{row.synonym} already stands for the sense {sense} of {row.target}"
                    raise InputError(f"{problem}; keep one row, or give each a synonym sense", origin)
            earlier[row.synonym_sense] = row.sense
            rule = self._rule(row, origin)
            if rule not in self.rules.setdefault(rule.synonym, []):
                self.rules[rule.synonym].append(rule)
        if not self.rules:
            raise InputError("there are no paraphrases; a row holds a synonym, a target and a sense")

    def all_rules(self) -> list[Rule]:
        return [rule for rules in self.rules.values() for rule in rules]

    def examples(self, use: Use) -> Iterator[Example]:
        """At most one for each target."""
        rules = [rule for rule in self.rules.get(use.word, ()) if rule.row.synonym_sense in ("", use.sense)]
        rest = _PARTED_KANA.sub(lambda kana: unicodedata.normalize("NFC", kana[0]), use.sentence[use.end :])
        for rule in {rule.row.target: rule for rule in rules}.values():
            if found := rule.target.in_place_of(use.word, use.form, rest):
                form, following = found
                text, end = (
                    use.sentence[: use.start] + form + following,
                    use.start + len(rule.target.noun or form),
                )
                words = self._labelled(rule, text, Word(use.start, end), use.pos)
                yield Example(text, use.start, end, rule.row.target, rule.row.sense, rule.row.synonym, words)

    def marked(self, word: Headword, text: str, span: Word) -> Word:
        """The part of a word's use that has the sense, as the model cuts it."""
        if word.noun:
            return Word(span.start, span.start + len(word.noun))
        if not word.conjugation or not self._splits or self.tagger.model.morphology is not None:
            return span
        stem = stem_and_desinence(text, span._replace(tags=(("",),)), word.lemma, word.conjugation)[0]
        return Word(stem.start, stem.end)

    def _labelled(self, rule: Rule, text: str, span: Word, synonym_pos: str) -> tuple[Word, ...]:
        target, sense = rule.target, (rule.row.sense,)
        pos = (synonym_pos,) if synonym_pos in rule.pos else rule.pos[:1]
        if self._splits and target.conjugation and not target.noun:
            usual = "形容詞-一般" if target.kind == ADJECTIVE else "動詞-一般"
            word = span._replace(tags=(pos or (usual,), sense))
            return tuple(stem_and_desinence(text, word, target.lemma, target.conjugation))
        return (span._replace(tags=(pos, sense) if self._has_pos else (sense,)),)

    def _checked(self, row: Paraphrase, origin: str) -> Paraphrase:
        sense, own = _as_known(self.tagger, row.sense), _as_known(self.lexicon, row.synonym_sense)
        if own and own not in self.lexicon.model.levels[1].tags.numbers:
            advice = f"`kywsd sense {row.synonym}` lists them, and the cell may be empty"
            raise InputError(f"{own!r} is no sense of the synonym; {advice}", origin)
        return row._replace(sense=sense, synonym_sense=own)

    def _rule(self, row: Paraphrase, origin: str) -> Rule:
        synonym = headword(self.lexicon, row.synonym, row.synonym_sense)
        target = headword(self.lexicon, row.target, row.sense, like=synonym.kind)
        if synonym.kind != target.kind:
            synonym = headword(self.lexicon, row.synonym, row.synonym_sense, like=target.kind)
        if synonym.kind != target.kind:
            problem = f"{row.target} ({target.kind}) cannot stand for {row.synonym} ({synonym.kind})"
            raise InputError(f"{problem}; give dictionary forms, and a verbal noun with する", origin)
        lemma = target.lemma
        word = lemma[: self.marked(target, lemma, Word(0, len(lemma))).end]
        offered = offered_senses(self.tagger, word)
        pos = [tag.removesuffix(STEM_SUFFIX) for one in offered if one.id == row.sense for tag in one.pos]
        return Rule(row, synonym, target, tuple(pos))


def _as_known(tagger: Tagger, sense: str) -> str:
    """An id that was typed in full width, or with another dash, is the model's own."""
    model, narrow = tagger.model, _DASH.sub("-", unicodedata.normalize("NFKC", sense))
    known = {} if model.sense_level is None else model.levels[model.sense_level].tags.numbers
    return narrow if sense not in known and narrow in known else sense
