"""Translates one level of KyTea's taggers: a global one, or one for each word."""

from __future__ import annotations

import numpy as np

from kywsd.engine.choices import Candidate, Choice, Choices
from kywsd.engine.level import Level
from kywsd.engine.subword import SubwordModel
from kywsd.storage.kytea.contents import Classifier, Contents, WordEntry, window_of
from kywsd.storage.kytea.tag_weights import TagWeights
from kywsd.text.alphabet import PAD, TYPE_LETTERS, Alphabet
from kywsd.text.arrays import Array, narrowest
from kywsd.text.strings import StringPool

_WORD_LANES, _MOST_LANES = 8, 128
_NO_CANDIDATES = Choice(())


class LevelTranslator:
    def __init__(self, contents: Contents, level: int, alphabet: Alphabet, margins: bool) -> None:
        self.contents, self.level, self.margins = contents, level, margins
        self.global_tags, self.global_tagger = contents.global_taggers[level]
        lanes = _WORD_LANES
        if self.global_tagger is not None:
            width = self.global_tagger.width
            lanes = -(-width // -(-width // _MOST_LANES))
        self.weights = TagWeights(contents.settings, alphabet, lanes)
        self.tags: dict[str, int] = {}

    def translate(self, rows: Array, vocabulary_size: int) -> Level:
        """`rows` is each of KyTea's words' row in our vocabulary."""
        if self.global_tagger is None:
            distinct, picks = self._word_choices()
        else:
            distinct, picks = self._global_choices(self.global_tagger)
        choices, numbers = Choices.empty(self.weights.lanes).extended(distinct)
        if self.global_tagger is None:
            numbers[0] = 0
        word_choices = np.zeros(vocabulary_size, np.intp)
        word_choices[rows] = numbers[picks]
        word_choices[0] = 0
        return Level(
            tags=StringPool.of(self.tags),
            templates=self.weights.templates,
            weights=self.weights.table(),
            choices=choices,
            word_choices=narrowest(word_choices),
            unknown_choices=np.where(np.arange(len(TYPE_LETTERS)) == PAD, 0, numbers[0]),
            subwords=self._subwords(),
        )

    def _word_choices(self) -> tuple[list[Choice], list[int]]:
        """Choices, the first being an unknown word's, and the one that each word picks."""
        choices, picks = [_NO_CANDIDATES], []
        for entry in self.contents.words:
            tags, classifier = entry.tags[self.level], entry.classifiers[self.level]
            if tags and classifier is not None:
                choices.append(self._choice(tags, classifier, self.weights.add(classifier), 0))
            elif tags:
                choices.append(Choice((Candidate(self._number(tags[0])),)))
            picks.append(len(choices) - 1 if tags else 0)
        return choices, picks

    def _global_choices(self, classifier: Classifier) -> tuple[list[Choice], list[int]]:
        """As `_word_choices`. Words differ only in what the dictionaries say, which goes into the priors."""
        cells, width = self.weights.add(classifier), classifier.width
        listings: dict[tuple[tuple[int, int], ...], int] = {(): 0}
        picks = [listings.setdefault(_listing(entry), len(listings)) for entry in self.contents.words]
        choices = []
        for listing in listings:
            terms = [window_of(classifier.tag_dictionary, (d * width + j) * width, width) for d, j in listing]
            priors = np.sum(terms or [window_of(classifier.unknown, 0, width)], axis=0)
            choices.append(self._choice(self.global_tags, classifier, cells, priors))
        return choices, picks

    def _choice(
        self, tags: list[str], classifier: Classifier, cells: list[tuple[int, int]], priors: Array | int
    ) -> Choice:
        if classifier.classes > len(tags):
            raise ValueError("a classifier has more classes than tags")
        biases = (window_of(classifier.bias, 0, classifier.width) + priors).tolist()
        candidates = [
            Candidate(self._number(tag), bias, (cell,))
            for tag, bias, cell in zip(tags, biases, cells, strict=False)
        ]
        if classifier.classes != 2:
            return Choice(tuple(candidates), classifier.multiplier)
        # For probabilities KyTea sets the one score against its negative, not against 0.
        scale = classifier.multiplier * (1 if self.margins else 2)
        return Choice((*candidates, Candidate(self._number(tags[1]))), scale)

    def _number(self, tag: str) -> int:
        return self.tags.setdefault(tag, len(self.tags))

    def _subwords(self) -> SubwordModel | None:
        model = self.contents.language_models[self.level]
        if model is None:
            return None
        pieces = {entry.piece: entry.tag_pieces[self.level] for entry in self.contents.subwords}
        used = {character for pairs in pieces.values() for tag, _ in pairs for character in tag}
        tie_order = "".join(dict.fromkeys(filter(used.__contains__, self.contents.characters)))
        return SubwordModel.of(
            pieces, model.order, model.log_probabilities, model.backoffs, model.vocabulary_size, tie_order
        )


def _listing(entry: WordEntry) -> tuple[tuple[int, int], ...]:
    """(dictionary, place of a tag that it lists). KyTea looks at the first level, whichever it is tagging."""
    masks = entry.first_level_masks
    return tuple((d, place) for place, mask in enumerate(masks) if mask for d in range(8) if mask >> d & 1)
