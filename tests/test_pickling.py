"""A tagger's pickle names its file where it can, and never gives another model's answers."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import kywsd
from fuzz.model_targets import DATA

pytest.importorskip("liblinear")


def train(path, tag):
    corpus = path.with_suffix(".full")
    corpus.write_text(f"赤い/{tag} 花/{tag}\n花/{tag} が/{tag}\n", "utf-8")
    kywsd.train(full=[corpus]).save(path)
    return kywsd.load(path)


def tag_elsewhere(data, folder):
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).tag('\\u82b1')[0].pos)"
    done = subprocess.run([sys.executable, "-c", code], input=data, cwd=folder, capture_output=True)
    return (done.stdout + done.stderr).decode().strip()


def test_the_bundled_tagger_pickles_small_and_is_mapped_once():
    data = pickle.dumps(kywsd.load())
    assert len(data) < 1000
    assert pickle.loads(data).model is pickle.loads(data).model
    assert pickle.loads(data).tag("声を聞く") == kywsd.tag("声を聞く")


def test_a_user_dictionary_travels_in_the_pickle(tmp_path):
    (tmp_path / "words").write_text("東京特許/名詞/mine\n", "utf-8")
    tagger = kywsd.load(userdict=tmp_path / "words")
    (tmp_path / "words").unlink()
    data = pickle.dumps(tagger)
    assert len(data) < 5000 and pickle.loads(data).tag("東京特許")[0].sense == "mine"
    assert pickle.loads(pickle.dumps(kywsd.load())).tag("東京特許")[0].sense != "mine"


def test_a_tagger_whose_file_was_replaced_sends_its_own_model(tmp_path):
    old = train(tmp_path / "m.mod", "old")
    train(tmp_path / "m.mod", "new")
    assert tag_elsewhere(pickle.dumps(old), tmp_path) == "old"


def test_a_worker_refuses_another_model_and_finds_a_moved_one(tmp_path):
    tagger = train(tmp_path / "m.mod", "old")
    small, whole = pickle.dumps(tagger), pickle.dumps(tagger.detached())
    (tmp_path / "worker").mkdir()
    (tmp_path / "m.mod").rename(tmp_path / "worker" / "m.mod")
    assert "is missing here" in tag_elsewhere(small, tmp_path)
    train(tmp_path / "m.mod", "new")
    assert "has changed here" in tag_elsewhere(small, tmp_path)
    assert tag_elsewhere(small, tmp_path / "worker") == tag_elsewhere(whole, tmp_path) == "old"


@pytest.mark.skipif(np.__version__.startswith("1."), reason="NumPy 2 made the file")
def test_a_sentence_that_the_first_release_pickled_is_whole():
    stored = pickle.loads((DATA / "sentence-0.1.0.pickle").read_bytes())
    again, fresh = pickle.loads(pickle.dumps(stored)), kywsd.load(DATA / "format1.mod").tag("鳥の声を書いた")
    assert again == fresh
    assert [(t.lemma, t.candidates) for t in again] == [(t.lemma, t.candidates) for t in fresh]
