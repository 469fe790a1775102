"""KyTea's model files: encodings, layouts and damage."""

import random
import re
import subprocess
import sys
import tracemalloc

import pytest
from kytea_runs import assert_agrees, read, run_kytea, run_kywsd

import kywsd
from kywsd.cli.main import main
from kywsd.errors import ModelError

CODECS = {"euc": "euc_jp", "sjis": "cp932"}
_EDGES = re.compile(r"^(\d+)((?: [^\s0-9] [0-9]+)+)$", re.MULTILINE)
_SAVE_AS_BINARY = (
    "import Mykytea, sys; k = Mykytea.Kytea(); k.readModel(sys.argv[1]); k.writeModel(sys.argv[2])"
)


@pytest.fixture
def golden(shared):
    return lambda name: read(shared / "kytea" / "golden" / name)


def saved(folder, data):
    (folder / "model").write_bytes(data)
    return folder / "model"


def transcoded(model, encoding):
    """A UTF-8 text model in another encoding, as the wheel cannot train with -encode."""
    codec = CODECS[encoding]
    text = re.sub(r"characters\n.*", "characters\n", model.decode().replace("utf8", encoding, 1), count=1)
    spare = (c for c in (bytes([0xF3, low]).decode("euc_jp") for low in range(0xA1, 0xFF)) if c not in text)
    lacking = [c for c in sorted(set(text)) if len(c.encode(codec, "ignore")) not in (1, 2)]
    text = text.translate({ord(character): next(spare) for character in lacking})

    def in_order_of_code(state):
        edges = sorted(
            re.findall(r" (.) (\d+)", state[2]), key=lambda edge: edge[0].encode(codec).rjust(2, b"\0")
        )
        return state[1] + "".join(f" {character} {child}" for character, child in edges)

    return _EDGES.sub(in_order_of_code, text).encode(codec)


@pytest.mark.parametrize("encoding", CODECS)
@pytest.mark.parametrize("name", ["dict-lr6.txt", "global-lr6.txt", "subword.txt"])
def test_legacy_encodings_agree_with_kytea_in_both_layouts(shared, golden, tmp_path, name, encoding):
    pytest.importorskip("Mykytea")
    codec, model = CODECS[encoding], saved(tmp_path, transcoded(golden(f"models/{name}"), encoding))
    subprocess.run([sys.executable, "-c", _SAVE_AS_BINARY, model, tmp_path / "binary"], check=True)
    assert (tmp_path / "binary").read_bytes().startswith(f"KyTea 0.4.0 B {encoding}\n".encode())
    text = golden("inputs/raw.txt").decode() + 'ｶﾀｶﾅ｢と｣､A-1.5―サ─ビス−ヴァ〜"人々"\n'
    data = text.encode(codec, "ignore")
    for path in (model, tmp_path / "binary"):
        flags = ["-model", path, "-out", "conf"]
        assert_agrees(
            run_kywsd(tmp_path, flags, data).decode(codec), run_kytea(shared, flags, data).decode(codec)
        )


def test_text_model_saved_with_crlf(golden, tmp_path):
    model = saved(tmp_path, golden("models/subword.txt").replace(b"\n", b"\r\n"))
    ours = run_kywsd(tmp_path, ["-model", model], golden("inputs/raw.txt"))
    assert ours == run_kywsd(
        tmp_path, ["-model", saved(tmp_path, golden("models/subword.txt"))], golden("inputs/raw.txt")
    )


def test_unlimited_beam_on_a_long_word_ends(golden, tmp_path):
    flags = ["-model", saved(tmp_path, golden("models/subword.bin")), "-in", "tok", "-unkbeam", "0"]
    guessed, too_long = run_kywsd(tmp_path, flags, f"{'日' * 20} {'日' * 257}\n".encode()).decode().split()
    assert not guessed.endswith("/UNK") and too_long.endswith("/UNK/UNK")


def test_info_warns_of_the_confidences(golden, tmp_path, capsys):
    assert main(["info", str(saved(tmp_path, golden("models/lr6.bin")))]) == 0
    assert "not true probabilities" in capsys.readouterr().out


def test_convert_never_overwrites_its_input_or_leaves_a_broken_output(golden, tmp_path):
    data = golden("models/lr6.bin")[:-6]
    model = str(saved(tmp_path, data))
    assert (
        main(["convert", model, model])
        == main(["convert", model, model + ".out"])
        == main(["convert", model])
        == 1
    )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [data]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (b"KyTea 0.3.0 B utf8", "format 0.3.0"),
        (b"KyTea 0.4.0NQ B utf8", "0.4.0NQ"),
        (b"KyTea 0.4.0 X", "damaged"),
    ],
)
def test_other_headers_are_refused(tmp_path, header, message):
    with pytest.raises(ModelError, match=message):
        kywsd.load(saved(tmp_path, header + b"\n" + bytes(100)))


@pytest.mark.parametrize("name", ["subword.bin", "dict-lr6.txt"])
def test_truncated_or_lengthened_models_are_refused(golden, tmp_path, name):
    data = golden(f"models/{name}")
    sizes = [
        *range(7, 60, 3),
        *random.Random(1).sample(range(60, len(data)), 15),
        len(data) - 6,
        len(data) - 1,
    ]
    for number, damaged in enumerate([*(data[:size] for size in sizes), data + b"more\n"]):
        (tmp_path / str(number)).write_bytes(damaged)
        with pytest.raises(ModelError, match=r"truncated|damaged"):
            kywsd.load(tmp_path / str(number))


def test_huge_counts_allocate_nothing(golden, tmp_path):
    data = golden("models/lr6.bin")
    classes = data.index(b"\0", data.index(b"KTHRDO")) + 1
    states = classes + 4 + 1 + 8 + 1 + 8 + 1 + 1
    kywsd.load(saved(tmp_path, data))
    for place in (data.index(b"\n") + 3, classes, states, states + 8):
        (tmp_path / str(place)).write_bytes(data[:place] + b"\xff\xff\xff\x7f" + data[place + 4 :])
        tracemalloc.start()
        try:
            with pytest.raises(ModelError):
                kywsd.load(tmp_path / str(place))
            assert tracemalloc.get_traced_memory()[1] < 20 * len(data)
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("name", ["subword.bin", "global-lr6.bin", "dict-lr6.txt"])
def test_a_damaged_model_is_refused_or_still_runs(golden, tmp_path, name):
    """KyTea's files have no checksum, so a changed weight cannot be noticed."""
    data, generator, refused = golden(f"models/{name}"), random.Random(2), 0
    for number in range(20):
        place = generator.randrange(len(data) if number % 3 else 60)
        (tmp_path / str(number)).write_bytes(data[:place] + generator.randbytes(1) + data[place + 1 :])
        try:
            tagger = kywsd.load(tmp_path / str(number))
        except ModelError:
            refused += 1
        else:
            assert (
                "".join(token.surface for token in tagger.tag("これは日本語の本です"))
                == "これは日本語の本です"
            )
    assert refused >= 5
