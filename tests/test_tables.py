"""Files as people write them give what the clean file does, or a message that names the cause."""

from itertools import product

import numpy as np
import pytest

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines, read_corpus
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.glosses import read_glosses
from kywsd.formats.lines import read_lines
from kywsd.formats.paraphrases import read_paraphrases
from kywsd.formats.senseval import read_senseval
from kywsd.formats.sheet import KnownTags, read_sheet
from kywsd.formats.spelling_table import read_spelling_table
from kywsd.formats.thesaurus import read_thesaurus

pytestmark = pytest.mark.filterwarnings("error::kywsd.InputWarning")

SAMPLE = '<corpus><instance id="1"><context>鳥の<head>声</head></context></instance></corpus>'
TREE = "# text = 本\n1\t本\t本\tNOUN\t名詞\t_\t0\troot\t_\t_\n"


def entries(path):
    return [(entry.text, entry.words[0].tags) for entry in read_dictionary(path)]


def keyed(path):
    path.with_name("xml").write_text(SAMPLE, encoding="utf-8")
    return list(read_senseval(path.with_name("xml"), path))


TABLES = [
    (entries, "a.txt", "窓/名詞\n扉/名詞\n"),
    (entries, "a.csv", "窓,名詞\n扉,名詞\n"),
    (entries, "a.csv", "word,pos\n窓,名詞\n"),
    (read_glosses, "a.csv", "gui,a window\ndoor,a way in\n"),
    (lambda path: [row for _, row in read_paraphrases(path)], "a.csv", "意見,声,a\n音,声,b\n"),
    (read_thesaurus, "a.csv", "水,1.5130\n花,1.5410\n"),
    (lambda path: list(read_spelling_table(path)), "a.csv", "猫,ネコ\n是非,ぜひ\n"),
    (lambda path: [line[:3] for line in read_sheet(path)], "a.csv", "answer,text\ngui,【窓】\n"),
]


@pytest.fixture
def save(tmp_path):
    def saved(text, name="a.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return saved


@pytest.mark.parametrize(("read", "name", "text"), TABLES)
def test_a_code_fence_changes_nothing(save, read, name, text):
    clean = read(save(text, name))
    assert clean and read(save(f"```csv\n{text}```\n", name)) == clean


@pytest.mark.parametrize(
    ("read", "name", "text"),
    [
        *TABLES,
        (keyed, "a.key", "声 1 a\n声 2 b\n"),
        (lambda path: list(read_corpus(path, "conllu")), "a", TREE),
    ],
)
def test_lines_that_end_in_cr_are_refused(save, read, name, text):
    with pytest.raises(kywsd.InputError, match=":1: the lines end in CR alone"):
        read(save(text.replace("\n", "\r"), name))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("単語,名詞\n扉,名詞", ["単語", "扉"]),
        ("word,pos\n窓,名詞\n単語,品詞\n扉,名詞", ["窓", "扉"]),
        ("word,メモ\n窓,a\n単語,意味\n戸,b", ["窓", "単語", "戸"]),
        ("用語\nword,pos,sense\n窓,名詞", ["窓"]),
        ("word,Notes\n単語,x\nWord,notes\n窓", ["単語", "窓"]),
        ("単語（必須）,語義,品詞 *\n窓,gui,名詞", ["窓"]),
        ("```,記号\n窓,名詞", ["```", "窓"]),
    ],
)
def test_entries_and_headers_are_told_apart(save, text, words):
    assert [word for word, _ in entries(save(text))] == words


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (entries, "word,pos,sence\n窓,名詞,gui", "'sence' would not be read; did you mean 'sense'"),
        (entries, "wrod,pos,sense\n窓,名詞,gui", "has no column 'word'"),
        (read_glosses, "sense,glos\ngui,a window", "did you mean 'gloss'"),
    ],
)
def test_a_misspelt_column_is_refused(save, read, text, message):
    with pytest.raises(kywsd.InputError, match=f"a.csv:1: .*{message}"):
        read(save(text))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (entries, "word,sense,gloss\n窓,gui,a window", ":1: ignored the column 'gloss'"),
        (entries, "Our terms,,\n窓,名詞,gui", ":1: 'Our terms' is read as a word"),
        (entries, "窓,名詞\nword,pos\n扉,名詞", ":1: ignored the rows above"),
        (entries, "窓,gui\n声,1380440-3", ":2: '1380440-3' looks like a sense, but is read as a pos"),
        (entries, "名詞-普通名詞,窓", ":1: '名詞-普通名詞' looks like a pos, but is read as a word"),
        (entries, "窓,まど,名詞", ":1: '名詞' looks like a pos, but is read as a sense"),
        (
            lambda path: list(read_corpus(path, "tok")),
            "声\u3000を 聞く",
            ":1: .* is read as one word",
        ),
        (read_glosses, "opinion,1380440-3", ":1: '1380440-3' looks like a sense"),
        (read_spelling_table, "表記1,表記2,表紀3\n猫,ネコ,ねこ", ":1: ignored the column '表紀3'"),
        (keyed, "1 声 a", "names no instance"),
    ],
)
def test_a_doubtful_reading_is_warned_of(save, read, text, message):
    with pytest.warns(kywsd.InputWarning, match=message):
        assert read(save(text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("a.txt", text) for text in ("窓,名詞,gui", "窓／名詞", "窓\u3000名詞", "窓,,,10,名詞,一般,*")),
        *(("a.csv", text) for text in ("窓，名詞，gui", "窓、名詞-普通名詞", "窓/名詞/gui")),
        ("a.tsv", "窓 名詞 gui"),
    ],
)
def test_a_dictionary_with_the_wrong_separator_is_refused(save, name, text):
    with pytest.raises(kywsd.InputError, match=r":2: .* does not part a word from its tags"):
        entries(save(f"扉\n{text}", name))


@pytest.mark.parametrize(
    ("form", "clean", "saved"),
    [
        ("full", "声/名詞/a を/助詞", "声/名詞\u3000/a\t を/助詞\xa0"),
        ("full", '"/記号 を/助詞/a,b', '"""/記号 を/助詞/a,b",,'),
        ("full", "声/名詞", "声/名詞,,"),
        ("part", "国-民|の/助詞", '"国-民|の/助詞\u3000"'),
    ],
)
def test_stray_spaces_and_a_spreadsheets_marks_change_nothing(save, form, clean, saved):
    first, second = read_corpus(save(f"{clean}\n{saved}", "a"), form)
    assert first[:3] == second[:3]


def test_stray_spaces_are_no_part_of_a_dictionarys_word(save):
    text = "\u3000窓\u3000/名詞\u3000\n扉\u3000\n山田\u3000太郎/やまだ\u3000たろう/名詞\n\u3000/空白"
    assert entries(save(text, "a")) == [
        ("窓", (("名詞",),)),
        ("扉", ()),
        ("山田\u3000太郎", (("やまだ\u3000たろう",), ("名詞",))),
        ("\u3000", (("空白",),)),
    ]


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


def test_a_sheet_with_semicolons_is_told_so(save):
    with pytest.raises(kywsd.InputError, match="semicolons"):
        list(read_sheet(save("answer;text;candidates\na;【声】;a: x, y\nb;【声】;a: x, y")))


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


def test_the_command_warns_in_one_line_and_goes_on(save, capfd):
    assert main(["-userdict", str(save("word,pos,sense,gloss\n窓,甲,a,b")), str(save("窓", "text"))]) == 0
    out, err = capfd.readouterr()
    assert out == "窓/甲/a\n" and err.startswith("kywsd: warning: ") and err.count("\n") == 1


def test_spaces_after_a_conllu_text_are_no_word(save):
    (line,) = read_corpus(save(TREE.replace("\n", " \n")), "conllu")
    assert (line.text, len(line.words)) == ("本", 1)


def answered(save, answer, pos=""):
    sheet = (
        f"answer\tpos\ttext\tcandidates\n{answer}\t{pos}\t【声】\ta: 1380440-1 voice | b: view2 | c: opinion"
    )
    (line,) = read_sheet(save(sheet, "a.tsv"), known=KnownTags(["名詞-普通名詞"], ["1380440-3", "7"]))
    return line.words[0].tags


@pytest.mark.parametrize(
    "answer",
    [
        *(
            "138044-1",
            "1380440-9",
            "1380440",
            "１３８０４４０ー１",
            "opinon",
            "opniion",
            "Opinion",
        ),
        *("aa", "a, b", "a?", "a: 1380440-1 voice", "あ", "2", "?", "cut"),
        *("(b)", "b 意見", "#N/A", "#VALUE!", "0.0", "TRUE"),
    ],
)
def test_an_answer_that_looks_like_a_slip_is_refused(save, answer):
    with pytest.raises(kywsd.InputError, match=r"a\.tsv:2: .* neither a candidate .* -gloss"):
        answered(save, answer)


@pytest.mark.parametrize(
    "answer", ["1380440-1", "1380440-3", "7", "0", "gui", "view3", "鳴き声", "101", "e-mail"]
)
def test_a_known_sense_or_a_new_name_is_taken(save, answer):
    assert answered(save, answer, "名詞-専門用語") == (("名詞-専門用語",), (answer,))


def test_a_misspelt_pos_is_refused(save):
    with pytest.raises(kywsd.InputError, match=r"a\.tsv:2: .*did you mean '名詞-普通名詞'"):
        answered(save, "a", "名詞-普通名刺")
