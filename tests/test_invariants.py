"""What holds for any text."""

import pickle
import random
from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st
from scalar_scorer import Line, gap_scores

import kywsd
from fuzz.model_targets import DATA
from kywsd.cli.main import main
from kywsd.engine.analysis import Analysis, Options
from kywsd.formats.corpus import parse_lines, read_corpus
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.jsonl_writer import JsonlWriter
from kywsd.formats.kytea_writers import ConfWriter, EdaWriter, FullWriter, PartWriter, TokWriter
from kywsd.formats.lines import read_lines
from kywsd.formats.writer import Style
from kywsd.tagger import streaming
from kywsd.text.annotation import Annotation, Word
from kywsd.text.batch import Batch
from kywsd.workflows.explanation import Explainer

WORDS = [*"、。！間", "国民の", "声を", "聞いた", "高かった", "手を貸す", "書く", "に行った", "かける"]
WORDS += ["して", "図書館員", "12,800", "ｺﾝﾋﾟｭｰﾀｰ", "ＡＩ"]
ODD = [*' \t\r\0\\/&|-?"\u3000\u2028\ufeff\u3099\u200d\u0600ﾞ🇯𠮷㍿ᄀ\u1161\U000e0100', "👨‍👩‍👧", "\\ ", "  "]
pieces = st.sampled_from(WORDS) | st.sampled_from(ODD) | st.characters(codec="utf-8", exclude_characters="\n")
lines = st.lists(pieces, max_size=14).map("".join)
texts = st.lists(lines, min_size=1, max_size=4).map("\n".join)


@pytest.fixture(scope="module")
def bundled():
    return kywsd.load()


@pytest.fixture(
    scope="module", params=[None, DATA / "format1.mod", DATA / "kytea.bin"], ids=["bundled", "tiny", "kytea"]
)
def tagger(request):
    return kywsd.load(request.param)


def facts(tokens, origin=0):
    names = ["surface", "tags", "lemma", "reading", "sense", "gloss", "source", "candidates"]
    names += ["confidence", "cut_confidence"]
    return [(t.start - origin, t.end - origin, *(getattr(t, name) for name in names)) for t in tokens]


def written(writer, parts):
    return b"".join(bytes(data) for tagged in parts for data in writer.write(tagged))


def prose(size, seed=1):
    generator = random.Random(seed)
    return "".join(generator.choices(WORDS * 6 + ODD, k=size))[:size]


@given(texts, st.booleans())
def test_tokens_cover_the_text_and_keep_clusters_whole(tagger, text, whole):
    tokens = list(tagger.tag(text, whole=whole))
    edges = [0, *(token.end for token in tokens)]
    assert [(token.start, token.end) for token in tokens] == list(pairwise(edges)) and edges[-1] == len(text)
    assert all(token.surface == text[token.start : token.end] != "" for token in tokens)
    assert set(edges) <= set(accumulate(map(len, regex.findall(r"\r|\X", text)), initial=0))


@given(st.lists(lines, min_size=1, max_size=4))
def test_no_line_sways_another(tagger, batch):
    alone = [facts(tagger.tag(line)) for line in batch]
    assert [facts(sentence) for sentence in tagger.tag_many(batch)] == alone
    joined, starts = tagger.tag("\n".join(batch)), accumulate((len(line) + 1 for line in batch), initial=0)
    for line, start, expected in zip(batch, starts, alone, strict=False):
        assert facts([t for t in joined if start <= t.start < start + len(line)], start) == expected


@given(texts, st.integers(1, 9))
def test_how_text_arrives_changes_nothing(bundled, text, size):
    text, model = text + "\n", bundled.model
    arriving = [text[start : start + size] for start in range(0, len(text), size)]
    assert written(JsonlWriter(Style()), streaming.tag_text(model, arriving, Options())) == written(
        JsonlWriter(Style()), [Analysis(model, Batch(text)).tagged()]
    )


@pytest.mark.parametrize(
    "line",
    [
        prose(9000),
        prose(3000) + "1" * 5000 + prose(3000, 2) + "🇯" * 5001 + prose(2000, 3),
        "".join(character + "\u0301" * 90 for character in prose(2600).replace("。", "")),
    ],
    ids=["prose", "long words", "long clusters"],
)
def test_windows_give_what_the_whole_line_does(tagger, monkeypatch, line):
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 700)
    whole = Analysis(tagger.model, Batch(line + "\n")).tagged()
    windows = list(streaming.tag_text(tagger.model, [line + "\n"], Options()))
    assert len(windows) > 1
    for writer in JsonlWriter, EdaWriter, ConfWriter:
        assert hash(written(writer(Style()), windows)) == hash(written(writer(Style()), [whole]))


@pytest.mark.parametrize("form", ["tok", "full", "part"])
def test_a_long_annotated_line_is_the_same_in_windows(tmp_path, monkeypatch, form):
    raw, given, output = (tmp_path / name for name in ("raw", "given", "output"))
    raw.write_bytes(f"声\n{prose(9000)}。\n".encode())
    assert main(["-out", form, str(raw), str(given)]) == 0
    if form == "part":  # Leave some gaps open.
        given.write_bytes(given.read_bytes().replace("国-民".encode(), "国 民".encode()))

    def tagged():
        assert main(["-in", form, "-out", "jsonl", str(given), str(output)]) == 0
        return hash(output.read_bytes())

    expected = tagged()
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 700)
    monkeypatch.setattr(streaming, "LONG_TEXT", 2000)
    assert tagged() == expected


@pytest.mark.parametrize("whole", [False, True])
def test_a_long_string_is_the_same_sentence_in_windows(bundled, monkeypatch, whole):
    text = prose(5000) + "\n\n" + prose(4000, 2) + "\n" * whole
    expected = bundled.tag(text, whole=whole)
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 700)
    monkeypatch.setattr("kywsd.tagger.tagger.LONG_TEXT", 2000)
    short, long = bundled.tag_many(["声", text], whole=whole)
    assert type(long) is not type(short) and long == expected == pickle.loads(pickle.dumps(long))
    assert facts(long[::-37]) == facts(expected[::-37]) and long[-1] == expected[-1]
    assert long.expressions == expected.expressions
    with pytest.raises(IndexError):
        long[len(expected)]


def test_threads_change_nothing(tmp_path):
    (tmp_path / "in").write_bytes((prose(150_000).replace("！", "\n") + prose(140_000)).encode())
    for threads in "1", "4":
        assert main(["-threads", threads, str(tmp_path / "in"), str(tmp_path / threads)]) == 0
    assert hash((tmp_path / "1").read_bytes()) == hash((tmp_path / "4").read_bytes())


@given(texts)
def test_sentences_and_tokens_pickle_without_their_model(tagger, text):
    _, sentence = tagger.tag_many(["前の行", text])
    data = pickle.dumps(sentence)
    assert facts(pickle.loads(data)) == facts(sentence) and len(data) < 100_000
    assert pickle.loads(data).expressions == sentence.expressions
    assert facts(pickle.loads(pickle.dumps(sentence[-1:]))) == facts(sentence[-1:])


@given(lines, lines.filter(bool), lines, st.sampled_from([("名詞", "mine"), ("a/b", "1380440-1")]))
def test_a_given_word_survives(tagger, before, word, after, tags):
    span = len(before), len(before + word)
    line = Annotation.of_words(before + word + after, [Word(*span, tuple((tag,) for tag in tags))])
    assert [t.tags[:2] for t in tagger.tag(line) if (t.start, t.end) == span] == [tags]


@given(lines)
@example("\\ 100 \\  a\\ ")
def test_output_reads_back(bundled, tmp_path_factory, line):
    line, path = f"a{line}".removesuffix("\r"), tmp_path_factory.getbasetemp() / "output"
    tagged, sentence = Analysis(bundled.model, Batch(line + "\n")).tagged(), bundled.tag(line)
    forms = {
        "tok": TokWriter,
        "full": FullWriter,
        "part": PartWriter,
        "conf": ConfWriter,
        "jsonl": JsonlWriter,
    }
    for form, writer in forms.items():
        path.write_bytes(written(writer(Style()), [tagged]))
        (read,) = read_corpus(path, form) if form == "jsonl" else parse_lines(read_lines(path), form)
        assert read.text == line, form
        assert [word[:2] for word in read.words] == [(t.start, t.end) for t in sentence], form
        if form != "tok":
            assert [word.tags[0][0] for word in read.words] == [t.pos for t in sentence], form


@given(st.lists(st.text("a\\ ", min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_words_read_back_from_tok(bundled, words):
    spans = [Word(*span) for span in pairwise(accumulate(map(len, words), initial=0))]
    line = Annotation.of_words("".join(words), spans)
    text = written(TokWriter(Style()), [Analysis(bundled.model, Batch.of([line])).tagged()]).decode()
    assert list(parse_lines([("", text[:-1])], "tok")) == [line]


@given(lines, st.text(" /あ𠮷\\", max_size=2), st.text("*𠮷 ", max_size=2))
def test_words_alone_are_written_as_they_are_with_tags(bundled, line, wordbound, unktag):
    tagged = Analysis(bundled.model, Batch(f"ヌポラ {line}\n\n{line}\n")).tagged()
    writer = FullWriter(Style(Delimiters(wordbound), unktag=unktag))
    joined = writer.line_of(tagged, [writer.surfaces(tagged), *writer.unknown_mark(tagged)])
    assert TokWriter.sections(writer, tagged)[0].data == joined.data


@given(lines.filter(bool))
def test_explanations_sum_to_the_score(bundled, line):
    explainer = Explainer(bundled, line)
    for token in bundled.tag(line, whole=True)[:4]:
        explanation = explainer.tag(token.start)
        assert explanation.answer == (token.tags[1] or "UNK")
        for number, candidate in enumerate(explanation.candidates if explanation.features else ()):
            total = sum(feature.weights[number] for feature in explanation.features)
            assert total == pytest.approx(candidate.score, abs=1e-6)


@given(lines)
def test_a_digest_changes_no_score(text):
    model = kywsd.load(DATA / "format2.mod").model
    assert model.segmenter.digest is not None
    analysis = Analysis(model, Batch(f"鳥の声{text}\n"))
    inside = analysis.cutting.scores[model.padding + 1 : -model.padding]
    assert inside.tolist() == list(gap_scores(model, analysis.encoded.symbols.tolist()))


@given(lines)
@example("国民の声を聞いて手を貸すと高かった本をかける間に" * 4 + "。声")
def test_the_engine_agrees_with_the_scalar_scorer(bundled, text):
    model = bundled.model
    analysis = Analysis(model, Batch(text + "\n"))
    symbols, words = analysis.encoded.symbols.tolist(), analysis.words
    inside = analysis.cutting.scores[model.padding + 1 : -model.padding]
    assert inside.tolist() == list(gap_scores(model, symbols))
    spans = list(zip(words.starts.tolist(), words.ends.tolist(), strict=True))
    line = Line(model, symbols, spans, analysis.decision(0).tags.tolist())
    for number, level in enumerate(model.levels):
        decision = analysis.decision(number)
        for word, (first, stop) in zip(decision.contested, pairwise(decision.rivals.bounds), strict=True):
            if word < len(spans) - 1:
                expected = list(line.scores(level, word, decision.choices[word]))
                # The vector term is rounded.
                assert decision.scores[first:stop].tolist() == pytest.approx(expected, abs=0.501)
