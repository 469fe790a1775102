import tarfile

import pytest

from kywsd.errors import InputError
from kywsd.formats.kaf import read_kaf
from kywsd.formats.senseval import read_senseval


def write(tmp_path, content, name="a.xml", encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return tmp_path / name


def words(sentence):
    return [(sentence.text[start:end], *sum(tags, ())) for start, end, tags in sentence.words]


def kaf(sentences, *terms):
    tokens = [(number, token) for number, sentence in enumerate(sentences) for token in sentence.split("|")]
    text = "".join(f'<wf wid="w{n}" sent="{sent}">{token}</wf>' for n, (sent, token) in enumerate(tokens))
    return f"<KAF><text>{text}</text>\n<terms>{''.join(terms)}</terms></KAF>"


def term(lemma, pos, synset, *tokens):
    span = "".join(f'<target id="w{token}"/>' for token in tokens)
    inner = f'<externalRef reference="{synset}"/>' if synset else ""
    references = f'<externalRef reference="jpn-11-{lemma}-n">{inner}</externalRef>'
    body = f"<span>{span}</span><externalReferences>{references}</externalReferences>"
    return f'<term lemma="{lemma}" pos="{pos}">{body}</term>'


def test_kaf_terms_are_words(tmp_path):
    terms = term("従業員", "N.n", "10053808-n", 1, 2), term("書く", "V.v", "01698271-v", 4)
    path = write(tmp_path, kaf(["|従業|員|が|書い|た", "New|York|へ"], *terms, term("York", "R", "", 7)))
    first, second = read_kaf(path)
    assert words(first) == [
        ("従業員", "N", "10053808-n"),
        ("が",),
        ("書", "V-語幹", "01698271-v"),
        ("い", "V-語尾", "0"),
        ("た",),
    ]
    assert words(second) == [("New",), (" ", "空白"), ("York", "R"), ("へ",)]
    assert words(next(read_kaf(path, split_stems=False)))[2] == ("書い", "V", "01698271-v")


def test_kaf_terms_that_overlap_or_lie_apart(tmp_path):
    terms = term("甲", "N", "00000001-n", 0, 1, 3), term("乙", "N", "00000002-n", 1, 2)
    [sentence] = read_kaf(write(tmp_path, kaf(["一|二|三|四"], *terms)))
    assert words(sentence) == [("一二", "N", "00000001-n"), ("三",), ("四",)]


def test_a_kaf_term_without_its_token_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.xml:2: .*w5"):
        list(read_kaf(write(tmp_path, kaf(["本"], term("本", "N", "", 5)))))


def test_japanese_semcor_keeps_every_synset(shared, tmp_path):
    with tarfile.open(shared / "data/jsemcor/jsemcor-data.tar.xz") as archive:
        member = next(member for member in archive if member.isfile())
        content = archive.extractfile(member).read().decode()
    found = [word.tags_at(1) for sentence in read_kaf(write(tmp_path, content)) for word in sentence.words]
    assert sum(tags not in ((), ("0",)) for tags in found) == content.count("</externalRef>") > 100


SAMPLE = """<?xml version="1.0" encoding="EUC-JP"?>
<!DOCTYPE corpus SYSTEM "lexical-sample.dtd">
<corpus lang="japanese"><lexelt item="koe">
<instance id="koe.1"><answer instance="koe.1" senseid="1"/><answer instance="koe.1" senseid="2"/>
<context>
<mor pos="1">国民</mor>
<mor>の</mor><head>
声</head>を聞く
</context></instance>
<instance id="koe.2"><context>a caf&eacute;
with a <head>voice</head> &amp; more</context></instance>
</lexelt></corpus>"""


def test_senseval_with_inline_answers(tmp_path):
    sentences = list(read_senseval(write(tmp_path, SAMPLE, encoding="euc_jp"), encoding="euc"))
    assert [sentence.text for sentence in sentences] == ["国民の声を聞く", "a café with a voice & more"]
    assert [words(sentence) for sentence in sentences] == [[("声", "1", "2")], [("voice",)]]


def test_senseval_with_a_key(tmp_path):
    path = write(tmp_path, "\ufeff" + SAMPLE.replace("\n", "\r\n"))
    key = write(tmp_path, "\nkoe koe.2 3/0.7 4/0.3 !! unsure", "key")
    assert words(list(read_senseval(path, key))[1]) == [("voice", "3", "4")]
    with pytest.raises(InputError, match="key:1: "):
        list(read_senseval(path, write(tmp_path, "koe koe.2", "key")))


def test_a_senseval_instance_without_a_head_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.xml:10: "):
        list(read_senseval(write(tmp_path, SAMPLE.replace("<head>voice</head>", ""))))


@pytest.mark.parametrize(("reader", "root"), [(read_kaf, "KAF"), (read_senseval, "corpus")])
@pytest.mark.parametrize(
    ("template", "message"),
    [
        ('<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><ROOT>&b;</ROOT>', "entity b is refused"),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "own.txt">]><ROOT>&a;</ROOT>', "entity a is refused"),
        ('<!DOCTYPE x SYSTEM "own.dtd"><ROOT>&own;</ROOT>', "not declared"),
        ("<ROOT>" + "<a>" * 200, "nested"),
        ("<ROOT><!--" + "a" * 5_000_000, "characters long"),
        ("<html/>", "root element"),
        ("<ROOT>", "not well-formed"),
        ("", "not well-formed"),
    ],
    ids=range(8),
)
def test_unsafe_and_broken_xml_is_refused(tmp_path, reader, root, template, message):
    with pytest.raises(InputError, match=rf"a\.xml:\d+: .*{message}"):
        list(reader(write(tmp_path, template.replace("ROOT", root))))
