import json
import tracemalloc
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kywsd
from kywsd.cli.main import main
from kywsd.formats.corpus import parse_lines
from kywsd.formats.part_line import part_line
from kywsd.workflows.augmentation.finding import sentences_of
from kywsd.workflows.augmentation.sampling import quotas

OPINION, SOUND, ASK = "1380440-3", "1380440-4", "1591110-3"
VOICE = [("意見", "声", OPINION), ("音", "声", SOUND)]
RAW = [f"{n}人の住民の意見を集めた。" for n in range(2, 42)] + [
    f"{n}回も妙な音が響いた。" for n in range(2, 42)
]


@pytest.fixture(scope="module")
def tagger():
    return kywsd.load()


def texts(tagger, row, *lines):
    return [example.text for example in kywsd.augment(tagger, [row], lines, match=False)]


def senses(examples):
    return Counter(example.sense for example in examples)


def labelled(*tags):
    return [{"text": "その声だ", "start": 2, "end": 3, "sense": tag} for tag in tags]


def write(path, *lines):
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return str(path)


@pytest.fixture
def command(tmp_path):
    table = write(tmp_path / "p.tsv", *map("\t".join, VOICE))
    return ["augment", "-paraphrases", table, write(tmp_path / "raw.txt", *RAW)]


def test_each_use_of_a_synonym_becomes_an_example(tagger):
    line = "雨だ。意見には意見で答える。"
    found = list(kywsd.augment(tagger, VOICE, [line], match=False))
    assert [one.text for one in found] == ["声には意見で答える。", "意見には声で答える。"]
    assert {(one.text[one.start : one.end], one.sense, one.synonym) for one in found} == {
        ("声", OPINION, "意見")
    }


@pytest.mark.parametrize(
    ("synonym", "line"),
    [
        ("意見", "反対意見が出た。"),
        ("意見", "意見書を出す。"),
        ("意見", "ご意見をください。"),
        ("意見", "意見交換をした。"),
        ("音", "音楽と騒音を聞く。"),
        ("森", "森さんが来た。"),
        ("音", "小説『音』を読む。"),
        ("腹", "彼はすぐに腹を立てる。"),
    ],
)
def test_compounds_names_and_idioms_are_left_alone(tagger, synonym, line):
    row = synonym, "声", "x"
    assert texts(tagger, row, line, f"その{synonym}は大きい。") == ["その声は大きい。"]


@pytest.mark.parametrize(
    ("synonym", "target", "line", "expected"),
    [
        ("尋ねる", "聞く", "道を尋ねた。", "道を聞いた。"),
        ("尋ねる", "聞く", "名前を尋ねられた。", "名前を聞かれた。"),
        ("尋ねる", "聞く", "何も尋ねない。", "何も聞かない。"),
        ("書く", "読む", "手紙を書いている。", "手紙を読んでいる。"),
        ("読む", "見る", "本を読めば分かる。", "本を見れば分かる。"),
        ("刻む", "切る", "野菜を刻んだ。", "野菜を切った。"),
        ("羽織る", "着る", "上着を羽織った。", "上着を着た。"),
        ("向かう", "行く", "駅へ向かった。", "駅へ行った。"),
        ("訪れる", "来る", "春が訪れない。", "春が来ない。"),
        ("示す", "見せる", "姿を示さない。", "姿を見せない。"),
        ("行う", "する", "調査を行わない。", "調査をしない。"),
        ("質問する", "聞く", "先生に質問した。", "先生に聞いた。"),
        ("述べる", "説明する", "理由を述べた。", "理由を説明した。"),
        ("大きい", "高い", "音が大きかった。", "音が高かった。"),
        ("価値観", "考え", "彼の価値観を知る。", "彼の考えを知る。"),
        ("ニュース", "情報", "そのﾆｭｰｽを聞く。", "その情報を聞く。"),
    ],
)
def test_the_target_takes_the_synonyms_form(tagger, synonym, target, line, expected):
    assert texts(tagger, (synonym, target, "x"), line) == [expected]


def test_a_form_of_another_verb_or_in_a_compound_verb_is_not_taken(tagger):
    assert texts(tagger, ("行う", "する", "x"), "学校へ行った。", "試験を行った。") == ["試験をした。"]
    assert texts(tagger, ("読む", "見る", "x"), "本を読み始めた。", "読みやすい本だ。") == []


def test_a_verbs_stem_has_the_sense_unless_it_is_kept_whole(tagger):
    def written(**options):
        (one,) = kywsd.augment(tagger, [("尋ねる", "聞く", ASK)], ["道を尋ねた"], **options)
        return part_line(one.annotation)

    assert written() == f"道 を|聞/動詞-一般-語幹/{ASK}|い/動詞-一般-語尾/0|た"
    assert written(whole=True) == f"道 を|聞-い/動詞-一般/{ASK}|た"


def test_a_synonym_can_be_limited_to_one_of_its_senses(tagger):
    lines = ["先生に理由を聞いた。", "毎晩、音楽を聞いた。"]
    assert texts(tagger, ("聞く", "問う", "x", ASK), *lines) == ["先生に理由を問うた。"]


def test_examples_are_cut_down_to_a_corpuss_proportions(tagger):
    like = labelled(OPINION, OPINION, OPINION, OPINION, SOUND)
    assert senses(kywsd.augment(tagger, VOICE, RAW, like=like)) == {OPINION: 40, SOUND: 10}
    assert senses(kywsd.augment(tagger, VOICE, RAW, like=like, most=10)) == {OPINION: 8, SOUND: 2}
    assert senses(kywsd.augment(tagger, VOICE, RAW[30:], match=False)) == {OPINION: 10, SOUND: 40}


def test_a_corpus_counts_every_form_of_a_verb(tagger, tmp_path):
    like = write(
        tmp_path / "c.txt",
        "聞/動詞-語幹/a い/動詞-語尾/0 た",
        "聞か/動詞/a ない",
        "聞/動詞/a く",
        "聞く/動詞/b",
    )
    lines = [f"{n}人に{verb}。" for n in range(2, 8) for verb in ("尋ねた", "従った")]
    rows = [("尋ねる", "聞く", "a"), ("従う", "聞く", "b")]
    assert senses(kywsd.augment(tagger, rows, lines, like=like)) == {"a": 6, "b": 2}


def test_without_a_corpus_the_model_judges_the_words_own_uses(tagger):
    uses = [f"{n}人から反対の声が上がった。" for n in range(2, 30)]
    kept = senses(kywsd.augment(tagger, VOICE, RAW + uses))
    assert kept[OPINION] == 40 and kept[SOUND] < 8


def test_senses_without_proportions_are_kept_evenly(tagger):
    rows = [("意見", "声", "a"), ("音", "声", "b")]
    assert senses(kywsd.augment(tagger, rows, RAW[30:])) == {"a": 10, "b": 10}
    assert senses(kywsd.augment(tagger, rows, RAW[30:], like=labelled("c"))) == {"a": 10, "b": 10}


def test_the_sample_ignores_order_and_repeats(tagger):
    first, second = (set(kywsd.augment(tagger, VOICE, raw, most=9)) for raw in (RAW, RAW[::-1] * 2))
    assert first == second and len(first) == 9


@given(st.lists(st.tuples(st.integers(0, 50), st.floats(0.01, 9)), min_size=1), st.integers(1, 80))
def test_quotas_are_proportional_and_within_bounds(pairs, most):
    found, weights = ({str(n): pair[column] for n, pair in enumerate(pairs)} for column in (0, 1))
    kept, live = quotas(found, weights, most), [sense for sense in found if found[sense]]
    total = sum(kept.values())
    assert total <= most and all(kept[sense] <= found[sense] for sense in found)
    assert total == most or not live or any(kept[sense] == found[sense] for sense in live)
    for sense in live:
        assert abs(kept[sense] - total * weights[sense] / sum(map(weights.get, live))) < 1.5


@given(st.text("あ。！」\n", max_size=30), st.integers(1, 7))
def test_sentences_do_not_depend_on_how_text_arrives(text, size):
    text += "\n"
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    assert list(sentences_of(pieces)) == list(sentences_of([text]))
    assert "".join(sentences_of(pieces)) == text.replace("\n", "")


def test_an_endless_sentence_is_passed_over_in_bounded_memory():
    tracemalloc.start()
    found = list(
        sentences_of(piece for n in range(200) for piece in ["あ" * 20_000, "。雨だ\n"][: 1 + (n == 199)])
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["雨だ"] and peak < 1_000_000


def test_unmatched_examples_come_before_the_text_ends(tagger):
    assert next(kywsd.augment(tagger, VOICE, iter(lambda: RAW[0], None), match=False)).sense == OPINION


def test_delimiters_in_text_and_senses_read_back(tagger):
    (one,) = kywsd.augment(tagger, [("意見", "声", "a/b|c &d")], ["A|B\\ 1/2 & ?-の意見だ"])
    (line,) = parse_lines([("", part_line(one.annotation))], "part")
    assert line[:2] == one.annotation[:2] and one.words[0] in line.words


def test_train_and_adapt_learn_from_the_output(tagger, tmp_path, capsys):
    table = write(
        tmp_path / "p.csv", "sense,target,synonym", "view,声,意見", "noise,声,音", "news,情報,ニュース"
    )
    raw, part = write(tmp_path / "raw.txt", *RAW, "駅でニュースを見た。"), str(tmp_path / "extra.part")
    assert main(["augment", "-paraphrases", table, raw, part]) == 0
    assert "声 view 40 40 a sense that is new" in " ".join(capsys.readouterr().err.split())
    for model in (kywsd.adapt(tagger, part=part), kywsd.train(part=part)):
        assert model.rank("町の住民の声を集めた。", (5, 6))[0].tag == "view"
        assert model.rank("夜に妙な声が響いた。", (4, 5))[0].tag == "noise"


@pytest.mark.parametrize("solver", [0, 1])
def test_a_trained_model_gives_its_proportions_and_its_way_of_tagging(tmp_path, solver):
    lines = ["国民/N/p の/P/0 声/N/view を/P/0 聞く/V/ask"] * 5 + ["鐘/N/b が/P/0 声/N/noise だ/P/0"]
    model = kywsd.train(full=write(tmp_path / "c.txt", *lines), solver=solver)
    rows = [("意見", "声", "view"), ("音", "声", "noise"), ("尋ねる", "聞く", "ask")]
    uses = [f"{n}人の国民の声を聞く" for n in range(2, 20)]
    found = list(kywsd.augment(model, rows, [*RAW, *uses, "道を尋ねる"]))
    assert senses(found)["view"] == 40 and senses(found)["noise"] < 10
    assert part_line(found[-1].annotation) == "道 を|聞-く/V/ask"


def test_suggestions_are_a_table_that_augment_reads(tmp_path, capsys):
    table = tmp_path / "p.tsv"
    assert main(["augment", "-suggest", "声", "-suggest", "聞く", "-n", "3", str(table)]) == 0
    rows = [tuple(line.split("\t")[:3]) for line in table.read_text(encoding="utf-8").splitlines()]
    assert {VOICE[0], ("尋ねる", "聞く", ASK)} <= set(rows)
    assert max(Counter(row[2] for row in rows).values()) == 3
    assert main(["augment", "-paraphrases", str(table), "-nomatch", write(tmp_path / "raw.txt", RAW[0])]) == 0
    assert f"|声/名詞-普通名詞/{OPINION}|" in capsys.readouterr().out


def test_cross_references_and_synonym_groups_add_suggestions(tagger, tmp_path):
    def entry(word, reading, *bodies):
        number = kywsd.look_up(tagger, word)[0].id.partition("-")[0]
        spellings = f"<k_ele><keb>{word}</keb></k_ele><r_ele><reb>{reading}</reb></r_ele>"
        meanings = "".join(f"<sense>{body}</sense>" for body in bodies)
        return f"<entry><ent_seq>{number}</ent_seq>{spellings}{meanings}</entry>"

    entries = [
        entry("情報", "じょうほう", "<gloss>a</gloss>", "<gloss>b</gloss>"),
        entry("資料", "しりょう", "<xref>情報・2</xref><gloss>c</gloss>"),
        entry("報道", "ほうどう", "<gloss>a</gloss>"),
        entry("速報", "そくほう", "<gloss>d</gloss>"),
        entry("続報", "ぞくほう", "<gloss>e</gloss>"),
    ]
    members = [("情報", 0), ("報道", 0), ("続報", 0), ("速報", 2)]
    rows = kywsd.suggest_paraphrases(
        tagger,
        "情報",
        jmdict=write(tmp_path / "j.xml", "<JMdict>", *entries, "</JMdict>"),
        synonyms=write(
            tmp_path / "s.txt", *(f"000001,1,{flag},1,0,0,0,(),{word},," for word, flag in members)
        ),
    )
    assert {row.synonym: (row.sense, row.reason) for row in rows} == {
        "報道": ("1356370-1", "gloss 'a', synonym group"),
        "続報": ("1356370-1", "synonym group"),
        "資料": ("1356370-2", "cross-reference"),
    }


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same(command, tmp_path, capsys):
    assert main(command) == 0
    clean, saved = capsys.readouterr().out, tmp_path / "saved.csv"
    saved.write_bytes(
        f"\ufeff類義語,対象語,語義\r\n\r\n意見 ,声,１３８０４４０ー３\r\n,,\r\n音,声,{SOUND}".encode()
    )
    assert main([*command, "-paraphrases", str(saved)]) == 0
    assert capsys.readouterr().out == clean != ""


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("内容\t意味", "p.tsv:2: each row needs"),
        ("声\t声\tx", "p.tsv:2: 声 is given as its own"),
        ("意見\t声\ty", "p.tsv:2: 意見 already stands"),
        ("質問\t聞く\tx", "p.tsv:2: 聞く (verb) cannot stand for 質問"),
        ("音\t声\tx\tnoise", "p.tsv:2: 'noise' is no sense"),
    ],
)
def test_a_bad_row_is_named(command, tmp_path, capsys, row, message):
    write(tmp_path / "p.tsv", "意見\t声\tx", row)
    assert main(command) == 1
    assert message in capsys.readouterr().err


def test_mistakes_are_refused_and_no_file_is_lost(command, tmp_path, capsys):
    raw, old = command[-1], write(tmp_path / "old.part", "old")
    like = write(tmp_path / "like.jsonl", *map(json.dumps, labelled(OPINION)))
    for words, message in [
        (["augment"], "give either"),
        ([*command, raw], "would be overwritten"),
        ([*command, like, "-like", like], "would be overwritten"),
        ([*command, old, "-like", raw], "no sense labels"),
        ([*command, old, "-like", like, "-nomatch"], "give one"),
        ([*command, old, "-jmdict", raw], "goes with -suggest"),
        ([*command, old, "-paraphrases", write(tmp_path / "empty.tsv")], "no paraphrases"),
        (["augment", "-suggest", "ヌポラギオン"], "no senses"),
        (["augment", "-suggest", "声", "意味"], "repeat -suggest"),
        (["augment", "-suggest", "声", "-synonyms", raw], "raw.txt:1: expected Sudachi"),
    ]:
        assert main(words) == 1
        assert message in capsys.readouterr().err
    assert (tmp_path / "old.part").read_text() == "old\n"


@pytest.mark.parametrize("line", ["薬を食べず。", "薬を食べれば良い。"])
def test_decomposed_kana_give_the_same_example(tagger, line):
    row = "食べる", "飲む", "x"
    assert texts(tagger, row, unicodedata.normalize("NFD", line)) == texts(tagger, row, line) != []
