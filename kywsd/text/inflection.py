"""Stems and desinences of verbs and adjectives, and putting one word into another's form."""

from __future__ import annotations

import re
import unicodedata

from kywsd.text.conjugation import Paradigm, conjugate, is_hiragana, kind_of, paradigm_of

__all__ = ["conjugate", "inflected_forms", "reinflect", "split_stem"]

_BEFORE_ICHIDAN_RU = "いきぎしじちぢにひびみりえけげせぜてでねへべめれ"
_BEFORE_SURU = "いうくつっん"  # How the Sino-Japanese roots of あいする and しんずる end.
_GODAN_LIKE_SURU = ("揺する", "上ずる", "這いずる", "はいずる")
_IRREGULAR = {"する": "vs-i", "くる": "vk"}

_MASU = ("ます", "まし", "ませ")
_UNVOICED, _VOICED = "たてちと", "だでじど"
_PAST = re.compile("た(?!い|く|かっ|ければ|が[らりるれっ])|て|ち[ゃま]|と[いかきくけこっる]")
_VOICED_PAST = re.compile("[だでじど]")
_NEGATIVE = re.compile("な(?:い|かっ|かろ|く|けれ|きゃ|さそう|さすぎ)")
_LITERARY_NEGATIVE = re.compile("ず|ぬ|ねば|ざる|ん")
_POTENTIAL = re.compile("な[いかくけき]|ま[すしせ]|[たてずぬん]|そう|ちゃ")


def split_stem(surface: str, lemma: str, conjugation: str | None = None) -> tuple[str, str]:
    """Split a form of a verb or adjective into (stem, desinence): 書こう of 書く gives (書, こう).

    `lemma` is the dictionary form, spelt as the surface is; that of the potential 書ける is 書く.
    `conjugation`, a UniDic type or a JMdict code, is needed only where the lemma misleads: the
    する that means "to print", or a classical adjective. The desinence is empty for a stem alone (教え),
    and for する and kana くる, which have no fixed stem.
    """
    stem = _stem(lemma, kind_of(conjugation) if conjugation else _guess_kind(lemma))
    if not surface.startswith(stem):
        stem = _altered_stem(surface, stem)
    return (stem, surface[len(stem) :]) if stem else (surface, "")


def _guess_kind(lemma: str) -> str:
    if lemma == "くる" or lemma.endswith(("てくる", "でくる")):
        return "kuru"
    if lemma.endswith(_GODAN_LIKE_SURU):
        return "godan"
    root = lemma[-3:-2]
    if lemma.endswith(("する", "ずる")) and (root in _BEFORE_SURU or not is_hiragana(root)):
        return "suru"
    return "godan"  # Every other modern kind loses one kana too.


def _stem(lemma: str, kind: str | None) -> str:
    """Empty if the word is never split."""
    if kind is None:
        return ""
    if (kind == "suru" and lemma.endswith(("する", "ずる"))) or (kind == "kuru" and lemma.endswith("くる")):
        return lemma[:-2]
    ends_in_kana = "ぁ" <= lemma[-1:] <= "ヶ"
    return lemma[:-1] if ends_in_kana and kind != "shiku" else lemma


def _altered_stem(surface: str, stem: str) -> str:
    """The stem of a form that is voiced (づけ), suppletive (よく of いい) or slurred (すげえ)."""
    start = surface[: len(stem)]
    voiced = unicodedata.normalize("NFD", start[:1])[:1] + start[1:] == stem
    if voiced or (stem.endswith("い") and start == stem[:-1] + "よ"):
        return start
    while not surface.startswith(stem):
        stem = stem[:-1]
    return stem


def inflected_forms(lemma: str, stem_length: int) -> list[str]:
    """The forms of a word whose conjugation is unknown, the lemma first.

    Where the spelling leaves it open (見る and 切る), the forms of each possible conjugation.
    """
    if stem_length <= 0:
        return [lemma]
    ending, before = lemma[stem_length:], lemma[stem_length - 1 : stem_length]
    if lemma in _IRREGULAR:
        conjugations = [_IRREGULAR[lemma]]
    elif ending == "る" and before in ("来", "來"):
        conjugations = ["vk", "v1"]
    elif ending == "る" and (before in _BEFORE_ICHIDAN_RU or not is_hiragana(before)):
        conjugations = ["v1", "v5"]
    else:
        by_ending = {"する": "vs-s", "ずる": "vz", "くる": "vk", "い": "adj-i"}
        conjugations = [by_ending.get(ending, "v5" if len(ending) == 1 else "")]
    return list(dict.fromkeys(form for code in conjugations for form in conjugate(lemma, code)))


def reinflect(
    surface: str, lemma: str, conjugation: str, new_lemma: str, new_conjugation: str, following: str
) -> str | None:
    """What replaces `surface + following` when another word takes its place: 書い + た gives 読んだ.

    None if the new word has no such form, or if the surface is no modern form of its lemma.
    """
    old, new = paradigm_of(lemma, conjugation), paradigm_of(new_lemma, new_conjugation)
    if old is None or new is None or old.is_adjective != new.is_adjective:
        return None
    if old.is_adjective and surface in old.others:
        # よさそう and なさそう have a さ that 高そう lacks.
        irregular = {old.others[0], new.others[0]} & {"よ", "良", "な", "無"}
        return None if irregular and following.startswith(("そう", "さそう")) else new.others[0] + following
    if _is_potential(surface, old, following):
        stem = _potential_stem(new)
        return stem and stem + surface[len(old.potential or "") :] + following
    use = _use(surface, old, following)
    form: str | None = getattr(new, use) if use else None
    if form is None:
        return None
    if use == "past":
        following = _mend_past(following, old, new)
    elif use == "passive":
        following = following[old.long_passive :]
        following = ("ら" if following.startswith("れ") else "さ") * new.long_passive + following
    elif use == "continuative" and following.startswith(_MASU):
        form = _polite(new) or form
    return form + following


def _polite(word: Paradigm) -> str | None:
    """The special form that an honorific verb has before ます: ください."""
    return word.imperative if word.imperative == word.plain[:-1] + "い" and not word.long_passive else None


def _is_potential(surface: str, old: Paradigm, following: str) -> bool:
    if old.potential is None:
        return False
    if surface == old.potential:  # 書け is also conditional and imperative; 愛せ also stands before ず.
        before_zu = surface == old.literary_negative and _LITERARY_NEGATIVE.match(following)
        return bool(_POTENTIAL.match(following)) and not before_zu
    return surface in (old.potential + "る", old.potential + "れ")


def _potential_stem(new: Paradigm) -> str | None:
    if new.long_passive:
        return f"{new.passive}られ"
    return "でき" if new.plain == "する" else new.potential


def _use(surface: str, old: Paradigm, following: str) -> str | None:
    """The field of `old` that the surface stands for. Where several are spelt alike, what follows decides."""
    passive = ("られ", "させ") if old.long_passive else ("れ", "せ")
    fits = {
        "past": (_VOICED_PAST if old.voices_past else _PAST).match(following),
        "passive": following.startswith(passive),
        "negative": _NEGATIVE.match(following),
        "literary_negative": _LITERARY_NEGATIVE.match(following),
        "conditional": following.startswith("ば"),
    }
    if surface == _polite(old) and following.startswith(_MASU):
        return "continuative"
    for use in (*fits, "plain", "continuative", "imperative", "volitional"):
        if getattr(old, use) == surface and fits.get(use, True):
            return use
    return "imperative" if surface in old.others and surface.endswith("よ") else None


def _mend_past(following: str, old: Paradigm, new: Paradigm) -> str:
    before, after = (_VOICED if word.voices_past else _UNVOICED for word in (old, new))
    return after[before.index(following[0])] + following[1:]
