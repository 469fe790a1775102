"""Teaches tags, a level at a time: entries move words' priors, and labels in context add weights."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from kywsd.engine.analysis import Analysis
from kywsd.engine.choices import Candidate, Choice
from kywsd.engine.hashing import salt
from kywsd.engine.model import Model
from kywsd.text.annotation import Annotation
from kywsd.text.batch import Batch
from kywsd.training.adapt_choices import ChoiceEditor, Family
from kywsd.training.adapt_examples import MOST_LANES, Cells, Lesson, learn_tags
from kywsd.training.adapt_labels import Label, read_labels

_ENTRY_LEAD = 3.0
"""In nats: by how much an entry's tag beats the others when its word stands alone."""
_NEWCOMER_LAG = 1.0
"""By how much a new candidate trails the best old one, before any weights are learnt."""
_SURE = 0.9
"""A word is left alone if all its labels are already this probable."""


def with_entries(
    model: Model, entries: Sequence[Annotation], forms: Mapping[str, int] | None = None
) -> Model:
    """A word's first entry becomes its default; the others, candidates. `forms` are for new verbs' words."""
    words = Analysis(model, Batch.of([*(forms or ())])).encoded
    starts = [words.padding, *(words.line_ends + words.padding).tolist()]
    spelt = dict(zip(map(words.spell, starts, words.line_ends.tolist()), (forms or {}).values(), strict=True))
    for number in range(len(model.levels)):
        labels, _ = read_labels(model, number, entries)
        if not labels:
            continue
        editor, listed = ChoiceEditor(model, number), dict[tuple[str, int], Label]()
        for label in labels:
            first = listed.setdefault(label.case, label)
            listed[label.case] = first._replace(tags=tuple(dict.fromkeys(first.tags + label.tags)))
        editor.load(listed)
        if editor.morphology is not None and spelt:
            editor.choices.update((case, Choice((), editor.choices[case].scale)) for case in listed)
        labels = list(listed.values())
        families = _families(editor, labels, spelt if editor.morphology else {})
        for label, family in zip(labels, families, strict=True):
            _list(editor, label, family)
        model = editor.finished()
    return model


def _list(editor: ChoiceEditor, label: Label, family: Family) -> None:
    tags = [editor.tag(name) for name in label.tags]
    best = max(scores := _scores(editor, label))
    for tag in tags:
        _add(editor, family, tag, best - _NEWCOMER_LAG)
    scores, candidates = _scores(editor, label), editor.choices[label.case].candidates
    if candidates[scores.index(max(scores))].tag not in tags:
        place = [candidate.tag for candidate in candidates].index(tags[0])
        for case, places in editor.members(family):
            rise = math.ceil((best + _ENTRY_LEAD - scores[place]) / editor.unit(case))
            for n in places:
                if (candidate := editor.choices[case].candidates[n]).tag == tags[0]:
                    editor.put(case, n, candidate._replace(prior=candidate.prior + rise))


def with_labels(model: Model, lines: Sequence[Annotation]) -> Model:
    for number in range(len(model.levels)):
        labels, keys = read_labels(model, number, lines)
        if not labels:
            continue
        editor = ChoiceEditor(model, number)
        editor.load(label.case for label in labels)
        had_none = {label.case for label in labels if not editor.choices[label.case].candidates}
        families = _families(editor, labels, {})
        newcomers = _add_missing(editor, labels, families)
        lessons = [
            _lesson(editor, label, family, set() if label.case in had_none else newcomers.get(family, set()))
            for label, family in zip(labels, families, strict=True)
        ]
        doubted = {lesson.family for lesson in lessons if _probability(lesson) < _SURE}
        kept = [n for n, lesson in enumerate(lessons) if lesson.family in doubted and not all(lesson.right)]
        lessons = [lessons[n] for n in kept]
        if lessons:
            model = editor.finished(*learn_tags(editor, lessons, keys[kept], _give_cells(editor, lessons)))
        else:
            model = editor.finished()
    return model


def _families(editor: ChoiceEditor, labels: list[Label], forms: Mapping[str, int]) -> list[Family]:
    """The lemma of each label: its tag's, or else that of the word's best candidate.

    A word that has no candidates takes its first label as one.
    """
    families = []
    blank = {label.case for label in labels if not editor.choices[label.case].candidates}
    for label in labels:
        if not editor.choices[label.case].candidates:
            editor.put(label.case, 0, Candidate(editor.tag(label.tags[0]), form=forms.get(label.case[0], 0)))
        if label.case in blank:
            label.scores.clear()
        tags = [editor.tag(name) for name in label.tags]
        ranked = zip(editor.choices[label.case].candidates, _scores(editor, label), strict=True)
        candidate, _ = max(ranked, key=lambda pair: (pair[0].tag in tags, pair[1]))
        families.append(editor.join_family(label.case, candidate.form))
    editor.load_families()
    return families


def _scores(editor: ChoiceEditor, label: Label) -> list[float]:
    """A candidate that was added since the label was read has only its prior."""
    added = editor.choices[label.case].candidates[len(label.scores) :]
    return label.scores + [candidate.prior * editor.unit(label.case) for candidate in added]


def _add(editor: ChoiceEditor, family: Family, tag: int, prior: float) -> None:
    for case, places in editor.members(family):
        candidates = editor.choices[case].candidates
        if all(candidate.tag != tag for candidate in candidates):
            new = Candidate(tag, round(prior / editor.unit(case)), form=candidates[places[0]].form)
            editor.put(case, len(candidates), new)


def _add_missing(editor: ChoiceEditor, labels: list[Label], families: list[Family]) -> dict[Family, set[int]]:
    """Make each label a candidate, and say which were not."""
    rivals: dict[tuple[Family, int], list[float]] = {}
    for label, family in zip(labels, families, strict=True):
        tags = [editor.tag(name) for name in label.tags]
        if all(candidate.tag not in tags for candidate in editor.choices[label.case].candidates):
            rivals.setdefault((family, tags[0]), []).append(max(_scores(editor, label)))
    newcomers: dict[Family, set[int]] = {}
    for (family, tag), scores in rivals.items():
        _add(editor, family, tag, fmean(scores) - _NEWCOMER_LAG)
        newcomers.setdefault(family, set()).add(tag)
    return newcomers


def _lesson(editor: ChoiceEditor, label: Label, family: Family, newcomers: set[int]) -> Lesson:
    tags, candidates = [editor.tag(name) for name in label.tags], editor.choices[label.case].candidates
    right, is_new = [one.tag in tags for one in candidates], [one.tag in newcomers for one in candidates]
    return Lesson(label.case, family, _scores(editor, label), right, is_new)


def _probability(lesson: Lesson) -> float:
    best = max(lesson.scores)
    odds = [math.exp(score - best) for score in lesson.scores]
    return sum(one for one, right in zip(odds, lesson.right, strict=True) if right) / sum(odds)


def _give_cells(editor: ChoiceEditor, lessons: list[Lesson]) -> Cells:
    """One more cell for each labelled tag of each lemma, in blocks that no other word or adaptation has."""
    labelled: dict[Family, dict[int, None]] = {}
    for lesson in lessons:
        marked = zip(editor.choices[lesson.case].candidates, lesson.right, strict=True)
        labelled.setdefault(lesson.family, {}).update((one.tag, None) for one, right in marked if right)
    generation, cells = len(editor.model.card["adaptations"]), Cells()
    lanes = min(MOST_LANES, editor.level.choices.lanes)
    for family, tags in labelled.items():
        numbers = {tag: divmod(number, lanes) for number, tag in enumerate(tags)}
        for case, places in editor.members(family):
            candidates, scale = editor.choices[case]
            for place in places:
                if (one := candidates[place]).tag in numbers:
                    block, lane = numbers[one.tag]
                    cell = salt(f"adaptation {generation} {family} {scale} {block}"), lane
                    cells.setdefault(case, {})[place] = cell
                    editor.put(case, place, one._replace(cells=(*one.cells, cell)))
    return cells
