"""Cross-validated accuracy of a spelling model, and its alarms and catches on edited text that it never saw.

    python benchmarks/variants.py [--shared DIR] [--model F] [--train] [--tuning]

`--train` builds the model first, saves it to `--model` if that is given, and reports time and memory (not
on Windows). `--tuning` proofreads the text on which the default confidence was chosen.
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import SHARED
from corpora.recipe.sources import DataFolder
from corpora.variants import build
from kywsd.engine.speller import HIGH, ONE_ENTRY, SOUND_ALIKE
from kywsd.formats.conllu import read_trees
from kywsd.formats.lines import read_lines
from kywsd.tagger.streaming import in_batches
from kywsd.workflows.variants.lexemes import respelt
from kywsd.workflows.variants.model import Variants, load_variants
from kywsd.workflows.variants.proofreading import CONFIDENCE
from kywsd.workflows.variants.report import Report


class Swap(NamedTuple):
    """A sentence with one word respelt."""

    text: str
    column: int
    original: str
    word: str


def swaps_of(variants: Variants, lines: list[str]) -> Iterator[Swap]:
    """Every use of a high word, respelt at random, each in its own copy of the sentence."""
    reader, choose = variants.proofreader(), random.Random(0).choice
    speller = reader.speller
    groups = [n for n, group in enumerate(speller.groups) for _ in group.spellings]
    for batch in in_batches(lines):
        found = reader.finder.find(batch)
        for n, spelling in enumerate(found.spellings.tolist()):
            if speller.grades[groups[spelling]] == HIGH:
                text, start, end = batch[found.lines[n]], int(found.starts[n]), int(found.ends[n])
                lexeme, lemmas = found.lexeme(n), speller.groups[groups[spelling]].spellings
                if new := respelt(lexeme, choose([one for one in lemmas if one != lexeme.lemma]), text[end:]):
                    yield Swap(text[:start] + new + text[end:], start + 1, text[start:end], "/".join(lemmas))


def proofread(variants: Variants, lines: list[str], confidence: float) -> str:
    """A swap is caught only if the suggestion at its place is exactly what was there."""
    swaps, alarms = list(swaps_of(variants, lines)), len(variants.suggest(lines, confidence))
    findings = variants.suggest([swap.text for swap in swaps], confidence)
    mended = {(finding.line, finding.column, finding.suggestion) for finding in findings}
    caught, characters = defaultdict(list), sum(map(len, lines))
    for line, swap in enumerate(swaps, 1):
        caught[swap.word].append((line, swap.column, swap.original) in mended)
    return (
        f"{characters:,} characters, {alarms} alarms (one per {characters / max(alarms, 1):,.0f}); "
        f"caught {sum(map(sum, caught.values())) / len(swaps):.1%} of {len(swaps):,} swaps, "
        f"{fmean(map(fmean, caught.values())):.1%} as a mean over {len(caught)} words"
    )


def edited_texts(folder: DataFolder) -> dict[str, list[str]]:
    """These sentences were removed from the raw text."""
    paths = {
        "GSD dev and test": [folder.gsd("dev"), folder.gsd("test")],
        "PUD": [folder.data / "ud_japanese_pudluw" / "ja_pudluw-ud-test.conllu.xz"],
    }
    texts = {name: [tree.text for path in own for tree in read_trees(path)] for name, own in paths.items()}
    annotated = [folder.data / "wikipedia_annotated_corpus" / f"{part}.knp.xz" for part in ("dev", "test")]
    texts["Wikipedia Annotated Corpus dev and test"] = [
        text for path in annotated for text in _knp_sentences(path)
    ]
    return texts | {"all": [line for lines in texts.values() for line in lines]}


def _knp_sentences(path: Path) -> Iterator[str]:
    """Text in brackets, which the corpus sets apart, is left out."""
    words, is_aside = list[str](), False
    for _, line in read_lines(path):
        if line.startswith("# S-ID"):
            words, is_aside = [], "括弧始" in line
        elif line == "EOS" and not is_aside:
            yield "".join(words)
        elif not line.startswith(("* ", "+ ")):
            words.append(line.partition(" ")[0])


def trained(folder: DataFolder, path: str | None) -> Variants:
    import resource

    began = time.perf_counter()
    variants = build(folder)
    print(
        f"trained on {variants.info['characters']:,} characters in {time.process_time():.0f} s of CPU "
        f"({time.perf_counter() - began:.0f} s by the clock) "
        f"and {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB"
    )
    if path:
        variants.save(path)
    return variants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=DataFolder, default=DataFolder(SHARED))
    parser.add_argument("--model")
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--confidence", type=float, default=CONFIDENCE)
    arguments = parser.parse_args()
    folder = arguments.shared
    variants = trained(folder, arguments.model) if arguments.train else load_variants(arguments.model)
    report = variants.report()
    print(report.summary())
    for source in (ONE_ENTRY, SOUND_ALIKE):
        print(f"  by {source}:", Report([word for word in report.words if word.source == source]).summary())
    texts = {"GSD train": folder.sentences("ud_japanese_gsd")} if arguments.tuning else edited_texts(folder)
    for name, lines in texts.items():
        print(f"{name}: {proofread(variants, lines, arguments.confidence)}")


if __name__ == "__main__":
    main()
