"""Questions as a table to fill in with a spreadsheet, and the answers read back."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from kywsd.errors import InputError
from kywsd.formats.jsonl_reader import annotation_of
from kywsd.formats.lines import PathLike
from kywsd.formats.slips import misspelt
from kywsd.formats.tables import read_table, write_table
from kywsd.text.annotation import Annotation
from kywsd.text.tagged import NO_SENSE, UNKNOWN_TAG

_OPEN, _CLOSE, _GAP = "【", "】", "|"
_MARKED = re.compile(r"((?:\\.|[^\\【】])*)【((?:\\.|[^\\【】])+)】((?:\\.|[^\\【】])*)", re.DOTALL)
_NEEDS_ESCAPE = re.compile(r"[\\【】|]|^[\s'=+\-@]|\s$")
_ESCAPED = re.compile(r"\\(.)|\\$", re.DOTALL)
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_CUT_ANSWERS = {"cut": True, "yes": True, "y": True, "true": True, "a": True}
_CUT_ANSWERS |= {"join": False, "no": False, "n": False, "false": False, "b": False}
_OPTION = re.compile(r"(?:^| \| )([a-z]): (\S+)")
_NO_NAME = re.compile(
    r"[\W_]*[0-9]{0,2}[\W_]*"  # A mark to skip the row, or a candidate's number.
    r"|\W*[0-9]{5}[\W0-9ー]*"  # A JMdict id.
    r"|[ぁ-ん]|\W+[a-z]\W*|([a-z])(\1|\W+[a-z]?|[:.)]? .*)"  # A letter typed amiss, or several.
    r"|#[a-z/0]+[!?]?|[0-9]+\.0+"  # What a spreadsheet made of it.
    r"|cut|join|yes|no|true|false",
    re.IGNORECASE,
)


class KnownTags(NamedTuple):
    """Those of the model, and those that the user has declared."""

    pos: Collection[str]
    senses: Container[str]


def write_sheet(rows: Iterable[Mapping[str, Any]]) -> str:
    """From the rows of `kywsd active`. Brackets mark the word, so no edit can put offsets out."""
    table = [("answer", "text", "candidates")]
    for row in rows:
        if "gap" in row:
            start = end = row["gap"]
            options = "a: cut | b: join"
        else:
            start, end = row["start"], row["end"]
            options = " | ".join(
                f"{letter}: {one['sense']} {(one['gloss'] or '').replace('|', '/')}".rstrip()
                for letter, one in zip(_LETTERS, row["candidates"], strict=False)
            )
        text = row["text"]
        before, word, after = (
            _NEEDS_ESCAPE.sub(r"\\\g<0>", part)
            for part in (text[:start].lstrip(), text[start:end], text[end:].rstrip())
        )
        table.append(("", f"{before}{_OPEN}{word or _GAP}{_CLOSE}{after}", options))
    return write_table(table)


def read_sheet(
    path: PathLike, encoding: str = "utf-8", known: KnownTags | None = None
) -> Iterator[Annotation]:
    """The rows that have an answer: a candidate's letter, a sense, or "cut" or "join".

    Given the `known` tags, a new one that looks like a slip is refused.
    """
    columns = {"answer": ("sense",), "text": (), "candidates": (), "pos": ()}
    for origin, row in read_table(path, columns, encoding, ("answer", "text"), needs_header=True):
        if not row["answer"] and not row["pos"]:
            continue
        marked = _MARKED.fullmatch(row["text"])
        if not marked:
            raise InputError(f"the text must have one word, or one {_GAP}, in {_OPEN}{_CLOSE}", origin)
        before, word, after = (_ESCAPED.sub(r"\1", part) for part in marked.groups())
        # An input method that is left on types letters and digits at full width.
        typed = unicodedata.normalize("NFKC", row["answer"])
        answer = typed if typed.isascii() else row["answer"]
        if marked[2] == _GAP:
            if answer.lower() not in _CUT_ANSWERS:
                raise InputError(f"the answer for a gap is cut or join, not {answer!r}", origin)
            cut = _CUT_ANSWERS[answer.lower()]
            yield annotation_of({"text": before + after, "gap": len(before), "cut": cut}, origin)
        else:
            span = {"start": len(before), "end": len(before + word), "pos": row["pos"]}
            options = dict(_OPTION.findall(row["candidates"]))
            sense = _sense(answer, options, origin)
            if known is not None:
                _refuse_slips(sense, row["pos"], options.values(), known, origin)
            yield annotation_of({"text": before + word + after, "sense": sense, **span}, origin)


def _sense(answer: str, options: Mapping[str, str], origin: str) -> str:
    if len(answer) != 1 or answer.lower() not in _LETTERS or answer in options.values():
        return answer
    if answer.lower() not in options:
        raise InputError(f"the row has no candidate {answer!r}", origin)
    return options[answer.lower()]


def _refuse_slips(sense: str, pos: str, candidates: Collection[str], known: KnownTags, origin: str) -> None:
    if pos and pos not in known.pos and (meant := misspelt(pos, known.pos)):
        advice = f"did you mean {meant!r}? If it is new, give it to a word in a -dict"
        raise InputError(f"the model has no part of speech {pos!r}; {advice}", origin)
    if not sense or sense in (NO_SENSE, UNKNOWN_TAG, *candidates) or sense in known.senses:
        return
    meant = misspelt(sense, candidates)
    if meant or _NO_NAME.fullmatch(unicodedata.normalize("NFKC", sense)):
        advice = f"did you mean {meant!r}?" if meant else "answer with one letter, or leave the cell empty."
        cause = f"{sense[:40]!r} is neither a candidate nor a sense of the model"
        raise InputError(f"{cause}; {advice} If it is new, describe it with -gloss", origin)
