import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from kywsd.cli.main import main
from kywsd.formats.dictionary import read_dictionary
from kywsd.text.annotation import Annotation, Word

ENTRIES = "東京特許/名詞-固有名詞/short\n東京特許許可局/名詞-固有名詞/long\nｱﾌﾟﾘ内/独自/app\n声を聞\n窓//gui\n"


def write(folder, content, name="words.txt"):
    (folder / name).write_bytes(content.encode())
    return folder / name


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return kywsd.load(userdict=write(tmp_path_factory.mktemp("userdict"), ENTRIES))


def test_the_longest_word_stays_whole_and_takes_its_tags(tagger):
    first, _, second = tagger.tag("東京特許許可局と東京特許")
    assert (str(first), str(second)) == ("東京特許許可局/名詞-固有名詞/long", "東京特許/名詞-固有名詞/short")
    assert (first.source, first.confidence) == ("given", 1)


def test_width_variants_match_and_tags_may_be_new(tagger):
    assert [str(tagger.tag(text)[0]) for text in ("アプリ内で", "ｱﾌﾟﾘ内で")] == [
        "アプリ内/独自/app",
        "ｱﾌﾟﾘ内/独自/app",
    ]


def test_the_model_fills_in_the_tags_that_an_entry_leaves_out(tagger):
    assert tagger.tag("窓を開く")[0].tags == ("名詞-普通名詞", "gui")
    assert tagger.tag("声を聞く")[0].surface == "声を聞"


def test_given_cuts_come_before_the_dictionary(tagger):
    assert tagger.tag(Annotation.of_words("東京特許", [Word(0, 2)]))[0].surface == "東京"


def test_other_text_is_untouched_and_a_pickle_keeps_the_words(tagger):
    assert tagger.tag("雨が降ったので帰る。") == kywsd.tag("雨が降ったので帰る。")
    assert pickle.loads(pickle.dumps(tagger)).tag("東京特許") == tagger.tag("東京特許")


@given(
    st.lists(st.sampled_from(["東京", "特許", "許可局", "窓", "ｱﾌﾟﾘ", "内", " ", "\n", "声を", "聞く", "1"]))
)
def test_surfaces_rebuild_the_text(tagger, pieces):
    text = "".join(pieces)
    words = [token.surface for token in tagger.tag(text)]
    assert "".join(words) == text and words.count("東京特許許可局") == text.count("東京特許許可局")


def test_a_hundred_thousand_entries(tmp_path):
    path = write(tmp_path, "".join(f"型番A-{n:05}号/名詞\n" for n in range(100_000)))
    assert str(kywsd.load(userdict=path).tag("型番Ａ-99999号を買う")[0]).startswith("型番Ａ-99999号/名詞/")


def test_the_flag_repeats_and_the_first_file_wins(tmp_path, capfd):
    first, second = write(tmp_path, "窓/甲/a"), write(tmp_path, "窓,乙,b\n扉,乙,c", "more.csv")
    text = write(tmp_path, "窓扉", "text")
    assert main(["-userdict", str(first), "-userdict", str(second), str(text)]) == 0
    assert capfd.readouterr().out == "窓/甲/a 扉/乙/c\n"


@pytest.mark.parametrize("command", [[], ["explain", "-json"], ["sense", "-json"]])
def test_every_command_reads_the_dictionary_in_the_encoding_of_the_model(tmp_path, capfdbinary, command):
    tiny = kywsd.load(Path(__file__).parent / "data" / "format1.mod").model
    kywsd.Tagger(replace(tiny, encoding="cp932")).save(tmp_path / "model")
    (tmp_path / "words").write_bytes("窓/名詞/gui".encode("cp932"))
    (tmp_path / "text").write_bytes("窓".encode("cp932"))
    flags = ["-model", str(tmp_path / "model"), "-userdict", str(tmp_path / "words")]
    assert main([*command, *flags, "窓" if command else str(tmp_path / "text")]) == 0
    assert b"gui" in capfdbinary.readouterr().out


def test_an_empty_dictionary_changes_nothing(tmp_path):
    assert kywsd.load(userdict=write(tmp_path, "\n")).tag("声を聞く") == kywsd.tag("声を聞く")


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "\ufeff1,2\\/3/名詞/s \r\n\r\n窓"),
        ("a.tsv", "1,2/3\t名詞\ts\n窓\n"),
        ("a.CSV", '\ufeffWord,POS,Sense\r\n"1,2/3", 名詞 ,s\r\n,,\r\n窓,,'),
        ("a.csv", '用語集,,,\n\n備考,語義,単語,品詞\n"two\nlines",s,"1,2/3",名詞\n,,窓,\n'),
    ],
)
def test_tables_read_as_the_plain_form_does(tmp_path, name, content):
    entries = [(entry.text, entry.words[0].tags) for entry in read_dictionary(write(tmp_path, content, name))]
    assert entries == [("1,2/3", (("名詞",), ("s",))), ("窓", ())]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.txt", "窓/名詞\n赤い 花/名詞", "a.txt:2: a dictionary has one word a line"),
        ("a.txt", "窓\n" + "あ" * 256, "a.txt:2: a word may have at most"),
        ("a.txt", "窓\t名詞", "a.txt:1: a word holds a tab"),
        ("a.csv", "窓,名詞\n,名詞", "a.csv:2: each row needs a word"),
        ("a.csv", '窓,名詞\n"扉,名詞\n', "a.csv:2: cannot read the row"),
        ("a.csv", "窓,1,2,3,名詞", "a.csv:1: expected at most word, pos, sense"),
        ("a.csv", "word;pos\n窓;名詞", "a.csv:1: the table seems to have semicolons"),
        ("a.csv", "word,pos,pos\n窓,a,b", "a.csv:1: two columns"),
    ],
)
def test_a_bad_entry_is_named_by_file_and_line(tmp_path, name, content, message):
    with pytest.raises(kywsd.InputError, match=message):
        kywsd.load(userdict=write(tmp_path, content, name))
