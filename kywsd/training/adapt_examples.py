"""From labelled words to weights for the cells that adaptation has given their candidates."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kywsd.engine.choices import Candidate, Choice, Choices
from kywsd.engine.level import Level
from kywsd.text.arrays import Array, rows_of
from kywsd.training.adapt_background import Background
from kywsd.training.adapt_choices import ChoiceEditor, Family
from kywsd.training.adapt_labels import Case
from kywsd.training.adapt_weights import corrections, occurrences
from kywsd.training.online import Examples, Schedule

MOST_LANES = 4
_SCHEDULE = Schedule(rate=0.12, epochs=10, batch=128, damping=0.5, dropout=0.3)
_STAND_INS_PER_LABEL, _MOST_STAND_INS = 8, 160
_STAND_IN_WEIGHT = 1.0
_STYLE, _STYLE_PACE = "style", 8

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


def learn_tags(editor: ChoiceEditor, lessons: list[Lesson], keys: Array, cells: Cells) -> tuple[Array, Array]:
    """Keys and rows for the level's weight table. `keys` has shape (lessons, features)."""
    background, labelled = Background(editor.model, editor.number), len(lessons)
    commonness = occurrences(keys, background.keys) + 100.0 * background.is_about_word
    stand_ins, stand_in_keys = _stand_ins(lessons, keys, background)
    lessons, keys = lessons + stand_ins, np.concatenate((keys, *stand_in_keys))

    level_lanes = editor.level.choices.lanes
    lanes, cases = min(MOST_LANES, level_lanes), {case: n for n, case in enumerate(cells)}
    new_cells_only = (
        Choice(tuple(Candidate(0, 0, (own[n],) if n in own else ()) for n in range(len(choice.candidates))))
        for own, choice in ((cells[case], editor.choices[case]) for case in cases)
    )
    choices, numbers = Choices.empty(lanes).extended(new_cells_only)
    numbers = numbers[[cases[lesson.case] for lesson in lessons]]
    candidates, blocks = (
        rows_of(choices.bounds, numbers),
        rows_of(choices.block_bounds, choices.scorers[numbers]),
    )
    block_keys = keys.take(blocks.owners, axis=0)
    examples = Examples(
        weights=np.array([lesson.weight for lesson in lessons], np.float32),
        block_counts=np.diff(blocks.bounds),
        candidate_counts=np.diff(candidates.bounds),
        keys=np.where(block_keys, block_keys + choices.salts.take(blocks.items)[:, None], 0),
        cells=choices.cells.take(candidates.items, axis=1).T.astype(np.int32),
        offsets=np.array([score for lesson in lessons for score in lesson.scores], np.float32),
        right=np.array([right for lesson in lessons for right in lesson.right]),
    )
    rarities, real = np.zeros(examples.keys.shape, np.float32), slice(blocks.bounds[labelled])
    uses = occurrences(examples.keys[real], examples.keys[real]) + commonness.take(
        blocks.owners[real], axis=0
    )
    rarities[real] = (examples.keys[real] != 0) / uses.clip(1e-6) ** 2
    units = np.array([editor.unit(lesson.case) for lesson in lessons]).take(blocks.owners)
    index, weights = corrections(
        examples, lanes, _SCHEDULE, units, rarities, _paces(editor.level, background)
    )
    return index.keys, np.pad(weights, ((0, 0), (0, level_lanes - lanes)))


def _paces(level: Level, background: Background) -> Array:
    """Labels mostly say that a sense is commoner in their kind of text.

    A model that tells styles apart learns that for their style, and not for the word wherever it stands.
    """
    is_style = np.array([template == _STYLE for template in level.features.templates], bool)
    return np.where(is_style, _STYLE_PACE, ~(background.is_about_word & is_style.any()))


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
