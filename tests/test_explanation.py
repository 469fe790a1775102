import json
import math

import pytest
from kytea_runs import read

import kywsd
from kywsd.cli.main import main
from kywsd.text.annotation import CUT, Annotation, Word
from kywsd.workflows.explanation import Explainer

TEXTS = [
    "住民の声を聞いて、市は計画を一から見直した。",
    "ｺﾝﾋﾟｭｰﾀｰで 12,800円の𠮷田さんのヌポラギオンを買う👨‍👩‍👧",
    "間\n外国人参政権について話し合わなかった",
]


@pytest.fixture(scope="module")
def tagger():
    return kywsd.load()


def kytea_model(shared, tmp_path, name):
    (tmp_path / name).write_bytes(read(shared / "kytea" / "golden" / "models" / name))
    return kywsd.load(tmp_path / name)


def assert_sums(explanation):
    for place, candidate in enumerate(explanation.candidates):
        total = sum(feature.weights[place] for feature in explanation.features)
        assert total == pytest.approx(candidate.score, abs=1e-6)
    if explanation.decided_by in ("classifier", "dictionary") and explanation.candidates:
        assert explanation.candidates[0].tag == explanation.answer


def assert_agrees_with_tagging(tagger, text):
    explainer, tokens, contested = Explainer(tagger, text), tagger.tag(text), 0
    for token in tokens:
        for level, tag in enumerate(token.tags):
            explanation = explainer.tag(token.start, level)
            assert_sums(explanation)
            if explanation.start == token.start and explanation.decided_by != "subwords":
                assert (tag or "UNK") in (explanation.answer, explanation.answer + "-語幹")
                confidences = [candidate.confidence for candidate in token.candidates_at(level)]
                assert [c.confidence for c in explanation.candidates] == pytest.approx(confidences)
                contested += bool(explanation.features)
    for gap in range(1, len(text)):
        explanation = explainer.cut(gap)
        assert_sums(explanation)
        assert (explanation.answer == "cut") == any(token.start == gap for token in tokens)
    return contested


@pytest.mark.parametrize("text", TEXTS)
def test_explanations_sum_to_the_scores_that_tagging_used(tagger, text):
    assert assert_agrees_with_tagging(tagger, text) > 2


@pytest.mark.parametrize("name", ["dict.bin", "lr6.bin", "global.bin", "subword.bin", "mismatch.bin"])
def test_kytea_models_are_explained_too(shared, tmp_path, name):
    tagger = kytea_model(shared, tmp_path, name)
    assert sum(assert_agrees_with_tagging(tagger, text) for text in [*TEXTS, "その日の方が人でない"]) > 0


def test_adapted_models_are_explained_too(tagger):
    label = Annotation.of_words(TEXTS[0], [Word(3, 4, ((), ("mine",)))])
    assert assert_agrees_with_tagging(kywsd.adapt(tagger, annotations=[label]), TEXTS[0]) > 2


def test_confidences_are_the_softmax_of_the_scores(tagger):
    candidates = kywsd.explain(tagger, TEXTS[0], "声").candidates
    total = sum(math.exp(candidate.score) for candidate in candidates)
    assert [c.confidence for c in candidates] == pytest.approx(
        [math.exp(c.score) / total for c in candidates]
    )


def test_features_name_the_words_that_they_see(tagger):
    names = " ".join(feature.name for feature in kywsd.explain(tagger, "声を聞いた", "聞").features)
    assert "(声)" in names and "-1=を" in names
    names = [feature.name for feature in kywsd.explain(tagger, "外国人", (2, 2)).features]
    assert "dictionary word ends here: 外国" in names and "char-1..+1=国|人" in names


def test_says_what_overruled_the_scores(tagger, tmp_path):
    def cause(tagger, text, where):
        explanation = kywsd.explain(tagger, text, where)
        return explanation.answer, explanation.decided_by

    assert cause(tagger, "12,800円", (2, 2)) == ("join", "rule")
    assert cause(tagger, "か\u3099っこう", (1, 1)) == ("join", "rule")
    assert cause(tagger, "声を聞いた", (3, 3)) == ("cut", "stem")
    assert cause(tagger, Annotation("学校", bytes([CUT])), (1, 1)) == ("cut", "given")
    assert cause(tagger, Annotation.of_words("声だ", [Word(0, 1, ((), ("x",)))]), "声") == ("x", "given")
    assert cause(tagger, "ヌポラギオンを買う", "ヌ") == ("UNK", "unknown")
    (tmp_path / "words").write_text("雨の日号/名詞-固有名詞/train\n", encoding="utf-8")
    listed = kywsd.load(userdict=tmp_path / "words")
    assert cause(listed, "雨の日号に乗る", (1, 1)) == ("join", "user word")
    assert cause(listed, "雨の日号に乗る", "雨") == ("train", "user word")
    learnt = kywsd.adapt(tagger, dictionaries=tmp_path / "words")
    assert cause(learnt, "雨の日号に乗る", (1, 1)) == ("join", "learnt word")


@pytest.mark.parametrize(
    "where, level", [("猫", None), ((0, 0), None), ((2, 9), None), ("声", 2), ("", None)]
)
def test_places_outside_the_text_or_model_are_refused(tagger, where, level):
    with pytest.raises(kywsd.UsageError):
        kywsd.explain(tagger, "声を聞く", where, level)


def test_alpha_is_the_softmax_of_one_features_weights(tagger):
    explanation = kywsd.explain(tagger, "道を聞いた", "聞")
    tags, weights = [c.tag for c in explanation.candidates], dict(explanation.features)
    clues = kywsd.strongest_features(tagger, "聞く", ["道を聞いた", "雨だ", "道を聞いた"], top=0)
    assert len(clues) > 3
    for clue in clues:
        odds = [math.exp(weight) for weight in weights[clue.feature]]
        assert clue.alpha == pytest.approx(odds[tags.index(clue.sense)] / sum(odds))
        assert clue.alpha > 1 / len(tags) and clue.occurrences == 2


def test_look_up_finds_homographs_inflected_forms_and_ids(tagger):
    assert {"あいだ", "ま", "かん"} <= {sense.reading for sense in kywsd.look_up(tagger, "間")}
    assert {"行く", "行う"} <= {sense.headword for sense in kywsd.look_up(tagger, "行った")}
    assert kywsd.look_up(tagger, "食べました")[0] == (
        "1358280-1",
        "食べる",
        "たべる",
        ("動詞-一般",),
        "to eat",
    )
    assert kywsd.look_up(tagger, "1358280-1") == kywsd.look_up(tagger, "食べる")[:1]
    assert [sense.id for sense in kywsd.look_up(tagger, "1358280")] == ["1358280-1", "1358280-2"]
    assert kywsd.look_up(tagger, "ヌポラギオン") == kywsd.look_up(tagger, "1358280-9") == []


def test_look_up_in_a_kytea_model(shared, tmp_path):
    tagger = kytea_model(shared, tmp_path, "lr6.bin")
    token = next(t for t in tagger.tag("その日の方が人でない") if t.sense and len(t.candidates) > 1)
    assert {s.id for s in kywsd.look_up(tagger, token.surface)} == {c.sense for c in token.candidates} - {
        None
    }


def test_commands(capsys, tmp_path):
    def output(*words, status=0):
        assert main(list(words)) == status
        return "".join(capsys.readouterr())

    assert "= score" in output("explain", "声を聞く")
    assert "外国【|】人  gap 2" in output("explain", "外国人", "外国|人")
    assert output("explain", "声を聞く", "-cuts").count("【|】") == 3
    assert json.loads(output("explain", "-json", "-level", "1", "声を聞く", "を"))["answer"] == "助詞-格助詞"
    assert "given:" in output("explain", "-in", "part", "声/名詞-普通名詞/x|だ", "声")
    (tmp_path / "pool").write_text("声を聞いた。\r\n", encoding="utf-8-sig")
    assert "to hear" in output("explain", "-alpha", "聞く", "-pool", str(tmp_path / "pool"))
    assert "not in the text" in output("explain", "声", "猫", status=1)
    assert "こえ" in output("sense", "声")
    assert "no sense" in output("sense", "ヌポラギオン", status=1)
