"""`kywsd.augment`: from paraphrases and raw text to labelled examples."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kywsd.errors import InputError, UsageError
from kywsd.formats.lines import PathLike
from kywsd.formats.paraphrases import Paraphrase, read_paraphrases
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Word
from kywsd.workflows.augmentation.finding import Finder, sentences_of
from kywsd.workflows.augmentation.proportions import corpus_counts, corpus_weights, model_weights
from kywsd.workflows.augmentation.sampling import Sample, quotas
from kywsd.workflows.augmentation.substitution import Example, Substitution
from kywsd.workflows.augmentation.suggestion import Suggestion
from kywsd.workflows.evaluation_gold import Gold

MOST = 100
"""Examples of one target, when they are matched."""
_USES_JUDGED = 200

Paraphrases = PathLike | Iterable[Sequence[str] | Suggestion]


class Yield(NamedTuple):
    target: str
    sense: str
    found: int
    kept: int
    is_new: bool
    """Whether the model never gives the target this sense, which may be a slip."""


class Augmentation:
    """One run. The table and the corpus are read, and so checked, before any raw text is."""

    def __init__(
        self,
        tagger: Tagger,
        paraphrases: Paraphrases,
        *,
        like: Gold | None = None,
        match: bool = True,
        most: int | None = None,
        whole: bool = False,
        encoding: str = "utf-8",
    ) -> None:
        if like is not None and not match:
            raise UsageError("-like names proportions to match, and -nomatch matches none; give one")
        if most is not None and (not isinstance(most, int) or most < 1):
            raise UsageError(f"the most examples of a word must be a whole number from 1, not {most!r}")
        self._substitution = Substitution(tagger, _rows(paraphrases, encoding), whole)
        self._match, self._most = match, most or (MOST if match else None)
        rules = self._substitution.all_rules()
        self._targets = dict.fromkeys(rule.target for rule in rules)
        self._senses: dict[str, dict[str, None]] = {}
        for rule in rules:
            self._senses.setdefault(rule.row.target, {})[rule.row.sense] = None
        level = 0 if len(tagger.model.levels) == 1 else 1
        self._counts = None if like is None else corpus_counts(like, self._targets, level, encoding)
        self._uses = {target: Sample[tuple[str, Word]](_USES_JUDGED) for target in self._senses}
        self._found, self._kept = Counter[tuple[str, str]](), Counter[tuple[str, str]]()

    def examples(self, pieces: Iterable[str]) -> Iterator[Example]:
        """From text in pieces, the last ending in LF. In the text's order."""
        found = self._all(pieces)
        for example in found if self._most is None else self._sampled(found, self._most):
            self._kept[example.target, example.sense] += 1
            yield example

    def yields(self) -> list[Yield]:
        keys = ((target, sense) for target, senses in self._senses.items() for sense in senses)
        new = {rule.row[1:3] for rule in self._substitution.all_rules() if not rule.pos}
        can_tell = self._substitution.tagger.model.morphology is not None
        return [Yield(*key, self._found[key], self._kept[key], can_tell and key in new) for key in keys]

    def _all(self, pieces: Iterable[str]) -> Iterator[Example]:
        substitution = self._substitution
        watched = self._targets if self._match and self._counts is None else {}
        finder = Finder(substitution.lexicon.model, [*substitution.rules, *watched])
        for use in finder.uses(sentences_of(pieces)):
            if use.word in watched:
                span = substitution.marked(use.word, use.sentence, Word(use.start, use.end))
                self._uses[use.word.lemma].offer(f"{use.start} {use.sentence}", (use.sentence, span))
            for example in substitution.examples(use):
                self._found[example.target, example.sense] += 1
                yield example

    def _sampled(self, found: Iterator[Example], most: int) -> list[Example]:
        samples = {
            target: {sense: Sample[tuple[int, Example]](most) for sense in senses}
            for target, senses in self._senses.items()
        }
        for number, example in enumerate(found):
            samples[example.target][example.sense].offer(f"{example.start} {example.text}", (number, example))
        kept: list[tuple[int, Example]] = []
        for target, by_sense in samples.items():
            pools = {sense: sample.items() for sense, sample in by_sense.items()}
            shares = quotas({sense: len(pool) for sense, pool in pools.items()}, self._weights(target), most)
            kept += [item for sense, pool in pools.items() for item in pool[: shares[sense]]]
        return [example for _, example in sorted(kept)]

    def _weights(self, target: str) -> dict[str, float]:
        senses = self._senses[target]
        if not self._match:
            return {sense: self._found[target, sense] for sense in senses}
        if self._counts is not None:
            return corpus_weights(self._counts.get(target, {}), senses)
        # The word by itself counts as one use, in case the text has none.
        word = next(word for word in self._targets if word.lemma == target)
        alone = target, self._substitution.marked(word, target, Word(0, len(target)))
        return model_weights(self._substitution.tagger.model, [alone, *self._uses[target].items()], senses)


def augment(
    tagger: Tagger,
    paraphrases: Paraphrases,
    lines: Iterable[str],
    *,
    like: Gold | None = None,
    match: bool = True,
    most: int | None = None,
    whole: bool = False,
    encoding: str = "utf-8",
) -> Iterator[Example]:
    """Labelled sentences, made by putting each target in place of its synonyms in `lines`.

    `paraphrases` is a table's path, rows of (synonym, target, sense), or suggestions. Each target's examples
    are cut down to the proportions of its senses in the corpus `like`, or else to the model's, and to `most`.
    With `match=False` and no `most`, all are yielded as they are found. `encoding` is that of the files.
    """
    if isinstance(lines, str):
        raise TypeError("augment takes an iterable of lines, not one string")
    run = Augmentation(tagger, paraphrases, like=like, match=match, most=most, whole=whole, encoding=encoding)
    return run.examples(line + "\n" for line in lines)


def _rows(paraphrases: Paraphrases, encoding: str) -> Iterator[tuple[str, Paraphrase]]:
    if isinstance(paraphrases, str | os.PathLike):
        yield from read_paraphrases(paraphrases, encoding)
        return
    for number, row in enumerate(paraphrases, 1):
        cells = row[:4] if isinstance(row, Suggestion) else row
        if isinstance(cells, str) or len(cells) not in (3, 4) or not all(type(cell) is str for cell in cells):
            raise InputError("expected three strings: a synonym, a target and a sense", f"row {number}")
        yield f"row {number}", Paraphrase(*cells)
