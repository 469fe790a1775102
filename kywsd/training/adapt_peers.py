"""A new verb's forms take the attributes of a known verb's, since its neighbours' tags depend on them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kywsd.engine.model import Model
from kywsd.engine.morphology import ENDINGS
from kywsd.engine.vocabulary import GROUP, WordKeys
from kywsd.text.conjugation import is_hiragana

_PEERS = {
    "る": ("削", "調べ"),
    "む": ("頼", "悩"),
    "く": ("働", "叩"),
    "す": ("探", "壊"),
    "う": ("払", "洗"),
    "つ": ("保", "勝"),
    "ぐ": ("泳", "防"),
    "ぶ": ("選", "叫"),
    "ぬ": ("死",),
    "する": ("愛", "属"),
    "い": ("寒", "厳し"),
}
"""Stems of ordinary words, by their dictionary form's ending."""


def like_peers(model: Model, forms: Mapping[str, tuple[str, str]]) -> Model:
    """`forms` gives each word's stem and its lemma's ending. An attribute that a word has already stays."""
    vocabulary = model.vocabulary
    pairs = [
        (form, peer + form[len(stem) :])
        for form, (stem, ending) in forms.items()
        # A stem that ends in hiragana is likelier to conjugate as 調べる does.
        for peer in sorted(_PEERS.get(ending, ()), key=lambda p: is_hiragana(p[-1]) != is_hiragana(stem[-1]))
        if form[len(stem) :] or is_hiragana(peer[-1])
    ]
    own, peers = (
        vocabulary.index.find(WordKeys.of([pair[side] for pair in pairs], model.alphabet).keys)
        for side in (0, 1)
    )
    rows, firsts = np.unique(own[peers != 0], return_index=True)
    peers, attributes = peers[peers != 0][firsts], dict(vocabulary.attributes)
    # A group is a meaning, which the peer does not share.
    for name in attributes.keys() - {ENDINGS, GROUP}:
        values = attributes[name] = attributes[name].copy()
        values[rows] = np.where(values[rows], values[rows], values[peers])
    return replace(model, vocabulary=replace(vocabulary, attributes=attributes))
