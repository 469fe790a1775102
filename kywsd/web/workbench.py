"""What the page can do, with no HTTP in it."""

from __future__ import annotations

import os
import threading
from typing import Any

import kywsd
from kywsd.errors import UsageError
from kywsd.formats.jsonl_reader import annotation_of
from kywsd.formats.lines import PathLike, open_bytes, read_text
from kywsd.storage.atomic import check_writable, remove_drafts
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import Annotation
from kywsd.training.adapt_labels import usable_lines
from kywsd.web.labels import LabelFile, corrected
from kywsd.web.tokens import Json, tagged_lines
from kywsd.workflows.active import Question, select_from_text
from kywsd.workflows.explanation import Explainer

QUEUE_LENGTH = 100


class Workbench:
    def __init__(
        self,
        base: Tagger,
        labels: PathLike,
        adapted: PathLike,
        pool: PathLike | None = None,
        encoding: str = "utf-8",
    ) -> None:
        """`adapted` is where to save the adapted model. `pool` is raw text in `encoding` to ask about."""
        if base.model.segmenter is None:
            raise UsageError("this model was trained without cuts (-nows), so it cannot read raw text")
        check_writable(adapted)
        remove_drafts(adapted)
        if pool is not None:
            with open_bytes(pool) as stream:
                next(read_text(stream, os.fspath(pool), encoding), None)
        self.base = self.tagger = base
        self.labels, self.adapted, self.pool, self.encoding = LabelFile(labels), adapted, pool, encoding
        self._learnt: frozenset[tuple[Any, ...]] = frozenset()
        self._adapting = threading.Lock()

    def add_label(self, row: Json) -> None:
        """Refuses one that would later stop every adaptation."""
        list(usable_lines(self.base.model, [annotation_of(row, "")]))
        self.labels.add(row)

    def status(self) -> Json:
        labels = self.labels.annotations()
        return {
            "labels": len(labels),
            "unlearnt": sum(label[:3] not in self._learnt for label in labels),
            "adapted": self.tagger is not self.base,
            "labels_file": os.fspath(self.labels.path),
            "model_file": os.fspath(self.adapted),
            "has_pool": self.pool is not None,
            "margins": self.tagger.model.margins,
            "levels": len(self.tagger.model.levels),
        }

    def tag(self, text: str, whole: bool, with_labels: bool) -> Json:
        lines = self._inputs(text.replace("\r\n", "\n").split("\n"), with_labels)
        return {"lines": tagged_lines(self.tagger.model, lines, whole)}

    def explain(self, text: str, start: int, end: int, with_labels: bool) -> Json:
        """Each level of the word at `start`, unless the span is empty; and each gap from `start` to `end`."""
        if not 0 <= start <= end <= len(text) or end - start > 256 or start == len(text):
            raise UsageError('"start" and "end" must mark a word or a gap of "text"')
        explainer = Explainer(self.tagger, self._inputs([text], with_labels)[0])
        levels = range(len(explainer.model.levels) if start < end else 0)
        return {
            "tags": [explainer.tag(start, level).as_dict() for level in levels],
            "cuts": [explainer.cut(gap).as_dict() for gap in range(max(start, 1), min(end + 1, len(text)))],
        }

    def queue(self, text: str) -> Json:
        """The best questions that have no answer yet: from the pool if there is one, else from `text`."""
        tagger, answered = self.tagger, dict[str, list[Annotation]]()
        for label in self.labels.annotations():
            answered.setdefault(label.text, []).append(label)
        count = QUEUE_LENGTH + sum(map(len, answered.values()))
        if self.pool is None:
            questions = select_from_text(tagger, [text.replace("\r\n", "\n") + "\n"], count, "both")
        else:
            with open_bytes(self.pool) as stream:
                name = os.fspath(self.pool)
                questions = select_from_text(
                    tagger, read_text(stream, name, self.encoding), count, "both", name
                )
        waiting = [q for q in questions if not _is_answered(q, answered.get(q.text, []))]
        return {"questions": [question.as_row() for question in waiting[:QUEUE_LENGTH]]}

    def adapt(self) -> None:
        """Always from the base, with every label, so that pressing twice teaches nothing twice."""
        with self._adapting:
            labels = self.labels.annotations()
            if not labels:
                raise UsageError("there are no labels to learn from yet")
            tagger = kywsd.adapt(self.base, annotations=labels)
            tagger.save(self.adapted)
            self.tagger, self._learnt = tagger, frozenset(label[:3] for label in labels)

    def _inputs(self, lines: list[str], with_labels: bool) -> list[str | Annotation]:
        labels = self.labels.annotations() if with_labels else []
        labelled = {label.text for label in labels}
        return [corrected(line, labels) if line in labelled else line for line in lines]


def _is_answered(question: Question, labels: list[Annotation]) -> bool:
    if question.is_cut:
        return any(any(label.gaps[question.start - 1 : question.start]) for label in labels)
    return any(word[:2] == (question.start, question.end) for label in labels for word in label.words)
