"""Characters as the classifiers see them: normalised, typed and padded, with the way back to the text."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from kywsd.text.annotation import CUT, JOIN, UNKNOWN
from kywsd.text.arrays import Array, bounds_of, code_points, constant, text_of
from kywsd.text.batch import Batch
from kywsd.text.lazy import lazy

# A symbol is a normalised code point with its type above it.
PAD, KANJI, KATAKANA, HIRAGANA, ROMAN, DIGIT, OTHER, SPACE = range(8)
TYPE_LETTERS = "^KTHRDOS"
TYPE_SHIFT = 24
CODE_MASK = (1 << 21) - 1
CODE_LIMIT = 0x33500
"""Code points from here up (tags, variation selectors, private use) all count as one character."""

_CLUSTERING = 1 << 31
"""Flags a character that may share a grapheme cluster with a neighbour."""
_CLUSTERING_CLASS = (
    r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=Regional_Indicator}"
    r"\p{GCB=L}\p{GCB=V}\p{GCB=T}]"
)
_CLUSTER = r"\r|\p{GCB=Regional_Indicator}{2}(?=\p{GCB=Regional_Indicator})|\X"
"""Alone, \\X counts back to the start of a run of flags for each of them, which takes quadratic time."""
_TYPE_CLASSES = {
    KANJI: r"[\p{Han}〆\U00020000-\U000334FF]",
    KATAKANA: r"[\p{Katakana}ー]",
    HIRAGANA: r"\p{Hiragana}",
    ROMAN: r"[\p{Latin}\p{Greek}\p{Cyrillic}]",
    DIGIT: r"[0-9]",
    SPACE: r"[\s\x00-\x1f]",
}
# Pairs that differ only in which vendor's table the text passed through.
_VENDOR_VARIANTS = {"~": "〜", "～": "〜", "−": "-", "―": "—"}


_TYPE_SHIFT, _LINE_FEED = constant(TYPE_SHIFT, np.uint32), constant(ord("\n"), np.uint32)


def types_of(symbols: Array) -> Array:
    return (symbols >> _TYPE_SHIFT).astype(np.uint8)


class Encoded(NamedTuple):
    """A batch by *position*. Padding comes first, and stands in for each LF."""

    symbols: Array
    offsets: Array
    """The index in the batch's text of each position."""
    gaps: Array | None
    """What is known of the gap before each position."""
    line_ends: Array
    """The position of each line's first padding."""
    padding: int

    @property
    def types(self) -> Array:
        return types_of(self.symbols)

    def spell(self, start: int, end: int) -> str:
        """The normalised text of a span, with padding as LF."""
        return text_of(self.symbols[start:end] & CODE_MASK)


@dataclass(frozen=True, eq=False)
class Alphabet:
    """A model's normalisation and character types. It is stored, so a new Unicode changes no answer."""

    run_lengths: Array
    run_flags: Array
    """The type and clustering flag of every code point, run-length encoded."""
    variants: Array
    usual_forms: Array
    composes: bool
    """Whether a grapheme cluster is read as one character (ﾋﾟ as ピ), rather than just kept together."""

    @classmethod
    def build(cls, types: Array, usual_forms: Mapping[str, str], composes: bool) -> Alphabet:
        """`types` has CODE_LIMIT entries. A variant takes the type of its usual form."""
        flags = types.astype(np.uint32) << TYPE_SHIFT
        flags[_matching(_CLUSTERING_CLASS)] |= _CLUSTERING
        flags[ord("\n")], flags[-1] = PAD << TYPE_SHIFT, OTHER << TYPE_SHIFT | _CLUSTERING
        starts = np.flatnonzero(np.diff(flags, prepend=1))
        pairs = np.array([(ord(a), ord(b)) for a, b in sorted(usual_forms.items())], np.uint32).reshape(-1, 2)
        lengths = np.diff(starts, append=CODE_LIMIT).astype(np.int32)
        return cls(lengths, flags[starts], pairs[:, 0].copy(), pairs[:, 1].copy(), composes)

    @lazy
    def _symbols(self) -> Array:
        symbols = self.run_flags.repeat(self.run_lengths) | np.arange(CODE_LIMIT, dtype=np.uint32)
        symbols[self.variants] = symbols[self.usual_forms] | symbols[self.variants] & _CLUSTERING
        return symbols

    def symbols_of(self, text: str) -> Array:
        """One symbol for each character of text that is normalised already."""
        codes = np.minimum(code_points(text), CODE_LIMIT - 1)
        runs = np.searchsorted(bounds_of(self.run_lengths), codes, "right") - 1
        return (self.run_flags[runs] | codes) & ~np.uint32(_CLUSTERING)

    def encode(self, batch: Batch, padding: int) -> Encoded:
        """With `padding` symbols around each line, no window of that width sees another line."""
        symbols, gaps = self._symbols.take(batch.codes, mode="clip"), batch.gaps
        line_feeds = (batch.codes == _LINE_FEED).nonzero()[0]
        offsets, line_ends = _padded_offsets(len(symbols), line_feeds, padding)
        if symbols.max(initial=0) >= _CLUSTERING:
            continuing = self._join_clusters(batch, symbols)
            symbols &= ~np.uint32(_CLUSTERING)
            if self.composes:
                offsets = np.delete(offsets, offsets.searchsorted(continuing))
                line_ends = line_ends - continuing.searchsorted(line_feeds)
            else:
                gaps = np.full(len(symbols), UNKNOWN, np.uint8) if gaps is None else gaps.copy()
                gaps[continuing] = JOIN
        if not len(symbols):
            symbols, gaps = self._symbols[[ord("\n")]], None
        gaps = None if gaps is None else gaps.take(offsets)
        return Encoded(symbols.take(offsets), offsets, gaps, line_ends, padding)

    def _join_clusters(self, batch: Batch, symbols: Array) -> Array:
        """The characters that continue a grapheme cluster. Composes each cluster's first symbol in place."""
        import regex  # Slow to import, and few batches need it.

        flagged = np.concatenate(([False], symbols >= _CLUSTERING, [False]))
        near = np.concatenate(([False], flagged[:-2] | flagged[1:-1] | flagged[2:], [False]))
        clusters, continuing = regex.compile(_CLUSTER), list[int]()
        for start, end in np.flatnonzero(near[1:] != near[:-1]).reshape(-1, 2).tolist():
            for cluster in clusters.findall(batch.text[start:end]):
                inside = range(start + 1, start + len(cluster))
                if inside and (batch.gaps is None or CUT not in batch.gaps[inside.start : inside.stop]):
                    continuing += inside
                    composed = unicodedata.normalize("NFKC", cluster[:2])
                    if self.composes and len(composed) == 1:
                        symbols[start] = self._symbols.take(ord(composed), mode="clip")
                start += len(cluster)
        return np.array(continuing, np.intp)


def _padded_offsets(size: int, line_feeds: Array, padding: int) -> tuple[Array, Array]:
    """The offsets in a text, with each LF's `padding` times over; and where each LF's first is."""
    extra = padding - 1
    steps = np.ones(padding + size + extra * len(line_feeds), np.intp)
    line_ends = line_feeds + np.arange(len(line_feeds)) * extra + padding
    for copy in range(1, padding):
        steps[copy:][line_ends] = 0
    # Offset -1, the last LF, supplies the padding before the first line.
    steps[0], steps[1:padding] = -1, 0
    return np.add.accumulate(steps, out=steps), line_ends


@cache
def standard_alphabet() -> Alphabet:
    """The alphabet of the models that we train: NFKC wherever it gives one character."""
    types = np.full(CODE_LIMIT, OTHER, np.uint8)
    for character_type, pattern in _TYPE_CLASSES.items():
        types[_matching(pattern)] = character_type
    forms = {chr(code): " " for code in np.flatnonzero(types == SPACE).tolist() if code != ord("\n")}
    for character in map(chr, range(0xA0, CODE_LIMIT)):
        usual = unicodedata.normalize("NFKC", character)
        if usual != character and len(usual) == 1 and not unicodedata.combining(usual):
            forms[character] = _VENDOR_VARIANTS.get(usual, usual)
    return Alphabet.build(types, forms | _VENDOR_VARIANTS, composes=True)


@cache
def _matching(character_class: str) -> Array:
    """The code points of a regular expression's character class."""
    import regex

    every_character = np.arange(CODE_LIMIT, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    runs = regex.finditer(character_class + "+", every_character)
    return np.concatenate([np.arange(*run.span()) for run in runs])
