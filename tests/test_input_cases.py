"""Input that users bring, through the commands, the Python API and the server.

Damaged and replaced models are in test_model_files.py, and killed processes in test_faults.py.
"""

import csv
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import kywsd
from fuzz.model_targets import DATA
from fuzz.text_targets import TARGETS
from kywsd.cli.main import main
from kywsd.tagger.streaming import MAX_UNCUT_CHARACTERS

COMMAND = [sys.executable, "-m", "kywsd"]
TINY, SPELLINGS = str(DATA / "format1.mod"), str(DATA / "format1-variants.mod")
CORPUS = "小鳥/名詞/bird の/助詞/0 声/名詞/voice\n国民/名詞/nation の/助詞/0 声/名詞/opinion\n"
RAW = "国民の声を聞く\n\n是非、手をかけて会う\n"
TRAIN, ADAPT = ["train", "-model", "new", "-full", "corpus"], ["adapt", "-base", "base", "-model", "new"]
READERS = {
    "tag": (["FILE"], RAW),
    "tag -in tok": (["-in", "tok", "FILE"], "国民 の 声\n声 が する\n"),
    "tag -in full": (["-in", "full", "FILE"], CORPUS),
    "tag -userdict": (["-userdict", "FILE", "raw"], "国民の声/名詞\n是非/名詞/x\n"),
    "tag -userdict csv": (["-userdict", "FILE.csv", "raw"], "単語,品詞\n国民の声,名詞\n"),
    "train -full": ([*TRAIN, "-full", "FILE"], CORPUS),
    "train -part": ([*TRAIN, "-part", "FILE"], "大 き な|声/名詞/voice\n町 の|声/名詞/opinion\n"),
    "train -tok": ([*TRAIN, "-tok", "FILE"], "大きな 声\n町 の 声\n"),
    "train -dict": ([*TRAIN, "-dict", "FILE"], "音楽/名詞/music\n町/名詞/town\n"),
    "train -glosses": ([*TRAIN, "-glosses", "FILE"], "voice\t人の声\nbird\t鳥\n"),
    "adapt -full": ([*ADAPT, "-full", "FILE"], "町/名詞/town の/助詞/0 声/名詞/cry\n声/名詞/cry\n"),
    "adapt -sheet": ([*ADAPT, "-sheet", "FILE.tsv"], "answer\ttext\ncry\t町の【声】\n"),
    "eval": (["eval", "-model", "base", "FILE"], CORPUS),
    "active": (["active", "FILE"], RAW),
    "augment": (
        ["augment", "-nomatch", "-paraphrases", "FILE.csv", "raw"],
        "類義語,対象語,語義\n国民,住民,x\n",
    ),
    "active -userdict": (["active", "-userdict", "FILE", "raw"], "国民の声/名詞/x\n"),
    "sense -userdict": (["sense", "-userdict", "FILE", "声"], "声/名詞/x\n"),
    "adapt -glosses": ([*ADAPT, "-full", "corpus", "-glosses", "FILE"], "voice\t人の声\nbird\t鳥\n"),
    "explain": (["explain", "-alpha", "声", "-pool", "FILE"], RAW),
    "variants": (["variants", "suggest", "-model", SPELLINGS, "-mixed", "FILE"], RAW + "こえを聞く\n"),
}
ANNOTATED = [
    name for name in READERS if name.startswith(("train", "adapt", "eval", "augment", "tag -userdict"))
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    """Runs a command in a scratch folder, with `data` as the file FILE. Gives (status, output, errors)."""
    monkeypatch.chdir(tmp_path)

    def run(words, data=b""):
        for name in words:
            if name.startswith("FILE"):
                (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        status, (output, errors) = main(words), capsysbinary.readouterr()
        return status, output, errors.decode()

    return run


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    (folder / "corpus").write_bytes(CORPUS.encode())
    kywsd.train(full=folder / "corpus").save(folder / "base")
    return (folder / "base").read_bytes()


@pytest.fixture
def result(run, base, tmp_path):
    """What a command of READERS prints, or else what the model that it writes makes of some text."""

    def result(name, text, encoding="utf-8"):
        for other, content in ("corpus", CORPUS), ("raw", RAW):
            (tmp_path / other).write_bytes(content.encode(encoding))
        (tmp_path / "base").write_bytes(base)
        words = READERS[name][0]
        status, output, errors = run([*words, "-encode", encoding], text.encode(encoding))
        assert status == 0, errors
        if "new" in words:
            tokens = kywsd.load("new").tag("大きな町の声と音楽と小鳥")
            return [(t.surface, t.tags, t.gloss, t.confidence, t.cut_confidence) for t in tokens]
        return output.decode(encoding if name.startswith(("tag", "augment")) else "utf-8")

    return result


@pytest.fixture(params=["api", "command", "server"])
def tokens(request, run, tmp_path):
    """From one line to its tokens, each a (surface, POS, sense), having checked their offsets."""
    if request.param == "server":
        pytest.importorskip("flask", reason="needs the web extra")
        from kywsd.web.app import create_app
        from kywsd.web.workbench import Workbench

        client = create_app(Workbench(kywsd.load(), tmp_path / "labels", tmp_path / "new")).test_client()

    def tokens(line):
        if request.param == "api":
            names = "surface", "start", "end", "pos", "sense"
            rows = [{name: getattr(token, name) for name in names} for token in kywsd.tag(line)]
        elif request.param == "command":
            rows = json.loads(run(["-out", "jsonl", "FILE"], line + "\n")[1])["tokens"]
        else:
            rows = client.post("/api/tag", json={"text": line}).json["lines"][0]["tokens"]
        assert all(line[row["start"] : row["end"]] == row["surface"] != "" for row in rows)
        assert "".join(row["surface"] for row in rows) == line
        return [(row["surface"], row["pos"], row["sense"]) for row in rows]

    return tokens


@pytest.mark.parametrize("form", ["full", "tok", "part", "tags", "raw", "jsonl"])
def test_one_output_line_for_each_input_line(run, form):
    for text, count in ("本です", 1), ("\n", 1), ("", 0), ("\ufeff", 0), ("本\n\n\r\n本\u2028\f\x85\r本", 4):
        assert run(["-out", form, "FILE"], text)[1].count(b"\n") == count


@pytest.mark.parametrize("name", READERS)
def test_a_file_from_windows_is_the_clean_file(result, name):
    text = READERS[name][1]
    clean = result(name, text)
    assert clean and result(name, "\ufeff" + text.replace("\n", "\r\n")[:-2]) == clean
    for encoding in "cp932", "euc_jp", "utf-16":
        assert result(name, text, encoding) == clean
    if name in ANNOTATED:
        assert result(name, "\n \n" + text.replace(" ", "  ").replace("\n", " \t \n\n")) == clean


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-16"])
def test_another_encoding_is_an_error_that_names_the_flag(run, base, tmp_path, name, encoding):
    for other, content in ("corpus", CORPUS.encode()), ("raw", b""), ("base", base):
        (tmp_path / other).write_bytes(content)
    words, text = READERS[name]
    status, _, errors = run(words, ("\n" + text).encode(encoding))
    assert status == 1 and "FILE" in errors and "-encode" in errors
    assert (":1: " if encoding == "utf-16" else ":3: " if "-sheet" in name else ":2: ") in errors


@pytest.mark.parametrize("form", ["full", "tok", "part", "conf"])
def test_delimiters_in_text_read_back(run, form):
    text = "1/2 カップ\nA&B\nC:\\dir\n\\100と\\ 100|-?\n 赤い\t花  \n　\u2028\f\0本\n"
    output = run(["-out", form, "FILE"], text)[1]
    assert run(["-in", form, "-out", "raw", "FILE"], output)[1].decode() == text
    assert run(["-in", form, "FILE"], output)[1] == run(["FILE"], text)[1]


def test_a_tag_may_hold_delimiters(run):
    line = "声/名\\/詞/a\\&b\\ c\\\\\n"
    assert run(["-in", "full", "FILE"], line)[1].decode() == line
    assert json.loads(run(["-in", "full", "-out", "jsonl", "FILE"], line)[1])["tokens"][0]["pos"] == "名/詞"


def test_kyteas_backslash_word_in_tok(run):
    assert run(["-in", "tok", "-out", "raw", "FILE"], "\\ 100 円 \\\n")[1].decode() == "\\100円\\\n"


def test_odd_characters_are_kept(tokens):
    prefixes = ["そうなんやけどなぁ"[:end] for end in range(10)]
    for line in [" 赤い\t花  ", "赤\u3000\u2028\f\0\r花", "えっ‥㍿…", "あ゛あ゛", "\u3099", *prefixes]:
        assert "".join(surface for surface, *_ in tokens(line)) == line


def test_variants_are_tagged_as_the_usual_spelling(tokens):
    for variant, usual in [
        ("ｺﾝﾋﾟｭｰﾀｰを使う", "コンピューターを使う"),
        ("ＡＩの研究", "AIの研究"),
        ("１２個ある", "12個ある"),
        ("か\u3099っこうへ行く", "がっこうへ行く"),
        ("葛\U000e0100城へ行く", "葛城へ行く"),
    ]:
        assert [token[1:] for token in tokens(variant)] == [token[1:] for token in tokens(usual)]


def test_clusters_and_numbers_stay_whole(tokens):
    surfaces = [token[0] for token in tokens("👨‍👩‍👧と🇯🇵🇺🇸で12,800円と0.75倍")]
    assert {"👨‍👩‍👧", "12,800", "0.75"} <= set(surfaces) and any("🇯🇵" in surface for surface in surfaces)
    assert tokens("𠮷田さん")[0][1].startswith("名詞")


def test_an_invented_word(tokens):
    (surface, pos, sense), *_ = tokens("ヌポラギオンを買う")
    assert (surface, pos[:2], sense) == ("ヌポラギオン", "名詞", None)


def test_newlines_and_surrogates_in_a_string():
    assert [(t.surface, t.start) for t in kywsd.tag("雨\r\n雪\n")] == list(
        zip("雨\r\n雪\n", range(5), strict=True)
    )
    for call in (
        kywsd.tag,
        lambda text: kywsd.load().rank(text, (0, 1)),
        lambda text: kywsd.tag(text * 99_999),
    ):
        with pytest.raises(kywsd.InputError, match="surrogate"):
            call("雨\ud800だ")


def test_a_long_string_takes_no_more_memory_than_a_shorter_one():
    def peak(repeats):
        text = "雨が降る。" * repeats
        tracemalloc.start()
        try:
            sentence = kywsd.tag(text)
            assert len(sentence) == 5 * repeats and sentence[-1].end == len(text)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(400_000) < 1.2 * peak(80_000)


@pytest.mark.parametrize("character", "雨あア1 \u3099🇯\u200d")
def test_one_character_repeated(run, character):
    assert hash(run(["-out", "raw", "FILE"], character * 140_000)[1]) == hash(
        (character * 140_000 + "\n").encode()
    )


def test_an_endless_word_is_refused(run):
    status, output, errors = run(["-model", TINY, "FILE"], "声\n" + "1" * (MAX_UNCUT_CHARACTERS + 200_000))
    assert status == 1 and output.count(b"\n") == 1 and "FILE:2: " in errors


@pytest.mark.parametrize("flags", [["-in", "full"], [os.devnull, "-userdict"]])
def test_a_word_with_endless_levels_is_refused(run, flags):
    status, _, errors = run([*flags, "FILE"], "声/a\n声" + "/a" * 20_000)
    assert status == 1 and "FILE:2: a word may have at most 64 levels" in errors


def test_a_large_user_dictionary(run, tmp_path):
    entries = "".join(f"型番A-{number:05}号/名詞\n" for number in range(100_000))
    (tmp_path / "raw").write_bytes("型番Ａ-99999号を買う".encode())
    assert run(["-userdict", "FILE", "raw"], entries)[1].decode().startswith("型番Ａ-99999号/名詞/")
    status, _, errors = run(["-userdict", "FILE", "raw"], "声/名詞\n/名詞\n")
    assert status == 1 and "FILE:2: " in errors


def test_threads_processes_and_pickles_agree():
    tagger, lines = (
        kywsd.load(),
        [f"{number}人の声を聞いて手紙を書いた。" * (number % 7) for number in range(64)],
    )
    expected = [tagger.tag(line) for line in lines]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(kywsd.load().tag, lines)) == expected
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(tagger.tag, lines, 64) == expected
    assert list(pickle.loads(pickle.dumps(tagger)).tag_many(lines)) == expected


@pytest.mark.parametrize(
    "words",
    [
        ["FILE", "link"],
        ["-userdict", "FILE", os.devnull, "FILE"],
        ["train", "-full", "FILE", "-model", "link"],
        ["train", "-full", "FILE", "-model", "new", "-featout", "FILE"],
        ["adapt", "-full", "FILE", "-model", "./FILE"],
        ["active", "FILE", "link"],
        ["variants", "train", "-model", "link", "FILE"],
        ["convert", "FILE", "link"],
        ["active", "-userdict", "FILE", os.devnull, "link"],
        ["adapt", "-full", os.devnull, "-glosses", "FILE", "-model", "link"],
        ["augment", "-paraphrases", "FILE", os.devnull, "link"],
        ["serve", "-pool", "FILE", "-labels", "link"],
    ],
)
def test_no_input_is_overwritten(run, tmp_path, words):
    (tmp_path / "FILE").touch()
    os.link("FILE", "link")
    status, _, errors = run(words, CORPUS)
    assert status == 1 and "overwritten" in errors and (tmp_path / "FILE").read_bytes() == CORPUS.encode()


@pytest.mark.parametrize(
    "words",
    [
        ["eval", "FILE"],
        ["explain", "-alpha", "声", "-pool", "FILE"],
        ["explain", "-model", "FILE", "声"],
        ["sense", "-model", "FILE", "声"],
        ["info", "FILE"],
        ["variants", "suggest", "-model", "FILE", os.devnull],
        ["variants", "report", "-table", "FILE", os.devnull],
    ],
)
def test_nothing_is_appended_to_an_input(tmp_path, words):
    (tmp_path / "FILE").write_bytes(CORPUS.encode())
    with open(tmp_path / "FILE", "ab") as output:
        end = subprocess.run([*COMMAND, *words], cwd=tmp_path, stdout=output, stderr=subprocess.PIPE)
    assert b"also an input" in end.stderr and (tmp_path / "FILE").read_bytes() == CORPUS.encode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "words",
    [
        ["train", "-full", "FILE", "-model"],
        ["train", "-full", "FILE", "-model", "new", "-featout"],
        ["adapt", "-base", TINY, "-full", "FILE", "-model"],
        ["convert", str(DATA / "kytea.bin")],
    ],
)
def test_a_model_that_cannot_be_written_is_a_failure(run, words):
    status, _, errors = run([*words, "/dev/full"], CORPUS)
    assert status == 1 and errors.endswith("/dev/full: No space left on device\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "words",
    [
        *([], ["info"], ["active"], ["sense", "声"], ["explain", "声を聞く"], ["augment", "-suggest", "声"]),
        ["eval", "-model", TINY, str(DATA / "format1.jsonl")],
        ["variants", "report", "-model", SPELLINGS],
    ],
)
def test_a_full_disk_fails_and_a_closed_pipe_is_silent(words):
    reader, closed = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(closed, "wb") as pipe:
        ends = [
            subprocess.run([*COMMAND, *words], input=RAW.encode(), stdout=output, stderr=subprocess.PIPE)
            for output in (full, pipe)
        ]
    assert (ends[0].returncode, ends[0].stderr.count(b"\n")) == (1, 1) and b"No space" in ends[0].stderr
    assert ends[1].stderr == b""


def test_formulas_and_markup_stay_text(run, tokens):
    assert "".join(token[0] for token in tokens("</script><b>=1+1")) == "</script><b>=1+1"
    text = "=1+1の声をかける\n@声が高い\n-1+声を聞く\n"
    rows = list(
        csv.reader(run(["active", "-out", "tsv", "FILE"], text)[1].decode().splitlines(), delimiter="\t")
    )
    assert len(rows) > 1 and not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_a_table_as_a_spreadsheet_saves_it(run, tmp_path):
    (tmp_path / "raw").write_bytes("国民の声とA,B".encode())
    clean = run(["-userdict", "FILE", "raw"], "国民の声/名詞\nA,B/記号/x\n")
    table = '\ufeff用語集,,\r\n,,\r\n品詞, Word ,語義\r\n 名詞 ,"国民の声",\r\n,,\r\n"記号","A,B",x\r\n'
    assert run(["-userdict", "FILE.csv", "raw"], table) == clean and b"A,B/" in clean[1]


def test_stray_marks_that_fuzzing_found(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(TARGETS["features"].seed.replace(b"2 0", b"2 0\x1f"))
    assert TARGETS["features"].read(path).slots.size
    path.write_bytes("声 1 /0.5".encode())
    with pytest.raises(kywsd.InputError, match="file:1: a weight"):
        TARGETS["senseval-key"].read(path)


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.filterwarnings("ignore::kywsd.InputWarning")
def test_every_prefix_of_a_file_is_read_or_refused(tmp_path, name):
    read, seed, suffix = TARGETS[name]
    path = tmp_path / f"file{suffix}"
    for end in range(0, len(seed), 3):
        path.write_bytes(seed[:end])
        try:
            read(path)
        except kywsd.InputError as error:
            assert path.name in str(error)
    path.write_bytes(seed)
    assert read(path) is not None


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("script", "error"),
    [
        ('ulimit -f 8; PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1 "$@" in > out', "File too large"),
        ('"$@" in >&-', "Bad file descriptor"),
        ('"$@" <&-', "cannot read <stdin>"),
        ('"$@" in out >&- 2>&- <&- && test -s out', ""),
    ],
)
def test_odd_standard_streams(tmp_path, script, error):
    (tmp_path / "in").write_bytes(RAW.encode() * 500)
    end = subprocess.run(["sh", "-c", script, "sh", *COMMAND], cwd=tmp_path, capture_output=True, text=True)
    assert end.returncode == end.stderr.count("\n") == bool(error) and error in end.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs non-blocking pipes")
def test_a_pause_in_a_non_blocking_pipe_is_not_its_end():
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with subprocess.Popen([*COMMAND, "-out", "raw"], stdin=reader, stdout=subprocess.PIPE) as process:
        with open(writer, "wb", buffering=0) as pipe:
            for line in b"a\n", b"b\n":
                pipe.write(line)
                assert process.stdout.readline() == line
                time.sleep(0.1)
        os.close(reader)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_file_name_that_is_not_utf8(run):
    name = os.fsdecode(b"FILE\x90\xba")
    assert run(["train", "-full", name, "-model", "new"], CORPUS)[0] == 0
    assert kywsd.load("new").tag("小鳥の声")[0].sense == "bird"


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2"])
def test_compressed_output_reads_back(run, suffix):
    assert run(["FILE", f"out{suffix}"], RAW)[0] == 0
    assert run(["-in", "full", "-out", "raw", f"out{suffix}"])[1].decode() == RAW


def test_a_table_escapes_what_its_encoding_lacks(run):
    status, output, _ = run(["-encode", "sjis", "-out", "table", "FILE"], "声 を".encode("cp932"))
    assert status == 0 and "\\u2420" in output.decode("cp932")


@pytest.mark.parametrize("field", ["pos", "sense"])
def test_a_one_level_models_json_can_be_corrected(run, field):
    model = str(DATA / "kytea.bin")
    row = json.loads(run(["-model", model, "-out", "jsonl", "FILE"], "鳥の声")[1])
    row["tokens"][2][field] = "こわ"
    assert run(["adapt", "-base", model, "-jsonl", "FILE", "-model", "new"], json.dumps(row))[0] == 0
    assert str(kywsd.load("new").tag("鳥の声")) == "鳥/とり の/の 声/こわ"


def test_a_sheet_with_a_cr_in_its_text_reads_back(run):
    header, row, *_ = run(["active", "-kind", "senses", "-out", "tsv", "FILE"], "声\rを\n")[1].split(b"\n")
    assert header.startswith("\ufeffanswer".encode())
    sheet = header + b"\ncry" + row
    assert run(["adapt", "-sheet", "FILE.tsv", "-model", "new"], sheet)[0] == 0
    assert kywsd.load("new").tag("声\rを")[0].sense == "cry"


def test_a_bom_as_a_word_survives_a_feature_file(run):
    corpus = CORPUS + "声/名詞/voice \ufeff/記号/0\n"
    assert run(["train", "-full", "FILE", "-model", "new", "-featout", "features"], corpus)[0] == 0
    assert run(["train", "-feat", "features", "-model", "new"])[0] == 0


def test_variants_of_no_text_are_refused(run):
    status, _, errors = run(["variants", "train", "-model", "new", "FILE"], "\n")
    assert status == 1 and "give more text" in errors


def test_a_gloss_with_a_lone_surrogate_is_refused(tmp_path):
    (tmp_path / "corpus").write_bytes(CORPUS.encode())
    with pytest.raises(kywsd.InputError, match="surrogate"):
        kywsd.train(full=tmp_path / "corpus", glosses={"voice": "\ud800"})
