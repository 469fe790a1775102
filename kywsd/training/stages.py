"""The order of training: vocabulary, cuts, then each level on the words and tags found so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kywsd.engine.choices import Choices
from kywsd.engine.cutting import Cutting
from kywsd.engine.level import Level
from kywsd.engine.model import Model
from kywsd.engine.phrases import phrase_templates
from kywsd.engine.subword import SubwordModel
from kywsd.engine.vocabulary import Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.engine.words import Words
from kywsd.errors import InputError, UsageError
from kywsd.text.alphabet import TYPE_LETTERS, standard_alphabet
from kywsd.text.arrays import Array
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_TAG
from kywsd.training.annotated import Annotated
from kywsd.training.cuts import GapExamples, train_segmenter, untrained_segmenter
from kywsd.training.labels import SPELLING_TEMPLATES, Labels, context_templates
from kywsd.training.levels import Context, LevelTrainer, Plan
from kywsd.training.progress import Progress
from kywsd.training.settings import Settings
from kywsd.training.sources import Sources
from kywsd.training.subwords import Pair, train_subwords

_OWN_LANES, _GLOBAL_LANES = 4, 16
_LAST_DICTIONARY = 1 << 7


class Training:
    def __init__(self, sources: Sources, settings: Settings, progress: Progress) -> None:
        self.sources, self.settings, self.progress = sources, settings, progress
        phraser = sources.load_phraser() if settings.phrase else None
        self.corpus, self.listed, self.excerpts = sources.load(settings.dictn, progress)
        self.pieces = sources.load_subwords()
        seen, listed = self.corpus.word_keys(), self.listed.word_keys()
        _, firsts, counts = np.unique(seen.keys, return_index=True, return_counts=True)
        self.own_mask = self._own_mask()
        # The rarest words are left out, so that the segmenter still meets words that it does not know.
        masks = (counts > counts.min(initial=len(seen.keys))) * self.own_mask
        vocabulary = Vocabulary.of(seen.take(firsts), masks).extended(listed, self.listed.masks)
        self.rows, self.listed_rows = (vocabulary.find(words.keys, words.lengths) for words in (seen, listed))
        self.vocabulary = replace(vocabulary, phraser=phraser)
        self.labels = [
            Labels.of(number, self.corpus, self.rows, self.listed, self.listed_rows)
            for number in range(self._depth())
        ]
        self.plans = [self._plan(labels) for labels in self.labels]
        self.model = Model(
            alphabet=standard_alphabet(),
            vocabulary=self.vocabulary,
            segmenter=None
            if settings.nows
            else untrained_segmenter(settings, bool(vocabulary.dictionaries.any())),
            levels=[plan.untrained for plan in self.plans],
            margins=not settings.gives_probabilities,
        )
        if (number := self.model.sense_level) is not None:
            level = self.model.levels[number]
            self.plans[number] = self.plans[number]._replace(
                untrained=replace(level, notes=sources.notes(level.tags))
            )
        self.encoded = self.model.alphabet.encode(self.corpus.batch, self.model.padding)

    def run(self) -> Model:
        if self.model.segmenter is not None:
            with self.progress.stage("cuts", " rounds") as advance:
                segmenter = train_segmenter(self.model.segmenter, self.gap_examples(), self.settings, advance)
            self.model = replace(self.model, segmenter=segmenter)
        levels = list[Level]()
        context = self.context() if self.plans else None
        for plan in self.plans:
            assert context is not None
            if len(levels) == 1:
                context = context._replace(pos=self._first_tags(levels[0], context))
            total = int(np.count_nonzero(plan.labels.tags != NO_TAG))
            with self.progress.stage(f"level {len(levels) + 1}", " words", total) as advance:
                levels.append(LevelTrainer(plan, context, self.settings, advance).train())
        return replace(self.model, levels=levels)

    def gap_examples(self) -> GapExamples:
        slots = self.excerpts.slots[
            : len(self.model.segmenter.dictionary_weights) if self.model.segmenter else 0
        ]
        return GapExamples.of(
            Cutting(self.model, self.encoded, segment=False), self.excerpts._replace(slots=slots)
        )

    def context(self) -> Context:
        """Where the corpus leaves gaps open, the segmenter cuts."""
        cutting = Cutting(self.model, self.encoded)
        words = Words(self.encoded, cutting.hasher, cutting.cuts, self.vocabulary)
        return Context(words, self.encoded.offsets.take(words.starts).searchsorted(self.corpus.starts), None)

    def _first_tags(self, level: Level, context: Context) -> Array:
        """Each word's, as given or else as predicted."""
        pos, given = np.full(len(context.words), NO_TAG), self.labels[0].tags
        pos[context.targets] = given
        open_words = np.flatnonzero((pos == NO_TAG) & ~context.words.ends_line)
        choices = level.choose(context.words, None)
        open_words = open_words[choices[open_words] != 0]
        for part in np.array_split(open_words, len(open_words) // 100_000 + 1):
            if len(part):
                (items, owners, bounds), scores = level.score(context.words, None, part, choices[part])
                pos[part] = level.choices.tags[items[np.lexsort((-scores, owners))[bounds[:-1]]]]
        return pos

    def _own_mask(self) -> int:
        """The corpus's own words are one more dictionary for the segmenter, if there is room for one."""
        settings, is_taken = self.settings, self.listed.masks.max(initial=0) >= _LAST_DICTIONARY
        return (
            0 if is_taken or self.excerpts.lines or settings.nows or settings.nocontext else _LAST_DICTIONARY
        )

    def _depth(self) -> int:
        settings = self.settings
        if settings.notags:
            return 0
        depth = max(self.corpus.depth, settings.numtags, 2 if self.sources.jmdict else 0)
        if settings.nows and not depth:
            raise InputError("the corpora have no tags, and -nows leaves out cuts: there is nothing to train")
        if depth and max(settings.global_levels, default=0) > depth:
            raise UsageError(f"-global {max(settings.global_levels)}: the corpora's last level is {depth}")
        return depth

    def _plan(self, labels: Labels) -> Plan:
        settings, number, first = self.settings, labels.number, self.labels[0]
        is_global, follows_closed = number + 1 in settings.global_levels, number > 0 and first.is_closed
        subwords = None if is_global else self._subwords(labels)
        guesses = number == 0 and labels.is_closed and subwords is None and not settings.noguess
        templates = own = context_templates(settings, number, follows_closed)
        if (phraser := self.vocabulary.phraser) is not None:
            digits = phraser.thesaurus.digits if phraser.thesaurus else 0
            templates = own = list(dict.fromkeys([*own, *phrase_templates(digits)]))
        if is_global or guesses:
            attributes = labels.attributes(len(self.vocabulary)) if is_global else {}
            self.vocabulary = replace(self.vocabulary, attributes=self.vocabulary.attributes | attributes)
            spelling = SPELLING_TEMPLATES if is_global else SPELLING_TEMPLATES[1:]
            templates = list(dict.fromkeys([*own, *spelling, *attributes]))
        lanes = _GLOBAL_LANES if is_global else _OWN_LANES
        untrained = Level(
            tags=labels.names,
            templates=templates,
            weights=WeightTable.empty(lanes),
            choices=Choices.empty(lanes),
            word_choices=np.zeros(len(self.vocabulary), np.int8),
            unknown_choices=np.zeros(len(TYPE_LETTERS), np.int8),
            chains=first.chains() if number else {},
            subwords=subwords,
        )
        return Plan(
            untrained,
            labels,
            own,
            is_global,
            guesses,
            first if follows_closed and not settings.nocontext else None,
        )

    def _subwords(self, labels: Labels) -> SubwordModel | None:
        numbers: dict[str, int] = {}
        tags = self.pieces.tags(labels.number, numbers)
        if not numbers:
            return None
        names = labels.names.tolist()
        words = [*_pairs(self.corpus, labels.tags, names), *_pairs(self.listed, labels.listed_tags, names)]
        return train_subwords(_pairs(self.pieces, tags, list(numbers)), words, self.settings.unkn)


def _pairs(annotated: Annotated, tags: Array, names: list[str]) -> Iterator[Pair]:
    tagged = np.flatnonzero(tags != NO_TAG).tolist()
    pairs = dict.fromkeys((annotated.surface(word), names[tags[word]]) for word in tagged)
    encoded = standard_alphabet().encode(Batch.of([surface for surface, _ in pairs]), padding=1)
    return zip(encoded.spell(1, len(encoded.symbols)).split("\n"), (tag for _, tag in pairs), strict=False)
