import pytest

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines
from kywsd.text.annotation import CUT, Annotation, Word


def tagged(tmp_path, text, *flags):
    (tmp_path / "in").write_bytes(text.encode())
    status = main([*flags, str(tmp_path / "in"), str(tmp_path / "out")])
    return status, (tmp_path / "out").read_text("utf-8").splitlines()


def test_the_command_and_the_library_read_given_tags_alike(tmp_path):
    lines = ["声/X/a|を 聞 く", "", "声//b|声|声/X/a", "聞/動詞-一般-語幹/c|く|声/X/a"]
    _, output = tagged(tmp_path, "\n".join(lines), "-in", "part")
    sentences = kywsd.load().tag_many(parse_lines([("", line) for line in lines], "part"))
    assert output == [" ".join(f"{t.surface}/{t.pos}/{t.sense or 0}" for t in s) for s in sentences]
    assert output[3].startswith("聞/動詞-一般-語幹/c く/動詞-一般-語尾/0 声/X/a")


@pytest.mark.parametrize("fault", ["a&b", "a" + "/x" * 65])
def test_a_fault_among_known_words_names_its_line(tmp_path, capsys, fault):
    status, _ = tagged(tmp_path, f"a b/x\n\nb/x {fault} a\n{fault}\n", "-in", "full")
    assert status and "in:3: " in capsys.readouterr().err


def test_empty_levels_are_no_tags(tmp_path):
    assert tagged(tmp_path, "声/X 本" + "/" * 9999, "-in", "full") == tagged(
        tmp_path, "声/X 本", "-in", "full"
    )


def test_a_program_may_give_lists_and_words_out_of_order():
    words = Word(1, 2, [["b"], ["y"]]), Word(0, 1, [["a"], ["x"]])
    assert str(kywsd.load().tag(Annotation("声を", bytes([CUT]), words))) == "声/a/x を/b/y"


def test_unknown_words_that_differ_by_a_nul_have_their_own_lemmas():
    (line,) = parse_lines([("", "qzx qzx\0")], "tok")
    assert [token.lemma for token in kywsd.load().tag(line)] == ["qzx", "qzx\0"]
