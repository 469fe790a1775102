import json
import lzma
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.recipe.labels import LABEL_FOLDER, Label, read_labels, write_labels
from corpora.recipe.sources import DataFolder, sentence_hash
from corpora.recipe.tatoeba import tatoeba_labels
from corpora.recipe.teacher import POS, Taught, gold, teach
from corpora.recipe.vectors import read_vectors, reduce, word_classes
from kywsd.errors import InputError
from kywsd.formats.jmdict import Entry, Sense, Spelling

KEPT = ["本を書いた。", "従業員だ。"]


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path)
    sentences = [*KEPT, "本が1冊。", "本が１冊。", "本です。", "開発", "試験", "語義"]
    index = "1\t1\t本[01] を 書く[02]{書いた}\n2\t2\t従業員[01]\n3\t3\t本[01]\n5\t3\t本[02]"
    files = {
        folder.tatoeba_sentences: "\n".join(f"{n}\tjpn\t{text}" for n, text in enumerate(sentences, 1)),
        folder.tatoeba_index: index,
        folder.gsd("dev"): "1\t開発" + "\t_" * 8,
        folder.gsd("test"): "1\t試験" + "\t_" * 8,
        tmp_path / "eval/reserved.txt": sentence_hash("本が1冊。"),
        tmp_path / "eval/senses-dev.jsonl": json.dumps({"text": "語義"}),
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lzma.compress(content.encode()) if path.suffix == ".xz" else content.encode())
    return folder


@pytest.fixture(scope="module")
def mecab():
    pytest.importorskip("fugashi")
    pytest.importorskip("unidic_lite")


def words(taught):
    text, ends = "".join(taught.lines), taught.lengths.cumsum()
    return [(end, text[end - n : end], POS[p]) for end, n, p in zip(ends, *taught[2:], strict=True)]


def test_held_out_sentences_and_their_width_variants_are_never_given(folder):
    assert folder.sentences("tatoeba") == [*KEPT, "本です。"]


def test_labels_round_trip_without_their_sentences(folder, tmp_path):
    labels = [Label("tatoeba", KEPT[0], 0, 1, ("1-1", "1-2")), Label("tatoeba", KEPT[0], 2, 4, ())]
    write_labels(tmp_path / "a.tsv", reversed(labels))
    assert (tmp_path / "a.tsv").read_bytes().isascii()
    assert read_labels(folder, [tmp_path / "a.tsv"]) == labels


@pytest.mark.parametrize(("text", "end"), [("ない文", 1), ("本が1冊。", 1), (KEPT[0], 99), (KEPT[0], -1)])
def test_a_label_without_a_usable_span_is_named(folder, tmp_path, text, end):
    write_labels(tmp_path / "a.tsv", [Label("tatoeba", text, 0, end, ())])
    with pytest.raises(InputError, match=r"a\.tsv:1: "):
        read_labels(folder, [tmp_path / "a.tsv"])


def test_no_stored_label_is_on_a_reserved_sentence(shared):
    rows = [row for path in LABEL_FOLDER.glob("*.tsv") for row in path.read_text().splitlines()]
    assert len(rows) > 50_000
    assert {row.split("\t")[1] for row in rows}.isdisjoint((shared / "eval/reserved.txt").read_text().split())


def test_tatoeba_labels_skip_long_units_and_paraphrases_of_reserved_sentences(folder, mecab):
    entries = [
        Entry(n, (Spelling(word),), (Spelling("よみ"),), tuple(Sense(f"{n}-{k}", (pos,), ()) for k in (1, 2)))
        for n, word, pos in [("1", "本", "n"), ("2", "書く", "v5k"), ("3", "従業員", "n")]
    ]
    assert [label[1:] for label in tatoeba_labels(folder, entries)] == [
        (KEPT[0], 0, 1, ("1-1",)),
        (KEPT[0], 2, 4, ("2-2",)),
    ]
    assert tatoeba_labels(folder, entries, single_sense=True) == []


def test_numbers_and_runs_of_space_are_one_word(mecab):
    assert [word[1:] for word in words(teach(["12,800円 \t書いた", "0.75"]))] == [
        ("12,800", "名詞-数詞"),
        ("円", "名詞-普通名詞"),
        (" \t", "空白"),
        ("書い", "動詞-一般"),
        ("た", "助動詞"),
        ("0.75", "名詞-数詞"),
    ]


@given(st.lists(st.text(st.sampled_from(" \t\n\0　Ð1,.aｱ本を𠮷") | st.characters(codec="utf-8"))))
def test_taught_words_cover_each_line(mecab, lines):
    taught = teach(lines)
    sizes = [part.sum() for part in np.split(taught.lengths, taught.word_counts.cumsum())]
    assert sizes == [*map(len, lines), 0]
    assert (taught.lengths > 0).all()


def test_learning_from_gold_brings_mecab_closer_to_it(shared, mecab):
    train, dev = gold(DataFolder(shared)), gold(DataFolder(shared), "dev")
    size = train.word_counts[:1500].sum()
    sample = Taught(train.lines[:1500], train.word_counts[:1500], train.lengths[:size], train.pos[:size])
    plain, mended = (len(set(words(dev)) - set(words(teach(dev.lines, t)))) for t in (None, sample))
    assert mended < 0.8 * plain


def test_vectors_are_found_by_spacys_hash(tmp_path):

    key = (3197928453018144401).to_bytes(8, "big")
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        wheel.writestr("a/vocab/strings.json", '["", "tea", "coffee"]')
        wheel.writestr("a/vocab/key2row", b"\x81\xcf" + key + b"\x01")
        with wheel.open("a/vocab/vectors", "w") as stream:
            np.save(stream, np.eye(2))
    rows, matrix = read_vectors(tmp_path / "a.whl")
    assert rows == {"coffee": 1}
    assert matrix.tolist() == [[1, 0], [0, 1]]


def test_classes_and_components_keep_two_clusters_apart():
    matrix = np.repeat(np.eye(8)[:2], 20, axis=0) + np.random.default_rng(0).normal(0, 0.05, (40, 8))
    for side in (word_classes(matrix, 2), reduce(matrix, 3)[:, 0] > 0):
        assert side.tolist() == [side[0]] * 20 + [not side[0]] * 20
