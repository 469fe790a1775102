"""Dictionary entries that span several words."""

import doctest
import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kytea_runs import run_kywsd

import kywsd
from kywsd.text.annotation import Annotation, Word

PIECES = [
    "図書館",
    "について",
    "気になった",
    "手を貸して",
    "かもしれない",
    "には",
    "お",
    "金",
    "。",
    " ",
    '"',
    "𠮷",
]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("expressions")


def as_json(sentence):
    return [e._asdict() | {"senses": [s._asdict() for s in e.senses]} for e in sentence.expressions]


def command(folder, lines, *flags):
    output = run_kywsd(folder, ["-out", "jsonl", *flags], "".join(f"{line}\n" for line in lines).encode())
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(
    ("text", "surface", "lemma", "reading", "gloss"),
    [
        ("駅前の図書館へ行く。", "図書館", "図書館", "としょかん", "library"),
        ("結果が気になった。", "気になっ", "気になる", "きになる", "mind"),
        ("歴史について話す。", "について", "について", "について", "concerning"),
        ("兄は手を貸さなかった。", "手を貸さ", "手を貸す", "てをかす", "lend a hand"),
        ("雨かもしれません。", "かもしれません", "かもしれない", "かもしれない", "may"),
        ("ｸﾚｼﾞｯﾄｶｰﾄﾞで払う。", "ｸﾚｼﾞｯﾄｶｰﾄﾞ", "クレジットカード", "くれじっとかーど", "credit card"),
    ],
)
def test_an_expression_has_its_span_dictionary_form_and_senses(text, surface, lemma, reading, gloss):
    (found,) = kywsd.tag(text).expressions
    assert (found.surface, text[found.start : found.end]) == (surface, surface)
    assert (found.lemma, found.reading) == (lemma, reading)
    assert gloss in found.senses[0].gloss


def test_the_longest_entry_wins():
    assert [e.lemma for e in kywsd.tag("国立国会図書館へ行く。").expressions] == ["国立国会図書館"]


def test_words_that_only_spell_an_entry_are_passed_over():
    assert "について" not in [e.lemma for e in kywsd.tag("泥が靴についている。").expressions]
    assert kywsd.tag("図書\n館").expressions == kywsd.tag("").expressions == []


@given(LINES)
def test_batches_whole_words_and_json_lines_all_agree(folder, lines):
    alone = [kywsd.tag(line) for line in lines]
    assert [s.expressions for s in kywsd.tag_many(lines, whole=True)] == [s.expressions for s in alone]
    assert [row["expressions"] for row in command(folder, lines)] == list(map(as_json, alone))
    assert all(a.end <= b.start for sentence in alone for a, b in pairwise(sentence.expressions))


def test_a_line_longer_than_a_batch_loses_and_repeats_nothing(folder):
    lines = ["図書館で手を貸した。" * 7_000 + "ヌポラギオン。" * 20_000 + "気になる。", "図書館"]
    rows = command(folder, lines, "-threads", "2", "-tagmax", "1")
    assert [row["expressions"] for row in rows] == [as_json(kywsd.tag(line)) for line in lines]
    assert len(rows[0]["expressions"]) == 14_001


def test_an_adapted_model_has_them():
    lesson = Annotation.of_words("ヌポラを買う", [Word(0, 3, (("名詞-普通名詞",), ("mine-1",)))])
    adapted, text = kywsd.adapt(kywsd.load(), annotations=[lesson]), "図書館で手を貸す"
    assert adapted.tag(text).expressions == kywsd.tag(text).expressions != []


def test_a_model_of_another_inventory_has_none():
    other = kywsd.Tagger(replace(kywsd.load().model, card={"inventory": "WordNet"}))
    assert other.tag("図書館").expressions == []


def test_the_manuals_example():
    page = Path(__file__).parents[1] / "docs" / "expressions.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed
