"""KyTea's recorded runs, repeated with our command."""

import csv
import os
import re
import shlex
from functools import cache
from pathlib import Path

import pytest
from kytea_runs import assert_agrees, read, run_kytea, run_kywsd

from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines
from kywsd.formats.delimiters import Delimiters

GOLDEN = Path(os.environ.get("KYWSD_SHARED", Path(__file__).parents[2] / "shared")) / "kytea" / "golden"
ROWS = (GOLDEN / "cases.tsv").read_text("utf-8").splitlines() if GOLDEN.is_dir() else []
CASES = {row["name"]: row for row in csv.DictReader(ROWS, delimiter="\t", quoting=csv.QUOTE_NONE)}

# The lines of odd.txt that show a fault of KyTea's, counting from 0.
SLASH_IN_TAG, JOINED_EMOJI, COMBINING_MARKS, BOM, CRLF = 2, 7, 8, 11, 12
CLUSTERS = {JOINED_EMOJI: ["👨\u200d👩\u200d👧"], COMBINING_MARKS: ["か\u3099", "き\u3099", "葛\U000e0100"]}
QUIRKS = {
    "windows": "^mismatch",
    "part": "--part$",
    "context": "--partin-tagged$",
    "spaces": "--odd-(tok|part)$",
    "eda": "--odd-eda$",
    "last line": "--no-final-newline$",
}


def cases(kind, pattern=""):
    names = [name for name, case in CASES.items() if case["kind"] == kind and re.search(pattern, name)]
    return pytest.mark.parametrize("name", names)


def given(name):
    return read(GOLDEN / CASES[name]["stdin"])


def expected(name):
    return read(GOLDEN / CASES[name]["stdout"]).decode()


@pytest.fixture(scope="module")
def run(shared, tmp_path_factory):
    """Runs a case, perhaps with other input or more flags. Each model goes through `convert` once."""
    folder = tmp_path_factory.mktemp("golden")

    @cache
    def converted(model):
        source, target = folder / "kytea", folder / Path(model).name
        source.write_bytes(read(GOLDEN / model))
        assert main(["convert", str(source), str(target)]) == 0
        return target

    def run_case(name, *flags, text=None):
        _, model, *arguments = shlex.split(CASES[name]["args"])
        data = given(name) if text is None else text.encode()
        arguments = ["-model", converted(model), *arguments, *flags]
        return run_kywsd(folder, arguments, data, int(CASES[name]["exit"])).decode()

    return run_case


def sentences(output, count):
    lines = output.split("\n")[:-1]
    size = len(lines) // count
    assert len(lines) == size * count
    return ["\n".join(lines[start : start + size]) for start in range(0, len(lines), size)]


def unescaped_part(output):
    """KyTea leaves the text's ? unescaped, and then cannot read its own output."""
    return output.replace("\\?", "?")


@cases("core", "^(?!.*--(odd|odd-conf|raw)$)")
def test_core_case(run, name):
    ours = run(name)
    assert_agrees(unescaped_part(ours) if "-out part" in CASES[name]["args"] else ours, expected(name))


@cases("core", "--(odd|odd-conf|raw)$")
def test_odd_text_differs_only_by_kyteas_faults(run, name):
    lines = given(name).decode().split("\n")[:-1]
    pairs = zip(sentences(run(name), len(lines)), sentences(expected(name), len(lines)), strict=True)
    for number, (ours, theirs) in enumerate(pairs):
        if number in (BOM, CRLF):
            assert ours + "\n" == run(name, text=lines[number].strip("\ufeff\r") + "\n") != theirs + "\n"
        elif number in CLUSTERS:
            assert all(cluster in ours for cluster in CLUSTERS[number])
        elif number == SLASH_IN_TAG:
            assert_agrees(re.sub(r"(?<=[/&])\\/", "/", ours), theirs)
        else:
            assert_agrees(ours, theirs)


def test_every_case_has_a_test(shared):
    assert {case["kind"] for case in CASES.values()} == {"core", "quirk", "error"}
    quirks = [name for name, case in CASES.items() if case["kind"] == "quirk"]
    assert all(re.search("|".join(QUIRKS.values()), name) for name in quirks)


@cases("quirk", QUIRKS["windows"])
def test_weights_are_read_as_training_wrote_them(run, name, shared, tmp_path):
    # KyTea reads them rightly too once the header's -charn equals the window.
    _, model, *flags = shlex.split(CASES[name]["args"])
    data = bytearray(read(GOLDEN / model))
    charw = data.index(b"\n") + 7
    assert data[charw : charw + 2] == b"\3\2"
    data[charw + 1] = 3
    (tmp_path / "mended").write_bytes(data)
    assert_agrees(run(name), run_kytea(shared, ["-model", tmp_path / "mended", *flags], given(name)).decode())


def parsed(text, form):
    return list(parse_lines((("", line) for line in text.split("\n")[:-1]), form, Delimiters()))


@cases("quirk", QUIRKS["part"])
def test_part_output_cuts_only_between_words(run, name):
    ours = run(name)
    assert unescaped_part(ours).replace("-", "|") == expected(name).replace("-", "|")
    assert run(name, "-in", "part", "-out", "tok", text=ours) == run(name, "-out", "tok")


@cases("quirk", QUIRKS["context"])
def test_given_tags_do_not_shift_the_context_of_later_words(run, name):
    untagged = run(name, "-in", "tok", text=run(name, "-out", "tok"))
    outputs = (parsed(text, "full") for text in (run(name), expected(name), untagged))
    for source, ours, theirs, plain in zip(parsed(given(name).decode(), "part"), *outputs, strict=True):
        labels = {(word.start, word.end): word.tags for word in source.words if any(word.tags)}
        assert ours.gaps == theirs.gaps
        assert [word.tags for word in ours.words] == [labels.get(word[:2], word.tags) for word in plain.words]


@cases("quirk", QUIRKS["spaces"])
def test_output_with_spaces_and_marks_reads_back(run, name):
    form = name.rpartition("-")[2]
    # In tok, a word that ends in a backslash looks like the start of an escaped space.
    text = given(name).decode().replace("a\\b", "ab" if form == "tok" else "a\\b")
    read_back = run(name, "-in", form, "-out", "raw", text=run(name, text=text))
    assert read_back == run(name, "-out", "raw", text=text)


@cases("quirk", QUIRKS["eda"])
def test_eda_of_odd_text(run, name):
    pairs = zip(run(name).split("ID=")[1:], expected(name).split("ID=")[1:], strict=True)
    differing = [number for number, (ours, theirs) in enumerate(pairs) if ours != theirs]
    assert differing == [JOINED_EMOJI, COMBINING_MARKS, BOM, CRLF]


@cases("quirk", QUIRKS["last line"])
def test_last_line_needs_no_line_feed(run, name):
    assert run(name) == run(name, text=given(name).decode() + "\n")
    assert run(name).startswith(expected(name)) and run(name) != expected(name)


@cases("core", "^(svm|lr7)-bin--conf$")
def test_conf_output_reads_back(run, name):
    assert run(name, "-in", "conf", "-out", "full", text=run(name)) == run(name, "-out", "full")


@cases("error")
def test_error_is_one_line_after_the_good_sentences(run, name, capsys):
    assert run(name) == expected(name)
    message = capsys.readouterr().err
    assert message.startswith("kywsd: ") and message.count("\n") == 1
    assert "--bad-" not in name or "input:2: " in message


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("-help", 0, "-wsconst"),
        ("--help", 0, "-unkbeam"),
        ("-notags -version", 0, "kywsd "),
        ("-mod m", 1, "did you mean -model?"),
        ("-tagmax=2", 1, "write it as -tagmax 2"),
        ("-notag 0", 1, "from 1"),
    ],
)
def test_flags(words, status, text, capsys):
    assert main(words.split()) == status
    assert text in capsys.readouterr()[status]
