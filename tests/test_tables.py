"""Files as people write them give what the clean file does, or a message that names the cause."""

import pytest

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import read_corpus
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.glosses import read_glosses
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


@pytest.mark.parametrize(("read", "name", "text"), TABLES)
def test_a_code_fence_changes_nothing(save, read, name, text):
    clean = read(save(text, name))
    assert clean and read(save(f"```csv\n{text}```\n", name)) == clean


@pytest.mark.parametrize(
    ("read", "name", "text"),
    [
        *TABLES,
        (keyed, "a.key", "声 1 a\n声 2 b\n"),
        (lambda path: list(read_corpus(path, "jsonl")), "a", '{"text": "声を", "gap": 1}\n' * 2),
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


def test_stray_spaces_are_no_part_of_a_dictionarys_word(save):
    text = "\u3000窓\u3000/名詞\u3000\n扉\u3000\n山田\u3000太郎/やまだ\u3000たろう/名詞\n\u3000/空白"
    assert entries(save(text, "a")) == [
        ("窓", (("名詞",),)),
        ("扉", ()),
        ("山田\u3000太郎", (("やまだ\u3000たろう",), ("名詞",))),
        ("\u3000", (("空白",),)),
    ]


def test_a_sheet_with_semicolons_is_told_so(save):
    with pytest.raises(kywsd.InputError, match="semicolons"):
        list(read_sheet(save("answer;text;candidates\na;【声】;a: x, y\nb;【声】;a: x, y")))


def test_the_command_warns_in_one_line_and_goes_on(save, capfd):
    assert main(["-userdict", str(save("word,pos,sense,gloss\n窓,甲,a,b")), str(save("窓", "text"))]) == 0
    out, err = capfd.readouterr()
    assert out == "窓/甲/a\n" and err.startswith("kywsd: warning: ") and err.count("\n") == 1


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
