import csv
import io
import json
import os
import random
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from kywsd.cli.main import main
from kywsd.formats.spelling_table import read_spelling_table
from kywsd.storage.model_file import bundled_model_path
from kywsd.workflows.variants.lexemes import VERB, Lexeme, respelt

pytest.importorskip("liblinear")

PEOPLE, THINGS = ["友達", "先生", "母", "社長", "恋人"], ["条件", "好み", "基準", "体質", "時代"]
OPENINGS = ["昨日", "今日", "たぶん", "実は", "結局", "やはり", "=1+1、", "</td><b>"]
ENDINGS = ["った。", "う。", "わない。", "います。"]


def raw_text():
    """The object decides between 会う and 合う; a coin decides between 子供 and 子ども."""
    coin, lines = random.Random(0), []
    for opening in OPENINGS:
        for ending in ENDINGS:
            lines += [f"{opening}{person}に会{ending}" for person in PEOPLE]
            lines += [f"{opening}{thing}に合{ending}" for thing in THINGS[:4]]
            lines += [f"{opening}{coin.choice(['子供', '子ども'])}が{thing}を買{ending}" for thing in THINGS]
    coin.shuffle(lines)
    return [line for n, text in enumerate(lines) for line in ([text, ""] if n % 7 == 0 else [text])]


@pytest.fixture(scope="module")
def variants():
    return kywsd.train_variants(raw_text())


@pytest.fixture(scope="module")
def model(variants, tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "variants.mod"
    variants.save(path)
    return str(path)


def test_groups_come_from_the_lexicon_and_are_graded(variants):
    meet, child = variants.report().words
    assert (meet.name, meet.grade, meet.source, meet.occurrences) == ("会う/合う", "high", "sound", 288)
    assert meet.accuracy > 0.95 and meet.baseline == pytest.approx(5 / 9)
    assert any(thing in meet.spellings[1].clues[0].feature for thing in THINGS)
    assert all(example.word.startswith("合") for example in meet.spellings[1].examples)
    # Any leak of the spelling into the features would make the coin predictable.
    assert {one.spelling for one in child.spellings} == {"子供", "子ども"}
    assert child.grade != "high" and child.accuracy < 0.62


@given(st.sampled_from(OPENINGS), st.sampled_from(PEOPLE + THINGS), st.sampled_from(ENDINGS))
def test_features_are_the_same_whichever_spelling_is_written(variants, opening, noun, ending):
    found = variants.proofreader().finder.find([f"{opening}{noun}に{stem}{ending}" for stem in "会合"])
    keys = found.keys(found.lines.argsort())
    assert found.spellings[0] != found.spellings[1] and (keys[:, 0] == keys[:, 1]).all()


def test_suggestions_are_inflected_and_placed(variants):
    text = "友達に会った。\r\n\r\nｶﾞｽ、𠮷、先生に合わない。条件に会います。\n"
    findings = variants.suggest(text)
    assert [finding[:4] for finding in findings] == [(3, 10, "合わ", "会わ"), (3, 18, "会い", "合い")]
    assert "先生" in findings[0].clue and findings[0].probability >= 0.9
    assert variants.suggest(text.splitlines(keepends=True)) == findings
    assert variants.suggest("") == variants.suggest([]) == variants.suggest(text, 1.0) == []


def test_a_long_line_is_read_in_pieces(variants):
    findings = variants.suggest("雨が降る。" * 9000 + "先生に合った。" + "あ" * 9000)
    assert [finding[:4] for finding in findings] == [(1, 45004, "合っ", "会っ")]


def test_mixed_spellings_of_one_word_but_not_of_near_synonyms(variants):
    (mixture,) = variants.mixtures("子どもが母に会う。\n条件に合う子供。\n子供だ。")
    assert mixture.uses == [("子供", 2, 2, 6), ("子ども", 1, 1, 1)]


def test_suggest_command(model, tmp_path, capsys):
    path = tmp_path / "draft.txt"
    path.write_bytes("子供と子ども\r\n先生に合った。".encode("cp932"))
    command = ["variants", "suggest", "-model", model, str(path)]
    assert main(command) == 1 and "-encode" in capsys.readouterr().err
    assert main([*command, "-encode", "sjis"]) == 0
    assert capsys.readouterr().out.startswith(f"{path}:2:4: 合っ -> 会っ (0.9")
    assert main([*command, "-encode", "sjis", "-out", "jsonl", "-mixed"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["kind"], row["line"], row["suggestion"]) for row in rows] == [
        ("context", 2, "会っ"),
        ("mixed", 1, "子供"),
    ]


def test_text_stays_text_in_reports(tmp_path):
    (tmp_path / "t.csv").write_text("子供,子ども\n", "utf-8")
    lines = [
        f"{start}{word}\t{n}" for n in range(30) for start, word in (("=A1+", "子供"), ("<b>&", "子ども"))
    ]
    report = kywsd.train_variants(lines, table=tmp_path / "t.csv", min_word=20).report()
    rows = list(csv.reader(io.StringIO(report.as_tsv()), delimiter="\t"))
    assert {len(row) for row in rows} == {10} and any(row[-1].startswith("'=A1+") for row in rows)
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    tags, texts, page = set(), [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, _: tags.add(tag), texts.append
    page.feed(report.as_html())
    assert "<b>&" in texts and not tags & {"script", "link", "img"}


def test_train_and_report_commands_with_a_table(tmp_path, capsys):
    raw, table, model = tmp_path / "raw.txt", tmp_path / "table.tsv", str(tmp_path / "out.mod")
    raw.write_text("\n".join(raw_text()), "utf-8")
    table.write_text("合う\t会う\t逢う\n", "utf-8")
    assert main(["variants", "train", "-table", str(table), "-model", model, str(raw)]) == 0
    assert "never one word: 逢う" in capsys.readouterr().err
    assert main(["variants", "report", "-model", model, "-word", "合う"]) == 0
    stored = capsys.readouterr().out
    assert main(["variants", "report", "-table", str(table), str(raw)]) == 0
    assert capsys.readouterr().out == stored and "会う/合う  high" in stored


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "suggest, train or report"),
        (["sugest"], "did you mean suggest"),
        (["train", "{text}"], "-model"),
        (["train", "-model", "{text}", "{text}"], "also an input"),
        (["train", "-model", "{text}.mod", "{text}"], "give more text"),
        (["train", "-model", "{text}.mod", "{text}", "absent"], "cannot read absent"),
        (["report", "-table", "{text}"], "needs raw text"),
        (["report", "-model", "{model}", "-word", "犬"], "no word"),
        (["suggest", "-model", "{text}", "{text}"], "not a kywsd"),
        (["suggest", "-model", "{model}", "-confidence", "90", "{text}"], "from 0.5 to 1"),
    ],
)
def test_mistakes_are_named(words, message, model, tmp_path, capsys):
    (text := tmp_path / "text").write_text("声を聞く。\n", "utf-8")
    assert main(["variants", *(word.format(text=text, model=model) for word in words)]) == 1
    assert message in capsys.readouterr().err and text.read_text("utf-8") == "声を聞く。\n"


def test_spelling_table_as_people_save_it(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(
        "\ufeffHouse style\r\nSpelling 1,Spelling 2,Notes\r\n,,\r\nﾈｺ, 猫 ,cat\r\n猫,ネコ".encode()
    )
    assert list(read_spelling_table(path)) == [("ネコ", "猫")]
    path.write_text("猫,ネコ\n是非;ぜひ\n", "utf-8")
    with pytest.raises(kywsd.InputError, match=r"t\.csv:2"):
        read_spelling_table(path)


def test_a_reading_in_brackets_is_no_spelling(variants):
    assert variants.mixtures("子供（子ども）") and not kywsd.load_variants().mixtures("子供（こども）と子供")


@pytest.mark.parametrize(
    ("surface", "lemma", "spelling", "following", "expected"),
    [
        ("引き上げ", "引き上げる", "引き揚げる", "た", "引き揚げ"),
        ("書ける", "書く", "かく", "。", "かける"),
        ("良かっ", "良い", "よい", "た", "よかっ"),
        ("来", "来る", "くる", "ない", "こ"),
        ("来", "来る", "くる", "ました", "き"),
        ("こい", "くる", "来る", "。", "来い"),
        ("会っ", "会う", "会議", "た", None),
    ],
)
def test_respelling_keeps_the_form(surface, lemma, spelling, following, expected):
    assert respelt(Lexeme(surface, lemma, VERB, "", "", ""), spelling, following) == expected


def test_the_bundled_model_mends_slips_and_leaves_sound_text():
    assert kywsd.suggest_spellings("古い友達に会った。この服は私の好みに合わない。") == []
    findings = kywsd.suggest_spellings("古い友達に合った。この服は私の好みに会わない。")
    assert [finding.suggestion for finding in findings] == ["会っ", "合わ"]
    assert os.path.getsize(bundled_model_path("variants.mod")) <= 15_000_000
