import pytest

from kywsd.errors import InputError
from kywsd.formats.conllu import read_conllu, read_trees


def row(number, form, lemma="_", upos="X", xpos="_", head="0", misc="SpaceAfter=No"):
    return "\t".join([str(number), form, lemma, upos, xpos, "_", head, "dep", "_", misc])


def write(tmp_path, *lines):
    path = tmp_path / "a.conllu"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def words(sentence):
    return [(sentence.text[start:end], *sum(tags, ())) for start, end, tags in sentence.words]


SENTENCE = (
    "# text = 本 書いた",
    row(1, "本", "本", "NOUN", "名詞-普通名詞-一般", "2", "Sense=1522150-1"),
    row(2, "書い", "書く", "VERB", "動詞-一般-五段-カ行", "0", "SpaceAfter=No|Sense=1343950-1"),
    row(3, "た", "た", "AUX", "助動詞-助動詞-タ", "2"),
)


def test_stems_take_the_sense_and_spaces_are_words(tmp_path):
    [sentence] = read_conllu(write(tmp_path, *SENTENCE))
    assert words(sentence) == [
        ("本", "名詞-普通名詞", "1522150-1"),
        (" ", "空白"),
        ("書", "動詞-一般-語幹", "1343950-1"),
        ("い", "動詞-一般-語尾", "0"),
        ("た", "助動詞"),
    ]
    [whole] = read_conllu(write(tmp_path, *SENTENCE), split_stems=False)
    assert words(whole)[2] == ("書い", "動詞-一般", "1343950-1")


def test_rows_have_lemmas_and_heads(tmp_path):
    [tree] = read_trees(write(tmp_path, *SENTENCE))
    assert [(r.lemma, r.head, r.relation) for r in tree.rows[:2]] == [("本", 2, "dep"), ("書く", 0, "dep")]


def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path):
    [clean] = read_conllu(write(tmp_path, *SENTENCE))
    saved = tmp_path / "saved.conllu"
    saved.write_bytes("\r\n".join(["\ufeff", *SENTENCE[1:], " ", "", *SENTENCE]).encode())
    assert [sentence[:3] for sentence in read_conllu(saved)] == [clean[:3]] * 2


def test_multiword_tokens_and_empty_nodes(tmp_path):
    rows = [row("1-2", "del", head="_", misc="_"), row(1, "de", upos="ADP"), row(2, "el", upos="DET")]
    rows += [row("2.1", "gone", head="_"), row("3-4", "it's", head="_"), row(3, "it"), row(4, "'s")]
    [sentence] = read_conllu(write(tmp_path, *rows))
    assert words(sentence) == [("del", "ADP"), (" ", "空白"), ("it", "X"), ("'s", "X")]


@pytest.mark.parametrize(
    "bad", ["1 本 本", row("x", "本"), row(1, "本", head="x"), row(1, "犬"), row("1-2", "本", head="_")]
)
def test_a_bad_row_is_named(tmp_path, bad):
    with pytest.raises(InputError, match=r"a\.conllu:2: "):
        list(read_conllu(write(tmp_path, "# text = 本", bad)))


def test_old_and_current_releases_of_gsd_agree(shared):
    paths = (
        shared / f"data/ud_japanese_gsd/{release}/ja_gsd-ud-dev.conllu.xz" for release in ("r2.9", "r2.18")
    )
    old, new = ([words(sentence) for sentence in read_conllu(path)] for path in paths)
    assert len(old) == 507
    assert old == new
    assert all(word[0] for sentence in old for word in sentence)
