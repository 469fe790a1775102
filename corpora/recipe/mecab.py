"""MeCab's analysis of many lines, as columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kywsd.formats.conllu import coarse_pos
from kywsd.formats.lines import read_lines

WIDE_SPACE = 0x3000
# End offset in bytes, left context id, whether the word is unknown, its cost and its connection's cost.
_NODE_FORMAT = "%pe,%phl,%s,%pw,%pC,"
_LINE_END = "-1,0,0,0,0,"


class Parse(NamedTuple):
    """Lines run together, each followed by an LF that is a word of its own, with context 0."""

    codes: np.ndarray
    """Code points as MeCab saw them: ASCII is full-width and all white space is WIDE_SPACE."""
    ends: np.ndarray
    """This and the rest have one value per word."""
    context: np.ndarray
    """UniDic's left context id, which stands for POS, conjugation and word origin."""
    unknown: np.ndarray
    cost: np.ndarray
    connection_cost: np.ndarray


def parse(lines: Sequence[str]) -> Parse:
    codes = np.frombuffer("".join(line + " " for line in lines).encode("utf-32-le"), np.uint32)
    codes = _widened().take(codes)
    line_ends = np.cumsum([len(line) + 1 for line in lines])
    codes[line_ends - 1] = ord("\n")
    output = "".join(map(_tagger().parse, codes.tobytes().decode("utf-32-le").split("\n")[:-1]))
    end, context, unknown, cost, connection_cost = np.fromstring(output[:-1], int, sep=",").reshape(-1, 5).T

    byte_ends = np.cumsum(1 + (codes > 0x7F) + (codes > 0x7FF) + (codes > 0xFFFF))
    line_bytes = np.append(0, byte_ends[line_ends - 1])
    is_line_end = end < 0
    line = np.cumsum(is_line_end) - is_line_end
    end = np.where(is_line_end, line_bytes[line + 1], line_bytes[line] + end)
    ends = np.asarray(np.searchsorted(byte_ends, end)) + 1
    return Parse(codes, ends, context, unknown, cost, connection_cost)


@cache
def context_pos() -> list[str]:
    """The two-level POS of each left context id."""
    import unidic_lite

    rows = (re.split("[ ,]", line) for _, line in read_lines(Path(unidic_lite.DICDIR) / "left-id.def"))
    return [coarse_pos("-".join(level for level in row[1:3] if level != "*")) for row in rows]


@cache
def _tagger() -> Any:
    import fugashi
    import unidic_lite

    folder = Path(unidic_lite.DICDIR).as_posix()
    formats = f'-O "" -F {_NODE_FORMAT} -U {_NODE_FORMAT} --eos-format={_LINE_END}'
    return fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}" {formats}')


@cache
def _widened() -> np.ndarray:
    """UniDic lists digits, letters and signs in full width only."""
    table = np.arange(0x110000, dtype=np.uint32)
    table[0x21:0x7F] += 0xFEE0
    # MeCab stops at NUL and skips narrow spaces, among which it counts Ð.
    table[[0, ord("Ð")]] = ord("■"), ord("Ｄ")
    table[[code for code in range(WIDE_SPACE) if chr(code).isspace()]] = WIDE_SPACE
    return table
