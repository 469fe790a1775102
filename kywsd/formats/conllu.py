"""CoNLL-U, the format of Universal Dependencies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, read_records
from kywsd.formats.words import stem_and_desinence, with_spaces
from kywsd.text.annotation import Annotation, Word

_ONE_LEVEL_POS = {"助動詞", "代名詞", "副詞", "連体詞", "接続詞", "接頭辞"}
_INFLECTING = ("動詞-", "形容詞-")
_ID = re.compile(r"[0-9]{1,9}(?:([-.])([0-9]{1,9}))?")
_TEXT_COMMENT = re.compile(r"#\s*text\s*= ?(.*)")
_KANJI_THEN_KANA = re.compile("([㐀-鿿]{1,8})([ぁ-ん]{0,8})")
_SPACES = re.compile(r"\s*")


class Row(NamedTuple):
    """One word of a sentence. A column that is `_` in the file is empty here."""

    start: int
    end: int
    lemma: str
    upos: str
    xpos: str
    head: int | None
    """The head's number, counting words from 1; 0 for the root."""
    relation: str
    misc: dict[str, str]
    """Its keys are in lower case."""

    @property
    def pos(self) -> str:
        """UniDic's first two levels, or UPOS where there is no XPOS."""
        return coarse_pos(self.xpos) or self.upos


class Tree(NamedTuple):
    """A sentence. Words of a multiword token that do not spell it out all have the token's span."""

    text: str
    rows: tuple[Row, ...]
    origin: str


def coarse_pos(xpos: str) -> str:
    """動詞-一般 for 動詞-一般-五段-サ行; 助動詞 for 助動詞-助動詞-タ."""
    levels = xpos.split("-")
    if xpos.isascii():  # Not UniDic's: -LRB- is one tag.
        return xpos
    return "-".join(levels[: 1 if levels[0] in _ONE_LEVEL_POS else 2])


def read_trees(path: PathLike, encoding: str = "utf-8") -> Iterator[Tree]:
    """Yield each sentence's words with their spans, lemmas and dependencies. Empty nodes are left out."""
    block: list[tuple[str, str]] = []
    for origin, line in chain(read_records(path, encoding), [("", "")]):
        if line.strip():
            block.append((origin, line))
        elif block:
            tree, block = _parse_block(block), []
            if tree.rows:
                yield tree


def read_conllu(path: PathLike, encoding: str = "utf-8", split_stems: bool = True) -> Iterator[Annotation]:
    """Yield fully cut sentences, tagged with POS and with the senses that MISC gives as `Sense=`."""
    for tree in read_trees(path, encoding):
        words: list[Word] = []
        is_tagged = any(row.pos != "X" for row in tree.rows)  # UPOS cannot be left empty, so X fills it.
        for row in tree.rows:
            if not words or row.start >= words[-1].end:  # The first word of a contraction stands for it.
                words += _words(tree.text, row if is_tagged else row._replace(upos=""), split_stems)
        yield Annotation.of_words(tree.text, with_spaces(tree.text, words), tree.origin)


def _words(text: str, row: Row, split_stems: bool) -> list[Word]:
    pos = row.pos
    senses = ((row.misc["sense"],),) if row.misc.get("sense") else ()
    word = Word(row.start, row.end, ((pos,) if pos else (), *senses))
    if not (split_stems and pos.startswith(_INFLECTING)):
        return [word]
    # In later releases LEMMA is UniDic's lexeme (為る), and the written base form (する) is in UnidicInfo.
    written = row.misc.get("unidicinfo", "").split(",")[3:4]
    surface = text[row.start : row.end]
    lemma = _spelt_like(surface, "".join(written) or row.lemma or surface)
    return stem_and_desinence(text, word, lemma, row.xpos[len(pos) + 1 :])


def _spelt_like(surface: str, lemma: str) -> str:
    """Treebanks give some words in kanji a lemma in kana: 下さい has くださる, and needs 下さる."""
    parts = _KANJI_THEN_KANA.fullmatch(surface)
    if not parts or not "ぁ" <= lemma[0] <= "ん":
        return lemma
    kanji, kana = parts.groups()
    tails = (lemma[-size:] for size in range(min(len(lemma) - 1, len(kana) + 1), 0, -1))
    return kanji + next((tail for tail in tails if kana.startswith(tail[:-1])), "")


class _Token(NamedTuple):
    """A stretch of the text, with the columns of the one or more words that it stands for."""

    origin: str
    columns: list[str]
    words: list[list[str]]


def _parse_block(block: list[tuple[str, str]]) -> Tree:
    tokens = _tokens([(origin, line) for origin, line in block if not line.startswith("#")])
    text = next((found[1] for _, line in block if (found := _TEXT_COMMENT.match(line))), "")
    if not text.strip():
        spaced = (t.columns[1] + " " * (_misc(t.columns).get("spaceafter") != "No") for t in tokens)
        text = "".join(spaced).removesuffix(" ")
    rows, position = [], 0
    for origin, columns, words in tokens:
        form = columns[1]
        if not text.startswith(form, position) and (spaces := _SPACES.match(text, position)):
            position = spaces.end()
        if not text.startswith(form, position):
            raise InputError(f"{form[:40]!r} is not the next word of the sentence's `# text`", origin)
        start, position = position, position + len(form)
        spelt_out = "".join(word[1] for word in words) == form
        for word in words:
            end = start + len(word[1]) if spelt_out else position
            rows.append(_row(start, end, word))
            start = end if spelt_out else start
    if tokens and text[position:].strip():
        raise InputError("the words end before the sentence's `# text` does", tokens[-1].origin)
    return Tree(text[:position] + text[position:].rstrip(" \t"), tuple(rows), block[0][0])


def _tokens(lines: list[tuple[str, str]]) -> list[_Token]:
    tokens: list[_Token] = []
    multiword_end = 0
    for origin, line in lines:
        columns = line.rstrip().split("\t")
        if len(columns) != 10 or not columns[1]:
            raise InputError("a CoNLL-U row needs 10 filled columns, separated by tabs", origin)
        number, head = _ID.fullmatch(columns[0]), columns[6]
        if not number or not re.fullmatch(r"_|[0-9]{1,9}", head):
            raise InputError("ID and HEAD, columns 1 and 7, must be word numbers", origin)
        if tokens and number[0] == "1" and tokens[0].words:
            raise InputError("a sentence starts here; put an empty line before it", origin)
        if number[1] == "-":
            multiword_end = int(number[2])
            tokens.append(_Token(origin, columns, []))
        elif not number[1] and tokens and int(number[0]) <= multiword_end:
            tokens[-1].words.append(columns)
        elif not number[1]:
            tokens.append(_Token(origin, columns, [columns]))
    for token in tokens:
        if not token.words:
            raise InputError("this multiword token is not followed by its words", token.origin)
    return tokens


def _misc(columns: list[str]) -> dict[str, str]:
    items = (item.partition("=") for item in columns[9].split("|"))
    return {key.strip().lower(): value.strip() for key, equals, value in items if equals}


def _row(start: int, end: int, columns: list[str]) -> Row:
    lemma, upos, xpos, _, head, relation = (
        "" if cell == "_" else cell for cell in map(str.strip, columns[2:8])
    )
    return Row(start, end, lemma, upos, xpos, int(head) if head else None, relation, _misc(columns))
