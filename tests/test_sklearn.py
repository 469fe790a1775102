import pickle

import numpy as np
import pytest

pytest.importorskip("sklearn", reason="needs kywsd[sklearn]")

from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import kywsd
from benchmarks.classification import left_out_answers
from kywsd.integrations.sklearn import Analyzer, Featurizer

TEXTS = ["手紙を書いた。", "本を書く\n本を読む", "雨が降った。", "雪が 降る", "手紙が降る", ""]
LABELS = np.array(["desk", "desk", "sky", "sky", "desk", "sky"])


def test_each_kind_of_feature():
    assert Analyzer("words")("書いた 本") == ["書い", "た", "本"]
    assert Analyzer("lemmas")("書いた") == ["lemma=書く", "lemma=た"]
    assert Analyzer()("書いた") == ["書い", "た", "sense=1343950-1"]
    with pytest.raises(kywsd.UsageError, match="words, lemmas, senses"):
        Analyzer("sense")


def test_the_transformer_gives_what_the_analyzer_does():
    assert Featurizer().fit_transform(np.array(TEXTS)) == list(map(Analyzer(), TEXTS))
    with pytest.raises(kywsd.UsageError, match="one column"):
        Featurizer().transform(np.array([TEXTS]))


def test_pipelines_clone_and_pickle_small():
    analyzing = [CountVectorizer(analyzer=Analyzer("senses", kywsd.load()))]
    for steps in (analyzing, [Featurizer("senses", kywsd.load()), CountVectorizer(analyzer=list)]):
        data = pickle.dumps(clone(make_pipeline(*steps, MultinomialNB())).fit(TEXTS[:4], LABELS[:4]))
        assert len(data) < 10_000
        assert pickle.loads(data).predict(["書こう", "降らない"]).tolist() == ["desk", "sky"]


def test_the_benchmarks_shortcut_equals_refitting():
    features = Featurizer().transform(TEXTS[:5] * 2 + ["本の雨", "雪を読む"])
    labels, refitted = np.array([*LABELS[:5], *LABELS[1:], "sky", "desk"]), []
    for n in range(len(labels)):
        model = make_pipeline(CountVectorizer(analyzer=list), MultinomialNB())
        refitted += list(
            model.fit(features[:n] + features[n + 1 :], np.delete(labels, n)).predict([features[n]])
        )
    assert list(left_out_answers(CountVectorizer(analyzer=list).fit_transform(features), labels)) == refitted
