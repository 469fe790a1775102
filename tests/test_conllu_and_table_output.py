"""-out conllu and -out table."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kytea_runs import run_kywsd

import kywsd
from kywsd.formats.conllu import read_conllu, read_trees
from kywsd.text.width import width

PIECES = [*"声を聞くAｱ1#_|= \t\u3000\x1b\x85\u2028\u202e\n", "書いた", "か\u3099", "𠮷", " \u3099", "a\rb"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("output")


def output(folder, text, *flags):
    return run_kywsd(folder, flags, text.encode()).decode()


def test_conllu_reads_back_to_the_tokens_of_the_default_output(folder):
    lines = ["国民の声を聞いた。", "AI が高かった", "図書館へ行こう"]
    output(folder, "\n".join(lines), "-out", "conllu")
    for line, annotation in zip(lines, read_conllu(folder / "output"), strict=True):
        expected = [(t.start, t.end, t.tags) for t in kywsd.tag(line) if t.surface != " "]
        words = [word for word in annotation.words if line[word.start] != " "]
        assert [(w.start, w.end, tuple(tags[0] for tags in w.tags)) for w in words] == expected


def test_untagged_conllu_reads_back_without_tags(folder):
    output(folder, "声を聞いた", "-out", "conllu", "-notags")
    (annotation,) = read_conllu(folder / "output")
    assert len(annotation.words) == 4 and not any(any(word.tags) for word in annotation.words)


def test_conllu_numbers_sentences_by_input_line_and_leaves_out_blank_ones(folder):
    text = output(folder, "書いた 本\n\n \n雨\n", "-out", "conllu")
    assert re.findall("# sent_id = (.*)", text) == ["1", "4"]
    rows = [line.split("\t") for line in text.split("\n")[2:5]]
    assert rows[0][:5] == ["1", "書い", "書く", "VERB", "動詞-一般"]
    assert ["SpaceAfter=No" in row[9] for row in rows] == [True, False, True]


@given(TEXTS)
def test_conllu_is_well_formed_whatever_the_text(folder, text):
    *blocks, rest = output(folder, text, "-out", "conllu").split("\n\n")
    assert rest == ""
    for block in blocks:
        _, comment, *rows = block.splitlines()
        cells = [row.split("\t") for row in rows]
        assert [row[0] for row in cells] == [str(number + 1) for number in range(len(rows))]
        assert all(len(row) == 10 and all(cell and cell == cell.strip() for cell in row) for row in cells)
        assert comment == comment.strip()
    read = "".join(
        tree.text[row.start : row.end] for tree in read_trees(folder / "output") for row in tree.rows
    )
    assert "".join(read.split()) == "".join(text.replace("\x1b", "").split())


def test_a_line_longer_than_a_batch_is_one_conllu_sentence(folder):
    text = "雨が 降った。" * 12_000
    output(folder, text + "\n晴れ", "-out", "conllu")
    first, second = read_trees(folder / "output")
    assert (first.text, second.text, len(first.rows)) == (text, "晴れ", 60_000)
    assert "\n60000\t。" in (folder / "output").read_text("utf-8")


def test_the_table_lines_up_and_has_glosses(folder):
    header, *rows = output(folder, "小鳥がｶﾞﾗｽとAIと𠮷を見た\tか\u3099", "-out", "table").splitlines()[:-1]
    assert rows[0].split()[:4] == ["小鳥", "小鳥", "ことり", "名詞-普通名詞"] and "bird" in rows[0]
    starts = {
        width(row[: re.search("名詞|助詞|助動詞|動詞|空白|記号|補助記号|接|感動詞", row).start()])
        for row in rows
    }
    assert starts == {header.index("pos")}


@given(TEXTS)
def test_the_table_shows_every_word_and_nothing_that_steers_a_terminal(folder, text):
    rows = output(folder, text + "\n", "-out", "table").split("\n")[1:-1]
    assert all(row.isprintable() for row in rows)
    assert len(rows) == len(kywsd.tag(text + "\n", whole=True))


@pytest.mark.parametrize("form", ["conllu", "table"])
@pytest.mark.parametrize("flags", [["-notags"], ["-notag", "1"], ["-in", "full"]])
def test_both_formats_work_with_tags_that_are_skipped_or_given(folder, form, flags):
    text = output(folder, "声/mine/s-1 を\n" if "full" in flags else "声を\n", "-out", form, *flags)
    assert "声" in text and "を" in text and ("s-1" in text) == ("full" in flags)
