"""Readable names for features. Keys are hashes, so a feature is named from the place where it fires."""

from __future__ import annotations

import numpy as np

from kywsd.engine.analysis import Analysis
from kywsd.engine.cutting import Cutting
from kywsd.engine.features import Atom, parse_template
from kywsd.engine.phrases import CLASS_DIGITS, ROLES, class_number
from kywsd.engine.segmenter import INSIDE, LEFT_EDGE, RIGHT_EDGE
from kywsd.engine.vocabulary import MAX_WORD_LENGTH
from kywsd.text.alphabet import Encoded
from kywsd.text.arrays import Array

TYPE_NAMES = ("(edge)", "kanji", "katakana", "hiragana", "roman", "digit", "other", "space")
_EDGE_NAMES = {LEFT_EDGE: "starts here", INSIDE: "spans the gap", RIGHT_EDGE: "ends here"}


def tag_feature_names(analysis: Analysis, level: int, targets: Array) -> list[list[str]]:
    """For each of some words, a name for each template and vector atom, such as "word-1=を word+1=た"."""
    features, words, pos = analysis.model.levels[level].features, analysis.words, analysis.pos(level)
    vectors = analysis.model.levels[level].vectors
    places = [features.positions(words, targets)] if features.window else []
    if not all(atom.is_character for atom in features.atoms):
        places.append(features.neighbours(words, pos, targets))
    templates = [
        ("".join(template.rpartition(":")[:2]), template.rpartition(":")[2].split(), parse_template(template))
        for template in [
            *features.templates,
            *(f"vector: {atom}" for atom in (vectors.atoms if vectors else [])),
        ]
    ]
    names, types = [], words.encoded.types
    for target, values in enumerate(features.values(words, pos, targets).T.tolist()):
        seen = [int(row[target]) for rows in places for row in rows]
        shown = {
            atom: _character(words.encoded, types, atom.name, place)
            if atom.is_character
            else _property(analysis, atom, place - 1, value)
            for atom, place, value in zip(features.atoms, seen, values, strict=True)
        }
        names.append(
            [
                " ".join(
                    [title, *(f"{text}={shown[a]}" for text, a in zip(texts, atoms, strict=True))]
                ).strip()
                for title, texts, atoms in templates
            ]
        )
    return names


def _character(encoded: Encoded, types: Array, kind: str, position: int) -> str:
    position = min(max(position, 0), len(types) - 1)
    return TYPE_NAMES[types[position]] if kind == "type" else _visible(encoded.spell(position, position + 1))


def _property(analysis: Analysis, atom: Atom, word: int, value: int) -> str:
    """`word` is the one that the atom looks at, or -1."""
    words = analysis.words
    if word < 0:
        return "(none)"
    if atom.name in ("word", "next"):
        return _visible(words.spell(min(word + (atom.name == "next"), len(words) - 1)))
    surface = _visible(words.spell(word))
    if words.ends_line[word]:
        return surface
    if atom.name == "pos":
        return analysis.model.levels[0].tags[value - 2] if value >= 2 else "UNK"
    if atom.name == "role":
        return ROLES[value - 1]
    if atom.name in CLASS_DIGITS:
        return f"{class_number(value) or '(none)'}({surface})"
    if atom.name == "types":
        return "+".join(TYPE_NAMES[t] for t in words.encoded.types[words.starts[word] : words.ends[word]])
    if atom.name == "script":
        return TYPE_NAMES[value - 1]
    if atom.name in ("first", "last"):
        return _visible(words.spell(word)[0 if atom.name == "first" else -1])
    return str(value) if atom.name in ("length", "style") else f"#{value}({surface})"


def ngram_names(cutting: Cutting, gap: int) -> list[str]:
    """In the order of `Segmenter.ngram_places`: "char-1..+1=声|を", where | is the gap."""
    segmenter, names = cutting.model.segmenter, []
    assert segmenter is not None
    for kind, length, lane in segmenter.ngram_places():
        steps = range(lane - segmenter.window, lane - segmenter.window + length)
        glue, text = "+" if kind == "type" else "", ""
        for step in steps:
            before = "" if not text else "|" if step == 0 else glue
            text += before + _character(cutting.encoded, cutting.types, kind, gap + step)
        ends = dict.fromkeys(f"{step + (step >= 0):+d}" for step in (steps[0], steps[-1]))
        names.append(f"{kind}{'..'.join(ends)}={text}")
    return names


def dictionary_name(cutting: Cutting, gap: int, slot: int, slots: int) -> str:
    """Of a row of `GapFeatures.dictionary_slots`, with the words that fill it."""
    length, edge = slot // 3 + 1, slot % 3
    spans = [
        (start, start + size)
        for size in range(
            length, min(MAX_WORD_LENGTH if slot >= slots - 3 else length, len(cutting.types)) + 1
        )
        for start in {LEFT_EDGE: [gap], RIGHT_EDGE: [gap - size]}.get(edge, range(gap - size + 1, gap))
        if start >= 0 and start + size <= len(cutting.types)
    ]
    (starts, ends), vocabulary = np.array(spans).T, cutting.model.vocabulary
    listed = vocabulary.dictionaries.take(vocabulary.find(cutting.hasher.spans(starts, ends), ends - starts))
    words = ", ".join(_visible(cutting.encoded.spell(*spans[n])) for n in np.flatnonzero(listed))
    return f"dictionary word {_EDGE_NAMES[edge]}: {words}"


def _visible(text: str) -> str:
    if text.startswith("\n"):
        return "(edge)"
    return "".join("␣" if c == " " else c if c.isprintable() else f"U+{ord(c):04X}" for c in text)
