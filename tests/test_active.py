import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from kywsd.cli.main import main
from kywsd.formats.sheet import read_sheet, write_sheet
from kywsd.text.annotation import CUT, JOIN

POOL = [
    "=1+1 という式を上げると、話の筋が通る。",
    "ここではきものをぬいでください。",
    "彼は手を引いて、その場をおさめた。",
    '"口"を切ったのは【部長】の方だった。',
    "外国人参政権について意見を出す。",
    "ぬぽらぎおんがもふもふしてたんやけどな",
]


@pytest.fixture(scope="module")
def tagger():
    return kywsd.load()


def test_questions_point_at_doubtful_words_and_list_their_candidates(tagger):
    questions = kywsd.select_questions(tagger, POOL, 6, "senses")
    assert len(questions) == 6
    for question in questions:
        assert question.text in POOL and 0.02 < question.doubt < 1
        assert list(question.candidates) == tagger.rank(question.text, (question.start, question.end))
        assert len(question.candidates) > 1 and any(candidate.gloss for candidate in question.candidates)


def test_cuts_can_be_asked_about_alone(tagger):
    questions = kywsd.select_questions(tagger, POOL, 3, "cuts")
    assert questions and all(q.is_cut and 0 < q.start < len(q.text) for q in questions)


def test_a_repeated_sentence_is_asked_about_once_and_sooner(tagger):
    last = kywsd.select_questions(tagger, POOL, 6, "senses")[-1]
    questions = kywsd.select_questions(tagger, iter(POOL + [last.text] * 3000), 50, "senses")
    assert len(set(questions)) == len(questions)
    assert questions[0].text == last.text


def test_an_empty_pool_and_bad_arguments(tagger):
    assert kywsd.select_questions(tagger, []) == kywsd.select_questions(tagger, ["", " "]) == []
    with pytest.raises(kywsd.UsageError):
        kywsd.select_questions(tagger, POOL, 0)
    with pytest.raises(TypeError):
        kywsd.select_questions(tagger, POOL[0])


def ask(folder, *flags):
    (folder / "pool").write_text("\n".join(POOL), encoding="utf-8")
    (folder / "questions").unlink(missing_ok=True)
    assert main(["active", *flags, str(folder / "pool"), str(folder / "questions")]) == 0
    return (folder / "questions").read_text(encoding="utf-8-sig")


def test_answered_rows_are_learnt_and_the_rest_ignored(tagger, tmp_path):
    rows = [json.loads(line) for line in ask(tmp_path, "-n", "5", "-kind", "senses").splitlines()]
    for row, answer in zip(rows, [rows[0]["candidates"][1]["sense"], "0", "mine"], strict=False):
        row["sense"] = answer
    (tmp_path / "answers").write_text("\n".join(map(json.dumps, rows)))
    adapted = kywsd.adapt(tagger, jsonl=tmp_path / "answers")
    assert adapted.info["adaptations"][0]["lines"] == 3
    for row in rows[:3]:
        assert adapted.rank(row["text"], (row["start"], row["end"]))[0].tag == row["sense"]


def test_an_answered_gap_is_learnt(tagger, tmp_path):
    row = json.loads(ask(tmp_path, "-n", "1", "-kind", "cuts"))

    def is_cut(tagger):
        return row["gap"] in [token.start for token in tagger.tag(row["text"], whole=True)]

    (tmp_path / "answers").write_text(json.dumps({**row, "cut": not is_cut(tagger)}))
    assert is_cut(kywsd.adapt(tagger, jsonl=tmp_path / "answers")) != is_cut(tagger)


def test_a_sheet_saved_as_csv_is_learnt(tagger, tmp_path):
    header, *rows = csv.reader(io.StringIO(ask(tmp_path, "-out", "tsv", "-kind", "senses")), delimiter="\t")
    assert any("=1+1" in row[1] for row in rows)
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    rows[0][0] = " Ｂ"
    with open(tmp_path / "answers.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *rows, ["", "", ""]])
    assert main(["adapt", "-sheet", str(tmp_path / "answers.csv"), "-model", str(tmp_path / "model")]) == 0
    first = kywsd.select_questions(tagger, POOL, 100, "senses")[0]
    answer = kywsd.load(tmp_path / "model").rank(first.text, (first.start, first.end))[0]
    assert answer.tag == first.candidates[1].tag


PIECE = st.text("窓=+-@'\"\\【】|, \ta", max_size=5)


@given(PIECE, PIECE.filter(str.strip), PIECE, st.booleans())
def test_any_text_survives_the_sheet(before, word, after, is_gap):
    before, after = (before + "あ").lstrip(), ("ん" + after).rstrip()
    text, start = before + word + after, len(before)
    span = {"start": start, "end": start + len(word), "candidates": [{"sense": "s", "gloss": "x | b: y"}]}
    header, row = write_sheet([{"text": text, **({"gap": start} if is_gap else span)}]).split("\n", 1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sheet").write_text(f"{header}\na{row}", encoding="utf-8")
        (line,) = read_sheet(Path(folder, "sheet"))
    assert line.text == text and line.gaps[start - 1] == CUT
    assert [tuple(one) for one in line.words] == ([] if is_gap else [(start, span["end"], ((), ("s",)))])


def test_a_gap_can_be_joined(tmp_path):
    (tmp_path / "sheet").write_text("answer\ttext\nJoin\t外国【|】人", encoding="utf-8")
    assert next(read_sheet(tmp_path / "sheet")).gaps[1] == JOIN


@pytest.mark.parametrize(
    "content, message",
    [
        ("a\t【窓】\ta: s", "sheet:1: expected a header row"),
        ("answer\ttext\tcandidates\nc\t【窓】\ta: s | b: t", "sheet:2: the row has no candidate 'c'"),
        ("answer\ttext\n\nmaybe\t外国【|】人", "sheet:3: the answer for a gap"),
        ("answer\ttext\ns\t窓", "sheet:2: the text must have one word"),
    ],
)
def test_a_bad_answer_is_named_by_line(tmp_path, content, message):
    (tmp_path / "sheet").write_text(content, encoding="utf-8")
    with pytest.raises(kywsd.InputError, match=message):
        list(read_sheet(tmp_path / "sheet"))


def test_a_file_that_may_hold_answers_is_not_overwritten(tmp_path, capsys):
    pool, sheet = tmp_path / "pool", tmp_path / "questions.tsv"
    pool.write_text("\n".join(POOL), encoding="utf-8")
    sheet.write_text("my answers", encoding="utf-8")
    assert main(["active", "-out", "tsv", str(pool), str(sheet)]) == 1
    assert "may hold answers" in capsys.readouterr().err
    assert sheet.read_text(encoding="utf-8") == "my answers"
