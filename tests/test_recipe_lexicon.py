import math

import numpy as np
import pytest

from corpora.recipe.lexicon import build_lexicon
from corpora.recipe.unidic import word_of
from kywsd.formats.jmdict import Entry, Sense, Spelling

NOUN, VERB, NAME = "名詞-普通名詞", "動詞-一般", "名詞-固有名詞"


def entry(number, kanji, reading, *senses):
    """Each sense is "code gloss [misc]"."""
    parts = enumerate((sense.split() for sense in senses), 1)
    made = [Sense(f"{number}-{n}", (code,), (gloss,), misc=tuple(misc)) for n, (code, gloss, *misc) in parts]
    return Entry(str(number), (Spelling(kanji),), (Spelling(reading),), tuple(made))


ENTRIES = [
    entry(10, "書く", "かく", "v5k write"),
    entry(20, "間", "あいだ", "n gap", "n interval"),
    entry(30, "間", "ま", "n room"),
    entry(40, "野", "の", "n field"),
    entry(50, "泳ぐ", "およぐ", "v5g swim"),
    entry(60, "日本", "にほん", "n Japan"),
    entry(70, "林", "はやし", "n wood"),
]


@pytest.fixture(scope="module")
def words():
    fugashi = pytest.importorskip("fugashi")
    text = "日本の林さんは書ける。間に書いた。"
    return [word_of(word.feature) for word in fugashi.Tagger()(text)]


def summary(analyses):
    return [(analysis.pos, analysis.lemma, analysis.stem_length, analysis.senses) for analysis in analyses]


def test_words_get_the_senses_that_suit_them(words):
    lexicon = build_lexicon(ENTRIES, {}, words)
    assert summary(lexicon["書い"]) == summary(lexicon["書ける"]) == [(VERB, "書く", 1, ("10-1",))]
    assert summary(lexicon["およい"]) == [(VERB, "およぐ", 2, ("50-1",))]
    assert summary(lexicon["日本"]) == [(NAME, "日本", 0, ("60-1",))]
    assert summary(lexicon["林"]) == [(NAME, "林", 0, ()), (NOUN, "林", 0, ("70-1",))]
    assert summary(lexicon["の"]) == [("助詞-格助詞", "の", 0, ())]
    assert sorted(lexicon["間"][0].senses) == ["20-1", "20-2", "30-1"]


def test_teacher_counts_order_the_analyses(words):
    assert build_lexicon(ENTRIES, {("林", NOUN): 3}, words)["林"][0].pos == NOUN


def test_the_prior_carries_what_marks_mean_over_to_unseen_words():
    pytest.importorskip("scipy")
    from corpora.recipe.prior import Prior

    spellings = [chr(ord("一") + number) for number in range(60)]
    entries = [
        entry(100 + 10 * n, kanji, "あ", *(("n old arch", "n new") if n % 2 else ("n new", "n old arch")))
        for n, kanji in enumerate(spellings)
    ]
    answers = [(kanji, NOUN, [f"{100 + 10 * n}-{1 + n % 2}"]) for n, kanji in enumerate(spellings)]
    vectors = {kanji: n for n, kanji in enumerate(spellings)}, np.random.RandomState(0).rand(60, 8)
    prior = Prior.fit(answers[:50], build_lexicon(entries + ENTRIES, {}, []), entries + ENTRIES, vectors)
    for surface, pos, senses in answers[50:]:
        candidates = prior.candidates(surface, pos)
        assert [candidates[0][1]] == senses
        assert sum(math.exp(score) for _, _, score in candidates) == pytest.approx(1)
    assert [candidate[1:] for candidate in prior.candidates("野", NOUN)] == [("40-1", 0.0)]
    assert prior.candidates("野", VERB) == []
