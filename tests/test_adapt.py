import json
import pickle
import shutil

import numpy as np
import pytest
from kytea_runs import read

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines
from kywsd.storage.model_file import bundled_model_path, serialise
from kywsd.text.annotation import Annotation, Word

ELSEWHERE = [
    "彼は駅まで歩いて、友達の意見を求めた。",
    "政府は来年度の予算案を国会に提出する方針だ。",
    "ヌメラギオンを12,800円で買いました",
    "高い山に登ると空気が薄くなる。",
]


@pytest.fixture(scope="module")
def base():
    return kywsd.load()


def lines(format, *texts):
    return list(parse_lines([(f"labels:{n}", text) for n, text in enumerate(texts, 1)], format))


def sense(marked, tag):
    before, word, after = marked.replace("]", "[").split("[")
    return Annotation.of_words(before + word + after, [Word(len(before), len(before + word), ((), (tag,)))])


def token(tagger, marked, whole=True):
    text, _, (word,), _ = sense(marked, "")
    return next(t for t in tagger.tag(text, whole=whole) if (t.start, t.end) == word[:2])


def surfaces(tagger, text):
    return [t.surface for t in tagger.tag(text)]


def everything(tagger):
    return [(t.surface, t.tags, t.reading, t.candidates) for s in tagger.tag_many(ELSEWHERE) for t in s]


def test_one_label_makes_any_candidate_win_its_sentence_and_changes_no_other_word(base):
    marked = "先生の話を[聞い]た。"
    for candidate in token(base, marked).candidates[1:5]:
        adapted = kywsd.adapt(base, annotations=[sense(marked, candidate.tag)])
        assert token(adapted, marked).tags[1] == candidate.tag
        assert everything(adapted) == everything(base)


def test_a_label_that_is_surely_right_changes_nothing(base):
    marked = "[鉛筆]を買う"
    adapted = kywsd.adapt(base, annotations=[sense(marked, token(base, marked).sense)])
    assert adapted.model.levels[1].weights is base.model.levels[1].weights
    assert adapted.model.segmenter is base.model.segmenter


def test_a_new_sense_is_found_in_new_sentences_and_the_old_one_survives(base):
    things, deeds = (
        ["変数", "設定", "関数", "端末"],
        ["を削除する", "をクリックした", "を最大化して", "を表示します"],
    )
    labels = [sense(f"{thing}の[窓]{deed}", "gui") for thing in things for deed in deeds]
    adapted = kywsd.adapt(base, annotations=labels, glosses={"gui": "a window\ton screen"})
    new, old = token(adapted, "新しい[窓]をクリックする"), "汽車から降りると[窓]に雪が積もっていた"
    assert (new.sense, new.gloss, new.reading) == ("gui", "a window on screen", "まど")
    assert token(adapted, old).sense == token(base, old).sense
    assert token(adapted, old).gloss == token(base, old).gloss


def test_a_verbs_new_sense_reaches_its_other_forms(base):
    adapted = kywsd.adapt(base, annotations=[sense("プログラムを[走ら]せる", "execute")])
    assert "execute" in [c.tag for c in token(adapted, "プログラムが[走っ]た").candidates]
    assert token(adapted, "プログラムを[走ら]せる").lemma == "走る"


def test_a_label_on_a_bare_stem_is_its_verbs(base):
    adapted = kywsd.adapt(base, annotations=[sense("話を[聞]いた", "heed")])
    assert token(adapted, "話を[聞い]た").sense == "heed"
    assert surfaces(adapted, "話を聞いた") == ["話", "を", "聞", "い", "た"]


@pytest.mark.parametrize(
    "format, line",
    [
        ("full", "彼 が ヌポ/動詞-一般-語幹/nupo っ/動詞-一般-語尾/0 た"),
        ("full", "彼 が ヌポる/動詞-一般/nupo"),
        ("full", "彼 が ヌポっ/動詞-一般/nupo た"),
        ("part", "彼 が|ヌ-ポ/動詞-一般-語幹/nupo|っ た"),
    ],
)
def test_a_new_verb_gets_all_its_forms(base, format, line):
    adapted = kywsd.adapt(base, annotations=lines(format, line))
    for text in "もう[ヌポ]らない", "すぐ[ヌポ]れば", "昨日[ヌポ]った":
        stem = token(adapted, text, whole=False)
        assert (stem.pos, stem.sense, stem.lemma) == ("動詞-一般-語幹", "nupo", "ヌポる")
    assert everything(adapted) == everything(base)


@pytest.mark.parametrize(
    ("lemma", "stem", "known", "endings"),
    [
        ("デプロる", "デプロ", "登", ["らない", "られた", "りたい", "った"]),
        ("ヌポむ", "ヌポ", "包", ["まない", "んで"]),
        ("ヌガめる", "ヌガめ", "集め", ["ない", "られた"]),
    ],
)
def test_what_follows_a_new_verb_is_tagged_as_after_a_known_one(base, lemma, stem, known, endings):
    adapted = kywsd.adapt(base, annotations=lines("full", f"{lemma}/動詞-一般/new"))
    for ending in endings:
        assert [t.pos for t in adapted.tag(stem + ending)] == [t.pos for t in base.tag(known + ending)]


def test_cuts_are_learnt_from_one_line_and_can_be_unlearnt(base):
    joined = kywsd.adapt(base, annotations=lines("part", "東-京-特-許-許-可-局/名詞-固有名詞|に 行 く"))
    assert surfaces(joined, "昨日は東京特許許可局が休みだ")[2] == "東京特許許可局"
    assert everything(joined) == everything(base)
    parted = kywsd.adapt(joined, annotations=lines("part", "東-京|特-許|許|可-局|に 行 く"))
    assert surfaces(parted, "東京特許許可局に行く")[:4] == ["東京", "特許", "許", "可局"]
    assert len(parted.info["adaptations"]) == 2 and "adaptations" not in base.info


def test_dictionary_entries_become_defaults(base, tmp_path):
    path = tmp_path / "words.txt"
    entries = [
        "量子もつれ/名詞-普通名詞/q",
        "モフい/形容詞-一般/fluffy",
        "走/動詞-一般-語幹/run",
        "ＸＹ型/型番/a&b",
    ]
    path.write_text("\n".join(entries), encoding="utf-8")
    adapted = kywsd.adapt(base, dictionaries=path)
    assert token(adapted, "[量子もつれ]を使う").tags == ("名詞-普通名詞", "q")
    assert token(adapted, "猫が[モフかっ]た").lemma == "モフい"
    assert token(adapted, "[走っ]た").sense == "run"
    assert token(adapted, "[XY型]を使う").tags == ("型番", "a")
    assert [c.tag for c in token(adapted, "[XY型]を使う").candidates] == ["a", "b"]


def test_the_later_of_two_answers_stands(base):
    adapted = kywsd.adapt(base, annotations=[sense("[窓]を開く", tag) for tag in ("x", "x", "y")])
    assert token(adapted, "[窓]を開く").sense == "y"


@pytest.fixture(scope="module")
def many_labels():
    subjects = ["私", "彼", "彼女", "君", "トム", "僕", "あなた", "母", "父", "兄"]
    deeds = ["を開けた", "が好きだ", "を見ている", "を持っている", "がほしい", "を閉めなさい", "を知らない"]
    return [
        sense(f"{who}は[窓]{deed}{end}", "gui" if n % 2 else "pane")
        for who in subjects
        for n, deed in enumerate(deeds)
        for end in ("。", "よ。", "のですか。")
    ]


def test_many_labels_all_hold_and_give_the_same_model_each_time(base, many_labels):
    adapted = kywsd.adapt(base, annotations=many_labels)
    assert adapted.model.levels[1].confinement is not None
    assert serialise(adapted.model) == serialise(kywsd.adapt(base, annotations=many_labels).model)
    again = kywsd.adapt(pickle.loads(pickle.dumps(adapted)), annotations=[sense("[声]を聞く", "call")])
    assert kywsd.evaluate(again, many_labels).raw.scores["senses"].recall == 1
    assert token(again, "[声]を聞く").sense == "call"


def test_explanations_agree_with_an_adapted_model_in_any_style(base, many_labels):
    adapted = kywsd.adapt(base, annotations=many_labels)
    for marked in "私は[窓]を開けた。", "総務省は平成年度の情報通信政策において[窓]を設置するものとする。":
        word = token(adapted, marked)
        explanation = kywsd.explain(adapted, sense(marked, "").text, "窓")
        sums = np.sum([feature.weights for feature in explanation.features], axis=0)
        assert np.exp(sums[0]) / np.exp(sums).sum() == pytest.approx(word.confidence)


@pytest.mark.parametrize("name", ["svm.bin", "global-lr6.txt", "subword.bin", "dict.bin"])
def test_kyteas_models_adapt(shared, tmp_path, name):
    (tmp_path / "model").write_bytes(read(shared / "kytea" / "golden" / "models" / name))
    base, line = kywsd.load(tmp_path / "model"), "これ/代名詞/それ はヌポ/名詞/ぬぽ ラ/新/ら です/名詞/です"
    kywsd.adapt(base, annotations=lines("full", line)).save(tmp_path / "model")
    adapted = kywsd.load(tmp_path / "model")
    assert str(adapted.tag("これはヌポラです")) == line
    assert adapted.tag("京都に行った。") == base.tag("京都に行った。")


def test_a_trained_model_with_one_level_adapts_from_spans(tmp_path):
    pytest.importorskip("liblinear")
    (tmp_path / "corpus").write_text("川/a の/0 橋/b です/0\n橋/b の/0 川/a です/0\n", encoding="utf-8")
    base = kywsd.train(full=[tmp_path / "corpus"])
    adapted = kywsd.adapt(base, annotations=[sense("川の[橋]", "c"), sense("[橋]の川", "b")])
    assert (adapted.tag("川の橋")[2].sense, adapted.tag("橋の川")[0].sense) == ("c", "b")


def test_the_command_can_replace_its_base_but_not_its_labels(tmp_path, capsys):
    model, labels = tmp_path / "model", tmp_path / "labels"
    shutil.copy(bundled_model_path(), model)
    row = json.dumps({"text": "窓を開く", "start": 0, "end": 1, "sense": "gui"})
    labels.write_text(row)
    command = ["adapt", "-base", str(model), "-jsonl", str(labels), "-gloss", "gui=a=b", "-model"]
    assert main([*command, str(labels)]) == 1
    assert "overwritten" in capsys.readouterr().err and labels.read_text() == row
    assert main([*command, str(model)]) == 0
    assert kywsd.load(model).tag("窓を開く")[0].gloss == "a=b"


@pytest.mark.parametrize(
    "flags, content, message",
    [
        (["-part"], "", "nothing to learn"),
        (["-part"], "窓 を 開 く", "nothing to learn"),
        (
            ["-jsonl"],
            '{"text": "窓を", "start": 0, "end": 1, "sense": null, "doubt": 0.4}',
            "nothing to learn",
        ),
        (["-full"], "窓 を\n窓/a/b/c", "labels:2: a word has 3 levels"),
        (["-dict"], "あ" * 256 + "/名詞", "labels:1: a word may have at most 255"),
        (["-gloss", "typo=x", "-full"], "窓/名詞-普通名詞/gui", "gloss for 'typo'"),
    ],
)
def test_unusable_input_is_an_error_and_writes_no_model(tmp_path, capsys, flags, content, message):
    (tmp_path / "labels").write_text(content, encoding="utf-8")
    assert main(["adapt", *flags, str(tmp_path / "labels"), "-model", str(tmp_path / "model")]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "model").exists()
