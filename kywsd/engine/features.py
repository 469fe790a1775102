"""Turns templates into a key for each feature of each word. Training, tagging and explaining all use this.

A template is atoms joined by spaces, such as "char-1 word+1":

    char-2, type+1      the second character before the word; the type of the first one after it
    head1, tail2        the word's own first character; its last but one
    word, pos-1         a property of the word itself; of the word before it
    word@verb+1         a property of the next word in the chain called "verb"

`pos` is the tag at the first level; for other properties see `Words.property`. "name: atoms" makes
templates of the same name one feature, so that a word counts alike wherever it stands.
A chain that the level does not define is a place among the bunsetsu: see `kywsd.engine.phrases`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kywsd.engine.hashing import salt
from kywsd.engine.words import BEFORE_FIRST, Words
from kywsd.errors import UsageError
from kywsd.text.alphabet import TYPE_SHIFT
from kywsd.text.arrays import ONE, Array, bounds_of

_ATOM = re.compile(r"([a-z_]+?)(?:@([a-z_]+))?([+-]?\d+)?")
_CHARACTER_ATOMS = ("char", "type", "head", "tail")


class Atom(NamedTuple):
    name: str
    chain: str
    offset: int

    @property
    def is_character(self) -> bool:
        return self.name in _CHARACTER_ATOMS

    @property
    def from_end(self) -> bool:
        return self.name == "tail" or (self.name != "head" and self.offset > 0)

    @property
    def step(self) -> int:
        """From the word's start, or from its end, to a character atom's position."""
        return -self.offset if self.name == "tail" else self.offset - (self.offset > 0)


def parse_template(template: str) -> list[Atom]:
    matches = [_ATOM.fullmatch(atom) for atom in template.rpartition(":")[2].split()]
    if not all(matches):
        raise UsageError(f"cannot read the feature template {template!r}")
    return [Atom(match[1], match[2] or "", int(match[3] or 0)) for match in matches if match]


def ngram_templates(kind: str, window: int, longest: int) -> list[str]:
    """KyTea's tag features: n-grams of "char" or "type" on both sides, joined with the word left out."""
    atoms = [f"{kind}{offset:+d}" for offset in range(-window, window + 1) if offset]
    return [" ".join(atoms[i : i + n]) for n in range(1, longest + 1) for i in range(len(atoms) - n + 1)]


def _coefficients(template: str) -> list[int]:
    """A key is the first of these, plus each later one times its atom's value."""
    name = template.partition(":")[0]
    return [salt(f"{name} #{place}") for place in range(len(parse_template(template)) + 1)]


def template_keys(template: str, values: Array) -> Array:
    """The keys of one template, from its atoms' values in shape (atoms, features)."""
    constant, *factors = np.array(_coefficients(template), np.uint64)
    keys = np.full(values.shape[1], constant, np.uint64)
    for factor, row in zip(factors, values, strict=True):
        keys += row.astype(np.uint64) * factor
    return keys


class Features:
    """Templates, arranged so that the number of NumPy calls does not grow with the number of templates."""

    def __init__(
        self, templates: Sequence[str], chains: Mapping[str, Array], extra: Sequence[str] = ()
    ) -> None:
        """`chains` says, for each chain, whether each first-level tag belongs to it.

        `extra` are further atoms to find values for; they are in the rows `extra_rows`.
        """
        self.templates = sorted(templates, key=lambda template: -len(parse_template(template)))
        parsed = [parse_template(template) for template in self.templates]
        extra_atoms = parse_template(" ".join(extra))
        used = {atom for atoms in [*parsed, extra_atoms] for atom in atoms}
        characters = sorted((atom for atom in used if atom.is_character), key=lambda a: (a.name == "type", a))
        others = sorted(atom for atom in used if not atom.is_character)
        self.atoms = characters + others
        self.extra_rows = np.array([self.atoms.index(atom) for atom in extra_atoms], np.intp)
        self.window = max((abs(atom.offset) for atom in characters), default=0)
        self._first_type = sum(atom.name != "type" for atom in characters)
        self._edges = np.array([atom.from_end for atom in characters], np.intp)
        self._steps = _column([atom.step for atom in characters], np.intp)

        self._properties = sorted({atom.name for atom in others})
        places = sorted({(atom.chain, atom.offset) for atom in others}, key=lambda p: (p[0] not in chains, p))
        self._place_of_atom = np.array([places.index(atom[1:]) for atom in others], np.intp)
        self._property_of_atom = _column([self._properties.index(atom.name) for atom in others], np.intp)
        self._offsets = _column([offset for _, offset in places], np.intp)
        chained = [place for place in places if place[0] in chains]
        self._chains, self._chained = _Chains(chained, chains) if chained else None, slice(len(chained))
        self._phrase_places = [
            (name, np.flatnonzero([chain == name for chain, _ in places]))
            for name in {chain for chain, _ in places} - {"", *chains}
        ]

        self._optional = [
            (row, self.atoms.index(atoms[0]))
            for row, atoms in enumerate(parsed)
            if len(atoms) == 1 and atoms[0].chain and atoms[0].chain not in chains
        ]
        """Most places among the bunsetsu are empty, and then have key 0, which is no feature."""

        coefficients = [_coefficients(template) for template in self.templates]
        self._constants = _column([row[0] for row in coefficients], np.uint64)
        terms = sorted((place, row) for row, atoms in enumerate(parsed) for place in range(len(atoms)))
        self._term_atoms = np.array([self.atoms.index(parsed[row][place]) for place, row in terms], np.intp)
        self._factors = _column([coefficients[row][place + 1] for place, row in terms], np.uint64)
        self._term_bounds = [number for number, (_, row) in enumerate(terms) if row == 0] + [len(terms)]
        """Of the templates' first terms, their second, and so on. Longer templates come first."""

    def keys(self, words: Words, pos: Array | None, targets: Array) -> Array:
        """Shape (templates, targets). `pos` is each word's first-level tag; `targets` are word numbers."""
        return self.keys_of(self.values(words, pos, targets))

    def keys_of(self, values: Array) -> Array:
        keys, terms = self._constants.repeat(values.shape[1], 1), values.take(self._term_atoms, 0)
        terms *= self._factors
        for start, stop in pairwise(self._term_bounds):
            keys[: stop - start] += terms[start:stop]
        if self._optional:
            rows, atoms = np.array(self._optional).T
            keys[rows] *= values.take(atoms, 0) != 0
        return keys

    def values(self, words: Words, pos: Array | None, targets: Array) -> Array:
        """Shape (atoms, targets). A word that is out of sight has 0 for every property."""
        values, characters = np.empty((len(self.atoms), len(targets)), np.uint64), len(self._edges)
        if characters:
            values[:characters] = words.encoded.symbols.take(self.positions(words, targets), mode="clip")
            if self._first_type < characters:
                values[self._first_type : characters] >>= np.uint64(TYPE_SHIFT)
        if self._properties:
            table = np.zeros((len(self._properties), len(words) + 1), np.uint64)
            for row, name in enumerate(self._properties):
                table[row, 1:] = pos + 2 if name == "pos" and pos is not None else words.property(name)
            cells = self.neighbours(words, pos, targets)
            cells += self._property_of_atom * (len(words) + 1)
            table.take(cells, out=values[characters:], mode="clip")
        return values

    def positions(self, words: Words, targets: Array) -> Array:
        """Shape (character atoms, targets): where each one looks."""
        edges = np.array((words.starts.take(targets), words.ends.take(targets)))
        return edges.take(self._edges, 0) + self._steps

    def neighbours(self, words: Words, pos: Array | None, targets: Array) -> Array:
        """Shape (other atoms, targets): the word that each one looks at, counting from 1; 0 for none."""
        seen = targets + self._offsets
        if self._chains is not None and pos is not None:
            seen[self._chained] = self._chains.along(pos, targets)
        for chain, places in self._phrase_places:
            seen[places] = words.phrases.along(chain, self._offsets[places], targets)
        first, last = words.in_sight
        visible = (seen >= first.take(targets)) & (seen <= last.take(targets))
        seen += ONE
        seen *= visible
        return seen.take(self._place_of_atom, 0)


class _Chains:
    """Places that lie so many steps along a chain. All the chains are followed at once, laid end to end."""

    def __init__(self, places: list[tuple[str, int]], chains: Mapping[str, Array]) -> None:
        names = sorted({name for name, _ in places})
        tags = np.arange(max(len(chains[name]) for name in names))
        self._members = np.array([chains[name].take(tags, mode="clip") for name in names])
        self._numbers = _column([names.index(name) for name, _ in places], np.intp)
        offsets = _column([offset for _, offset in places], np.intp)
        # A step back starts from before the word, so it is one shorter.
        self._counts_own, self._steps = (offsets >= 0).astype(np.intp), offsets + (offsets < 0)

    def along(self, pos: Array, targets: Array) -> Array:
        """Shape (places, targets): word numbers, which past a chain's ends are out of range."""
        belongs, chain_starts = self._members.take(pos, 1, mode="clip").ravel(), self._numbers * len(pos)
        members = np.concatenate((BEFORE_FIRST, belongs.nonzero()[0], BEFORE_FIRST))
        passed = bounds_of(belongs).take(targets + (chain_starts + self._counts_own))
        return members.take(passed + self._steps, mode="clip") - chain_starts


def _column(values: list[int], dtype: type) -> Array:
    return np.array(values, dtype).reshape(-1, 1)
