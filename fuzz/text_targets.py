"""A harness for each parser of text. Each reads a file, and may only return or raise a KywsdError."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kywsd.formats.corpus import read_corpus
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.glosses import read_glosses
from kywsd.formats.jmdict import read_jmdict
from kywsd.formats.lines import read_lines
from kywsd.formats.paraphrases import read_paraphrases, read_synonym_groups, tidied
from kywsd.formats.senseval import read_senseval
from kywsd.formats.sheet import KnownTags, read_sheet
from kywsd.formats.spelling_table import read_spelling_table
from kywsd.formats.tatoeba import read_examples, read_tatoeba
from kywsd.formats.thesaurus import read_thesaurus
from kywsd.text.annotation import Annotation
from kywsd.text.batch import Batch
from kywsd.training.annotated import Collector
from kywsd.training.feature_reader import read_feature_files
from kywsd.web.labels import LabelFile


class Target(NamedTuple):
    read: Callable[[Path], object]
    seed: bytes
    """A valid input."""
    suffix: str = ".txt"


_JMDICT = """<!DOCTYPE JMdict [<!ENTITY v5k "Godan verb"><!ENTITY uk "usually kana">]><JMdict>
<entry><ent_seq>10</ent_seq><k_ele><keb>書く</keb><ke_pri>news1</ke_pri></k_ele>
<r_ele><reb>かく</reb><re_restr>書く</re_restr></r_ele><r_ele><reb>カク</reb><re_nokanji/></r_ele>
<sense><stagk>書く</stagk><pos>&v5k;</pos><misc>&uk;</misc><gloss>to write</gloss></sense>
<sense><gloss xml:lang="ger">malen</gloss><gloss>to draw</gloss></sense></entry></JMdict>"""
_KAF = """<KAF><text><wf wid="w1" sent="1">本</wf><wf wid="w2" sent="1">書い</wf></text><terms>
<term tid="t1" lemma="書く" pos="V.1"><span><target id="w2"/></span><externalReferences>
<externalRef reference="jpn-11-01698271-v"/></externalReferences></term></terms></KAF>"""
_SENSEVAL = """<!DOCTYPE corpus SYSTEM "sample.dtd">
<corpus><lexelt item="声"><instance id="1"><answer senseid="a"/>
<context>鳥の <head>声</head>が\nする&eacute;</context></instance></lexelt></corpus>"""
_CONLLU = """# text = 本を書いた
1\t本\t本\tNOUN\t名詞-普通名詞-一般\t_\t3\tobj\t_\tSpaceAfter=No|Sense=a
2\tを\tを\tADP\t助詞-格助詞\t_\t1\tcase\t_\tSpaceAfter=No
3-4\t書いた\t_\t_\t_\t_\t_\t_\t_\t_
3\t書い\t書く\tVERB\t動詞-一般-五段-カ行\t_\t0\troot\t_\tSpaceAfter=No
4\tた\tた\tAUX\t助動詞-助動詞-タ\t_\t3\taux\t_\t_
"""
_JSONL = """{"text": "鳥の声", "start": 2, "end": 3.0, "senses": ["a"], "pos": "名詞"}
{"text": "鳥の声", "gap": 1, "cut": true}
{"text": "鳥", "tokens": [{"start": 0, "end": 1, "tags": ["a", null], "candidates": []}]}
"""
_FEATURES = "1\n1\n声 1\n1 a 1\nWS\n1 -1\n3\nX0鳥\nX1の\nD0L1\n1 0 1 2\n\nT 0 L 声\na b\n1\nX0の\n2 0\n"
_TOKENS = "本(ほん)[01] を 書く(かく)[02]{書いた}~"


def _sound(lines: Iterable[Annotation]) -> list[Annotation]:
    """What training and tagging rely on."""
    found = list(lines)
    for text, gaps, words, _ in found:
        assert "\n" not in text and len(gaps) == max(len(text) - 1, 0)
        edges = [0, *(edge for word in words for edge in word[:2]), len(text)]
        assert edges == sorted(edges) and all(word.start < word.end for word in words)
        assert all(tag and "\n" not in tag for word in words for level in word.tags for tag in level)
    Batch.of(found)
    return found


def _corpus(form: str, seed: str) -> Target:
    return Target(lambda path: _sound(read_corpus(path, form)), seed.encode())


def _beside(path: Path, name: str, text: str) -> Path:
    other = path.with_name(name)
    if not other.exists():
        other.write_bytes(text.encode())
    return other


def _lines(path: Path) -> object:
    encodings = ("utf-8", "sjis", "euc", "utf-16", "iso2022_jp")
    return list(read_lines(path, encodings[path.stat().st_size % len(encodings)]))


def _examples(path: Path) -> object:
    return _sound(read_examples(path, read_jmdict(_beside(path, "JMdict", _JMDICT))))


def _tatoeba(path: Path) -> object:
    sentences = _beside(path, "sentences.tsv", "1\tjpn\t本を書いた。\n")
    return _sound(read_tatoeba(path, sentences, read_jmdict(_beside(path, "JMdict", _JMDICT))))


TARGETS = {
    "lines": Target(_lines, "\ufeff本\r\n\nです".encode()),
    "tok": _corpus("tok", "本 \\   C:\\dir \\ 100\n"),
    "full": _corpus("full", "本/名詞/a&b 1\\/2//x です\n"),
    "part": _corpus("part", "こ-れ/代名詞|は|本 で?す \\|\n"),
    "conf": _corpus("conf", "本/a&b です/c\n1 -0.5\n0.6&0.4 1\n\n"),
    "conllu": _corpus("conllu", _CONLLU),
    "kaf": _corpus("kaf", _KAF),
    "senseval": _corpus("senseval", _SENSEVAL),
    "senseval-key": Target(
        lambda path: _sound(read_senseval(_beside(path, "sample.xml", _SENSEVAL), path)),
        "声 1 a/0.5 b !! note\n".encode(),
    ),
    "glosses": Target(read_glosses, "a\t声\n".encode()),
    "jsonl": _corpus("jsonl", _JSONL),
    "jmdict": Target(lambda path: list(read_jmdict(path)), _JMDICT.encode()),
    "examples": Target(_examples, f"A: 本を書いた。\tI wrote.#ID=1_2\nB: {_TOKENS}\n".encode()),
    "tatoeba": Target(_tatoeba, f"1\t2\t{_TOKENS}\n".encode()),
    "dictionary": Target(
        lambda path: _sound(read_dictionary(path)), 'word,pos,sense\n"1,2",名詞, a\n'.encode(), ".csv"
    ),
    "dictionary-lines": Target(lambda path: _sound(read_dictionary(path)), '"窓/名詞/a,b"\n扉\t\n'.encode()),
    "sheet": Target(
        lambda path: _sound(read_sheet(path, known=KnownTags(["名詞-普通名詞"], ["x"]))),
        "answer\ttext\tcandidates\tpos\na\t鳥の【声】\ta: x | b: view\t名詞\ncut\t鳥【|】の\n".encode(),
        ".tsv",
    ),
    "thesaurus": Target(read_thesaurus, "word\tclass\n声\t1.3031\n".encode(), ".tsv"),
    "spellings": Target(read_spelling_table, "表記1,表記2\n是非,ぜひ\n".encode(), ".csv"),
    "paraphrases": Target(
        lambda path: [tidied(row, origin) for origin, row in read_paraphrases(path)],
        "synonym,target,sense\n意見,声,a\n".encode(),
        ".csv",
    ),
    "synonyms": Target(read_synonym_groups, "000001,1,0,1,0,0,0,(),意見,,\n".encode()),
    "features": Target(
        lambda path: read_feature_files([path], "utf-8", 4, Collector(), Collector()), _FEATURES.encode()
    ),
    "labels": Target(lambda path: _sound(LabelFile(path).annotations()), (_JSONL + '{"te').encode()),
}
