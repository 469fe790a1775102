"""Ordinary contexts. Adaptation has no corpus, yet must tell a telling feature from one that any word has."""

from __future__ import annotations

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.features import parse_template
from kywsd.engine.model import Model
from kywsd.text.alphabet import HIRAGANA, KANJI, KATAKANA
from kywsd.text.annotation import Annotation, Word
from kywsd.text.arrays import Array
from kywsd.text.batch import Batch

# Written for this purpose: common particles and endings around words from no one field.
_TEXT = """\
その 日 は 朝 から 雨 が 降っ て い た の で 、 家 で 本 を 読ん だ 。
彼 の 話 に よる と 、 新しい 道 は 来年 の 春 に できる そう です 。
私 たち は 駅 の 前 で 友達 と 会い 、 近く の 店 へ 行き まし た 。
この 問題 に つい て は 、 まだ 多く の 人 が 知ら ない 。
子供 が 小さな 声 で 何 か を 言っ た が 、 よく 聞こえ なかっ た 。
会議 の 結果 は 、 後 で 全員 に 伝え られる 予定 だ 。
山 や 川 の ある 町 に 住み たい と 思っ て い ます 。
机 の 上 に 置い た 紙 が 、 風 で 床 に 落ち て しまっ た 。
それ は とても 大きな 変化 で あり 、 社会 に も 影響 を 与え た 。
時間 が あれ ば 、 もう 一 度 あの 場所 を 訪ね て み ましょう 。
彼女 は 窓 を 開け て 、 しばらく 外 の 景色 を 眺め て いる 。
調査 で は 、 利用 者 の 数 が 前 の 年 より 増え た こと が 分かっ た 。
「 名前 は 何 です か 」 と 先生 が 静か に 尋ね た 。
料理 を 作る とき は 、 まず 手 を きれい に 洗っ て ください 。
古い 建物 も 、 直せ ば 長く 使う こと が できる 。
政府 は 計画 を 見直し 、 地域 の 意見 を 広く 集める と いう 。
こんな 色 の 花 を 見 た の は 初めて だっ た 。
仕事 が 終わっ たら 、 電話 か メール で 連絡 し ます ね 。
兄 に もらっ た カメラ は 、 今 で も 大切 な 道具 で ある 。
理由 は 簡単 で 、 必要 な 材料 が 足り ない から だ 。
船 は ゆっくり と 港 を 離れ 、 南 の 島 まで 進ん だ 。
答え を 選ぶ 前 に 、 説明 と 図 を 比べ て 考える 。
値段 が 高い の に 、 その 品物 を 買う 客 は 少なく ない 。
試合 に 勝っ た チーム の 選手 は 、 みんな 笑顔 でし た 。
母 から の 手紙 に は 、 村 の 様子 が 詳しく 書か れ て い た 。
どの 方法 が 良い か は 、 目的 に よっ て 違う だろう 。
夜 に なる と 、 犬 も 猫 も 部屋 の 中 へ 戻っ て くる 。
歴史 と は 、 人間 の 経験 を 記録 し た もの （ 資料 ） の こと を 指す 。
あなた の 考え を 、 自分 の 言葉 で 話し て ほしい 。
水 を 飲み ながら 、 次 の バス が 来る の を 待つ 。
"""
_OWN_CHARACTERS = "head", "tail"


class Background:
    """The features that one level of a model finds in the text above."""

    def __init__(self, model: Model, number: int) -> None:
        analysis = Analysis(model, Batch.of([_cut(line.split()) for line in _TEXT.splitlines()]))
        words, pos, features = analysis.words, analysis.pos(number), model.levels[number].features
        targets = np.flatnonzero(np.isin(words.first_types, (KANJI, KATAKANA, HIRAGANA)))
        targets = np.random.default_rng(0).permutation(targets)
        self.keys: Array = features.keys(words, pos, targets).T
        """Shape (words, features)."""
        self.is_about_word: Array = np.array(list(map(_is_about_word, features.templates)), bool)
        """For each feature, whether it describes the word itself rather than its context."""
        self._pos = None if pos is None else pos.take(targets)
        self._is_content = words.first_types.take(targets) != HIRAGANA

    def contexts(self, pos: int, count: int) -> Array:
        """The keys of at most `count` words: with this first-level tag, or else any content words."""
        alike = self._pos is not None and np.count_nonzero(self._pos == pos) >= 10
        return self.keys[self._pos == pos if alike else self._is_content][:count]


def _cut(words: list[str]) -> Annotation:
    ends = np.cumsum([len(word) for word in words]).tolist()
    return Annotation.of_words("".join(words), map(Word, [0, *ends], ends))


def _is_about_word(template: str) -> bool:
    return all(atom.name in _OWN_CHARACTERS or not atom.offset for atom in parse_template(template))
