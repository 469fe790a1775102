"""Teaches tags, a level at a time: entries move words' priors, and labels in context add weights."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from kywsd.engine.choices import Candidate, Choice
from kywsd.engine.hashing import salt
from kywsd.engine.model import Model
from kywsd.text.annotation import Annotation
from kywsd.training.adapt_choices import ChoiceEditor, Family
from kywsd.training.adapt_examples import MOST_LANES, Cells, Lesson, learn_tags
from kywsd.training.adapt_labels import Case, Label, read_labels, spellings

_ENTRY_LEAD = 3.0
"""In nats: by how much an entry's tag beats the others when its word stands alone."""
_NEWCOMER_LAG = 1.0
"""By how much a new candidate trails the best old one, before any weights are learnt."""
_SURE = 0.9
"""A word is left alone if all its labels are already this probable."""


class _Labels:
    """One level's labels, once each is among its word's candidates."""

    def __init__(
        self, model: Model, number: int, lines: Sequence[Annotation], forms: Mapping[str, int]
    ) -> None:
        """The words in `forms` lose their candidates, and their new ones inflect so."""
        self.editor = editor = ChoiceEditor(model, number)
        self.labels, self.keys = read_labels(model, number, lines)
        editor.load(label.case for label in self.labels)
        self.had_none: set[Case] = set()
        for case, tags, _ in self.labels:
            if case not in self.had_none and (case[0] in forms or not editor.choices[case].candidates):
                self.had_none.add(case)
                editor.choices[case] = Choice((), editor.choices[case].scale)
                editor.put(case, 0, Candidate(editor.tag(tags[0]), form=forms.get(case[0], 0)))
        self.labels = [
            one._replace(scores=[0.0]) if one.case in self.had_none else one for one in self.labels
        ]
        self.families = [editor.join_family(label.case, self._form(label)) for label in self.labels]
        editor.load_families()
        self.newcomers = self._add_missing()
        if self.newcomers or self.had_none:
            # A new candidate's score need not be just its prior.
            self.editor = editor.continued()
            self.labels, _ = read_labels(self.editor.model, number, lines)

    def right(self, label: Label) -> list[bool]:
        tags = [self.editor.tag(name) for name in label.tags]
        return [candidate.tag in tags for candidate in self.editor.choices[label.case].candidates]

    def _form(self, label: Label) -> int:
        """That of the label's own candidate, or else of the word's best one."""
        ranks = list(zip(self.right(label), label.scores, strict=True))
        return self.editor.choices[label.case].candidates[ranks.index(max(ranks))].form

    def _add_missing(self) -> dict[Family, set[int]]:
        editor, rivals = self.editor, dict[tuple[Family, int], list[float]]()
        for label, family in zip(self.labels, self.families, strict=True):
            present = {candidate.tag for candidate in editor.choices[label.case].candidates}
            for tag in map(editor.tag, label.tags):
                if tag not in present:
                    rivals.setdefault((family, tag), []).append(max(label.scores))
        newcomers: dict[Family, set[int]] = {}
        for (family, tag), scores in rivals.items():
            newcomers.setdefault(family, set()).add(tag)
            for case, places in editor.members(family):
                candidates = editor.choices[case].candidates
                if all(candidate.tag != tag for candidate in candidates):
                    prior = round((fmean(scores) - _NEWCOMER_LAG) / editor.unit(case))
                    editor.put(case, len(candidates), Candidate(tag, prior, form=candidates[places[0]].form))
        return newcomers


def with_entries(
    model: Model, entries: Sequence[Annotation], forms: Mapping[str, int] | None = None
) -> Model:
    """A word's first entry becomes its default; the others, candidates. `forms` are for new verbs' words."""
    forms = dict(zip(spellings(model, list(forms or ())), (forms or {}).values(), strict=True))
    for number in _labelled_levels(model, entries):
        found = _Labels(model, number, entries, forms if number == 1 else {})
        editor, listed = found.editor, dict[Case, tuple[Label, Family]]()
        for label, family in zip(found.labels, found.families, strict=True):
            first, family = listed.setdefault(label.case, (label, family))
            listed[label.case] = first._replace(tags=first.tags + label.tags), family
        rises: dict[tuple[Family, int], float] = {}
        for label, family in listed.values():
            if not found.right(label)[label.scores.index(best := max(label.scores))]:
                own = label.scores[found.right(label._replace(tags=label.tags[:1])).index(True)]
                rises.setdefault((family, editor.tag(label.tags[0])), best + _ENTRY_LEAD - own)
        for (family, tag), rise in rises.items():
            for case, places in editor.members(family):
                for place in places:
                    if (one := editor.choices[case].candidates[place]).tag == tag:
                        editor.put(
                            case, place, one._replace(prior=one.prior + round(rise / editor.unit(case)))
                        )
        model = editor.finished()
    return model


def with_labels(model: Model, lines: Sequence[Annotation]) -> Model:
    for number in _labelled_levels(model, lines):
        found = _Labels(model, number, lines, {})
        editor, lessons = found.editor, []
        for label, family in zip(found.labels, found.families, strict=True):
            newcomers = () if label.case in found.had_none else found.newcomers.get(family, ())
            is_new = [candidate.tag in newcomers for candidate in editor.choices[label.case].candidates]
            lessons.append(Lesson(label.case, family, label.scores, found.right(label), is_new))
        doubted = {lesson.family for lesson in lessons if _probability(lesson) < _SURE}
        kept = [n for n, lesson in enumerate(lessons) if lesson.family in doubted and not all(lesson.right)]
        lessons = [lessons[n] for n in kept]
        model = (
            learn_tags(editor, lessons, found.keys[kept], _give_cells(editor, lessons))
            if kept
            else editor.finished()
        )
    return model


def _labelled_levels(model: Model, lines: Sequence[Annotation]) -> list[int]:
    return [n for n in range(len(model.levels)) if any(w.tags_at(n) for line in lines for w in line.words)]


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
