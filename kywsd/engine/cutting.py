"""From scores to cuts. What was given overrides users' words, which override rules, which override scores."""

from __future__ import annotations

import numpy as np

from kywsd.engine.hashing import SpanHasher
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import CERTAIN_MARGIN
from kywsd.engine.model import Model
from kywsd.engine.segmenter import GapFeatures
from kywsd.engine.vocabulary import Matches
from kywsd.text.alphabet import CODE_MASK, DIGIT, PAD, SPACE, TYPE_LETTERS, Encoded
from kywsd.text.annotation import CUT, JOIN, UNKNOWN
from kywsd.text.arrays import ONE, Array, constant, ranges
from kywsd.text.lazy import lazy

_CLEARLY_JOINED = -4.0
"""The log odds below which a learnt word may not claim a gap as its edge."""
_CUT, _UNKNOWN, _PAD, _DIGIT = (constant(value, np.uint8) for value in (CUT, UNKNOWN, PAD, DIGIT))
_TYPE_COUNT, _EVEN = constant(len(TYPE_LETTERS), np.uint8), constant(0, np.int32)

_RULES_BY_TYPES = np.full((len(TYPE_LETTERS),) * 2, UNKNOWN, np.uint8)
_RULES_BY_TYPES[SPACE] = _RULES_BY_TYPES[:, SPACE] = CUT
_RULES_BY_TYPES[SPACE, SPACE] = _RULES_BY_TYPES[DIGIT, DIGIT] = JOIN


class Cutting:
    """The decision at the gap before each position."""

    def __init__(self, model: Model, encoded: Encoded, segment: bool = True, joined_types: str = "") -> None:
        """`joined_types` are the letters of the types that are never cut from their like."""
        self.model, self.encoded, self.segment = model, encoded, segment and model.segmenter is not None
        self.hasher, self.types = SpanHasher(encoded.symbols), encoded.types
        self.fixed: Array = np.zeros(len(self.types), np.uint8)
        """CUT or JOIN wherever the classifier has no say."""
        self.learnt_matches: Matches | None = None
        self.user_matches: Matches | None = None
        self._joined_by_type: Array | None = None
        if self.segment:
            self._apply_rules(joined_types)
            self._keep_listed_words()
        if encoded.gaps is not None:
            np.copyto(self.fixed, encoded.gaps, where=encoded.gaps != UNKNOWN)
        self._fix_line_edges(self.fixed)
        self.cuts: Array = self.fixed == _CUT
        if self.segment:
            self.cuts |= (self.scores > _EVEN) & (self.fixed == _UNKNOWN)

    @property
    def features(self) -> GapFeatures:
        assert self.model.segmenter is not None
        return self.model.segmenter.features(self.hasher, self.types, self.model.vocabulary)

    @lazy
    def scores(self) -> Array:
        segmenter = self.model.segmenter
        return np.zeros(len(self.types), np.int32) if segmenter is None else segmenter.score(self.features)

    @property
    def log_odds(self) -> Array:
        return self.scores * (self.model.segmenter.scale if self.model.segmenter else 0.0)

    def confidences(self) -> Array:
        """How sure each decision is, whichever way it went. NaN where none was made."""
        model, is_fixed = self.model, self.fixed != UNKNOWN
        if not self.segment:
            return np.where(is_fixed, CERTAIN_MARGIN if model.from_kytea else 1.0, np.nan)
        margins = np.where(is_fixed, CERTAIN_MARGIN, np.abs(self.log_odds))
        if model.from_kytea and model.segmenter is not None and self._joined_by_type is not None:
            given = self.encoded.gaps
            ruled = self._joined_by_type & (True if given is None else given == UNKNOWN)
            margins[ruled] = CERTAIN_MARGIN * model.segmenter.scale if model.margins else 0
        return margins if model.margins else 1 / (1 + np.exp(-margins))

    def allows_stem_cuts(self, gaps: Array) -> Array:
        """A learnt verb is one word, but still has a stem. A user's word, or a given one, stays as it is."""
        allowed = self.fixed.take(gaps) != JOIN
        if self.learnt_matches is not None:
            soft = np.zeros(len(self.fixed), bool)
            soft[_insides(self.learnt_matches)] = True
            if self.user_matches is not None:
                soft[_insides(self.user_matches)] = False
            if self.encoded.gaps is not None:
                soft &= self.encoded.gaps != JOIN
            allowed |= soft.take(gaps)
        return allowed

    def _fix_line_edges(self, gaps: Array) -> None:
        padding = (self.types == _PAD).nonzero()[0]
        gaps[1:][padding[:-1]] = CUT
        gaps[padding] = JOIN
        gaps[self.encoded.line_ends] = CUT

    def _apply_rules(self, joined_types: str) -> None:
        types, fixed = self.types, self.fixed
        if self.model.keeps_numbers:
            fixed[1:] = _RULES_BY_TYPES.take(types[:-1] * _TYPE_COUNT + types[1:])
            is_digit = types == _DIGIT
            between = (is_digit[:-2] & is_digit[2:]).nonzero()[0] + ONE
            if len(between):
                marks = self.encoded.symbols.take(between) & CODE_MASK
                separators = between[(marks == ord(",")) | (marks == ord("."))]
                fixed[separators] = fixed[separators + 1] = JOIN
        if joined_types:
            # To KyTea's users white space is of type O.
            is_listed = np.array([letter in joined_types for letter in TYPE_LETTERS.replace("S", "O")])
            self._joined_by_type = np.concatenate(([False], types[1:] == types[:-1])) & is_listed.take(types)
            fixed[self._joined_by_type] = JOIN

    def _keep_listed_words(self) -> None:
        model = self.model
        if model.learnt_words is None and model.user_words is None:
            return
        given = np.zeros_like(self.fixed) if self.encoded.gaps is None else self.encoded.gaps.copy()
        self._fix_line_edges(given)
        if model.learnt_words is not None:
            known = np.where(given != UNKNOWN, given, self.fixed)
            plausible = (known == CUT) | ((known == UNKNOWN) & (self.log_odds > _CLEARLY_JOINED))
            self.learnt_matches = self._keep(model.learnt_words, plausible, given != CUT)
        if model.user_words is not None:
            self.user_matches = self._keep(model.user_words, given != JOIN, given != CUT)

    def _keep(self, words: KeptWords, can_start: Array, can_join: Array) -> Matches:
        matches = words.find(self.hasher, can_start, can_join)
        self.fixed[_insides(matches)] = JOIN
        self.fixed[matches.starts] = self.fixed[matches.starts + matches.lengths] = CUT
        return matches


def _insides(matches: Matches) -> Array:
    return ranges(matches.starts + 1, matches.lengths - 1).items
