"""Lists the common senses that no label covers, for a language model to write example sentences for.

python -m corpora.wanted_examples DATA COUNT > wanted.txt

A sense counts as common when its entry is often labelled, it comes early in the entry, and JMdict does not
mark it as archaic, rare or technical.
"""

from __future__ import annotations

import sys
from collections import Counter

from corpora.recipe.labels import LABEL_FOLDER, read_labels
from corpora.recipe.sense_choices import entry_of
from corpora.recipe.sources import DataFolder
from kywsd.formats.jmdict import read_jmdict

_UNCOMMON = {"arch", "obs", "obsc", "rare", "vulg", "derog", "X", "sl", "m-sl", "dated", "hist"}


def main(data: str, count: str) -> None:
    folder = DataFolder(data)
    labelled = [sense for label in read_labels(folder, LABEL_FOLDER.glob("*.tsv")) for sense in label.senses]
    covered, entry_counts, wanted = set(labelled), Counter(map(entry_of, labelled)), []
    for entry in read_jmdict(folder.jmdict):
        for place, sense in enumerate(entry.senses, 1):
            is_plain = not (sense.fields or sense.dialects or _UNCOMMON & set(sense.misc))
            if entry_counts[entry.id] and sense.id not in covered and is_plain:
                wanted.append((-(entry_counts[entry.id] ** 0.5) / place, sense.id, entry, sense))
    for _, _, entry, sense in sorted(sorted(wanted)[: int(count)], key=lambda row: row[1]):
        word = "・".join(
            [*(sense.only_kanji[:1] or [k.text for k in entry.kanji[:1]]), entry.readings[0].text]
        )
        marks = ", ".join([*sense.pos, *sense.misc, *sense.notes])
        print(sense.id, word, f"[{marks}]", "; ".join(sense.glosses[:4]), sep="\t")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
