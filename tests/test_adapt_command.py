"""What `kywsd adapt` says and refuses, and how other commands see one's own words."""

import json
from pathlib import Path

import pytest

import kywsd
from kywsd.cli.main import main


@pytest.fixture(autouse=True)
def base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = write("corpus", "小鳥/名詞-普通名詞/bird の/助詞/0 声/名詞-普通名詞/voice\n")
    kywsd.train(full=corpus).save("base")
    return kywsd.load("base")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def adapt(*flags):
    return main(["adapt", "-base", "base", "-model", "new", *flags])


def test_it_names_what_is_new(capsys):
    entries = write("entries", "窓/名詞-普通名刺/gui\n声/名詞-普通名詞/voice\n")
    assert adapt("-dict", entries, "-part", write("part", "町 の|声//opinion")) == 0
    assert capsys.readouterr().err.splitlines() == [
        "learnt from lines: 1, tagged words: 1, marked gaps: 1, dictionary entries: 2",
        "new words (1): 窓",
        "new tags at level 1 (1): 名詞-普通名刺 (did you mean 名詞-普通名詞?)",
        "new senses (2): gui, opinion",
    ]
    assert adapt("-dict", entries, "-quiet") == 0 and capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("cells", "declaration"),
    [
        ("voices\t", ["-gloss", "voices=a choir"]),
        ("1380440-9\t", ["-glosses", "glosses"]),
        ("a\t名詞-普通名刺", ["-dict", "entries"]),
    ],
)
def test_a_slip_in_a_sheet_is_refused_unless_it_is_declared(capsys, cells, declaration):
    write("glosses", "1380440-9\tmine"), write("entries", "札/名詞-普通名刺")
    sheet = write("sheet", f"answer\tpos\ttext\tcandidates\n{cells}\t町の【声】\ta: voice")
    assert adapt("-sheet", sheet) == 1
    assert "sheet:2: " in capsys.readouterr().err and not Path("new").exists()
    assert adapt("-sheet", sheet, *declaration) == 0
    assert set(cells.split("\t")) & set(kywsd.load("new").tag("町の声")[-1].tags)


@pytest.mark.parametrize("glosses", ["g.csv", [Path("g.csv")], {"voice": "a\nsound"}])
def test_glosses_are_a_table_or_a_mapping(base, glosses):
    write("g.csv", "sense,gloss\nvoice,a sound\nunused,nothing")
    for tagger in (
        kywsd.train(full="corpus", glosses=glosses),
        kywsd.adapt(base, full="corpus", glosses=glosses),
    ):
        assert tagger.tag("鳥の声")[-1].gloss == "a sound"


def test_glosses_that_fit_no_sense_are_warned_of(base):
    for learn in kywsd.train, lambda **files: kywsd.adapt(base, **files):
        with pytest.warns(kywsd.InputWarning, match="no sense 'a sound'"):
            learn(full="corpus", glosses=write("g.csv", "a sound,voice"))


def test_sense_lists_ones_own_senses_beside_jmdicts(capsys):
    entries = write("entries", "窓//gui\n聞く//poll\n")
    assert main(["adapt", "-dict", entries, "-model", "new"]) == 0
    for flags, word, own, usual in [
        (["-model", "new"], "窓", "gui", "1401400-1"),
        (["-model", "new"], "聞きました", "poll", "1591110-1"),
        (["-userdict", entries], "窓", "gui", "1401400-1"),
        (["-model", "new"], "１４０１４００－１", "1401400-1", "1401400-1"),
    ]:
        assert main(["sense", "-json", *flags, word]) == 0
        ids = [json.loads(row)["id"] for row in capsys.readouterr().out.splitlines()]
        assert own in ids and usual in ids


def test_active_asks_nothing_about_a_user_dictionarys_words(capsys):
    def asked(*flags):
        assert main(["active", "-kind", "senses", *flags, write("pool", "手をかけて声を聞く")]) == 0
        rows = map(json.loads, capsys.readouterr().out.splitlines())
        return {row["text"][row["start"] : row["end"]] for row in rows}

    assert {"手", "声"} <= asked()
    remaining = asked("-userdict", write("a", "手//hand"), "-userdict", write("b", "声//voice"))
    assert remaining and not remaining & {"手", "声"}
