"""The bundled model, through the Python API and the command."""

import json
import subprocess
import sys

import pytest

import kywsd

COMMAND = [sys.executable, "-m", "kywsd"]


def run(text, *flags):
    return subprocess.run(
        [*COMMAND, *flags], input=text.encode(), capture_output=True, check=True
    ).stdout.decode()


def token_of(text, surface):
    return next(token for token in kywsd.tag(text, whole=True) if token.surface == surface)


def test_the_bare_command_prints_words_pos_and_senses():
    words = [word.split("/") for word in run("国民の声を聞く\n").split()]
    assert [word[:2] for word in words] == [
        ["国民", "名詞-普通名詞"],
        ["の", "助詞-格助詞"],
        ["声", "名詞-普通名詞"],
        ["を", "助詞-格助詞"],
        ["聞", "動詞-一般-語幹"],
        ["く", "動詞-一般-語尾"],
    ]
    assert [word[2].split("-")[0] for word in words] == ["1287070", "0", "1380440", "0", "1591110", "0"]


@pytest.mark.parametrize(
    ("text", "surface", "lemma", "reading", "gloss"),
    [
        ("昨日、学校へ行った。", "行っ", "行く", "いく", "to go"),
        ("政府は調査を行った。", "行っ", "行う", "おこなう", "to perform"),
        ("毎日大学に通っている。", "通っ", "通う", "かよう", "to go to"),
        ("この道を通って帰る。", "通っ", "通る", "とおる", "to go by"),
        ("手紙を書いた。", "書い", "書く", "かく", "to write"),
        ("漢字が書ける。", "書ける", "書く", "かく", "to write"),
        ("値段が高かった。", "高かっ", "高い", "たかい", "expensive"),
        ("高い山に登る。", "高い", "高い", "たかい", "tall"),
        ("友達に電話をかける。", "かける", "かける", "かける", "call"),
        ("小鳥の声がする。", "小鳥", "小鳥", "ことり", "bird"),
    ],
)
def test_context_decides_the_word_and_its_sense(text, surface, lemma, reading, gloss):
    token = token_of(text, surface)
    assert (token.lemma, token.reading) == (lemma, reading)
    assert gloss in token.gloss


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "教えてください",
            "教え/動詞-一般-語幹 て/助詞-接続助詞 くださ/動詞-非自立可能-語幹 い/動詞-非自立可能-語尾",
        ),
        ("勉強する", "勉強/名詞-普通名詞 する/動詞-非自立可能-語幹"),
        ("春が来る", "春/名詞-普通名詞 が/助詞-格助詞 来/動詞-非自立可能-語幹 る/動詞-非自立可能-語尾"),
        ("本を読もう", "本/名詞-普通名詞 を/助詞-格助詞 読/動詞-一般-語幹 もう/動詞-一般-語尾"),
    ],
)
def test_stems_are_split_from_desinences(text, expected):
    assert " ".join(f"{token.surface}/{token.pos}" for token in kywsd.tag(text)) == expected


def test_whole_words_carry_their_dictionary_form():
    surface, pos, sense, lemma = run("本を読んだ\n", "-whole").split()[2].split("/")
    assert (surface, pos, lemma) == ("読ん", "動詞-一般", "読む")
    assert sense == kywsd.tag("本を読んだ")[2].sense


def test_a_token_says_where_its_answer_came_from():
    assert token_of("国民の声を聞く", "声").source == "classifier"
    assert token_of("酸素を吸う", "酸素").source == "only candidate"
    unknown = token_of("ヌポラギオンを買う", "ヌポラギオン")
    assert (unknown.source, unknown.sense, unknown.confidence, unknown.candidates) == ("unknown", None, 0, [])
    assert unknown.pos.startswith("名詞")
    assert run("ヌポラギオンを買う\n").split()[0].endswith("/UNK")
    given = json.loads(run("声/名詞-普通名詞/1380440-2 が する\n", "-in", "full", "-out", "jsonl"))["tokens"][
        0
    ]
    assert (given["source"], given["sense"], given["confidence"]) == ("given", "1380440-2", 1)
    assert "bird" in given["gloss"]


def test_a_word_without_examples_falls_back_on_the_dictionary():
    token = json.loads(run("汚泥 を 捨てる\n", "-in", "tok", "-out", "jsonl"))["tokens"][0]
    assert token["source"] == "dictionary"
    assert "sludge" in token["gloss"]


def test_a_verb_inside_a_compound_particle_has_no_sense():
    assert token_of("環境問題について話す。", "つい").sense is None


def test_candidates_span_homographs_and_are_probabilities():
    candidates = token_of("しばらくの間、待つ。", "間").candidates
    confidences = [candidate.confidence for candidate in candidates]
    assert len({candidate.tag.split("-")[0] for candidate in candidates}) > 2
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) == pytest.approx(1)


def test_conf_has_kyteas_layout_and_agrees_with_the_api():
    text = "国民の声を聞く"
    words, gaps, pos, senses, blank, _ = run(text + "\n", "-out", "conf", "-tagmax", "2").split("\n")
    assert (len(gaps.split()), len(pos.split()), blank) == (len(text) - 1, 6, "")
    assert all(0.5 <= float(gap) <= 1 for gap in gaps.split())
    for token, word, numbers in zip(kywsd.tag(text), words.split(), senses.split(), strict=True):
        assert word.split("/")[2].split("&") == [candidate.tag for candidate in token.candidates[:2]]
        assert float(numbers.split("&")[0]) == pytest.approx(token.confidence, abs=1e-5)


def test_jsonl_agrees_with_the_api():
    text = '彼は"ｺﾝﾋﾟｭｰﾀｰ"を\t使ってヌポラギオンを書いた\\。'
    row = json.loads(run(text + "\n", "-out", "jsonl"))
    assert row["text"] == text
    for token, printed in zip(kywsd.tag(text), row["tokens"], strict=True):
        for field in "surface", "start", "end", "pos", "lemma", "reading", "sense", "gloss", "source":
            assert printed[field] == getattr(token, field)
        assert printed["confidence"] == pytest.approx(token.confidence, abs=1e-5)
        assert [c["sense"] for c in printed["candidates"]] == [c.sense for c in token.candidates[:3]]


@pytest.mark.parametrize(("level", "kept"), [("1", 2), ("2", 1)])
def test_notag_drops_one_level_and_changes_nothing_else(level, kept):
    full = [word.split("/") for word in run("声を聞いた\n").split()]
    assert run("声を聞いた\n", "-notag", level).split() == [f"{word[0]}/{word[kept]}" for word in full]


def test_its_own_cuts_as_input_give_the_same_tags():
    text = "彼は手紙を書いて、教師として働いた。\n"
    assert run(run(text, "-out", "tok"), "-in", "tok") == run(run(text), "-in", "full") == run(text)


def test_a_line_sent_down_a_pipe_is_answered_at_once():
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for word in "猫", "犬", "鳥", "魚":
            process.stdin.write(f"{word}がいる\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode().startswith(f"{word}/名詞")


def test_tag_many_is_lazy_and_in_order():
    def endless():
        number = 0
        while True:
            number += 1
            yield f"{number}個"

    sentences = kywsd.tag_many(endless())
    assert [next(sentences)[0].surface for _ in range(3)] == ["1", "2", "3"]


def test_info_gives_inventory_sources_and_licence():
    facts = json.loads(run("", "info", "-json"))
    assert "JMdict" in facts["inventory"] and facts["licence"] == "CC BY-SA 4.0"
    assert any("model-labelled" in source for source in facts["sources"])
    assert "licence: CC BY-SA 4.0" in run("", "info")


def test_tagging_imports_only_numpy():
    probe = (
        "import kywsd, sys; kywsd.tag('声'); print(*{'scipy', 'regex', 'tqdm', 'liblinear'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", probe]).strip() == b""
