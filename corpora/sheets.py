"""One round of labelling: sheets of the questions that `kywsd active` picks, and their answers as labels.

python -m corpora.sheets make DATA MODEL ROUND COUNT FOLDER
python -m corpora.sheets collect FOLDER corpora/labels/NAME.tsv

A sheet lists a word's senses once, then its contexts. An answer file, `N.answers` beside `N.txt`, holds
`item:sense` pairs; `item:2,5` if two are equally right; `item:0` if none fits; `item:x` if it is no word.
"""

from __future__ import annotations

import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from corpora.recipe.labels import LABEL_FOLDER, Label, read_labels, write_labels
from corpora.recipe.sources import DataFolder
from kywsd.formats.jmdict import Entry, read_jmdict, split_sense_id
from kywsd.tagger.tagger import load
from kywsd.text.tagged import NO_SENSE
from kywsd.workflows.active import Question, select_questions

POOL_CHARACTERS = {
    "aozora": 1_800_000,
    "realpersonachat": 1_600_000,
    "wikinews": 1_400_000,
    "ict_whitepaper": 1_200_000,
    "wikipedia_jaquad": 1_500_000,
    "wikipedia_kyoto": 400_000,
    "ud_japanese_gsd": 400_000,
}
SHEET_ITEMS = 2700
_BEFORE, _AFTER, _MOST_SENSES, _LONGEST_SENTENCE = 26, 18, 30, 150
_SHARES = {
    "名詞-固有名詞": 0.005,
    "接尾辞": 0.05,
    "接頭辞": 0.015,
    "感動詞": 0.005,
    "接続詞": 0.005,
    "連体詞": 0.005,
}
"""The most of a round that these may take. Left alone, fragments of names would crowd out content words."""


def make(data: str, model: str, round_number: str, count: str, folder: str) -> None:
    sources, shuffler = DataFolder(data), random.Random(int(round_number))
    source_of: dict[str, str] = {}
    for source, limit in POOL_CHARACTERS.items():
        lines = [line for line in sources.sentences(source) if len(line) <= _LONGEST_SENTENCE]
        shuffler.shuffle(lines)
        totals = accumulate(map(len, lines))
        source_of |= {line: source for line, total in zip(lines, totals, strict=True) if total <= limit}
    pool = list(source_of)
    shuffler.shuffle(pool)
    done = {(label.text, label.start) for label in read_labels(sources, sorted(LABEL_FOLDER.glob("*.tsv")))}
    questions = select_questions(load(model), pool, 2 * int(count), "senses")
    by_word = defaultdict(list)
    for question in list(_balanced([q for q in questions if (q.text, q.start) not in done], int(count)))[
        : int(count)
    ]:
        by_word[question.lemma].append(question)
    entries = {entry.id: entry for entry in read_jmdict(sources.jmdict)}
    words = list(by_word.values())
    shuffler.shuffle(words)
    Path(folder).mkdir(parents=True, exist_ok=True)
    sheets = defaultdict(list)
    size = int(count) / round(int(count) / SHEET_ITEMS)
    for word, total in zip(words, accumulate(map(len, words)), strict=True):
        sheets[int((total - len(word)) / size)].append(word)
    for number, sheet in sheets.items():
        _write_sheet(Path(folder, f"{number}.txt"), sheet, entries, source_of)


def _balanced(questions: list[Question], count: int) -> Iterator[Question]:
    room = {pos: share * count for pos, share in _SHARES.items()}
    for question in questions:
        limited = next((pos for pos in room if (question.pos or "").startswith(pos)), None)
        if limited:
            room[limited] -= 1
        if not limited or room[limited] >= 0:
            yield question


def _write_sheet(
    path: Path, words: list[list[Question]], entries: dict[str, Entry], source_of: dict[str, str]
) -> None:
    lines: list[str] = []
    key: list[Any] = []
    for questions in words:
        likelihood: defaultdict[str, float] = defaultdict(float)
        for question in questions:
            for candidate in question.candidates:
                likelihood[candidate.tag] += candidate.confidence
        likely = sorted(likelihood.keys() - {NO_SENSE}, key=lambda tag: (-likelihood[tag], tag))[
            :_MOST_SENSES
        ]
        # In the dictionary's order, so that the sheet does not give the model's guess away.
        senses = sorted(likely, key=split_sense_id)
        lines += ["", f"## {questions[0].lemma}", *_describe(senses, entries)]
        for text, start, end, *_ in questions:
            key.append([source_of[text], text, start, end, senses])
            before, after = text[:start][-_BEFORE:], text[end:][:_AFTER]
            lines.append(f"{len(key)} {before}【{text[start:end]}】{after}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    path.with_suffix(".key").write_text(json.dumps(key), encoding="utf-8")


def _describe(senses: list[str], entries: dict[str, Entry]) -> Iterator[str]:
    by_entry = defaultdict(list)
    for number, sense_id in enumerate(senses, 1):
        entry_id, place = split_sense_id(sense_id)
        sense = entries[entry_id].senses[place - 1]
        marks = [
            pos
            for pos in sense.pos
            if pos in ("ctr", "suf", "n-suf", "pref", "n-pref", "aux-v", "adv", "vi", "vt")
        ]
        remarks = ", ".join([*marks, *(m for m in sense.misc if m != "uk"), *sense.fields, *sense.notes])
        by_entry[entry_id].append(
            f"({number}) {'; '.join(sense.glosses[:4])[:110]}" + (f" [{remarks[:70]}]" if remarks else "")
        )
    for entry_id, described in by_entry.items():
        entry = entries[entry_id]
        yield f"{'・'.join(s.text for s in (*entry.kanji[:1], *entry.readings[:1]))}: {' '.join(described)}"


def collect(folder: str, output: str) -> None:
    labels = []
    for answers in sorted(Path(folder).glob("*.answers")):
        key = json.loads(answers.with_suffix(".key").read_text(encoding="utf-8"))
        given = dict(re.findall(r"(\d+):(x|\d+(?:,\d+)*)", answers.read_text(encoding="utf-8")))
        for item, (source, text, start, end, senses) in enumerate(key, 1):
            answer = given.get(str(item), "x")
            numbers = [] if answer == "x" else [int(number) for number in answer.split(",")]
            if numbers and max(numbers) <= len(senses):
                labels.append(Label(source, text, start, end, tuple(senses[n - 1] for n in numbers[:2] if n)))
        print(f"{answers.name}: {len(given)} answers to {len(key)} items")
    write_labels(output, labels)
    print(f"{len(labels)} labels")


if __name__ == "__main__":
    if sys.argv[1:2] == ["make"] and len(sys.argv) == 7:
        make(*sys.argv[2:])
    elif sys.argv[1:2] == ["collect"] and len(sys.argv) == 4:
        collect(*sys.argv[2:])
    else:
        sys.exit(__doc__)
