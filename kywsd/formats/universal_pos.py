"""Universal Dependencies' coarse parts of speech, from UniDic's tag alone."""

from __future__ import annotations

_UNIDIC = {
    "NOUN": "名詞 接頭辞 接尾辞",
    "PROPN": "名詞-固有名詞",
    "NUM": "名詞-数詞",
    "PRON": "代名詞",
    "VERB": "動詞",
    "ADJ": "形容詞 形状詞",
    "ADV": "副詞",
    "DET": "連体詞",
    "CCONJ": "接続詞",
    "INTJ": "感動詞",
    "AUX": "助動詞 形状詞-助動詞語幹 名詞-助動詞語幹 接尾辞-形容詞的",
    "ADP": "助詞",
    "SCONJ": "助詞-接続助詞 助詞-準体助詞",
    "PART": "助詞-終助詞 接尾辞-形状詞的 接尾辞-動詞的",
    "PUNCT": "補助記号",
    "SYM": "記号 補助記号-一般 補助記号-ＡＡ",
}
_UNIVERSAL = {tag: universal for universal, tags in _UNIDIC.items() for tag in [universal, *tags.split()]}


def universal_pos(tag: str | None) -> str:
    """A universal tag stays as it is, and one of another tag set is X."""
    levels = (tag or "").split("-")
    return _UNIVERSAL.get("-".join(levels[:2])) or _UNIVERSAL.get(levels[0], "X")
