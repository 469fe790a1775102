"""Score the bunsetsu chunker and the head chooser against GSD's gold bunsetsu.

python benchmarks/phrases.py [--shared DIR] [--model F]
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import SHARED
from corpora.recipe.bunsetsu import Chunked, derive, gold_chunks, read_cabocha, words_of
from corpora.recipe.sources import DataFolder
from kywsd.engine.phraser import Phraser
from kywsd.engine.phrases import Chunks
from kywsd.formats.conllu import read_trees
from kywsd.storage.model_file import read_phraser
from kywsd.tagger.tagger import load
from kywsd.text.arrays import Array


def sentences_of(words: Sequence[list[str]], chunks: Chunks, heads: Array) -> list[Chunked]:
    sentences, origin = [], 0
    for own in words:
        first, stop = chunks.of_word[[origin, origin + len(own)]]
        firsts, own_heads = chunks.firsts[first:stop] - origin, np.maximum(heads[first:stop] - first, -1)
        sentences.append(Chunked(own, firsts.tolist(), own_heads.tolist()))
        origin += len(own) + 1
    return sentences


def parse(phraser: Phraser, words: Sequence[list[str]]) -> list[Chunked]:
    phrases = phraser.parse(words_of(words))
    return sentences_of(words, phrases.chunks, phrases.heads)


def attach(phraser: Phraser, gold: Sequence[Chunked]) -> list[Chunked]:
    chunks = gold_chunks(phraser, gold)
    return sentences_of([sentence.words for sentence in gold], chunks, phraser.choose_heads(chunks))


def score(found: Sequence[Chunked], gold: Sequence[Chunked]) -> tuple[float, float]:
    """Chunk F1, and the share of gold dependencies that are found with both spans right."""

    def items(sentences: Sequence[Chunked]) -> tuple[set[object], set[object]]:
        spans = [sentence.spans() for sentence in sentences]
        arcs = ((n, i, head) for n, s in enumerate(sentences) for i, head in enumerate(s.heads) if head >= 0)
        return (
            {(n, span) for n, own in enumerate(spans) for span in own},
            {(n, spans[n][i], spans[n][head]) for n, i, head in arcs},
        )

    (chunks, arcs), (gold_spans, gold_arcs) = items(found), items(gold)
    f1 = 2 * len(chunks & gold_spans) / (len(chunks) + len(gold_spans))
    return 100 * f1, 100 * len(arcs & gold_arcs) / len(gold_arcs)


def measure(phraser: Phraser, folder: DataFolder, part: str) -> dict[str, tuple[float, float]]:
    gold = list(read_cabocha(folder.data / "gsd_cabocha" / f"ud_gsd_{part}.cabocha.xz"))
    texts, tagger = ["".join(sentence.words) for sentence in gold], load()
    whole, split = ([[t.surface for t in s] for s in tagger.tag_many(texts, whole=w)] for w in (True, False))
    systems = {
        "derived from the treebank": [derive(tree) for tree in read_trees(folder.gsd(part))],
        "gold chunks, next bunsetsu as head": [s._replace(heads=[*range(1, len(s.heads)), -1]) for s in gold],
        "gold chunks": attach(phraser, gold),
        "gold words": parse(phraser, [sentence.words for sentence in gold]),
        "raw text, whole words": parse(phraser, whole),
        "raw text, stems and desinences": parse(phraser, split),
    }
    return {name: score(found, gold) for name, found in systems.items()}


def relative_time(phraser: Phraser, folder: DataFolder) -> float:
    """Parsing's CPU time over that of tagging the same text with the bundled model."""
    tagger, texts = load(), [tree.text for tree in read_trees(folder.gsd("train"))]
    seconds = np.zeros(2)
    for start in range(0, len(texts), 400):
        began = time.process_time()
        sentences = list(tagger.tag_many(texts[start : start + 400], whole=True))
        seconds[0] += time.process_time() - began
        words = words_of([[token.surface for token in sentence] for sentence in sentences])
        began = time.process_time()
        phraser.parse(words)
        seconds[1] += time.process_time() - began
    return float(seconds[1] / seconds[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=DataFolder, default=DataFolder(SHARED))
    parser.add_argument("--model")
    arguments = parser.parse_args()
    phraser = read_phraser(arguments.model)
    for part in ("dev", "test"):
        print(f"{part:36}chunk F1   heads")
        for name, (chunks, heads) in measure(phraser, arguments.shared, part).items():
            print(f"  {name:34}{chunks:8.2f}{heads:8.2f}")
    print(f"parsing takes {relative_time(phraser, arguments.shared):.1f} times as long as tagging")


if __name__ == "__main__":
    main()
