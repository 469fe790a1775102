"""Train on Japanese SemCor with the public commands, and score WordNet senses on every tenth file.

    python -m benchmarks.semcor [--shared DIR]

Every system is given the held-out files' words, without tags. Needs the `test` extra, on Linux.
"""

from __future__ import annotations

import argparse
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import SHARED
from benchmarks.training import Argument, full_line, systems, write_full
from kywsd.formats.corpus import read_corpus
from kywsd.text.annotation import Annotation

Item = tuple[str, tuple[str, ...]]
"""A word's surface, and its senses."""


def unpack(archive: Path, folder: Path) -> list[Path]:
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".xml") and (file := files.extractfile(member)):
                (folder / Path(member.name).name).write_bytes(file.read())
    return sorted(folder.glob("*.xml"))


def items(sentences: list[Annotation]) -> list[Item]:
    return [(s.text[word.start : word.end], word.tags_at(1)) for s in sentences for word in s.words]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    shared = parser.parse_args().shared
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = unpack(shared / "data" / "jsemcor" / "jsemcor-data.tar.xz", scratch)
        held_out = files[::10]
        kept = [path for path in files if path not in held_out]
        train, test = ([s for path in paths for s in read_corpus(path, "kaf")] for paths in (kept, held_out))
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for surface, senses in items(train):
            counts[surface].update(senses[:1])
        gold = items(test)
        answers = {"most frequent sense": [tuple(dict(counts[word].most_common(1))) for word, _ in gold]}
        kaf_flags: list[Argument] = [word for path in kept for word in ("-kaf", path)]
        # KyTea cannot read KAF.
        full_flags: list[Argument] = ["-full", write_full(scratch / "full", train)]
        ours, theirs = systems(shared)
        # The labels are noisy. These flags were chosen on a quarter of the training files.
        tuned = ["-cost", "0.3", "-typew", "0"]
        runs = [(ours, kaf_flags), (ours._replace(name=" ".join(["kywsd", *tuned])), [*kaf_flags, *tuned])]
        for system, flags in [*runs, (theirs, full_flags)]:
            system.train(flags, scratch / "model")
            tagged = system.tag(scratch / "model", (full_line(s, levels=0) for s in test), "-in", "full")
            answers[system.name] = [senses for _, senses in items(tagged)]
    labelled = [number for number, (_, senses) in enumerate(gold) if senses and senses != ("0",)]
    ambiguous = [number for number in labelled if len(counts[gold[number][0]]) > 1]
    print(f"| system | all {len(labelled):,} words | {len(ambiguous):,} ambiguous words |\n|---|---|---|")
    for system_name, found in answers.items():
        right = [bool(set(answer[:1]) & set(senses)) for answer, (_, senses) in zip(found, gold, strict=True)]
        shares = (100 * sum(right[number] for number in part) / len(part) for part in (labelled, ambiguous))
        print("| {} | {:.1f} | {:.1f} |".format(system_name, *shares))


if __name__ == "__main__":
    main()
