import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines, read_corpus
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.dictionary import read_dictionary
from kywsd.text.annotation import CUT, JOIN, UNKNOWN


def parse(text, form, **delimiters):
    lines = [(f"in:{number}", line) for number, line in enumerate(text.split("\n"), 1)]
    return list(parse_lines(lines, form, Delimiters(**delimiters)))


def words(sentence):
    return [(sentence.text[start:end], tags) for start, end, tags in sentence.words]


def saved(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    return tmp_path / "file"


def escaped(text):
    return "".join("\\" + c if c in "\\/& |-?" else c for c in text)


def test_full_has_levels_candidates_and_gaps():
    (sentence,) = parse("  本日/名詞/a&b は//x  だ ", "full")
    assert words(sentence) == [("本日", (("名詞",), ("a", "b"))), ("は", ((), ("x",))), ("だ", ())]
    assert list(sentence.gaps) == [JOIN, CUT, CUT]


def test_tok_knows_one_escape():
    (sentence,) = parse("a\\  b C:\\dir \\ 100 \\   1/2& \\ ", "tok")
    assert [word for word, _ in words(sentence)] == ["a b", "C:\\dir", "\\", "100", " ", "1/2&", "\\"]


def test_part_leaves_gaps_open_and_reads_marks_in_tags_as_plain():
    (sentence,) = parse("こ-れ/代-名 詞|は|本 で?す", "part")
    assert list(sentence.gaps) == [JOIN, CUT, CUT, UNKNOWN, UNKNOWN]
    assert words(sentence) == [("これ", (("代-名 詞",),)), ("は", ())]


def test_other_delimiters_free_the_usual_ones():
    (sentence,) = parse("1/2_a b;c&d", "full", wordbound=";", tagbound="_", elembound="long")
    assert words(sentence) == [("1/2", (("a b",),)), ("c&d", ())]


AWKWARD = st.text("a本\\/& |-?\t", min_size=1, max_size=4)


@given(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=5))
def test_escapes_round_trip(pairs):
    expected = [(word, ((tag,),)) for word, tag in pairs]
    full = " ".join(f"{escaped(word)}/{escaped(tag)}" for word, tag in pairs)
    part = "|".join("-".join(map(escaped, word)) + "/" + escaped(tag) for word, tag in pairs)
    assert words(parse(full, "full")[0]) == words(parse(part, "part")[0]) == expected


@pytest.mark.parametrize(
    ("form", "text", "line"),
    [
        ("full", "a\n/tag", 2),
        ("full", "a&b/tag", 1),
        ("full", "a/b\\", 1),
        ("part", "これは", 1),
        ("part", "a||b", 1),
        ("conf", "ab c\n1\n", 2),
        ("conf", "ab c\n1 1\n1 x\n", 3),
    ],
)
def test_faults_name_their_line(form, text, line):
    with pytest.raises(kywsd.InputError, match=f"^in:{line}: "):
        parse(text, form)


def test_conf_may_have_kyteas_signs_and_open_gaps():
    (sentence,) = parse("ab/x c/y d/z\n-100 100 0\n100 0 100\n", "conf")
    assert list(sentence.gaps) == [JOIN, CUT, UNKNOWN]
    assert words(sentence)[:2] == [("ab", (("x",),)), ("c", ((),))]


@pytest.mark.parametrize(("form", "lines"), [("full", ["a/b"]), ("conf", ["a b", "1", "1 1", ""])])
def test_a_sentence_is_yielded_before_the_next_line_is_read(form, lines):
    source = iter([("in", line) for line in [*lines, "next"]])
    assert next(parse_lines(source, form)).words
    assert next(source) == ("in", "next")


@pytest.mark.parametrize("solver", [0, 1])
@pytest.mark.parametrize("form", ["full", "part", "conf", "tok", "jsonl"])
def test_our_output_reads_back(tmp_path, form, solver):
    corpus = "1\\/2/数\\/量/0 \\ /空白/0 カップ/名詞/c\\&1 を/助詞/0\n本/名詞/b を/助詞/0 A\\&B/名-詞/x\n"
    tagger = kywsd.train(full=saved(tmp_path, corpus * 3), solver=solver)
    tagger.save(tmp_path / "model")
    texts = ["1/2 カップを", "本をA&B", "本"]
    raw = saved(tmp_path, "\n" + "\n\n".join(texts))
    assert main(["-model", str(tmp_path / "model"), "-out", form, str(raw), str(tmp_path / "out")]) == 0
    read = list(read_corpus(tmp_path / "out", form))
    assert [[word for word, _ in words(s)] for s in read] == [
        [t.surface for t in tagger.tag(x)] for x in texts
    ]
    if form != "tok":
        assert [tags for _, tags in words(read[0])][::2] == [(("数/量",), ("0",)), (("名詞",), ("c&1",))]
    if form == "conf":
        assert [s.text for s in parse((tmp_path / "out").read_text("utf-8")[:-1], form)] == raw.read_text(
            "utf-8"
        ).split("\n")


@pytest.mark.parametrize(
    ("form", "line"), [("full", "本/名 だ/助"), ("tok", "本 だ"), ("part", "本/名|だ な")]
)
def test_a_corpus_as_people_save_it(tmp_path, form, line):
    untidy = f"\ufeff{line} \t\r\n\r\n  \r\n {line.replace(' ', '  ')}"
    assert [s[:3] for s in read_corpus(saved(tmp_path, untidy), form)] == [parse(line, form)[0][:3]] * 2


def test_cr_alone_is_not_taken_for_text(tmp_path):
    with pytest.raises(kywsd.InputError, match="CR alone"):
        list(read_corpus(saved(tmp_path, "a/x\rb/y\rc/z\r"), "full"))


def test_dictionary(tmp_path):
    entries = read_dictionary(saved(tmp_path, " 本//b \n\nNew\\ York\n\u3000/空白"))
    assert [words(entry)[0] for entry in entries] == [
        ("本", ((), ("b",))),
        ("New York", ()),
        ("\u3000", (("空白",),)),
    ]
    with pytest.raises(kywsd.InputError, match=r"file:2: .*one word a line"):
        list(read_dictionary(saved(tmp_path, "本\nNew York")))


def test_jsonl_spans_and_gaps(tmp_path):
    span = {"text": "声を聞く", "start": 2, "end": 4.0, "genre": "ignored"}
    rows = [span | {"senses": ["a", "b"], "pos": "動詞"}, span | {"sense": "a"}, span | {"senses": []}]
    rows += [span | {"senses": None}, {"text": "声を聞く", "gap": 1, "cut": True}]
    *spans, gap = read_corpus(saved(tmp_path, "\n\n".join(map(json.dumps, rows))), "jsonl")
    assert [s.words[0].tags for s in spans] == [(("動詞",), ("a", "b")), ((), ("a",)), ((), ("0",)), ()]
    assert list(spans[0].gaps) == [UNKNOWN, CUT, JOIN]
    assert list(gap.gaps) == [CUT, UNKNOWN, UNKNOWN]


@pytest.mark.parametrize(
    "row",
    [
        "{",
        "[]",
        '{"text": "ab", "start": 1, "end": 3}',
        '{"text": "ab", "gap": 0, "cut": true}',
        '{"text": "ab", "start": 0, "end": 1, "senses": [{}]}',
        '{"text": "\\ud800", "start": 0, "end": 1}',
    ],
)
def test_bad_jsonl_names_its_line(tmp_path, row):
    with pytest.raises(kywsd.InputError, match="file:2: "):
        list(read_corpus(saved(tmp_path, f"\n{row}\n"), "jsonl"))
