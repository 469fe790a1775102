"""The paradigms of modern verbs and adjectives, cut as UniDic's short units are (書い, 書こう, 高かっ)."""

from __future__ import annotations

from typing import NamedTuple


class Paradigm(NamedTuple):
    """A word's forms, each named after its use. A form that the word lacks is None."""

    plain: str
    negative: str | None  # before ない
    literary_negative: str | None  # before ず
    passive: str | None  # before れる and せる
    continuative: str | None
    past: str  # before た and て
    conditional: str
    imperative: str | None
    volitional: str
    potential: str | None  # the stem of the potential verb
    others: tuple[str, ...] = ()
    voices_past: bool = False  # takes だ and で
    long_passive: bool = False  # takes られる and させる
    is_adjective: bool = False

    def forms(self) -> list[str]:
        """Each form once, the dictionary form first."""
        potential = [self.potential + ending for ending in ("", "る", "れ")] if self.potential else []
        named = [form for form in self if isinstance(form, str)]
        return [form for form in dict.fromkeys([*named, *potential, *self.others]) if form]


GODAN_ROWS = {
    "う": "わいえおっ",
    "く": "かきけこい",
    "ぐ": "がぎげごい",
    "す": "さしせそし",
    "つ": "たちてとっ",
    "ぬ": "なにねのん",
    "ぶ": "ばびべぼん",
    "む": "まみめもん",
    "る": "らりれろっ",
}
"""By the dictionary form's last kana: its a, i, e and o kana, and its sound before た."""

_KINDS = {
    "godan": ("五段", "v5"),
    "ichidan": ("上一段", "下一段", "v1"),
    "kuru": ("カ行変格", "vk"),
    "suru": ("サ行変格", "vs-i", "vs-s", "vz"),
    "adjective": ("形容詞", "adj-i"),
    "shiku": ("文語形容詞-シク", "adj-shiku"),
    "classical": ("文語", "v2", "v4", "vn", "vr", "vs-c", "adj-ku", "adj-kari"),
}
_LIKE_IKU = ("行く", "逝く", "往く", "ていく", "でいく")
_LIKE_TOU = ("問う", "請う", "乞う", "恋う")
_HONORIFIC = ("くださる", "下さる", "なさる", "為さる", "っしゃる", "仰る", "仰有る", "ござる", "御座る")


def kind_of(conjugation: str) -> str | None:
    """The family of a UniDic type or JMdict code, such as "godan"; None if it does not inflect."""
    return next((kind for kind, starts in _KINDS.items() if conjugation.startswith(starts)), None)


def is_hiragana(character: str) -> bool:
    return "ぁ" <= character <= "ゖ"


def paradigm_of(lemma: str, conjugation: str) -> Paradigm | None:
    """None for a classical type, and for a spelling that hides the ending."""
    kind, stem, last = kind_of(conjugation), lemma[:-1], lemma[-1:]
    if kind == "godan" and stem and last in GODAN_ROWS:
        return _godan(lemma, conjugation)
    if kind == "adjective" and stem and last == "い":
        return _adjective(lemma, conjugation)
    if kind not in ("ichidan", "kuru", "suru") or not stem or last != "る":
        return None
    if kind == "suru" and lemma.endswith(("する", "ずる")):
        return _suru(lemma, conjugation)
    if kind == "kuru" and lemma.endswith("くる"):
        ko, ki = lemma[:-2] + "こ", lemma[:-2] + "き"
        return Paradigm(
            lemma, ko, ko, ko, ki, ki, stem + "れ", ko + "い", ko + "よう", ko + "れ", long_passive=True
        )
    like_kureru = conjugation == "v1-s" or lemma in ("くれる", "呉れる")
    imperative = stem + ("い" if kind == "kuru" else "" if like_kureru else "ろ")
    finite = (stem + "れ", imperative, stem + "よう", stem + "れ")
    return Paradigm(lemma, stem, stem, stem, stem, stem, *finite, (stem + "よ",), long_passive=True)


def conjugate(lemma: str, conjugation: str) -> list[str]:
    """The modern forms of a word, potential forms included. A word without any gives just its lemma.

    `conjugation` is a UniDic type such as 五段-カ行 or a JMdict code such as v5k.
    """
    paradigm = paradigm_of(lemma, conjugation)
    return paradigm.forms() if paradigm else [lemma]


def _godan(lemma: str, conjugation: str) -> Paradigm:
    stem, last = lemma[:-1], lemma[-1]
    a, i, e, o, past = (stem + kana for kana in GODAN_ROWS[last])
    regular = Paradigm(lemma, a, a, a, i, past, e, e, o + "う", e, voices_past=last in "ぐぬぶむ")
    if conjugation == "v5k-s" or lemma == "いく" or lemma.endswith(_LIKE_IKU):
        return regular._replace(past=stem + "っ")
    if conjugation == "v5u-s" or lemma.endswith(_LIKE_TOU):
        return regular._replace(past=lemma)
    if conjugation == "v5aru" or lemma.endswith(_HONORIFIC):
        return regular._replace(imperative=stem + "い")
    if conjugation == "v5r-i" or lemma in ("ある", "有る", "在る"):
        return regular._replace(negative=None, potential=None)
    return regular


def _suru(lemma: str, conjugation: str) -> Paradigm:
    stem = lemma[:-2]
    shi, se, sa = (stem + kana for kana in ("じぜじ" if lemma[-2] == "ず" else "しせさ"))
    finite = (lemma[:-1] + "れ", shi + "ろ", shi + "よう")
    paradigm = Paradigm(lemma, shi, se, sa, shi, shi, *finite, None, (se + "よ", lemma[:-1]))
    if lemma[-2] == "ず":
        return paradigm._replace(long_passive=True)
    if not stem or conjugation == "vs-i":
        return paradigm
    # 愛する and 訳する lean to the godan 愛す (愛さない); 察する and 関する do not (察しない).
    return paradigm._replace(potential=se, negative=sa if lemma in _SURU_LIKE_GODAN else shi)


_SURU_LIKE_GODAN = frozenset(kanji + "する" for kanji in "愛訳略属適託課害介解辞熟臆期廃博要有")


def _adjective(lemma: str, conjugation: str) -> Paradigm:
    stem = lemma[:-1]
    if lemma == "いい" or (conjugation == "adj-ix" and lemma.endswith("いい")):
        stem = lemma[:-2] + "よ"
    ku, finite = stem + "く", (stem + "かっ", stem + "けれ", None, stem + "かろう")
    return Paradigm(lemma, ku, None, None, ku, *finite, None, (stem,), is_adjective=True)
