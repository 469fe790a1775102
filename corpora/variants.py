"""Builds models/variants.mod from the modern raw text.

python -m corpora.variants DATA_FOLDER models/variants.mod
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from corpora.recipe.sources import RAW_SOURCES, DataFolder
from kywsd.formats.lines import read_lines
from kywsd.workflows.variants.model import Variants
from kywsd.workflows.variants.training import train_variants

MODERN_SOURCES = tuple(source for source in RAW_SOURCES if source != "aozora")
"""Aozora's prose is older than today's spelling."""


def modern_text(folder: DataFolder) -> Iterator[str]:
    """With a blank line after each document, and without the sentences that are held out."""
    for source in MODERN_SOURCES:
        allowed = {"", *folder.sentences(source)}
        lines = read_lines(folder.data / f"raw_{source}" / f"{source}.txt.xz")
        yield from (line for _, line in lines if line.strip() in allowed)
        yield ""


def build(folder: DataFolder) -> Variants:
    return train_variants(modern_text(folder), licence="CC BY-SA 4.0; see variants.md")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=DataFolder)
    parser.add_argument("model")
    arguments = parser.parse_args()
    variants = build(arguments.folder)
    variants.save(arguments.model)
    print(variants.report().summary())


if __name__ == "__main__":
    main()
