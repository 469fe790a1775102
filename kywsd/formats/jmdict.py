"""JMdict's XML, English-only or multilingual, read as a stream of entries."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kywsd.formats.lines import PathLike, open_bytes, read_available
from kywsd.formats.xml import SafeParser

MAX_ENTRY_BYTES = 4_000_000
"""Also the limit for the DTD, and for anything else between two entries."""


class Spelling(NamedTuple):
    """A way to write an entry: in kanji, or as one of its readings."""

    text: str
    priorities: tuple[str, ...] = ()  # ichi1, news2, nf07 ...
    notes: tuple[str, ...] = ()  # ateji, oK, ik ...
    only_with: tuple[str, ...] = ()  # The kanji spellings that a reading is limited to.
    no_kanji: bool = False  # A reading that belongs to no kanji spelling.


class Sense(NamedTuple):
    """One meaning. Codes are JMdict's entity names: v5k, uk, comp ..."""

    id: str  # ENTRY-N, counting from 1.
    pos: tuple[str, ...]
    glosses: tuple[str, ...]
    only_kanji: tuple[str, ...] = ()
    only_readings: tuple[str, ...] = ()
    misc: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    dialects: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # Such as 声・こえ・2.
    notes: tuple[str, ...] = ()


class Entry(NamedTuple):
    id: str
    kanji: tuple[Spelling, ...]
    readings: tuple[Spelling, ...]
    senses: tuple[Sense, ...]

    def readings_of(self, spelling: str) -> list[str]:
        """How one of the entry's spellings is read, the usual way first."""
        if all(kanji.text != spelling for kanji in self.kanji):
            return [spelling]
        readings = [r for r in self.readings if not r.no_kanji and spelling in (r.only_with or (spelling,))]
        return [reading.text for reading in readings or self.readings]

    def senses_of(self, spelling: str) -> list[Sense]:
        """The senses that are not restricted to other spellings or readings."""
        in_kanji = any(kanji.text == spelling for kanji in self.kanji)
        return [
            sense
            for sense in self.senses
            if not (in_kanji and sense.only_kanji and spelling not in sense.only_kanji)
            and not (sense.only_readings and set(sense.only_readings).isdisjoint(self.readings_of(spelling)))
        ]


def split_sense_id(sense_id: str) -> tuple[str, int]:
    """The entry's id and the sense's number, counting from 1."""
    entry_id, _, number = sense_id.partition("-")
    return entry_id, int(number)


def read_jmdict(path: PathLike) -> Iterator[Entry]:
    """Yield the entries of a plain or compressed JMdict file.

    Only English glosses are kept, and senses are numbered without those of other languages, as in JMdict_e.
    """
    reader = _Reader(os.fspath(path))
    with open_bytes(path) as stream:
        while data := read_available(stream, reader.name):
            yield from reader.feed(data)
        yield from reader.feed(b"")


class _Reader(SafeParser):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.entries: list[Entry] = []
        self.bytes_since_entry = 0
        self.text: list[str] = []
        self.values: defaultdict[str, list[str]] = defaultdict(list)  # Of the open spelling or sense.
        self.language = "eng"
        self._begin_entry()
        parser = self.parser
        parser.StartDoctypeDeclHandler = self._check_doctype
        parser.StartElementHandler = self._start_root
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self.text.append
        # With a default handler, expat reports an entity's name instead of expanding it.
        parser.DefaultHandler = lambda data: None
        parser.SkippedEntityHandler = lambda name, is_parameter: self.text.append(name)

    def feed(self, data: bytes) -> list[Entry]:
        """The entries that these bytes complete. No bytes mean the end of the file."""
        self.parse(data)
        entries, self.entries = self.entries, []
        self.bytes_since_entry = 0 if entries else self.bytes_since_entry + len(data)
        if self.bytes_since_entry > MAX_ENTRY_BYTES:
            self.refuse(f"no entry ends within {MAX_ENTRY_BYTES:,} bytes")
        return entries

    def _check_doctype(self, name: str, system_id: str | None, *_: object) -> None:
        if system_id:
            self.refuse("an external DTD is not read; JMdict carries its own")

    def _start_root(self, tag: str, attributes: dict[str, str]) -> None:
        if tag != "JMdict":
            self.refuse(f"not JMdict: the root element is <{tag}>")
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.text.clear()
        if tag == "gloss":
            self.language = attributes.get("xml:lang", "eng")

    def _begin_entry(self) -> None:
        self.id = ""
        self.kanji: list[Spelling] = []
        self.readings: list[Spelling] = []
        self.senses: list[Sense] = []
        self.pos: tuple[str, ...] = ()
        self.values.clear()

    def _end(self, tag: str) -> None:
        if tag == "k_ele":
            self.kanji.append(self._spelling("keb", "ke_pri", "ke_inf"))
        elif tag == "r_ele":
            self.readings.append(self._spelling("reb", "re_pri", "re_inf"))
        elif tag == "sense":
            self._end_sense()
        elif tag == "entry":
            if not (self.id.isdecimal() and self.readings):
                self.refuse("an entry needs a number in <ent_seq> and a reading in <r_ele>")
            self.entries.append(Entry(self.id, tuple(self.kanji), tuple(self.readings), tuple(self.senses)))
            self._begin_entry()
        elif tag == "ent_seq":
            self.id = "".join(self.text).strip()
        else:
            foreign = tag == "gloss" and self.language != "eng"
            self.values["foreign" if foreign else tag].append("".join(self.text).strip())

    def _take(self, *tags: str) -> list[tuple[str, ...]]:
        taken = [tuple(self.values.get(tag, ())) for tag in tags]
        self.values.clear()
        return taken

    def _spelling(self, *tags: str) -> Spelling:
        text, priorities, notes, only_with, no_kanji = self._take(*tags, "re_restr", "re_nokanji")
        if len(text) != 1 or not text[0]:
            self.refuse(f"a spelling needs one <{tags[0]}> with text")
        return Spelling(text[0], priorities, notes, only_with, bool(no_kanji))

    def _end_sense(self) -> None:
        if not self.id:
            self.refuse("a sense comes before its entry's <ent_seq>")
        pos, glosses, foreign, *rest = self._take(
            "pos", "gloss", "foreign", "stagk", "stagr", "misc", "field", "dial", "xref", "s_inf"
        )
        self.pos = pos or self.pos
        if glosses or not foreign:
            self.senses.append(Sense(f"{self.id}-{len(self.senses) + 1}", self.pos, glosses, *rest))
