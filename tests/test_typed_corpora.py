"""Corpora as people type them give what the clean file does, or a message that names the cause."""

from itertools import product

import numpy as np
import pytest

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines, read_corpus
from kywsd.formats.lines import read_lines

pytestmark = pytest.mark.filterwarnings("error::kywsd.InputWarning")

TREE = "# text = 本\n1\t本\t本\tNOUN\t名詞\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize(
    ("form", "clean", "saved"),
    [
        ("full", "声/名詞/a を/助詞", "声/名詞\u3000/a\t を/助詞\xa0"),
        ("full", '"/記号 を/助詞/a,b', '"""/記号 を/助詞/a,b",,'),
        ("full", "声/名詞", "声/名詞,,"),
        ("conf", "声/a を/b\n1\n1 1\n", "声/a を/b\t\n1\n1 1\n"),
        ("part", "国-民|の/助詞", '"国-民|の/助詞\u3000"'),
    ],
)
def test_stray_spaces_and_a_spreadsheets_marks_change_nothing(save, form, clean, saved):
    first, second = read_corpus(save(f"{clean}\n{saved}", "a"), form)
    assert first[:3] == second[:3]


@pytest.mark.parametrize(
    ("form", "flags"), [("full", ["-whole"]), *((f, []) for f in ("tok", "part", "conf"))]
)
def test_our_own_output_is_not_tidied(save, form, flags):
    """A small model cuts words that hold spaces, quotes and commas."""
    model, output = save("", "model"), save("", "output")
    kywsd.train(full=save("国民/a の/b 雨/c\n雨/c が/b 降る/d", "corpus")).save(model)
    lines = list(map("".join, product('\u3000",', ["", "雨", '"'], '\u3000",')))
    text = save("\n".join(lines), "text")
    assert main(["-model", str(model), "-out", form, *flags, str(text), str(output)]) == 0
    with pytest.warns(kywsd.InputWarning, match="white space and all"):
        read = [line[:3] for line in read_corpus(output, form)]
    assert [text for text, _, _ in read] == lines
    assert read == [line[:3] for line in parse_lines(read_lines(output), form)]


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        ("part", "窓/名詞/gui を 開 け る", ":1: the text seems to run on in the tag"),
        ("part", "窓/名詞\u3000を/助詞|開-く", ":1: two words seem to have"),
        ("jsonl", '{"text": "声", "start": 0, "end": 1, "sences": ["a"]}', ':1: "sences" would not be read'),
        ("jsonl", '{"text": "声", "start": 0, "end": 1, "Sense": "a"}', ':1: "Sense" would not be read'),
        ("conllu", TREE * 2, ":4: a sentence starts here"),
    ],
)
def test_a_slip_in_a_corpus_is_refused(save, form, text, message):
    with pytest.raises(kywsd.InputError, match=message):
        list(read_corpus(save(text, "a"), form))


def test_spaces_in_conllu_cells_are_no_part_of_a_tag(save):
    (line,) = read_corpus(save(TREE.replace("名詞", "名詞 ").replace("_\n", "sense=a |X=b\n")), "conllu")
    assert line.words[0].tags == (("名詞",), ("a",))


def test_python_takes_several_paths_and_numpy_offsets_but_no_open_file(save):
    tagger = kywsd.load(userdict=(save(f"{word}/名詞/own", word) for word in "窓扉"))
    rows = [
        {"text": "窓と扉", "start": start, "end": start + 1, "sense": "own"} for start in np.array([0, 2])
    ]
    assert kywsd.evaluate(tagger, rows).raw.scores["senses"].right == 2
    with open(save("窓/名詞"), encoding="utf-8") as file, pytest.raises(TypeError, match="not an open file"):
        kywsd.train(full=file)


@pytest.mark.parametrize("space", "\u3000\t\xa0")
def test_words_with_another_space_between_them_are_refused(save, capfd, space):
    assert main(["-in", "full", str(save(f"声/名詞/a{space}を/助詞/0", "text"))]) == 1
    assert "text:1: two words seem to have" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("form", "flag"), [("tok", "-wordbound"), ("full", "-tagbound"), ("conf", "-wordbound")]
)
def test_a_long_delimiter_is_refused_where_it_would_be_misread(save, capfd, form, flag):
    assert main(["-out", form, flag, "::", str(save("声を聞く", "text"))]) == 0
    assert main(["-in", form, flag, "::", str(save(capfd.readouterr().out, "text"))]) == 1
    assert "text:1: a delimiter of several characters" in capfd.readouterr().err


def test_spaces_after_a_conllu_text_are_no_word(save):
    (line,) = read_corpus(save(TREE.replace("\n", " \n")), "conllu")
    assert (line.text, len(line.words)) == ("本", 1)
