"""Harnesses for model files. A model that loads must also tag, write and explain."""

from __future__ import annotations

import json
import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import kywsd
from fuzz.text_targets import Target
from kywsd.engine.analysis import Options
from kywsd.formats.jsonl_writer import JsonlWriter
from kywsd.formats.kytea_writers import ConfWriter
from kywsd.formats.writer import Style
from kywsd.storage.model_file import MAGIC, checksum, read_speller, serialise
from kywsd.tagger.streaming import tag_text
from kywsd.text.strings import Records

DATA = Path(__file__).parents[1] / "tests" / "data"
TEXT = (DATA / "format1.txt").read_text(encoding="utf-8")
EDIT = struct.Struct("<HBHB")
"""Which value of the description, how to change it, where in its array, and to what."""

CONVERTED = (DATA / "format2.mod").read_bytes()

_HEADER = struct.Struct("<8sIIQQ")
_MODEL = (DATA / "format1.mod").read_bytes()
_VALUES: list[Any] = [None, True, -1, 0, 1, 2, 3, 17, 255, 10**9, 10**30, 0.5, 1e300, float("nan")]
_VALUES += ["", "x", "\ud800"]
_VALUES += [[], [0], {"dict": {}}, "char+999999999", "pos@own_x+1", "role word@verb-3", "class_v", "next"]
_VALUES += ["|b1", "|i1", "|u1", "<i2", "<u2", "<u4", "<i8", "<u8", "<f4", "|O"]
_VALUES += ["\n", ":word", "char+9", "tail9", "char-1 word", "written@sentence_noun-2", "pos", "group", [[]]]
_TAGGER = kywsd.load(DATA / "format1.mod")
_SPELLER = replace(
    read_speller(DATA / "format1-variants.mod"),
    templates=["char-1 type+1", "word-1", "noun: written@sentence_noun+1", "head: class_v@head_content-1"],
)


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """(container, key) for each value in some JSON."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def edited(edits: bytes, model: bytes = _MODEL) -> bytes:
    """A model with some edits and a valid checksum, which blind changes would never get past."""
    end = _HEADER.size + _HEADER.unpack_from(model)[3]
    description, arrays = json.loads(model[_HEADER.size : end]), bytearray(model[end:])
    places = list(_places(description))
    stored = [json.loads(json.dumps(owner[key])) for owner, key in places if key == "array"]
    for number, how, where, value in EDIT.iter_unpack(edits[: len(edits) - len(edits) % EDIT.size]):
        owner, key = places[number % len(places)]
        if how % 4 == 0:
            owner[key] = _VALUES[value % len(_VALUES)]
        elif how % 4 == 1 and type(owner[key]) is int:
            owner[key] += value % 5 - 2
        else:
            dtype, shape, offset = stored[number % len(stored)]
            arrays[offset + where % max(1, int(dtype[2]) * shape[0] * [*shape, 1][1])] = value
    text = json.dumps(description).encode()
    data = bytearray(_HEADER.size) + text + b" " * (-(_HEADER.size + len(text)) % 64) + arrays
    size = len(data) - len(arrays) - _HEADER.size
    data += bytes(-(len(data) - _HEADER.size) % 4096)
    _HEADER.pack_into(data, 0, MAGIC, 1, checksum(data), size, len(data))
    return bytes(data)


def use(path: Path) -> None:
    tagger = kywsd.load(path)
    for tagged in tag_text(tagger.model, [TEXT], Options()):
        for writer in JsonlWriter(Style()), ConfWriter(Style(lemmas=True)):
            b"".join(writer.write(tagged)).decode()
    assert "".join(token.surface for token in tagger.tag(TEXT, whole=True)) == TEXT
    tagger.rank(TEXT, (2, 3), ["voice", "cry"])


def edited_speller(edits: bytes) -> bytes:
    """Evidence is compressed, so the first edit is made to it beforehand."""
    evidence = [[["word before: の", 0.9]], [["鳥の", "声", "を"]]]
    if len(edits) >= EDIT.size:
        number, how, _, value = EDIT.unpack_from(edits)
        places = list(_places(evidence))
        owner, key = places[number % len(places)]
        if how % 4 == 0:
            owner[key] = _VALUES[value % len(_VALUES)]
    speller = replace(_SPELLER, evidence=Records.of([json.dumps(evidence)] * 2))
    return edited(edits[EDIT.size :], bytes(serialise(speller)))


def use_speller(path: Path) -> None:
    variants = kywsd.load_variants(path, tagger=_TAGGER)
    variants.proofread(TEXT, 0.5)
    finder = variants.proofreader().finder
    found = finder.find(TEXT.splitlines())
    for row in range(len(finder.templates) if len(found.words) else 0):
        found.clue(0, row).encode()
    report = variants.report()
    (report.as_text() + report.as_tsv() + report.as_html()).encode()


_KINDS: list[tuple[Callable[[bytes], bytes], Callable[[Path], None]]] = [
    (edited, use),
    (edited_speller, use_speller),
    (partial(edited, model=CONVERTED), use),
]


def use_edited(path: Path) -> None:
    """The input's length picks one of the kinds of model that a user can name."""
    edits = path.read_bytes()
    edit, run = _KINDS[len(edits) % len(_KINDS)]
    path.write_bytes(edit(edits))
    run(path)


TARGETS = {
    "model": Target(use_edited, bytes([9, 0, 2, 0, 0, 1])),
    "kytea-binary": Target(use, (DATA / "kytea.bin").read_bytes()),
    "kytea-text": Target(use, (DATA / "kytea.txt").read_bytes()),
}
