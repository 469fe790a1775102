"""Names for features, in a writer's terms."""

from __future__ import annotations

from functools import cache

import numpy as np

from kywsd.engine.features import Features, parse_template
from kywsd.engine.phrases import CLASS_DIGITS
from kywsd.engine.words import Words
from kywsd.text.alphabet import PAD, TYPE_SHIFT
from kywsd.workflows.explanation_names import TYPE_NAMES

_LONGEST_WORD = 20
_EDGE = TYPE_NAMES[PAD]
_TITLES = {
    "word": "form",
    "noun": "noun nearby",
    "inflecting": "verb or adjective nearby",
    "character": "character nearby",
    "word-1": "word before",
    "word+1": "word after",
    "word-2 word-1": "words before",
    "word+1 word+2": "words after",
}
_PLACES = {"head": "in the phrase it modifies", "modifier": "in a modifier"}


def name_clue(template: str, written: Words, hidden: Words, target: int) -> str:
    """Such as "in a modifier: 友達", or "text: 友達に＿た", where ＿ is the word."""
    atoms = parse_template(template)
    if atoms[0].is_character:
        return _of_characters(template, written, target)
    features = _features(template)
    seen = features.neighbours(hidden, None, np.array([target]))[:, 0] - 1
    places, shown = dict(zip(features.atoms, seen.tolist(), strict=True)), []
    for atom in atoms:
        if (word := places[atom]) < 0 or written.ends_line[word]:
            shown.append(_EDGE)
        elif atom.name in ("first", "last"):
            shown.append(hidden.spell(word)[0 if atom.name == "first" else -1])
        else:
            shown.append("words like " * (atom.name in CLASS_DIGITS) + written.spell(word)[:_LONGEST_WORD])
    title = template.partition(":")[0]
    is_target = atoms[0].name == "word" and places[atoms[0]] == target
    title = _TITLES["word"] if is_target else _TITLES.get(title) or _PLACES.get(title.split()[0], title)
    return f"{title}: {''.join(shown)}"


@cache
def _features(template: str) -> Features:
    return Features([template], {})


def _of_characters(template: str, words: Words, target: int) -> str:
    sides = list[str](), list[str]()
    for atom in parse_template(template):
        place = int((words.ends if atom.from_end else words.starts)[target]) + atom.step
        kind, side = int(words.encoded.symbols[place]) >> TYPE_SHIFT, sides[atom.from_end]
        if kind != PAD:
            side.append(
                f"({TYPE_NAMES[kind]})" if atom.name == "type" else words.encoded.spell(place, place + 1)
            )
        elif _EDGE not in side:
            side.append(_EDGE)
    return "text: " + "＿".join(map("".join, sides))
