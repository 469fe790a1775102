import pytest

from kywsd.errors import InputError
from kywsd.formats.jmdict import Entry, Sense, Spelling
from kywsd.formats.tatoeba import read_examples, read_index, read_pairs, read_tatoeba


def entry(number, kanji, reading, pos, sense_count):
    senses = tuple(Sense(f"{number}-{n + 1}", (pos,), ("gloss",)) for n in range(sense_count))
    return Entry(number, (Spelling(kanji),), (Spelling(reading),), senses)


ENTRIES = [
    entry("1", "彼", "かれ", "pn", 2),
    entry("2", "彼", "あれ", "pn", 2),
    entry("3", "手紙", "てがみ", "n", 1),
    entry("4", "書く", "かく", "v5k", 2),
]
TEXT = "彼は手紙をかいていた。"
INDEX = "彼(かれ)[02] は|1 手紙~ を 書く(#4)[01]{かいていた}"


def labels(sentences):
    return [(s.text[start:end], *tags[1]) for s in sentences for start, end, tags in s.words]


def pairs(tmp_path, index, text=TEXT):
    path = tmp_path / "examples.utf"
    path.write_bytes(f"\ufeffA: {text}\tHe wrote.#ID=7_9\r\n\r\nB: {index}".encode())
    return path


def test_examples_mark_the_words_whose_sense_is_known(tmp_path):
    path = pairs(tmp_path, INDEX)
    assert labels(read_examples(path, ENTRIES)) == [("彼", "1-2"), ("手紙", "3-1"), ("か", "4-1")]
    assert labels(read_examples(path, ENTRIES, split_stems=False))[2] == ("かい", "4-1")


@pytest.mark.parametrize("index", ["彼(かれ)", "彼[01]", "彼(かれ)[03]", "彼(#99)[01]", "彼(かれ)[01] 犬"])
def test_unnumbered_ambiguous_and_stale_tokens_give_no_label(tmp_path, index):
    [sentence] = read_examples(pairs(tmp_path, index), ENTRIES)
    assert (sentence.text, sentence.words) == (TEXT, ())


def test_tatoebas_files_read_as_examples_do(tmp_path):
    index, sentences = tmp_path / "index.csv", tmp_path / "sentences.tsv"
    index.write_text(f"9\t7\t{INDEX}\n\n10\t8\t手紙\n", encoding="utf-8")
    sentences.write_text(f"7\teng\tHe wrote.\n9\tjpn\t{TEXT}\n", encoding="utf-8")
    examples = pairs(tmp_path, INDEX)
    assert [s[:3] for s in read_index(index, sentences)] == [s[:3] for s in read_pairs(examples)]
    assert labels(read_tatoeba(index, sentences, ENTRIES)) == labels(read_examples(examples, ENTRIES))
    with pytest.raises(InputError, match=r"examples\.utf:1: "):
        list(read_index(examples, sentences))


@pytest.mark.parametrize("content", ["\nB: 本", "\nA: 本\nA: 犬\nB: 犬", "\nA: 本"])
def test_a_broken_pair_is_named(tmp_path, content):
    (tmp_path / "bad").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match="bad:2: "):
        list(read_pairs(tmp_path / "bad"))


def test_published_examples_align(shared):
    sentences = list(read_pairs(shared / "data/tanaka-2025-excerpt/examples.excerpt.utf.xz"))
    assert len(sentences) == 32_438
    assert sum(bool(sentence.tokens) for sentence in sentences) > 0.99 * len(sentences)
