"""Verbs and adjectives, for models that cut whole words and split off their desinences last."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kywsd.engine.model import Model
from kywsd.engine.morphology import ENDINGS
from kywsd.engine.vocabulary import WordKeys
from kywsd.text.annotation import JOIN, Annotation, Tags, Word
from kywsd.text.conjugation import is_hiragana
from kywsd.text.inflection import inflected_forms, split_stem
from kywsd.text.tagged import ENDING_SUFFIX, NO_SENSE, STEM_SUFFIX
from kywsd.training.adapt_labels import entry_of
from kywsd.training.adapt_peers import like_peers
from kywsd.training.adapt_tags import with_entries
from kywsd.training.adapt_words import keeping_whole, knowing

_LEMMA_ENDINGS = {"動詞": ("る", "む", "く", "す", "う", "つ", "ぐ", "ぶ", "ぬ", "する"), "形容詞": ("い",)}
"""By how likely a new word is to end so, since ググっ might be a form of ググる, ググう or ググつ."""
_LONGEST_DESINENCE = 3


class _Use(NamedTuple):
    """A verb or adjective in the labels."""

    surfaces: tuple[str, ...]
    """What the whole word may be, likeliest first: a stem's desinence need not be marked."""
    stem: str
    """Empty if it was not marked."""
    tags: Tags


def without_stem_cuts(model: Model, line: Annotation) -> Annotation:
    """Each stem that is tagged with its desinence becomes one word."""
    if model.morphology is None:
        return line
    gaps, words = bytearray(line.gaps), list[Word]()
    for word in line.words:
        if not _pos(word).endswith(ENDING_SUFFIX):
            words.append(word)
        elif words and words[-1].end == word.start and _pos(words[-1]).endswith(STEM_SUFFIX):
            gaps[word.start - 1], words[-1] = JOIN, words[-1]._replace(end=word.end)
    return line._replace(gaps=bytes(gaps), words=tuple(words))


def with_new_verbs(
    model: Model, lines: Sequence[Annotation], entries: Sequence[Annotation]
) -> tuple[Model, list[Annotation]]:
    """A model with all forms of the verbs and adjectives that it lacked, and the entries left to learn."""
    morphology = model.morphology
    if morphology is None:
        return model, list(entries)
    entries = _dictionary_forms(model, entries)
    lemmas = _new_lemmas(model, [use for line in (*entries, *lines) for use in _uses(line)])
    spellings = [_forms(*lemma, uses) for lemma, uses in lemmas.items()]
    words = [form for forms in spellings for form in forms]
    rows = model.vocabulary.index.find(WordKeys.of(words, model.alphabet).keys)
    taken = {word for word, row in zip(words, rows.tolist(), strict=True) if row}
    forms, form_entries = dict[str, int](), []
    for number, (uses, own) in enumerate(zip(lemmas.values(), spellings, strict=True)):
        seen = {use.surfaces[0] for use in uses}
        all_tags = dict.fromkeys((use.tags[0], *(use.tags[1:] or [(NO_SENSE,)])) for use in uses)
        for form in own:
            # A form that is spelt like a known word would take over that word's every use.
            if form not in forms and (form in seen or form not in taken):
                forms[form] = len(morphology.stem_lengths) + number
                form_entries += [entry_of(form, tags) for tags in all_tags]
    if not forms:
        return model, entries
    inflections = list(lemmas)
    model = _inflecting(knowing(model, list(forms)), inflections, forms)
    first = len(morphology.stem_lengths)
    model = like_peers(model, {form: inflections[number - first] for form, number in forms.items()})
    distinctive = [form for form in forms if len(form) > 2 or not all(map(is_hiragana, form))]
    rest = [entry for entry in entries if entry.text not in forms or not _endings(_pos(entry.words[0]))]
    return with_entries(keeping_whole(model, distinctive), form_entries, forms), rest


def _dictionary_forms(model: Model, entries: Sequence[Annotation]) -> list[Annotation]:
    """An entry for a stem stands for its verb; one for a desinence says nothing."""
    entries = [entry for entry in entries if not _pos(entry.words[0]).endswith(ENDING_SUFFIX)]
    stems = {n: pos for n, entry in enumerate(entries) if (pos := _pos(entry.words[0])).endswith(STEM_SUFFIX)}
    lemmas = {n: [entries[n].text + ending for ending in _endings(pos) or [""]] for n, pos in stems.items()}
    known = _known_verbs(model, [lemma for some in lemmas.values() for lemma in some])
    for n, pos in stems.items():
        tags = ((pos.removesuffix(STEM_SUFFIX),), *entries[n].words[0].tags[1:])
        entries[n] = entry_of(next(filter(known.__contains__, lemmas[n]), lemmas[n][0]), tags)
    return entries


def _new_lemmas(model: Model, uses: list[_Use]) -> dict[tuple[str, str], list[_Use]]:
    """By stem and ending."""
    known = _known_verbs(model, list(dict.fromkeys(word for use in uses for word in use.surfaces)))
    lemmas: dict[tuple[str, str], list[_Use]] = {}
    # A dictionary form settles the conjugation, so those come first.
    for use in sorted(uses, key=lambda use: not use.surfaces[0].endswith(_endings(use.tags[0][0]))):
        if known.isdisjoint(use.surfaces) and (guess := _guess(use, lemmas)):
            lemmas.setdefault(guess, []).append(use)
    return lemmas


def _pos(word: Word) -> str:
    return next(iter(word.tags_at(0)), "")


def _endings(pos: str) -> tuple[str, ...]:
    return _LEMMA_ENDINGS.get(pos.partition("-")[0], ())


def _uses(line: Annotation) -> Iterator[_Use]:
    for word, following in zip(line.words, (*line.words[1:], None), strict=False):
        pos, surface = _pos(word), line.text[word.start : word.end]
        if not _endings(pos) or pos.endswith(ENDING_SUFFIX):
            continue
        ends = [word.end]
        if pos.endswith(STEM_SUFFIX):
            if following is None or following.start > word.end or not _pos(following):
                ends = [word.end + extra for extra in (*range(1, _LONGEST_DESINENCE + 1), 0)]
            elif _pos(following).endswith(ENDING_SUFFIX):
                ends = [following.end]
        stem, tags = surface * pos.endswith(STEM_SUFFIX), ((pos.removesuffix(STEM_SUFFIX),), *word.tags[1:])
        yield _Use(tuple(line.text[word.start : end] for end in ends), stem, tags)


def _known_verbs(model: Model, words: list[str]) -> set[str]:
    level, rows = model.levels[0], model.vocabulary.index.find(WordKeys.of(words, model.alphabet).keys)
    inflects = [bool(_endings(pos)) for pos in level.tags.tolist()]
    choices = zip(words, level.choices.unpacked(level.word_choices.take(rows)), strict=True)
    return {word for word, choice in choices if any(inflects[c.tag] for c in choice.candidates)}


def _guess(use: _Use, settled: dict[tuple[str, str], list[_Use]]) -> tuple[str, str] | None:
    """The stem and the lemma's ending, if some conjugation has this form."""
    surface, endings = use.surfaces[0], _endings(use.tags[0][0])
    stems = (
        [use.stem] if use.stem else [surface[: len(surface) - n] for n in (1, 2, 3, 0) if n < len(surface)]
    )
    guesses = [(stem, ending) for stem in stems for ending in endings]
    if not use.stem and surface.endswith(endings):
        guesses.insert(0, split_stem(surface, surface))
    for stem, ending in sorted(guesses, key=lambda guess: guess not in settled):
        if not set(use.surfaces).isdisjoint(inflected_forms(stem + ending, len(stem))):
            return stem, ending
    return None


def _forms(stem: str, ending: str, uses: list[_Use]) -> list[str]:
    """A bare stem such as バズ is a noun far more often than it is a form like 見."""
    bare = ending == "い" or is_hiragana(stem[-1]) or any(use.surfaces == (stem,) for use in uses)
    return [form for form in inflected_forms(stem + ending, len(stem)) if bare or form != stem]


def _inflecting(model: Model, lemmas: list[tuple[str, str]], forms: dict[str, int]) -> Model:
    """With a form for each (stem, ending), and a note of each word's desinence."""
    old, vocabulary = model.morphology, model.vocabulary
    assert old is not None
    lengths = WordKeys.of([stem for stem, _ in lemmas], model.alphabet).lengths.astype(np.uint8)
    morphology = replace(
        old,
        stem_lengths=np.concatenate((old.stem_lengths, lengths)),
        kept_lengths=np.concatenate((old.kept_lengths, lengths)),
        lemma_endings=old.lemma_endings.extended(ending for _, ending in lemmas),
    )
    keys, endings = WordKeys.of(list(forms), model.alphabet), vocabulary.attributes[ENDINGS].copy()
    desinences = keys.lengths - morphology.stem_lengths[list(forms.values())]
    endings[vocabulary.index.find(keys.keys)] |= (1 << desinences >> 1).astype(endings.dtype)
    vocabulary = replace(vocabulary, attributes={**vocabulary.attributes, ENDINGS: endings})
    return replace(model, vocabulary=vocabulary, morphology=morphology)
