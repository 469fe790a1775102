"""How far meaning decides each word's spelling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from kywsd.engine.speller import HIGH, LOW, MEDIUM, Speller
from kywsd.formats.tables import write_table
from kywsd.storage.consistency_helpers import checked_evidence

GRADES = {
    HIGH: "meaning decides the spelling",
    MEDIUM: "context often decides it",
    LOW: "either will do, or context does not tell",
}


class Clue(NamedTuple):
    feature: str
    alpha: float
    """The probability of the spelling, given this feature alone."""


class Example(NamedTuple):
    before: str
    word: str
    after: str

    def __str__(self) -> str:
        return f"{self.before}【{self.word}】{self.after}"


class SpellingReport(NamedTuple):
    spelling: str
    occurrences: int
    recall: float
    clues: list[Clue]
    examples: list[Example]


class WordReport(NamedTuple):
    spellings: list[SpellingReport]
    """The commonest first."""
    grade: str
    source: str
    """Why they are a group: one "entry" of the lexicon, the same "sound", or the user's "table"."""

    @property
    def name(self) -> str:
        return "/".join(one.spelling for one in self.spellings)

    @property
    def occurrences(self) -> int:
        return sum(one.occurrences for one in self.spellings)

    @property
    def accuracy(self) -> float:
        return sum(one.occurrences * one.recall for one in self.spellings) / max(self.occurrences, 1)

    @property
    def baseline(self) -> float:
        """The accuracy of always writing the commonest spelling."""
        return max(one.occurrences for one in self.spellings) / max(self.occurrences, 1)


class Report(NamedTuple):
    """Words by grade, and then by frequency. Means are over words, so there must be one."""

    words: list[WordReport]

    @property
    def accuracy(self) -> float:
        return fmean(word.accuracy for word in self.words)

    @property
    def baseline(self) -> float:
        return fmean(word.baseline for word in self.words)

    def share(self, grade: str) -> float:
        return fmean(word.grade == grade for word in self.words)

    def summary(self) -> str:
        shares = ", ".join(f"{self.share(grade):.1%} {grade}" for grade in GRADES)
        return (
            f"{len(self.words):,} word{'s' * (len(self.words) > 1)}: mean accuracy {self.accuracy:.3f}, "
            f"against {self.baseline:.3f} for the commonest spelling; {shares}"
        )

    def as_text(self) -> str:
        return "\n".join([self.summary(), *(line for word in self.words for line in _text_of(word)), ""])

    def as_tsv(self) -> str:
        """A row for each spelling."""
        header = "word grade source accuracy baseline spelling count recall clues examples"
        rows = (
            [
                *(word.name, word.grade, word.source, f"{word.accuracy:.3f}", f"{word.baseline:.3f}"),
                *(one.spelling, str(one.occurrences), f"{one.recall:.3f}", _clues(one.clues)),
                _printable(" | ".join(map(str, one.examples))),
            ]
            for word in self.words
            for one in word.spellings
        )
        return write_table([header.split(), *rows])

    def as_html(self) -> str:
        """One page, which needs no other file."""
        from kywsd.workflows.variants.report_page import page_of

        return page_of(self)


def report_of(speller: Speller) -> Report:
    words = []
    for group, first, grade in zip(
        speller.groups, speller.bounds.tolist(), speller.grades.tolist(), strict=False
    ):
        spellings = []
        for number, lemma in enumerate(group.spellings, first):
            clues, examples = checked_evidence(speller, number)
            figures = int(speller.counts[number]), float(speller.recalls[number])
            spellings.append(
                SpellingReport(lemma, *figures, [Clue(*c) for c in clues], [Example(*e) for e in examples])
            )
        words.append(WordReport(spellings, grade, group.source))
    return Report(sorted(words, key=lambda word: (list(GRADES).index(word.grade), -word.occurrences)))


def _text_of(word: WordReport) -> Iterator[str]:
    figures = f"accuracy {word.accuracy:.3f} (commonest spelling {word.baseline:.3f})"
    yield f"\n{_printable(word.name)}  {word.grade}  {figures}"
    for one in word.spellings:
        yield f"  {_printable(one.spelling)}  {one.occurrences:,} times, recall {one.recall:.2f}"
        yield from (f"    α {clue.alpha:.2f}  {_printable(clue.feature)}" for clue in one.clues)
        yield from (f"    {_printable(str(example))}" for example in one.examples)


def _clues(clues: Sequence[Clue]) -> str:
    return _printable(" | ".join(f"{clue.feature} ({clue.alpha:.2f})" for clue in clues))


def _printable(text: str) -> str:
    """Control characters in the text would break a row, or command a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
