"""The texts that speed is measured on: the ends of four corpora. Profiling uses only their starts."""

from __future__ import annotations

import re
from functools import cache
from itertools import accumulate

from benchmarks import SHARED
from kywsd.formats.lines import read_lines


def _documents(source: str) -> list[list[str]]:
    text = "\n".join(line for _, line in read_lines(SHARED / "data" / f"raw_{source}" / f"{source}.txt.xz"))
    return [document.split("\n") for document in text.split("\n\n")][::-1]


@cache
def genres() -> dict[str, list[str]]:
    def sentences(source: str) -> list[str]:
        return [line for document in _documents(source) for line in document]

    return {
        "dialogue": sentences("realpersonachat"),
        "long lines": ["".join(document) for document in _documents("wikipedia_kyoto")],
        "fiction": sentences("aozora"),
        "Latin-heavy": [
            s for s in sentences("ict_whitepaper") if len(re.findall("[A-Za-z]", s)) > len(s) / 12
        ],
    }


def first(lines: list[str], characters: int) -> list[str]:
    return [
        line for line, total in zip(lines, accumulate(map(len, lines)), strict=True) if total <= characters
    ]


def mixture(characters: int) -> list[str]:
    """Equal parts of each genre, as far as each has that much."""
    parts = [first(lines, characters // len(genres())) for lines in genres().values()]
    missing = characters - sum(len(line) for part in parts for line in part)
    return [line for part in parts for line in part] + first(genres()["fiction"][::-1], missing)


def sentences_of(lines: list[str]) -> list[str]:
    return [sentence for line in lines for sentence in re.findall("[^。]+。?", line)]


def spread(lines: list[str], count: int) -> list[str]:
    """So many, at even steps."""
    return lines[:: max(1, len(lines) // count)][:count]
