"""The sentences of a data folder, without those that are held out for evaluation."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from kywsd.errors import InputError
from kywsd.formats.conllu import read_trees
from kywsd.formats.lines import PathLike, open_bytes, read_lines, read_text

RAW_SOURCES = (
    "aozora",
    "ict_whitepaper",
    "realpersonachat",
    "wikinews",
    "wikipedia_jaquad",
    "wikipedia_jsquad",
    "wikipedia_kyoto",
)
SOURCES = (*RAW_SOURCES, "tatoeba", "ud_japanese_gsd")


def sentence_hash(text: str) -> str:
    """The name of a sentence in eval/reserved.txt and in label files."""
    return hashlib.sha1(text.strip().encode()).hexdigest()[:12]


def _folded(text: str) -> str:
    # Equal exactly when the NFKC forms are, and several times quicker to compute.
    return unicodedata.normalize("NFKD", text).strip()


class DataFolder:
    """Corpora under data/, and under eval/ the yardsticks and the hashes of reserved sentences."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.data = self.path / "data"
        self.jmdict = self.data / "jmdict" / "JMdict_e.xml.xz"
        self.tatoeba_index = self.data / "tatoeba" / "jpn_indices.csv.xz"
        self.tatoeba_sentences = self.data / "tatoeba" / "jpn_sentences.tsv.xz"

    def gsd(self, part: str) -> Path:
        return self.data / "ud_japanese_gsd" / "r2.9" / f"ja_gsd-ud-{part}.conllu.xz"

    def sentences(self, source: str) -> list[str]:
        """The distinct sentences of one of SOURCES that may be trained on, in their order there."""
        return list(self.by_hash(source).values())

    def by_hash(self, source: str, wanted: Container[str] | None = None) -> dict[str, str]:
        """`sentences`, keyed by hash. Naming the wanted hashes saves time."""
        found = {sentence_hash(text): text for text in self._all_sentences(source) if text}
        # Most reserved sentences are known by hash alone, so their width variants show only now.
        held_out = self._evaluated | {_folded(found[key]) for key in self._reserved if key in found}
        return {
            key: text
            for key, text in found.items()
            if (wanted is None or key in wanted) and _folded(text) not in held_out
        }

    @cached_property
    def _reserved(self) -> set[str]:
        return {line.strip() for _, line in read_lines(self.path / "eval" / "reserved.txt")}

    @cached_property
    def _evaluated(self) -> set[str]:
        texts = [tree.text for part in ("dev", "test") for tree in read_trees(self.gsd(part))]
        for path in (self.path / "eval").glob("senses-*.jsonl"):
            texts += [json.loads(line)["text"] for _, line in read_lines(path) if line.strip()]
        return set(map(_folded, texts))

    def _all_sentences(self, source: str) -> list[str]:
        if source in RAW_SOURCES:
            return _stripped_lines(self.data / f"raw_{source}" / f"{source}.txt.xz")
        if source == "tatoeba":
            return [line.split("\t", 2)[-1].strip() for line in _stripped_lines(self.tatoeba_sentences)]
        if source == "ud_japanese_gsd":
            lines = _stripped_lines(self.gsd("train"))
            return [line.removeprefix("# text =").strip() for line in lines if line.startswith("# text =")]
        raise InputError(f"unknown source {source!r}; the sources are {', '.join(SOURCES)}")


def _stripped_lines(path: Path) -> list[str]:
    with open_bytes(path) as stream:
        return [line.strip() for line in "".join(read_text(stream, str(path))).split("\n")]
