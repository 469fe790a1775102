import re
import unicodedata
from collections import defaultdict

import pytest

from kywsd.text.inflection import conjugate, inflected_forms, reinflect, split_stem

SPLITS = """
書|い 書く 五段-カ行, 書|こう 書く v5k, 書|ける 書く v5k, 行|っ 行く v5k-s, 読|ん 読む v5m, 問|う 問う v5u-s,
教え| 教える v1, 教え|れ 教える 下一段-ア行, 見| 見る v1, 見|れる 見る v1, くださ|い くださる v5aru,
高|かっ 高い 形容詞, 高| 高い adj-i, い|い いい adj-ix, よ|く いい adj-ix, す|げえ すごい 形容詞,
し| する サ行変格, すれ| する vs-i, 来|る 来る vk, 来| 来る カ行変格, こい| くる vk, くる| くる カ行変格,
愛|する 愛する vs-s, 愛|さ 愛する サ行変格, 信|じ 信ずる vz, 信じ|る 信じる v1, こす|っ こする v5r,
ひきず|る ひきずる v5r, づ|け つく v5k, 受|くる 受く 文語下二段-カ行, 得|る 得 文語下二段-ア行,
深|き 深し 文語形容詞-ク, 思|ひ 思ふ v4h
"""
IRREGULAR = {
    *("する", "くる", "える", "す", "う", "づ", "ぬ", "ふ"),  # No fixed stem in kana.
    *("くださる", "くだっさる", "下さる", "下っさる", "なさる", "為さる", "んさる", "ござる", "いらしゃる"),
    *("教える", "染みる", "嬉しい", "可懐しい"),  # Also written without their kana.
    *("おもしろい", "考える", "重じる", "-"),
}


@pytest.mark.parametrize("case", [case.strip() for case in SPLITS.split(",")])
def test_splits_with_and_without_the_conjugation(case):
    split, lemma, conjugation = case.split()
    parts = tuple(split.split("|"))
    assert split_stem("".join(parts), lemma, conjugation) == parts
    assert split_stem("".join(parts), lemma) == parts


def test_the_conjugation_settles_what_the_lemma_cannot():
    assert split_stem("すっ", "する", "v5r") == ("す", "っ")
    assert split_stem("くる", "くる", "五段-ラ行") == ("く", "る")
    assert split_stem("美しき", "美し", "文語形容詞-シク") == ("美し", "き")
    assert split_stem("こころ", "こころ", "n") == ("こころ", "")


def changes_its_stem_by_rule(word):
    """Sound changes that reach into the stem: あこう, あちい, 落っ(こちる), 足ん(ない), 見し(て)."""
    is_slurred = word.conjugation == "形容詞" and re.search("[いぃえぇー]$", word.surface)
    is_clipped = "一段" in word.conjugation and "音便" in word.form
    is_clipped |= word.lemma.endswith("せる") and word.surface.endswith("し")
    return "ウ音便" in word.form or is_clipped or (is_slurred and word.surface != word.lemma)


def test_all_forms_of_a_unidic_word_share_one_stem():
    pytest.importorskip("unidic_lite")
    from corpora.recipe.unidic import read_unidic

    stems = defaultdict(set)
    for word in read_unidic():
        if word.pos.startswith(("動詞", "形容詞")):
            stem, desinence = split_stem(word.surface, word.lemma, word.conjugation)
            assert stem and stem + desinence == word.surface
            is_playful = re.search("[ァ-ーA-Z〜]", word.surface)  # スゲエ, ね〜
            if stem != word.lemma[:-1] and (is_playful or changes_its_stem_by_rule(word)):
                continue
            unvoiced = unicodedata.normalize("NFD", stem[0])[0] + stem[1:]  # づく is つく in a compound.
            stems[word.lemma, word.conjugation].add(unvoiced)
    assert len(stems) > 30_000
    assert {lemma for (lemma, _), found in stems.items() if len(found) > 1} == IRREGULAR


@pytest.mark.parametrize(
    ("lemma", "conjugation", "forms"),
    [
        ("書く", "v5k", "書く 書か 書き 書い 書け 書こう 書ける 書けれ"),
        ("行く", "五段-カ行", "行く 行か 行き 行っ 行け 行こう 行ける 行けれ"),
        ("見る", "v1", "見る 見 見れ 見ろ 見よ 見よう 見れる 見れれ"),
        ("くる", "vk", "くる こ き くれ こい こよう これ これる これれ"),
        ("する", "vs-i", "する し せ さ す すれ しろ せよ しよう"),
        ("高い", "形容詞", "高い 高く 高かっ 高けれ 高かろう 高"),
        ("いい", "adj-ix", "いい よく よかっ よけれ よかろう よ"),
        ("受く", "v2k-s", "受く"),
        ("本", "n", "本"),
    ],
)
def test_conjugates(lemma, conjugation, forms):
    assert sorted(conjugate(lemma, conjugation)) == sorted(forms.split())


@pytest.mark.parametrize(
    "case", ["書く v5k", "見る v1", "切る v5r", "来る vk", "する vs-i", "信ずる vz", "高い adj-i"]
)
def test_the_stem_length_is_enough_to_find_all_forms(case):
    lemma, conjugation = case.split()
    stem, _ = split_stem(lemma, lemma, conjugation)
    assert set(inflected_forms(lemma, len(stem))) >= set(conjugate(lemma, conjugation))


def test_a_word_without_a_stem_has_one_form():
    assert inflected_forms("あい", 0) == ["あい"]


CONJUGATIONS = {
    **{"書く": "v5k", "読む": "v5m", "行く": "v5k-s", "ある": "v5r-i", "くださる": "v5aru", "食べる": "v1"},
    **{"する": "vs-i", "くる": "vk", "愛する": "vs-s", "高い": "adj-i", "いい": "adj-ix"},
}
REINFLECTIONS = """
書い|た 書く 読む 読んだ, 読ん|でいる 読む 行く 行っている, 読ん|じゃう 読む 食べる 食べちゃう,
食べ|たい 食べる 読む 読みたい, 食べ|たから 食べる 読む 読んだから, 食べ|だす 食べる 読む 読みだす,
食べ|ない 食べる くる こない, 食べ|ながら 食べる くる きながら, 書か|ず 書く する せず,
書か|ない 書く 愛する 愛さない, 書か|れる 書く 食べる 食べられる, 食べ|させた 食べる する させた,
書け|ば 書く する すれば, 書け|。 書く くる こい。, 書け|ない 書く 食べる 食べられない,
書ける|。 書く する できる。, 書こう|と 書く 食べる 食べようと, 書き|ます 書く くださる くださいます,
ください|ます くださる くる きます, 高かっ|た 高い いい よかった, 高い|山 高い いい いい山,
書か|ない 書く ある -, 高く|て 高い 書く -, 本|だ 書く 読む -
"""


@pytest.mark.parametrize("case", [case.strip() for case in REINFLECTIONS.split(",")])
def test_reinflects_and_mends_what_follows(case):
    text, old, new, expected = case.split()
    surface, following = text.split("|")
    result = reinflect(surface, old, CONJUGATIONS[old], new, CONJUGATIONS[new], following)
    assert (result or "-") == expected
