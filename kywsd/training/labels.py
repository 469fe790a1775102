"""What corpora and dictionaries say at one level, and the features that this calls for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from kywsd.engine.features import ngram_templates, parse_template
from kywsd.engine.hashing import distinct, scramble
from kywsd.errors import UsageError
from kywsd.text.arrays import Array
from kywsd.text.strings import StringPool
from kywsd.text.tagged import NO_TAG
from kywsd.training.annotated import Annotated
from kywsd.training.settings import Settings

CONTENT = "content"
"""The chain of words whose first-level tag is an open class."""
_MOST_CLOSED_TAGS = 250
_OPEN_SHARE = 0.01
_PROPERTIES = ("word", "next", "types", "first", "last", "script", "length", "pos")

SPELLING_TEMPLATES = ("word", "types", "head1", "head1 head2", "tail1", "tail2 tail1", "script length")
"""Only for classifiers that words share. They would tell a word's own classifier nothing."""
_NEIGHBOUR_TEMPLATES = ("word-1", "word+1")
_POS_TEMPLATES = (
    *("pos", "pos-1", "pos+1", "pos-2 word-1", "word+1 pos+2"),
    *(f"near: word@{CONTENT}{offset:+d}" for offset in (-2, -1, 1, 2)),
)


@dataclass(frozen=True, eq=False)
class Labels:
    """Tags are numbers in `names`, or NO_TAG; rows are the vocabulary's."""

    number: int
    """Of the level, from 0."""
    names: StringPool
    rows: Array
    tags: Array
    """For each word of the corpus."""
    listed_rows: Array
    listed_tags: Array
    listed_masks: Array
    """For each entry of the dictionaries."""

    @classmethod
    def of(cls, number: int, corpus: Annotated, rows: Array, listed: Annotated, listed_rows: Array) -> Labels:
        names: dict[str, int] = {}
        # A word that is too long for the vocabulary has row 0, and no label.
        tags = np.where(rows, corpus.tags(number, names), NO_TAG)
        listed_tags = np.where(listed_rows, listed.tags(number, names), NO_TAG)
        return cls(number, StringPool.of(names), rows, tags, listed_rows, listed_tags, listed.masks)

    @cached_property
    def words_by_tag(self) -> Array:
        """How many different words of the corpus have each tag."""
        pairs = distinct((self.rows << 32 | self.tags)[self.tags != NO_TAG])
        return np.bincount(pairs & 0xFFFFFFFF, minlength=len(self.names))

    @property
    def is_closed(self) -> bool:
        """Whether words share a few tags, as they do parts of speech but not readings or senses."""
        tags, pairs = int(np.count_nonzero(self.words_by_tag)), int(self.words_by_tag.sum())
        return 0 < tags <= min(_MOST_CLOSED_TAGS, pairs / 2)

    def chains(self) -> dict[str, Array]:
        return {CONTENT: np.append(self.words_by_tag > _OPEN_SHARE * self.words_by_tag.sum(), False)}

    def attributes(self, size: int) -> dict[str, Array]:
        """For shared classifiers: each word's first tag in the dictionaries, and a digest of all."""
        if not (listed := np.flatnonzero(self.listed_masks)).size:
            return {}
        rows, tags = self.listed_rows[listed], self.listed_tags[listed].astype(np.intp) + 2
        firsts, digests = np.zeros(size, np.int32), np.zeros(size, np.uint32)
        known, places = np.unique(rows, return_index=True)
        firsts[known] = tags[places]
        pairs = distinct(rows << 32 | tags << 8 | self.listed_masks[listed])
        np.add.at(digests, pairs >> 32, (scramble(pairs & 0xFFFFFFFF) >> np.uint64(32)).astype(np.uint32))
        letters = "".join(ascii_lowercase[digit] for digit in divmod(self.number, 26))
        return {f"first_listed_{letters}": firsts, f"all_listed_{letters}": digests}


def context_templates(settings: Settings, number: int, follows_closed_level: bool) -> list[str]:
    """The features of every classifier of a level."""
    templates = ngram_templates("char", settings.charw, settings.charn)
    templates += ngram_templates("type", settings.typew, settings.typen)
    if not settings.nocontext:
        templates += [*_NEIGHBOUR_TEMPLATES, *(_POS_TEMPLATES if follows_closed_level else ())]
    for template in settings.templates:
        if number > 0 or not any(atom.name == "pos" or atom.chain for atom in parse_template(template)):
            templates.append(template)
    return list(dict.fromkeys(templates))


def check_templates(settings: Settings) -> None:
    for template in settings.templates:
        atoms = parse_template(template)
        if not atoms or any(
            atom.chain not in ("", CONTENT)
            or not (atom.is_character or atom.name in _PROPERTIES)
            or abs(atom.offset) > 16
            for atom in atoms
        ):
            known = ", ".join(("char", "type", "head", "tail", *_PROPERTIES))
            raise UsageError(f"the template {template!r} may use only {known}, @{CONTENT} and offsets to 16")
