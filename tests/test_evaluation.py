import json
import subprocess
import sys

import pytest
from kytea_runs import read

import kywsd
from kywsd.cli.main import main
from kywsd.workflows.evaluation_baselines import first_sense

TEXT = "住民の声を聞いた。"


@pytest.fixture(scope="module")
def tagger():
    return kywsd.load()


def row(word, senses, text=TEXT, **more):
    return {
        "text": text,
        "start": text.index(word),
        "end": text.index(word) + len(word),
        "senses": senses,
    } | more


def counts(score):
    return score.right, score.wrong, score.miscut, score.predicted


@pytest.mark.parametrize("name", ["senses-mixed-dev.jsonl", "senses-tatoeba-test.jsonl"])
def test_agrees_with_the_independent_scorer(tagger, shared, name):
    gold = shared / "eval" / name
    command = [
        sys.executable,
        shared / "eval" / "score.py",
        "senses",
        gold,
        "--",
        sys.executable,
        "-m",
        "kywsd",
    ]
    theirs, report = json.loads(subprocess.check_output(command)), kywsd.evaluate(tagger, gold).raw
    ours = {
        g: round(100 * s["senses"].recall, 2) for g, s in (report.genres | {"all": report.scores}).items()
    }
    assert ours | {"items": report.scores["senses"].gold} == theirs


@pytest.mark.parametrize("whole", [False, True])
def test_own_output_is_perfect_as_stems_or_whole_words(tagger, tmp_path, whole):
    sentence = tagger.tag(TEXT, whole=whole)
    (tmp_path / "gold.txt").write_text(f"{sentence}\r\n\r\n", encoding="utf-8-sig")
    (tmp_path / "gold.tok").write_text(" ".join(token.surface for token in sentence), encoding="utf-8")
    tagged, bare = (kywsd.evaluate(tagger, tmp_path / name) for name in ("gold.txt", "gold.tok"))
    for report in (tagged.raw, tagged.given_cuts):
        assert [counts(report.scores[n]) for n in ("words", "level 1", "level 2")] == [(7, 0, 0, 7)] * 3
        assert counts(report.scores["senses"]) == (3, 0, 0, 3) and not report.confusions
    assert (bare.units, bare.raw.scores["words"].f1) == ("whole words" if whole else "stems", 1)
    assert list(bare.raw.scores) == ["cuts", "words"]


def test_partial_gold_may_mark_a_stem_alone(tagger, tmp_path):
    sense = tagger.tag("声を聞いた")[2].sense
    (tmp_path / "gold.part").write_text(f"声 を|聞/動詞-一般-語幹/{sense}|い た\n", encoding="utf-8")
    result = kywsd.evaluate(tagger, tmp_path / "gold.part")
    assert counts(result.raw.scores["senses"]) == counts(result.given_cuts.scores["senses"]) == (1, 0, 0, 1)


def test_counts_add_up_and_errors_are_listed(tagger):
    voice = tagger.tag(TEXT)[2]
    gold = [
        row("声", ["x", voice.sense], genre="a"),
        row("声", ["y"], genre="b"),
        row("住民の", ["z"], genre="b"),
    ]
    report = kywsd.evaluate(tagger, gold).raw
    score = report.scores["level 2"]
    assert (counts(score), score.gold, score.precision, score.recall) == ((1, 1, 1, 4), 3, 1 / 4, 1 / 3)
    assert [counts(report.genres[genre]["level 2"]) for genre in "ab"] == [(1, 0, 0, 1), (0, 1, 1, 3)]
    assert ("声", 1, 2) in report.worst_words
    assert [c[:4] for c in report.confusions] == [
        ("words", "住民の", "住民|の", 1),
        ("level 2", "y", voice.sense, 1),
    ]
    assert report.calibration_error == pytest.approx(abs(voice.confidence - 0.5))


def test_gaps_are_scored(tagger):
    gold = [{"text": TEXT, "gap": gap, "cut": cut} for gap, cut in [(1, True), (2, True), (3, False)]]
    assert counts(kywsd.evaluate(tagger, gold).raw.scores["cuts"]) == (1, 0, 1, 2)


def test_most_frequent_sense_never_sees_the_item_itself(tagger):
    def right(senses, name="most frequent sense", **options):
        result = kywsd.evaluate(tagger, [row("声", [sense]) for sense in senses], **options)
        return result.raw.scores[name].right, result.frequencies_from

    assert right("x") == (0, "gold, leaving one out")
    assert right("xxxy")[0] == 3
    assert right("xxxy", train=[row("声", ["y"], "声が出ない")]) == (1, "training data")
    assert right(["1380440-1", "1380440-3", "1380440-3"], "first sense")[0] == 1


def test_first_sense():
    listed = [("0", 9), ("1000001-1", 0.5), ("1000002-10", 0), ("1000002-2", 0)]
    assert first_sense(listed) == "1000002-2"
    assert first_sense(listed, ["1000002-10"]) == "1000002-10"
    assert first_sense([("0", 9), ("b", 0), ("a", 5)]) == "b"


def test_limited_mode_answers_as_rank_does(tagger):
    allowed = ["1380440-2", "1380440-6", "never seen"]
    ranked = tagger.rank(TEXT, (3, 4), allowed)
    assert {c.tag for c in ranked} == set(allowed) and ranked[-1] == ("never seen", 0, None)
    assert sum(c.confidence for c in ranked) == pytest.approx(1)
    result = kywsd.evaluate(tagger, [row("声", [ranked[0].tag], candidates=allowed)], limited=True)
    assert (result.given_cuts.scores["senses"].right, result.limited.scores["senses"].right) == (0, 1)


def test_rank(tagger):
    verb = tagger.tag(TEXT)[4]
    assert tagger.rank(TEXT, (5, 7)) == tagger.rank(TEXT, (5, 6)) == verb.candidates
    assert tagger.rank("雨\n" + TEXT, (7, 9)) == verb.candidates
    assert tagger.rank(TEXT, (3, 4), []) == []
    # 行っ is 行く here; 行う has another part of speech.
    assert tagger.rank("学校に行った", (3, 5), ["x", "1589060-1"])[0][:2] == ("1589060-1", 1)
    with pytest.raises(kywsd.UsageError):
        tagger.rank(TEXT, (3, 99))
    with pytest.raises(TypeError):
        tagger.rank(TEXT, (3, 4), "1380440-1")


@pytest.mark.parametrize("name", ["svm.bin", "nows.bin", "onetag.bin", "wsonly.bin"])
def test_kytea_models(shared, tmp_path, name):
    golden = shared / "kytea" / "golden"
    (tmp_path / name).write_bytes(read(golden / "models" / name))
    (tmp_path / "gold").write_bytes(b"\n".join(read(golden / "train" / "two.full").split(b"\n")[:30]))
    result = kywsd.evaluate(kywsd.load(tmp_path / name), tmp_path / "gold", limited=name != "wsonly.bin")
    assert (result.raw is None) == (name == "nows.bin")
    assert (result.raw or result.given_cuts).scores["words"].f1 > 0.7
    assert name == "wsonly.bin" or result.limited.scores["level 1"].f1 > 0.85


def test_command(tmp_path, capsys):
    gold = tmp_path / "gold.jsonl"
    gold.write_text(json.dumps(row("声", ["1380440-2"], genre="news")), encoding="utf-8")
    assert main(["eval", str(gold), "-limited", "-train", str(gold)]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("Limited", "training data", "news", "Worst words", "calibration"))
    assert main(["eval", "-jsonl", str(gold), "-json"]) == 0
    assert json.loads(capsys.readouterr().out)["raw"]["scores"]["senses"]["wrong"] == 1
    for content, message in [
        ("\n{", "gold.jsonl:2"),
        ("", "no annotation"),
        (json.dumps(row("声", [], candidates=3)), ":1"),
    ]:
        gold.write_text(content, encoding="utf-8")
        assert main(["eval", str(gold)]) == 1
        assert message in capsys.readouterr().err
