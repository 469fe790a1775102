"""Writes the vocabulary and the examples as a KyTea feature file, with only KyTea's kinds of feature."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from kywsd.engine.features import Features, ngram_templates, parse_template
from kywsd.errors import InputError
from kywsd.formats.lines import PathLike
from kywsd.storage.atomic import replacing
from kywsd.storage.kytea.characters import kytea_alphabet
from kywsd.text.alphabet import CODE_MASK, TYPE_LETTERS
from kywsd.text.arrays import Array, text_of
from kywsd.text.batch import Batch
from kywsd.text.tagged import NO_TAG, UNKNOWN_TAG
from kywsd.training.feature_reader import EDGE_LETTERS
from kywsd.training.labels import Labels
from kywsd.training.stages import Training

_LETTERS = {"char": "X", "type": "T"}
_AS_KYTEA_TYPES = str.maketrans(dict(enumerate(TYPE_LETTERS.replace("^", "\n").replace("S", "O"))))

Example = tuple[int, list[str]]
Listings = dict[int, dict[str, int]]
"""By vocabulary row: each of the word's tags, with the dictionaries that list it."""


def write_features(path: PathLike, encoding: str, training: Training) -> None:
    with replacing(path) as file:
        text = "".join(f"{line}\n" for line in _FeatureLines(training).lines())
        try:
            file.write(text.replace("\n\ufeff", "\n\ufeff\ufeff").encode(encoding))  # Readers drop the first.
        except UnicodeEncodeError as error:
            raise InputError(
                f"cannot write {error.object[error.start]!r} in {encoding} for -featout"
            ) from None


def _as_kytea_writes(symbols: Array) -> str:
    """Full-width, so that no digit of a text runs into a slot's number and no space parts a word."""
    text = text_of(symbols & CODE_MASK).replace(" ", "\u3000")
    encoded = kytea_alphabet("utf8").encode(Batch(text + "\n"), padding=1)
    # KyTea reads a full stop as 。, but to us they differ.
    usual = encoded.spell(1, len(text) + 1)
    return "".join(old if old in ".\"'" else new for old, new in zip(text, usual, strict=True))


class _FeatureLines:
    def __init__(self, training: Training) -> None:
        self.training, self.context, encoded = training, training.context(), training.encoded
        types = encoded.types.tobytes().decode("ascii").translate(_AS_KYTEA_TYPES)
        self.texts = {"char": _as_kytea_writes(encoded.symbols), "type": types}
        """A character for each position, with LF for padding."""
        self.spellings = dict(
            zip(training.rows.tolist(), self._surfaces("char", self.context.targets), strict=True)
        )
        listed = training.model.alphabet.encode(training.listed.batch, padding=1).symbols[1:]
        self.spellings |= zip(
            training.listed_rows.tolist(), _as_kytea_writes(listed).split("\n"), strict=False
        )
        self.spellings.pop(0, None)
        self.listings = [_listings(labels) for labels in training.labels]

    def lines(self) -> Iterator[str]:
        training = self.training
        yield from (str(len(training.labels)), str(len(self.spellings)))
        for row, word in self.spellings.items():
            yield f"{word} {int(training.vocabulary.dictionaries[row]) & ~training.own_mask}"
            for tags in (listings[row] for listings in self.listings):
                yield " ".join([str(len(tags)), *(f"{tag} {mask}" for tag, mask in tags.items())])
        yield ""
        if training.model.segmenter is not None:
            yield from _section("WS", [], self._gap_examples())
        for plan in training.plans:
            yield from self._level(plan.labels, plan.is_global)

    def _surfaces(self, kind: str, targets: Array) -> list[str]:
        words, text = self.context.words, self.texts[kind]
        return [
            text[a:b]
            for a, b in zip(words.starts[targets].tolist(), words.ends[targets].tolist(), strict=True)
        ]

    def _gap_examples(self) -> Iterator[Example]:
        segmenter, (features, gaps, is_cut) = self.training.model.segmenter, self.training.gap_examples()
        assert segmenter is not None
        places = [(kind, length, lane - segmenter.window) for kind, length, lane in segmenter.ngram_places()]
        for gap, cut in zip(gaps.tolist(), is_cut.tolist(), strict=True):
            names = [
                f"D{dictionary}{EDGE_LETTERS[slot % 3]}{slot // 3 + 1}"
                for slot, mask in enumerate(features.dictionary_slots[:, gap].tolist())
                for dictionary in range(mask.bit_length())
                if (mask & ~self.training.own_mask) >> dictionary & 1
            ]
            names += [
                f"{_LETTERS[kind]}{at + 1}{self.texts[kind][gap + at : gap + at + n]}"
                for kind, n, at in places
            ]
            yield 1 if cut else -1, names

    def _level(self, labels: Labels, is_global: bool) -> Iterator[str]:
        examples, tag_names = np.flatnonzero(labels.tags != NO_TAG), labels.names.tolist()
        targets, listings = self.context.targets[examples], self.listings[labels.number]
        sections: defaultdict[int, list[tuple[str, list[str]]]] = defaultdict(list)
        columns = (
            labels.rows[examples].tolist(),
            labels.tags[examples].tolist(),
            self._surfaces("type", targets),
        )
        for row, tag, types, names in zip(*columns, self._ngram_names(targets), strict=True):
            if is_global:
                listed = enumerate(listings[row].values())
                hits = [f"D{d}T{j}" for j, mask in listed for d in range(8) if mask >> d & 1]
                names += [f"SX{self.spellings[row]}", f"ST{types}", *(hits or [UNKNOWN_TAG])]
            sections[0 if is_global else row].append((tag_names[tag], names))
        for row, section in sections.items():
            tags = list(dict.fromkeys(tag for tag, _ in section) if is_global else listings[row])
            title = f"T {labels.number} " + ("G" if is_global else f"L {self.spellings[row]}")
            yield from _section(title, tags, ((tags.index(tag) + 1, names) for tag, names in section))

    def _ngram_names(self, targets: Array) -> Iterator[list[str]]:
        settings = self.training.settings
        templates = ngram_templates("char", settings.charw, settings.charn)
        templates += ngram_templates("type", settings.typew, settings.typen)
        features, parsed = Features(templates, {}), list(map(parse_template, templates))
        prefixes = [f"{_LETTERS[first.name]}{first.offset + (first.offset < 0)}" for first, *_ in parsed]
        rows = [[features.atoms.index(atom) for atom in atoms] for atoms in parsed]
        texts = [self.texts[atom.name] for atom in features.atoms]
        for positions in features.positions(self.context.words, targets).T:
            seen = [text[position] for text, position in zip(texts, positions.tolist(), strict=True)]
            yield [
                prefix + "".join([seen[n] for n in row]) for prefix, row in zip(prefixes, rows, strict=True)
            ]


def _listings(labels: Labels) -> Listings:
    names, listings = labels.names.tolist(), defaultdict[int, dict[str, int]](dict)
    if spaced := [name for name in names if " " in name]:
        raise InputError(f"a feature file cannot hold the tag {spaced[0]!r}, as it has a space")
    seen = ((row, tag, 0) for row, tag in zip(labels.rows.tolist(), labels.tags.tolist(), strict=True))
    listed = labels.listed_rows.tolist(), labels.listed_tags.tolist(), labels.listed_masks.tolist()
    for row, tag, mask in chain(seen, zip(*listed, strict=True)):
        if tag != NO_TAG:
            listings[row][names[tag]] = listings[row].get(names[tag], 0) | mask
    return listings


def _section(title: str, tags: list[str], examples: Iterable[Example]) -> list[str]:
    """KyTea has no feature that reaches past the end of a line."""
    numbers = {"": 0}
    rows = [
        " ".join(
            [str(label), *(str(numbers.setdefault(name, len(numbers))) for name in names if "\n" not in name)]
        )
        for label, names in examples
    ]
    return [title, " ".join(tags), str(len(numbers)), *numbers, *rows, ""]
