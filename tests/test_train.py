import json
import random
import subprocess
import sys

import pytest

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines, read_corpus
from kywsd.formats.lines import read_lines

NOUNS = ["学校", "電車", "先生", "料理", "音楽", "写真", "新聞", "会社", "テレビ", "カメラ", "パン", "ノート"]
JMDICT = """<JMdict>
<entry><ent_seq>10</ent_seq><k_ele><keb>書く</keb></k_ele><r_ele><reb>かく</reb></r_ele>
<sense><pos>v5k</pos><gloss>to write</gloss></sense><sense><gloss>to draw</gloss></sense></entry>
<entry><ent_seq>20</ent_seq><k_ele><keb>手紙</keb></k_ele><r_ele><reb>てがみ</reb></r_ele>
<sense><pos>n</pos><gloss>letter</gloss></sense><sense><gloss>note</gloss></sense></entry>
</JMdict>"""


def sentences():
    for noun in NOUNS:
        yield f"{noun}/名詞 の/助詞/0 声/名詞/opinion を/助詞/0 集める/動詞/gather 。/記号/0"
        yield f"{noun}/名詞 で/助詞/0 大きな/連体詞 声/名詞/voice が/助詞/0 する/動詞/do 。/記号/0"
    yield "で/接続詞/then 、/記号/0 歌う/動詞/sing 。/記号/0"


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return str(tmp_path / name)

    return write


@pytest.fixture
def corpus(write):
    return write("corpus", "\n".join(sentences()))


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model"


def token(tagger, line, surface):
    """`line` is in the full format, so that a test of tags does not depend on cuts."""
    (sentence,) = parse_lines([("test", line)], "full")
    return next(token for token in tagger.tag(sentence) if token.surface == surface)


@pytest.mark.parametrize("solver", range(8))
def test_every_solver_learns_and_repeats_itself(corpus, model, solver):
    files = []
    for _ in range(2):
        assert main(["train", "-full", corpus, "-solver", str(solver), "-model", str(model)]) == 0
        files.append(model.read_bytes())
    assert files[0] == files[1]
    tagger = kywsd.load(model)
    assert [token.surface for token in tagger.tag("写真の声を集める。")] == [
        "写真",
        "の",
        "声",
        "を",
        "集める",
        "。",
    ]
    assert token(tagger, "町 の 声 を 集める", "声").sense == "opinion"
    assert token(tagger, "町 で 大きな 声 が する", "声").sense == "voice"
    assert tagger.model.margins == (solver not in (0, 6, 7))


@pytest.mark.parametrize(
    "settings",
    [
        {"charw": 5, "charn": 2, "typew": 1, "typen": 4},
        {"charw": 1, "typew": 0, "dictn": 0},
        {"nobias": True, "nocontext": True, "eps": 0.001},
        {"global_levels": [1, 2]},
        {"templates": ["word-2 word-1", "pos+1 last+1"], "numtags": 3},
    ],
)
def test_other_settings_fit_the_corpus(corpus, write, settings):
    tagger = kywsd.train(full=[corpus], dictionaries=write("dict", "集める/動詞/gather\n町/名詞"), **settings)
    for gold in read_corpus(corpus, "full"):
        tokens = tagger.tag(gold.text)
        assert [(t.start, t.end, t.pos) for t in tokens] == [(a, b, tags[0][0]) for a, b, tags in gold.words]


def test_an_unknown_word_gets_a_first_tag_but_no_sense(corpus):
    guessed = token(kywsd.train(full=corpus), "ヌポラ の 声", "ヌポラ")
    assert (guessed.pos, guessed.sense) == ("名詞", None)
    assert token(kywsd.train(full=corpus, noguess=True), "ヌポラ の 声", "ヌポラ").pos in (None, "UNK")


def test_a_sense_suits_the_part_of_speech(corpus):
    tagger = kywsd.train(full=corpus)
    assert token(tagger, "学校 で/接続詞 大きな 声", "で").sense == "then"
    assert token(tagger, "で/助詞 、 歌う 。", "で").sense is None


def test_a_dictionary_gives_the_first_of_its_senses_and_glosses_name_them(corpus, write):
    dictionary, glosses = (
        write("dict", "町//town\n町//street\n声//cry"),
        write("glosses", "town\ta small city\n"),
    )
    tagger = kywsd.train(
        full=corpus, dictionaries=dictionary, glosses=glosses, inventory="toy", licence="CC0"
    )
    town = token(tagger, "町 の 声", "町")
    assert (town.sense, town.gloss, town.source) == ("town", "a small city", "dictionary")
    assert [candidate.sense for candidate in town.candidates] == ["town", "street"]
    assert token(tagger, "町 の 声 を", "声").sense == "opinion"
    assert (tagger.info["inventory"], tagger.info["licence"]) == ("toy", "CC0")
    assert tagger.info["sources"][0] == {"file": "corpus", "format": "full", "sentences": 25, "words": 160}


def test_jmdict_and_examples(corpus, write):
    examples = write("examples", "A: 絵を書いた。\tI drew.#ID=1_2\nB: 書く[02]{書いた}\n")
    tagger = kywsd.train(full=corpus, jmdict=write("jmdict", JMDICT), examples=examples)
    letter = token(tagger, "手紙 を 書 く", "手紙")
    assert (letter.sense, letter.gloss, letter.reading) == ("20-1", "letter", "てがみ")
    assert token(tagger, "絵 を 書 く", "書").gloss == "to draw"


def test_tatoeba_senseval_and_conllu(write):
    instance = '<instance id="i"><context>鐘の<head>音</head>だ</context></instance>'
    tagger = kywsd.train(
        conllu=write("conllu", "1\t猫\t猫\tNOUN\t名詞\t_\t0\troot\t_\tSense=cat\n"),
        senseval=write("xml", f"<corpus><lexelt>{instance}</lexelt></corpus>"),
        senseval_key=write("key", "音 i sound\n"),
        tatoeba=write("index", "1\t2\t手紙[02]\n"),
        tatoeba_sentences=write("sentences", "1\tjpn\t手紙だ。\n"),
        jmdict=write("jmdict", JMDICT),
    )
    assert [token(tagger, word, word).sense for word in ("猫", "音", "手紙")] == ["cat", "sound", "20-2"]


def test_partial_labels_teach_and_unk_does_not(corpus, write):
    part = write("part", "秋 の|虫//insect|が 鳴 く\n腹 の|虫//UNK|が\n秋 の 虫//bug")
    rows = [{"text": "鐘の声が響く", "start": 2, "end": 3, "senses": ["sound"]}] * 3
    tagger = kywsd.train(full=corpus, part=part, jsonl=write("spans", "\n".join(map(json.dumps, rows))))
    assert [candidate.sense for candidate in token(tagger, "腹 の 虫 が", "虫").candidates] == ["insect"]
    assert token(tagger, "鐘 の 声 が 響く", "声").sense == "sound"


def test_subwords_guess_readings(write):
    corpus = write("corpus", "学校/ガッコウ の/ノ 先生/センセイ\n学生/ガクセイ の/ノ 校長/コウチョウ")
    pieces = write("pieces", "学/ガク\n学/ガッ\n校/コウ\n先/セン\n生/セイ\n生/ナマ\n長/チョウ")
    assert token(kywsd.train(full=corpus, subwords=pieces), "生長 の", "生長").pos == "セイチョウ"


def test_confidences_are_calibrated_in_a_corpus_too_large_to_fit_whole(write):
    chance = random.Random(0)
    lines = []
    for _ in range(4000):
        cue, noise = chance.randrange(3), "".join(chance.choices("あいうえおかきくけこ", k=2))
        lines.append(f"{'甲乙丙'[cue]} 声/s{cue if chance.random() < 0.7 else chance.randrange(3)} {noise}")
    tagger = kywsd.train(full=write("corpus", "\n".join(lines[:3500])), nows=True, noguess=True)
    tokens = [token(tagger, line[:3] + line[6:], "声") for line in lines[3500:]]
    accuracy = sum(token.sense == line[4:6] for token, line in zip(tokens, lines[3500:], strict=True)) / 500
    assert accuracy > 0.72
    assert sum(token.confidence for token in tokens) / 500 == pytest.approx(accuracy, abs=0.06)


@pytest.mark.parametrize("levels", [[], [1]])
def test_a_feature_file_stands_in_for_its_corpus(corpus, write, tmp_path, levels):
    dictionary, first, second = write("dict", "声を集める/句\n町/名詞/town"), tmp_path / "1", tmp_path / "2"
    kywsd.train(full=corpus, dictionaries=dictionary, featout=first, global_levels=levels)
    tagger = kywsd.train(feat=first, featout=second, global_levels=levels)
    assert sorted(first.read_text("utf-8").split("\n")) == sorted(second.read_text("utf-8").split("\n"))
    assert [t.sense for t in tagger.tag("町の声を集める。")] == [
        "town",
        None,
        "opinion",
        None,
        "gather",
        None,
    ]


def test_our_feature_file_has_kyteas_names(shared, tmp_path):
    folder = shared / "kytea" / "golden" / "train"

    kywsd.train(feat=folder / "tiny.feat.xz", featout=tmp_path / "feat")
    theirs, ours = (
        {line for _, line in read_lines(path) if line.startswith(("X", "D0"))}
        for path in (folder / "tiny.feat.xz", tmp_path / "feat")
    )
    assert len(theirs & ours) > 0.99 * len(theirs | ours)


def test_encoding_and_delimiters(write, model):
    corpus = write("corpus", "\n".join(sentences()).replace("/", "_"), "cp932")
    assert main(["train", "-full", corpus, "-encode", "sjis", "-tagbound", "_", "-model", str(model)]) == 0
    assert kywsd.load(model).tag("学校の声")[0].pos == "名詞"
    assert kywsd.load(model).model.encoding == "cp932"


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("あ い う", "-tok F", "only cuts"),
        ("あいう", "-tok F", "no cuts"),
        ("\n", "-full F", "empty"),
        ("あい う\n/x", "-full F", "input:2: "),
        ("あい う", "-full F -nows", "no tags"),
        ("あい う/x", "-full F -global 2", "last level is 1"),
        ("あい う", "-full F -modtext", "kywsd explain"),
        ("あい う", "-full F -solver 8", "0 to 7"),
        ("あい う", "-full F -template colour+1", "may use only"),
        ("あい う", "-full F -dict missing", "cannot read missing"),
        ("あい う", "-full F" + " -dict F" * 9, "at most 8"),
        ("あい う", "-dict F", "name a corpus"),
        ("あい う", "-examples F", "need -jmdict"),
        ("あい う", "-feat F", "input:1: not a feature file"),
        ("あい う", "-full F -model F", "also an input"),
        ("あい う", "-full F -featout F", "also an input"),
    ],
)
def test_a_failure_is_one_line_and_changes_no_file(write, model, capsys, text, flags, message):
    path = write("input", text)
    model.write_bytes(b"old")
    assert (
        main(["train", "-model", str(model), *(path if word == "F" else word for word in flags.split())]) == 1
    )
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert model.read_bytes() == b"old"
    assert (model.parent / "input").read_text("utf-8") == text


def test_without_the_extra_training_says_how_to_install_it(corpus, model):
    program = "import sys; sys.modules.update(liblinear=None, tqdm=None, scipy=None)"
    program += "; from kywsd.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "train", "-full", corpus, "-model", model]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert 'pip install ".[train]"' in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("name", "table"),
    [("g.tsv", '"mouth"\t"body part"\r\n\r\n'), ("g.csv", "note,Gloss,Sense\nok,body part,mouth\n")],
)
def test_glosses_as_spreadsheets_save_them(tmp_path, name, table):
    (tmp_path / name).write_text(table, encoding="utf-8")
    (tmp_path / "corpus").write_text("口/名詞/mouth を/助詞/0 開ける/動詞/open\n", encoding="utf-8")
    tagger = kywsd.train(full=tmp_path / "corpus", glosses=tmp_path / name)
    assert tagger.tag("口を開ける")[0].gloss == "body part"
