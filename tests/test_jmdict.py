import gzip

import pytest

from kywsd.errors import InputError
from kywsd.formats.jmdict import MAX_ENTRY_BYTES, read_jmdict

XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE JMdict [
<!ENTITY n "noun"> <!ENTITY uk "usually kana"> <!ENTITY comp "computing"> <!ENTITY oK "old kanji">
]>
<JMdict>
<entry><ent_seq>10</ent_seq>
<k_ele><keb>声</keb><ke_pri>ichi1</ke_pri></k_ele>
<k_ele><keb>聲</keb><ke_inf>&oK;</ke_inf></k_ele>
<r_ele><reb>こえ</reb></r_ele>
<r_ele><reb>しょう</reb><re_restr>声</re_restr></r_ele>
<r_ele><reb>コエ</reb><re_nokanji/></r_ele>
<sense><pos>&n;</pos><xref>音・おと・1</xref><gloss>voice &amp; cry</gloss>
<gloss xml:lang="ger">Ruf</gloss></sense>
<sense><gloss xml:lang="dut">stem</gloss></sense>
<sense><stagr>しょう</stagr><field>&comp;</field><misc>&uk;</misc><s_inf>note</s_inf><gloss>tone</gloss></sense>
<sense><stagk>聲</stagk><gloss xml:lang="eng">call</gloss></sense>
</entry>
</JMdict>
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="JMdict.xml"):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(read_jmdict(tmp_path / name))

    return read


def test_keeps_codes_and_numbers_english_senses(read):
    [entry] = read(XML)
    first, second, _ = entry.senses
    assert [(sense.id, sense.pos, sense.glosses) for sense in entry.senses] == [
        ("10-1", ("n",), ("voice & cry",)),
        ("10-2", ("n",), ("tone",)),
        ("10-3", ("n",), ("call",)),
    ]
    assert first.references == ("音・おと・1",)
    assert (second.fields, second.misc, second.notes) == (("comp",), ("uk",), ("note",))
    assert [(kanji.priorities, kanji.notes) for kanji in entry.kanji] == [(("ichi1",), ()), ((), ("oK",))]


def test_restrictions_limit_readings_and_senses(read):
    [entry] = read(XML)
    assert entry.readings_of("声") == ["こえ", "しょう"]
    assert entry.readings_of("聲") == ["こえ"]
    assert [sense.id for sense in entry.senses_of("声")] == ["10-1", "10-2"]
    assert [sense.id for sense in entry.senses_of("聲")] == ["10-1", "10-3"]


def test_compression_bom_and_crlf_change_nothing(read):
    assert read("\ufeff" + XML.replace("\n", "\r\n").rstrip(), "JMdict.gz") == read(XML)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"noun"', '"&uk;&uk;"', ":3: entity n is refused"),
        ('"noun"', f'"{"x" * 999}"', ":3: entity n is refused"),
        ('"noun"', 'SYSTEM "other.txt"', ":3: entity n is refused"),
        ("JMdict [", 'JMdict SYSTEM "other.dtd" [', ":2: an external DTD"),
        ("&comp;", "&missing;", ":15: not well-formed"),
        ("</JMdict>", "", "not well-formed"),
        ("<JMdict>", "<html>", ":5: not JMdict"),
        ("<ent_seq>10", "<ent_seq>ten", ":17: an entry needs a number"),
        ("<keb>声</keb>", "", ":7: a spelling needs"),
        pytest.param("tone", "x" * 2 * MAX_ENTRY_BYTES, "no entry ends", id="endless"),
    ],
)
def test_bad_files_are_refused_by_file_and_line(read, old, new, message):
    with pytest.raises(InputError, match=r"JMdict\.xml:\d+") as error:
        read(XML.replace(old, new))
    assert message in str(error.value)


def test_reads_the_whole_dictionary(shared):
    counts = [len(entry.senses) for entry in read_jmdict(shared / "data/jmdict/JMdict_e.xml.xz")]
    assert (len(counts), sum(counts)) == (188_785, 215_703)
