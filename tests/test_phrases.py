import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from benchmarks import phrases as benchmark
from corpora.recipe.bunsetsu import words_of
from corpora.recipe.sources import DataFolder
from kywsd.cli.main import main
from kywsd.formats.thesaurus import read_thesaurus
from kywsd.storage.model_file import bundled_model_path, read_phraser

PHRASER = read_phraser()
WORDS = [
    "太郎",
    "は",
    "赤い",
    "花",
    "を",
    "、",
    "駅",
    "の",
    "前",
    "で",
    "買っ",
    "た",
    "。",
    " ",
    "「",
    "」",
    "12",
]


def parse(*sentences):
    return benchmark.parse(PHRASER, sentences)


@pytest.mark.parametrize("verb", [["買っ"], ["買", "っ"]])
def test_bunsetsu_and_heads_whether_or_not_verbs_are_split(verb):
    (found,) = parse([*WORDS[:10], *verb, "た", "。"])
    text = "".join(found.words)
    assert [text[a:b] for a, b in found.spans()] == ["太郎は", "赤い", "花を、", "駅の", "前で", "買った。"]
    assert found.heads == [5, 2, 5, 4, 5, -1]


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30), min_size=1, max_size=4))
def test_a_line_parses_alike_in_any_batch_and_heads_come_later(sentences):
    together = parse(*sentences)
    assert together == [parse(sentence)[0] for sentence in sentences]
    for found in together:
        assert all(head == -1 or n < head < len(found.heads) for n, head in enumerate(found.heads))


def test_places_name_the_words_of_related_bunsetsu():
    sentence = WORDS[:13]
    phrases = PHRASER.parse(words_of([sentence]))

    def at(chain, offset, target):
        (word,) = phrases.along(chain, np.array([[offset]]), np.array([sentence.index(target)]))[0]
        return sentence[word] if word >= 0 else None

    assert [at(f"{place}_content", 1, "買っ") for place in ("near", "second", "third")] == [
        "前",
        "花",
        "太郎",
    ]
    assert [at("head_content", -1, "花"), at("head_function", 1, "花")] == ["買っ", "た"]
    assert [at("own_symbol", -1, "花"), at("own_content", 2, "花"), at("head_content", 1, "た")] == [
        "、",
        None,
        None,
    ]
    assert [at("sentence_noun", offset, "花") for offset in (-2, -1, 1, 2)] == [None, "太郎", "駅", "前"]


def test_accuracy_on_gold_bunsetsu(shared):
    scores = benchmark.measure(PHRASER, DataFolder(shared), "dev")
    assert min(scores["derived from the treebank"]) > 98
    assert scores["gold words"][0] > 94 and scores["raw text, whole words"][0] > 94
    assert scores["gold chunks"][1] > 83


DRINKS, CLOTHES = ["水", "酒", "醤油", "牛乳"], ["眼鏡", "毛布", "布団", "襷"]
ASIDES = ["彼 が 昨日 の 朝 に ゆっくり", "母 が 庭 の 隅 で そっと", "私 が 駅 の 前 で すぐ"]


def sentence(thing, aside):
    return f"{thing} を {aside} かけ た 。"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The sense of かけ depends on its object, which is far from it."""
    pytest.importorskip("liblinear")
    folder = tmp_path_factory.mktemp("phrases")
    lines = [
        sentence(thing, aside).replace("かけ", f"かけ/{sense}")
        for things, sense in ((DRINKS, "pour"), (CLOTHES, "wear"))
        for thing in things[:3]
        for aside in ASIDES
    ]
    random.Random(0).shuffle(lines)
    (folder / "corpus").write_text("\n".join(lines), "utf-8")
    rows = [f"{word}\t1.4350" for word in DRINKS] + [f"{word}\t1.4270" for word in CLOTHES]
    (folder / "classes.tsv").write_text("\n".join(rows), "utf-8")
    return folder


def senses(tagger, things):
    from kywsd.formats.corpus import parse_lines

    lines = parse_lines((("", sentence(thing, ASIDES[0])) for thing in things), "full")
    return [tagged[-3].tags[0] for tagged in tagger.tag_many(lines)]


def test_phrase_features_see_a_distant_object(files):
    things = ["水", "酒", "眼鏡", "毛布"]
    assert len(set(senses(kywsd.train(full=files / "corpus", noguess=True), things))) == 1
    tagger = kywsd.train(full=files / "corpus", phrase=True, noguess=True)
    assert senses(tagger, things) == ["pour", "pour", "wear", "wear"]


def test_a_thesaurus_reaches_unseen_words_and_travels_in_the_model(files, capsys):
    model, flags = files / "model", ["-full", str(files / "corpus"), "-thesaurus", str(files / "classes.tsv")]
    assert main(["train", *flags, "-model", str(model)]) == 1
    assert "add -phrase" in capsys.readouterr().err
    assert main(["train", *flags, "-phrase", "-noguess", "-model", str(model)]) == 0
    tagger = pickle.loads(pickle.dumps(kywsd.load(model)))
    assert senses(tagger, ["牛乳", "襷"]) == ["pour", "wear"]
    assert [len(tagger.tag(text).text) for text in ("", "\n", "。")] == [0, 1, 1]
    lines = [sentence(thing, ASIDES[0]).replace(" ", "") for thing in ("水", "眼鏡")]
    clues = kywsd.strongest_features(tagger, "かけ", lines, top=0)
    assert any(clue.sense == "pour" and "=1435(水)" in clue.feature for clue in clues)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "水\t1.5130\n水\t1.4350\n走る\t2.1522\n"),
        ("a.tsv", "\ufeff水\t水\tミズ\t名詞\t1.513\r\n\r\n走る\t走る\tハシル\t動詞\t２．１５２２"),
        ("a.csv", "My classes\nClass,Word,note\n1.513,水,x\n2.1522,走る\n"),
    ],
)
def test_thesaurus_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_thesaurus(tmp_path / name) == {"水": "15130", "走る": "21522"}


@pytest.mark.parametrize("row", ["水", "水\tliquid", "\t1.5130", "水;1.5130"])
def test_a_bad_thesaurus_row_is_named(tmp_path, row):
    (tmp_path / "a.tsv").write_text(f"花\t1.5410\n{row}\n", "utf-8")
    with pytest.raises(kywsd.InputError, match=r"a\.tsv:2"):
        read_thesaurus(tmp_path / "a.tsv")


def test_one_kind_of_model_is_not_taken_for_another():
    with pytest.raises(kywsd.ModelError, match="finding bunsetsu, not for tagging"):
        kywsd.load(bundled_model_path("phrases.mod"))


@pytest.mark.filterwarnings("error")
def test_a_model_with_phrase_features_can_be_adapted(files):
    tagger = kywsd.train(full=files / "corpus", phrase=True, noguess=True)
    taught = {"襷": "かけ/sash", "酒": "かけ/pour"}
    lessons = [
        sentence(thing, aside).replace("かけ", word) for thing, word in taught.items() for aside in ASIDES
    ]
    (files / "lessons").write_text("\n".join(lessons), "utf-8")
    assert senses(kywsd.adapt(tagger, full=files / "lessons"), ["襷", "酒"]) == ["sash", "pour"]
