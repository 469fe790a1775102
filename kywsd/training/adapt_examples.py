"""From labelled words to weights for the cells that adaptation has given their candidates."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kywsd.engine.choices import Candidate, Choice, Choices
from kywsd.engine.confinement import STYLE, Confinement
from kywsd.engine.features import template_keys
from kywsd.engine.level import Level
from kywsd.engine.model import Model
from kywsd.text.arrays import Array, rows_of
from kywsd.training.adapt_background import Background
from kywsd.training.adapt_choices import ChoiceEditor, Family
from kywsd.training.adapt_labels import Case
from kywsd.training.adapt_weights import Correction, occurrences
from kywsd.training.online import Examples, Schedule

MOST_LANES = 4
_SCHEDULE = Schedule(rate=0.85, epochs=8, batch=128, damping=0.5, dropout=0.3)
"""The rate is for one feature; more features each learn more slowly."""
_STAND_INS_PER_LABEL, _MOST_STAND_INS = 8, 160
_STAND_IN_WEIGHT = 0.3
"""Against the labels of the new tag. More keeps more uses of the old tags, and finds fewer of the new."""
_ENOUGH_FOR_A_STYLE, _FOREIGN_BELOW, _SHARE_ABROAD = 200, 0.06, 0.15

Cells = dict[Case, dict[int, tuple[int, int]]]
"""The new cells, by the place of their candidate in its choice."""


class Lesson(NamedTuple):
    """One use of a word. The lists have an item for each candidate."""

    case: Case
    family: Family
    scores: list[float]
    right: list[bool]
    is_new: list[bool]
    """Whether adaptation has added the candidate to those that the word had."""
    weight: float = 1.0


def learn_tags(editor: ChoiceEditor, lessons: list[Lesson], keys: Array, cells: Cells) -> Model:
    """The editor's model, with weights for the cells. `keys` has shape (lessons, features)."""
    background, model = Background(editor.model, editor.number), editor.finished()
    level, labelled = model.levels[editor.number], len(lessons)
    commonness = occurrences(keys, background.keys) + 100 * background.is_about_word
    foreign, is_abroad = _foreign_styles(level, keys)
    stand_ins, stand_in_keys = _stand_ins(lessons, keys, background)
    lessons, lanes = lessons + stand_ins, min(MOST_LANES, level.choices.lanes)
    examples, owners, salts = _examples(editor, lessons, np.concatenate((keys, *stand_in_keys)), cells, lanes)
    units = np.array([editor.unit(lesson.case) for lesson in lessons]).take(owners)
    schedule = _SCHEDULE._replace(rate=_SCHEDULE.rate / max(1, keys.shape[1]) ** 0.5)
    correction = Correction(examples, lanes, schedule, units)
    if foreign:
        correction.copy_abroad(_SHARE_ABROAD, is_abroad.take(owners, mode="clip"))
        level = replace(level, confinement=Confinement.of(salts, foreign, level.confinement))

    # What the fit leaves wrong is mended through the features that other text is least likely to have.
    rarities, real = np.zeros(examples.keys.shape, np.float32), slice(owners.searchsorted(labelled))
    own = examples.keys[real]
    rarities[real] = (own != 0) / (occurrences(own, own) + commonness[owners[real]]).clip(1) ** 2
    correction.repair(rarities)
    rows = np.pad(correction.weights, ((0, 0), (0, level.choices.lanes - lanes)))
    level = replace(level, weights=level.weights.plus(correction.index.keys, rows))
    return replace(model, levels=[level if n == editor.number else old for n, old in enumerate(model.levels)])


def _examples(
    editor: ChoiceEditor, lessons: list[Lesson], keys: Array, cells: Cells, lanes: int
) -> tuple[Examples, Array, Array]:
    """Examples that have only the new cells; then each block's lesson, and its salt."""
    cases = {case: number for number, case in enumerate(cells)}
    choices, numbers = Choices.empty(lanes).extended(
        Choice(tuple(Candidate(0, 0, (own[n],) if n in own else ()) for n in range(len(choice.candidates))))
        for own, choice in ((cells[case], editor.choices[case]) for case in cases)
    )
    numbers = numbers[[cases[lesson.case] for lesson in lessons]]
    candidates = rows_of(choices.bounds, numbers)
    blocks = rows_of(choices.block_bounds, choices.scorers[numbers])
    keys, salts = keys.take(blocks.owners, axis=0), choices.salts.take(blocks.items)
    examples = Examples(
        weights=np.array([lesson.weight for lesson in lessons], np.float32),
        block_counts=np.diff(blocks.bounds),
        candidate_counts=np.diff(candidates.bounds),
        keys=np.where(keys, keys + salts[:, None], 0),
        cells=choices.cells.take(candidates.items, axis=1).T.astype(np.int32),
        offsets=np.array([score for lesson in lessons for score in lesson.scores], np.float32),
        right=np.array([right for lesson in lessons for right in lesson.right]),
    )
    return examples, blocks.owners, salts


def _foreign_styles(level: Level, keys: Array) -> tuple[int, Array]:
    """A bit for each style that many labels show to be rare in their text, and which labels have those."""
    templates = level.features.templates
    if STYLE not in templates or len(keys) < _ENOUGH_FOR_A_STYLE:
        return 0, np.zeros(len(keys), bool)
    styles, own = template_keys(STYLE, np.arange(16)[None]), keys[:, templates.index(STYLE)]
    rare = np.flatnonzero(occurrences(styles, own) < _FOREIGN_BELOW * len(own))
    return int((1 << rare).sum()), occurrences(own, styles[rare]) > 0


def _stand_ins(
    lessons: list[Lesson], keys: Array, background: Background
) -> tuple[list[Lesson], list[Array]]:
    """Counter-examples for a new tag that has too few: its word in ordinary contexts, with any old tag.

    Without them the simplest fit is that the word always takes the new tag.
    """
    of_new, of_old = defaultdict[Family, list[int]](list), defaultdict[Family, int](int)
    for number, lesson in enumerate(lessons):
        if any(right and not new for right, new in zip(lesson.right, lesson.is_new, strict=True)):
            of_old[lesson.family] += 1
        else:
            of_new[lesson.family].append(number)
    stand_ins, stand_in_keys = [], []
    for family, numbers in of_new.items():
        lacking = len(numbers) - of_old[family]
        if lacking > 0:
            contexts = background.contexts(family[1], min(_STAND_INS_PER_LABEL * lacking, _MOST_STAND_INS))
            models = np.resize(numbers, len(contexts))
            stand_in_keys.append(np.where(background.is_about_word, keys[models], contexts))
            weight = _STAND_IN_WEIGHT * lacking / max(1, len(contexts))
            for lesson in map(lessons.__getitem__, models.tolist()):
                stand_ins.append(lesson._replace(right=[not new for new in lesson.is_new], weight=weight))
    return stand_ins, stand_in_keys
