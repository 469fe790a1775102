"""How tests/data/format1* were made: models with random weights that use every stored class.

The files are a promise to users, so they are never made again. A new format gets new files.
format2.mod is kytea.bin after `kywsd convert`.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.choices import Candidate, Choice, Choices
from kywsd.engine.confinement import ABROAD, Confinement
from kywsd.engine.hashing import KeyIndex, distinct, salt
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import ANY_POS, Level, PosCases, case_keys
from kywsd.engine.model import Model
from kywsd.engine.morphology import Morphology
from kywsd.engine.phraser import HeadPairs, Phraser, Scorer
from kywsd.engine.phrases import ROLES, Thesaurus
from kywsd.engine.segmenter import Segmenter, type_hasher
from kywsd.engine.speller import Speller, weight_keys
from kywsd.engine.subword import SubwordModel
from kywsd.engine.vectors import VectorTerm
from kywsd.engine.vocabulary import Vocabulary, WordKeys
from kywsd.engine.weights import WeightTable
from kywsd.storage.model_file import write_model
from kywsd.text.alphabet import standard_alphabet
from kywsd.text.batch import Batch
from kywsd.text.strings import Records, StringPool

DATA = Path(__file__).parent / "data"
TEXT = "鳥の声を聞く。国民の声を書く\nｶﾒﾗで図書館員の鳥を12,800回書く！\n\n"
TEXT += "音の声と山川と東京塔と新語\n聞くの声\n"
WORDS = ["鳥", "の", "声", "を", "聞く", "。", "国民", "書く", "カメラ", "で", "図書館員", "回", "と", "音"]
POS = ["名詞", "助詞", "動詞", "動詞-語幹", "動詞-語尾"]
SENSES = ["0", "voice", "opinion", "cry", "hear", "ask", "write", "bird"]
random = np.random.default_rng(1)


def noise(*shape, size=20):
    return random.integers(-size, size + 1, shape).astype(np.int8)


def table(keys, lanes, size=20):
    keys = distinct(keys)
    return WeightTable.of(keys, noise(len(keys), lanes, size=size))


def listed(words, alphabet):
    return Vocabulary.of(WordKeys.of(words, alphabet), np.ones(len(words), np.uint8))


def phraser(words):
    def scorer(templates, lanes, values):
        features = Scorer(templates, None).features
        return Scorer(templates, table(features.keys_of(values(features)), lanes))

    every = np.arange(len(words))
    roles = scorer(["word"], len(ROLES), lambda features: features.values(words, None, every))
    tags = Phraser(roles, None, None).tag(words)
    starts = scorer(["pos-1 pos"], 1, lambda features: features.values(words, tags, every))
    heads = scorer(["lead-1 distance"], 1, HeadPairs.of(Phraser(roles, starts, None).chunk(words)).values)
    index = KeyIndex.of(words.keys)
    return Phraser(roles, starts, heads, Thesaurus(index, index.spread(words.keys, (every + 1) * 11**5), 2))


def level(model, tags, templates, candidates, unknown, **rest):
    """`candidates` gives each word's (tag, form) pairs."""

    def choice(name, pairs):
        cells = [((salt(f"{name}{n // 2}"), n % 2),) * (len(pairs) > 1) for n in range(len(pairs))]
        made = (Candidate(tags.index(t), -n, cells[n], form) for n, (t, form) in enumerate(pairs))
        return Choice(tuple(made), 0.05)

    named = [*candidates.items(), ("?", unknown)]
    choices, numbers = Choices.empty(2).extended(choice(*pair) for pair in named)
    by_word = model.vocabulary.index.spread(WordKeys.of(list(candidates), model.alphabet).keys, numbers[:-1])
    unknown = np.full(8, numbers[-1] * bool(unknown))
    made = Level(StringPool.of(tags), templates, WeightTable.empty(2), choices, by_word, unknown, **rest)
    analysis = Analysis(replace(model, levels=[*model.levels, made]), Batch(TEXT))
    pos = analysis.pos(len(model.levels))
    salts = np.concatenate((choices.salts, choices.salts[:1] + ABROAD))
    contested = analysis.decision(len(model.levels)).contested
    keys = made.features.keys(analysis.words, pos, contested).reshape(-1, 1) + salts
    return replace(made, weights=table(keys, 2))


def build():
    standard = standard_alphabet()
    few = np.isin(standard.variants, [ord(c) for c in TEXT])
    alphabet = replace(standard, variants=standard.variants[few], usual_forms=standard.usual_forms[few])
    keys, vocabulary = WordKeys.of(WORDS, alphabet).keys, listed(WORDS, alphabet)
    attributes = {"group": np.arange(len(WORDS)) % 5, "endings": np.array([w[-1] == "く" for w in WORDS]) * 1}
    attributes = {name: vocabulary.index.spread(keys, values) for name, values in attributes.items()}
    vocabulary = replace(vocabulary, attributes=attributes, group_attributes={"leaning": noise(5)})
    slots = np.outer([40, -90, 40] * 4, np.arange(256) & 1).astype(np.int16)
    segmenter = Segmenter(2, 2, 2, 2, WeightTable.empty(4), slots, -9, 0.04)
    model = Model(alphabet, vocabulary, segmenter, [], {"name": "format 1"}, keeps_numbers=True)
    cutting = Analysis(model, Batch(TEXT)).cutting
    ngrams = np.concatenate((cutting.hasher.ngrams(2), type_hasher(cutting.types).ngrams(2)))
    model = replace(
        model,
        segmenter=replace(segmenter, ngrams=table(ngrams, 4, size=2)),
        learnt_words=KeptWords(listed(["新語"], alphabet)),
        user_words=KeptWords(user := listed(["東京塔"], alphabet), [StringPool.of(["塔"] * len(user))]),
    )
    phrases = phraser(Analysis(model, Batch(TEXT)).words)
    model = replace(model, vocabulary=replace(vocabulary, phraser=phrases))

    noun, particle, verb = ([(tag, 0)] for tag in POS[:3])
    kinds = {w: verb if w[-1] == "く" else particle if w in "のをでと" else noun for w in WORDS}
    kinds["の"] = particle + noun
    model = replace(model, levels=[level(model, POS, ["char-1 type+1", "word+1"], kinds, noun + particle)])

    senses = {"声": [(s, 0) for s in SENSES[1:4]], "聞く": [("hear", 1), ("ask", 1)], "書く": [("write", 1)]}
    templates = ["pos-1 tail1", "near: group@noun-1", "style", "class_i@head_content+1"]
    context = VectorTerm(
        ["group-1", "pos+1"], np.array([0, 5]), noise(13, 4), np.arange(9), noise(9, 4), 0.03
    )
    context.tag_vectors[-1] = 0
    made = level(
        model,
        SENSES,
        templates,
        senses | {"鳥": [("bird", 0)], "を": [("0", 0)]},
        [],
        chains={"noun": np.arange(6) == 0},
        notes=Records.of([f"gloss of {sense}\t声\tこえ" if sense == "voice" else sense for sense in SENSES]),
        vectors=context,
    )
    case = case_keys(keys[1:2], np.array([1]))
    index, usual = KeyIndex.of(case), np.full(len(vocabulary), ANY_POS, np.int8)
    cases = PosCases(usual, index, index.spread(case, np.array([5])), np.zeros((2, 6), np.int8))
    made = replace(made, cases=cases, confinement=Confinement.of(made.choices.salts[:1], 0b10101010, None))
    model = replace(model, levels=[*model.levels, made])

    pieces = {"山": [("やま", -0.5), ("さん", -1.0)], "川": [("かわ", -0.1)]}
    subwords = SubwordModel.of(pieces, 2, {"\nや": -0.5, "ん": -2.0}, {"\n": -0.3}, 100, "さや")
    readings = level(
        model, ["おと", "ね"], ["head1"], {"音": [("おと", 0), ("ね", 0)]}, [], subwords=subwords
    )
    rows = vocabulary.index.spread(keys[6:7], np.ones(1, np.int8))
    lengths, endings = np.array([0, 1], np.uint8), StringPool.of(["", "く"])
    forms = Morphology(lengths, lengths, endings, Records.of(["", "こくみん"]), rows)
    model = replace(model, levels=[*model.levels, readings], morphology=forms)

    group = [["声", "こえ"], "other", "", "table", "声"]
    weights = table(weight_keys(np.arange(4), 1), 1)
    figures = np.array([0, 0.5], np.float32), np.array([9, 5]), np.array([0.9, 0.85])
    evidence = Records.of([json.dumps([[], []])] * 2)
    return model, Speller(phrases, ["word-1"], [group], weights, *figures, evidence)


if __name__ == "__main__":
    model, speller = build()
    write_model(model, DATA / "format1.mod")
    write_model(speller, DATA / "format1-variants.mod")
    (DATA / "format1.txt").write_bytes(TEXT.encode())
