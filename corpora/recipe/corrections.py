"""Linear classifiers that turn MeCab's cuts and POS into a treebank's, learnt from that treebank."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from corpora.recipe.mecab import Parse, context_pos

_SLOT_BITS = 20
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_CUT_COST = 0.5
_POS_COST = 1.0
_FEWEST_EXAMPLES = 3
_SCRIPTS = ("ぁゖ", "ァヺ", "ーー", "・・", "㐀鿿", "々々", "０９", "ＡＺ", "ａｚ", "\n\n")
_HIRAGANA = 1
_NATIVE_SCRIPTS = 1, 5, 6
_RELUCTANCE = 0.6
"""To join what MeCab cut, in kanji and hiragana. Outside the treebank's genres such joins are often wrong."""

Features = list[np.ndarray]
"""For each template, the hashed slot of every example."""


class _Classifier(NamedTuple):
    classes: np.ndarray
    rows: np.ndarray
    """For each slot, its row of `weights`. Slots that were never seen have the last, which is zero."""
    weights: np.ndarray

    @classmethod
    def fit(cls, features: Features, answers: np.ndarray, cost: float) -> _Classifier:
        from liblinear.liblinearutil import train
        from scipy.sparse import csr_matrix

        slots, columns = np.unique(np.stack(features, axis=1).ravel(), return_inverse=True)
        starts = np.arange(0, len(columns) + 1, len(features))
        matrix = csr_matrix((np.ones(len(columns)), columns, starts))
        matrix.sum_duplicates()
        model = train(answers.astype(float), matrix, f"-q -s 2 -e 0.001 -c {cost}")
        classes = np.array(model.get_labels())
        width = 1 if len(classes) == 2 else len(classes)
        weights = np.zeros((len(slots) + 1, width), np.float32)
        weights[:-1] = np.ctypeslib.as_array(model.w, (len(slots), width))
        rows = np.full(1 << _SLOT_BITS, len(slots), np.int32)
        rows[slots] = np.arange(len(slots))
        return cls(classes, rows, weights)

    def scores(self, features: Features) -> np.ndarray:
        scores = np.zeros((len(features[0]), self.weights.shape[1]), np.float32)
        for slots in features:
            scores += self.weights.take(self.rows.take(slots), axis=0)
        return scores

    def predict(self, features: Features) -> np.ndarray:
        scores = self.scores(features)
        # With two classes there is one score, which speaks for the first.
        return self.classes.take(scores[:, 0] < 0 if len(self.classes) == 2 else scores.argmax(axis=1))


class Corrections:
    """One classifier for gaps, and one for the words of each POS that MeCab gives."""

    def __init__(self, parse: Parse, ends: np.ndarray, pos: np.ndarray) -> None:
        """Learn from the right words of a parsed text: where they end, and their POS."""
        cuts = np.zeros(len(parse.codes), bool)
        cuts[ends - 1] = True
        self._cuts = _Classifier.fit(_gap_features(parse), cuts, _CUT_COST)
        groups, features = _word_features(parse, ends)
        common = np.bincount(groups * 256 + pos)[groups * 256 + pos] >= _FEWEST_EXAMPLES
        # The few interjections that MeCab finds in a treebank of prose are its errors; in chat they are not.
        common &= ~np.char.startswith(context_pos(), "感動詞")[
            parse.context[np.searchsorted(parse.ends, ends)]
        ]
        self._pos = {}
        for group in np.unique(groups[common]):
            chosen = common & (groups == group)
            if len(np.unique(pos[chosen])) > 1:
                self._pos[group] = _Classifier.fit([f[chosen] for f in features], pos[chosen], _POS_COST)

    def cuts(self, parse: Parse) -> np.ndarray:
        """For each character, whether a word ends with it."""
        margins = self._cuts.scores(_gap_features(parse))[:, 0] * (1 if self._cuts.classes[0] else -1)
        is_native = np.isin(_scripts().take(parse.codes), _NATIVE_SCRIPTS)
        margins[parse.ends - 1] += _RELUCTANCE * (is_native & _next(is_native))[parse.ends - 1]
        cuts = margins > 0
        # In prose, ー after hiragana is part of a name. In chat it is a drawl (ですー), so the cut stands.
        drawls = (_scripts().take(parse.codes) == _HIRAGANA) & (_next(parse.codes) == ord("ー"))
        cuts[parse.ends - 1] |= drawls[parse.ends - 1]
        return cuts

    def pos(self, parse: Parse, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The POS of the words that end at `ends`; `given` where the treebank never disagrees."""
        groups, features = _word_features(parse, ends)
        pos = given.copy()
        for group, classifier in self._pos.items():
            chosen = np.flatnonzero(groups == group)
            pos[chosen] = classifier.predict([f.take(chosen) for f in features])
        return pos


def _gap_features(parse: Parse) -> Features:
    """Describe the gap after each character, by the characters and MeCab's words on each side."""
    codes, script = parse.codes, _scripts().take(parse.codes)
    lengths = np.diff(parse.ends, prepend=0)
    left = np.repeat(np.arange(len(lengths)), lengths)
    right = _next(left)
    to_end = np.minimum(parse.ends.take(left) - np.arange(len(codes)), 6)
    kind = _mix(left != right, script, _next(script))
    word, pos = _spellings(codes, parse.ends), _pos_groups().take(parse.context)
    size, rarity = np.minimum(lengths, 8), parse.cost // 2000
    shape = _mix(pos, size, parse.unknown)

    def pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return _mix(first.take(left), second.take(right))

    columns = [
        left != right,
        *(_mix(_previous(script), _next(_next(script))), codes, _next(codes), _mix(codes, _next(codes))),
        *(word.take(left), word.take(right), pair(word, word), pair(word, shape), pair(shape, word)),
        *(pair(parse.context, parse.context), pair(shape, shape), pair(size, size), pair(rarity, rarity)),
        *(_mix(shape, rarity).take(left), _mix(shape, rarity).take(right), _mix(shape.take(left), to_end)),
        *(pair(_mix(_previous(shape), size), size), pair(size, _mix(size, _next(shape)))),
        *(pair(_previous(word), size), pair(size, _next(word)), pair(size, parse.connection_cost // 1500)),
    ]
    return [*_slots([kind], left != right), *_slots(columns, kind)]


def _word_features(parse: Parse, ends: np.ndarray) -> tuple[np.ndarray, Features]:
    """Group words by MeCab's POS, with one more group for those that it cut otherwise, and describe them."""
    lengths = np.diff(ends, prepend=0)
    first, last = np.searchsorted(parse.ends, ends - lengths, "right"), np.searchsorted(parse.ends, ends)
    recut = (first != last) | (np.diff(parse.ends, prepend=0).take(last) != lengths)
    context, word = parse.context.take(last), _spellings(parse.codes, ends)
    pos, initial, final = _pos_groups().take(context), parse.codes[ends - lengths], parse.codes[ends - 1]
    script = _mix(_scripts().take(initial), _scripts().take(final), parse.unknown.take(last))
    shape = _mix(script, np.minimum(lengths, 6))
    before, after = _previous(word), _next(word)
    columns = [
        *(recut, word, context, script, shape, initial, final, _mix(script, parse.cost.take(last) // 2000)),
        *(_mix(parse.context.take(first), last - first), _mix(pos, shape), _mix(word, context)),
        *(_mix(word, before), _mix(word, after), _mix(word, after, _next(after))),
        *(_mix(word, _previous(pos)), _mix(word, _next(pos)), _mix(word, _previous(context))),
        *(_mix(word, after, _next(_next(pos))), _mix(script, before), _mix(script, after)),
        *(_mix(shape, _previous(shape)), _mix(shape, _next(shape)), _mix(_previous(pos), _next(pos))),
    ]
    return np.where(recut, _pos_groups().max() + 1, pos), _slots(columns, np.zeros(1, int))


def _mix(*columns: np.ndarray) -> np.ndarray:
    mixed = columns[0].astype(np.uint64)
    for column in columns[1:]:
        mixed *= _MULTIPLIER
        mixed ^= mixed >> np.uint64(29)
        mixed += column.astype(np.uint64)
    return mixed


def _slots(columns: list[np.ndarray], condition: np.ndarray) -> Features:
    """Hash each column's values, apart for each column and each value of `condition`."""
    salts = _mix(np.arange(1, len(columns) + 1), np.array(1), np.array(2))
    condition = _mix(condition, np.array(3), np.array(4))
    keys = (
        (column.astype(np.uint64) + salt ^ condition) * _MULTIPLIER
        for column, salt in zip(columns, salts, strict=True)
    )
    return [(key >> np.uint64(64 - _SLOT_BITS)).view(np.int64) for key in keys]


def _spellings(codes: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A hash of each word."""
    lengths = np.diff(ends, prepend=0)
    places = np.arange(len(codes)) - np.repeat(ends - lengths, lengths)
    return np.add.reduceat(_mix(codes, places, np.array(1), np.array(2)), ends - lengths)


def _previous(column: np.ndarray) -> np.ndarray:
    return np.roll(column, 1)


def _next(column: np.ndarray) -> np.ndarray:
    return np.roll(column, -1)


@cache
def _pos_groups() -> np.ndarray:
    return np.unique(context_pos(), return_inverse=True)[1]


@cache
def _scripts() -> np.ndarray:
    table = np.zeros(0x110000, np.uint8)
    for number, bounds in enumerate(_SCRIPTS, 1):
        table[ord(bounds[0]) : ord(bounds[1]) + 1] = number
    return table
