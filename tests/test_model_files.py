"""Model files: old ones keep working, and damage of any kind is a ModelError."""

import gc
import os
import random
import shutil
import struct
import tracemalloc
from contextlib import suppress
from dataclasses import replace

import pytest

import kywsd
from fuzz.model_targets import CONVERTED, DATA, EDIT, TEXT, edited, edited_speller, use, use_speller
from kywsd.cli.main import main
from kywsd.storage import model_file
from kywsd.storage.model_file import bundled_model_path, deserialise, read_speller, write_model
from kywsd.text.strings import Records

TINY = (DATA / "format1.mod").read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@pytest.mark.parametrize("form", ["conf", "jsonl"])
def test_format_1_gives_what_it_always_did(path, form):
    assert (
        main(["-model", str(DATA / "format1.mod"), "-out", form, str(DATA / "format1.txt"), str(path)]) == 0
    )
    assert path.read_bytes() == (DATA / f"format1.{form}").read_bytes()


def test_format_2_gives_what_it_always_did(path):
    assert (
        main(["-model", str(DATA / "format2.mod"), "-out", "conf", str(DATA / "format1.txt"), str(path)]) == 0
    )
    assert path.read_bytes() == (DATA / "format2.conf").read_bytes()


@pytest.mark.parametrize(("name", "version"), [("format1.mod", 1), ("kytea.bin", 2)])
def test_a_model_is_saved_in_the_oldest_format_that_holds_it(path, name, version):
    kywsd.load(DATA / name).save(path)
    assert struct.unpack_from("<I", path.read_bytes(), 8) == (version,)
    assert (b"digest" in path.read_bytes()) == (version == 2)


def test_a_spelling_model_of_format_1_still_opens():
    speller = read_speller(DATA / "format1-variants.mod")
    assert [group.spellings for group in speller.groups] == [["声", "こえ"]]
    assert speller.grades.tolist() == ["high"] and speller.counts.tolist() == [9, 5]


def test_the_kept_models_use_every_class_that_can_be_stored():
    kept = b"".join(path.read_bytes() for path in DATA.glob("format*.mod"))
    # An ExpressionFinder is read only from the file that comes with the code.
    names = {*model_file._CLASSES, *model_file._RARE_CLASSES} - {"ExpressionFinder"}
    assert [name for name in names if f'{{"{name}":'.encode() not in kept] == []


def test_a_model_round_trips(path):
    kywsd.load(DATA / "format1.mod").save(path)
    assert kywsd.load(path).tag(TEXT) == kywsd.load(DATA / "format1.mod").tag(TEXT)
    first = path.read_bytes()
    kywsd.load(path).save(path)
    assert path.read_bytes() == first


def test_a_flipped_bit_is_seen_in_every_byte():
    data = bytearray(TINY)
    flips = [(place, bit) for place in range(8, 32) for bit in range(8)]
    for place, bit in flips + [(place, place * 5 % 8) for place in range(32, len(data))]:
        data[place] ^= 1 << bit
        with suppress(kywsd.ModelError):
            deserialise(data, "flipped")
            pytest.fail(f"bit {bit} of byte {place} went unnoticed")
        data[place] ^= 1 << bit


def test_damage_to_the_bundled_model_is_seen():
    with open(bundled_model_path(), "rb") as file:
        data, generator = bytearray(file.read()), random.Random(1)
    for place in [len(data) - 1, *generator.sample(range(32, len(data)), 20)]:
        data[place] ^= 128
        with pytest.raises(kywsd.ModelError, match="checksum"):
            deserialise(data, "flipped")
        data[place] ^= 128


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"", "empty"),
        *((TINY[:size], "truncated") for size in (3, 8, 31, 32, 5000, len(TINY) - 1)),
        (TINY + b"\n", "damaged"),
        (TINY.replace(b"\r\n", b"\n"), "damaged"),
        (b"J" + TINY[1:], "damaged"),
        (TINY[:8] + struct.pack("<I", 3) + TINY[12:], "newer"),
        (TINY[:16] + struct.pack("<Q", 2**63 + 32) + TINY[24:], "damaged"),
        (TINY[:24] + struct.pack("<Q", 2**63) + TINY[32:], "truncated"),
        ("声/名詞\n".encode(), "not a kywsd or KyTea model"),
        ((DATA / "format1-variants.mod").read_bytes(), "not for tagging"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(path, capsys, content, cause):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(kywsd.ModelError, match=cause):
        kywsd.load(path)
    for command in [], ["info"], ["sense", "声"], ["explain", "声"]:
        assert main([*command, "-model", str(path)]) == 1
        message = capsys.readouterr().err
        assert cause in message and message.count("\n") == 1


def resealed(old, new):
    size = struct.unpack_from("<Q", TINY, 16)[0]
    assert old in TINY[: 32 + size]
    description = TINY[32 : 32 + size].replace(old, new, 1)
    return edited(b"", TINY[:16] + struct.pack("<QQ", len(description), 0) + description + TINY[32 + size :])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"char_window":2', '"char_window":1000000000'),
        ('"type_ngram":2', '"type_ngram":12'),
        ('"lanes":2', '"lanes":1000000000'),
        ('"order":2', '"order":1000000000'),
        ('"word+1"', '"char+999999999"'),
        ('"word+1"', '"absent"'),
        ('"encoding":"utf-8"', '"encoding":"zlib"'),
        ('"format 1"', '"\\ud800"'),
        ('"scale":0.04', '"scale":NaN'),
        ('"<u8",[', '"<u8",[0,1000000000000,'),
        ('"<u8"', '"|O"'),
        ('{"Alphabet"', '{"os.system"'),
    ],
)
def test_a_valid_checksum_does_not_excuse_absurd_contents(old, new):
    data = resealed(old.encode(), new.encode())
    tracemalloc.start()
    try:
        with pytest.raises(kywsd.ModelError, match="damaged"):
            deserialise(data, "absurd")
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("model", [TINY, CONVERTED], ids=["format 1", "format 2"])
def test_an_edited_model_is_refused_or_runs(path, model):
    generator, refusals = random.Random(1), 0
    for _ in range(200):
        path.write_bytes(edited(generator.randbytes(EDIT.size), model))
        try:
            use(path)
        except kywsd.KywsdError:
            refusals += 1
    assert 60 < refusals < 180


def test_an_edited_spelling_model_is_refused_or_runs(path):
    generator, refusals = random.Random(1), 0
    for _ in range(100):
        path.write_bytes(edited_speller(generator.randbytes(2 * EDIT.size)))
        try:
            use_speller(path)
        except kywsd.ModelError:
            refusals += 1
    assert 30 < refusals < 90


@pytest.mark.parametrize(
    "change",
    [
        *({"evidence": Records.of([text] * 2)} for text in ("", "[1, 2]", '[[["a", "b"]], []]', "[" * 9999)),
        {"evidence": Records.of(['[[], [["a", "\\ud800", "c"]]]'] * 2)},
        *({"templates": names} for names in ([], [""], ["absent"], ["char+9"], ["char-1 word"], [":word"])),
        {"group_fields": [[["声", ""], "other", "", "table"]]},
    ],
)
def test_a_crafted_spelling_model_is_a_model_error(path, change):
    write_model(replace(read_speller(DATA / "format1-variants.mod"), **change), path)
    with pytest.raises(kywsd.ModelError, match="damaged"):
        use_speller(path)


@pytest.mark.parametrize("field", ["prefixes", "form_headwords", "entries", "kinds", "weights"])
def test_an_expression_finder_with_a_short_array_is_refused(monkeypatch, path, field):
    finder = model_file.read_expression_finder()
    write_model(replace(finder, **{field: getattr(finder, field)[:-1]}), path)
    monkeypatch.setattr(model_file, "bundled_model_path", lambda *_: path)
    with pytest.raises(kywsd.ModelError, match="inconsistent"):
        model_file.read_expression_finder()


def test_a_tagger_outlives_its_file(path):
    path.write_bytes(TINY)
    overwritten = kywsd.load(path)
    expected = str(overwritten.tag(TEXT))
    shutil.copyfile(DATA / "format1.txt", path)  # In place, as cp does.
    assert str(overwritten.tag(TEXT)) == expected


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot replace a mapped file")
def test_a_tagger_outlives_a_mapped_file_that_is_replaced(path):
    path.write_bytes(TINY)
    path.chmod(0o444)
    mapped = kywsd.load(path)
    expected = str(mapped.tag(TEXT))
    path.chmod(0o644)
    kywsd.load(DATA / "kytea.bin").save(path)
    assert str(mapped.tag(TEXT)) == expected != str(kywsd.load(path).tag(TEXT))


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files through /proc")
@pytest.mark.parametrize("mode", [0o444, 0o644], ids=["mapped", "copied"])
def test_loading_again_and_again_leaks_nothing(path, mode):
    def usage(loads):
        for _ in range(loads):
            kywsd.load(path).tag("声")
        gc.collect()  # How many are awaiting the collector varies.
        with open("/proc/self/statm") as pages:
            return len(os.listdir("/proc/self/fd")), int(pages.read().split()[1]) * 4096

    path.write_bytes(TINY)
    path.chmod(mode)
    (files, memory), (later_files, later_memory) = usage(20), usage(500)
    assert later_files <= files and later_memory < memory + (8 << 20)
