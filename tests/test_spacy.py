import pickle
import subprocess
import sys
from importlib.metadata import entry_points

import pytest

spacy = pytest.importorskip("spacy", reason="needs kywsd[spacy]")

from spacy.tokens import Doc, DocBin  # noqa: E402

import kywsd.integrations.spacy  # noqa: E402

TEXTS = ["図書館で小鳥の声を聞いた。", " AI  が\n\n書いた \t", "", "か\u3099っこう 👨‍👩‍👧"]


def pipeline(**settings):
    nlp = spacy.blank("ja", config={"nlp": {"tokenizer": {"@tokenizers": "kywsd.Tokenizer.v1", **settings}}})
    nlp.add_pipe("kywsd_senses", config=settings)
    return nlp


def answers(doc):
    tokens = [(t.text, t.tag_, t.lemma_, t._.sense, t._.gloss, t._.confidence) for t in doc]
    return tokens, [
        (span.text, span.label_, [tuple(s) for s in span._.senses]) for span in doc.spans["expressions"]
    ]


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def test_a_doc_keeps_its_text_and_has_the_taggers_senses(nlp):
    for text in TEXTS:
        doc, tokens = nlp(text), kywsd.tag(text, whole=True)
        assert doc.text == text
        expected = [(t.start, t.sense, t.gloss, pytest.approx(t.confidence)) for t in tokens if t.sense]
        assert [(t.idx, t._.sense, t._.gloss, t._.confidence) for t in doc if t._.sense] == expected
    doc = nlp(TEXTS[0])
    assert (doc[-3].text, doc[-3].lemma_, doc[-3].pos_) == ("聞い", "聞く", "VERB")
    assert answers(doc)[1] == [("図書館", "図書館", [("1370420-1", "library")])]


def test_batches_pickles_and_saved_docs_give_the_same(nlp):
    expected = [answers(nlp(text)) for text in TEXTS]
    assert list(map(answers, nlp.pipe(TEXTS, batch_size=3))) == expected
    assert list(map(answers, nlp.pipe(nlp.tokenizer.pipe(TEXTS)))) == expected
    assert list(map(answers, pickle.loads(pickle.dumps(nlp)).pipe(TEXTS))) == expected
    saved = DocBin(store_user_data=True, docs=nlp.pipe(TEXTS)).to_bytes()
    assert list(map(answers, DocBin().from_bytes(saved).get_docs(nlp.vocab))) == expected


def test_another_tokenizers_cuts_are_kept(nlp):
    words = ["図書館", "で", "手紙", "を", "書い", "た"]
    doc = nlp(Doc(nlp.vocab, words=words, spaces=[False] * 6))
    assert [token.text for token in doc] == words
    assert doc[0]._.gloss == "library" and "write" in doc[4]._.gloss and doc[1]._.sense is None


def test_a_saved_pipeline_carries_its_own_words(tmp_path):
    (tmp_path / "words").write_text("東京特許/名詞/mine\n", "utf-8")
    custom = pipeline(userdict=str(tmp_path / "words"))
    custom.to_disk(tmp_path / "saved")
    data = custom.to_bytes()
    (tmp_path / "words").unlink()
    for loaded in (spacy.load(tmp_path / "saved"), type(custom).from_config(custom.config).from_bytes(data)):
        assert [(token.text, token._.sense) for token in loaded("東京特許")] == [("東京特許", "mine")]


def test_spacy_loads_a_pipeline_without_being_told_of_kywsd(nlp, tmp_path):
    if not entry_points(group="spacy_factories", name="kywsd_senses"):
        pytest.skip("needs kywsd to be installed, for its entry points")
    nlp.to_disk(tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 1_000_000
    code = "import spacy, sys; print(spacy.load(sys.argv[1])('\\u5c0f\\u9ce5')[0]._.gloss)"
    assert b"bird" in subprocess.check_output([sys.executable, "-c", code, tmp_path])
