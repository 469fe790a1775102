"""What an adaptation added, by name, so that a mistyped label shows."""

from __future__ import annotations

from collections.abc import Iterator

from kywsd.engine.model import Model
from kywsd.engine.vocabulary import WordKeys
from kywsd.formats.slips import misspelt
from kywsd.text.tagged import ENDING_SUFFIX, STEM_SUFFIX
from kywsd.training.adapt_sources import Material
from kywsd.training.adapt_verbs import without_stem_cuts

_MOST_NAMED = 20


def summary(base: Model, adapted: Model, material: Material) -> Iterator[str]:
    record = adapted.card["adaptations"][-1]
    yield "learnt from " + ", ".join(f"{name}: {count:,}" for name, count in record.items() if count)
    if words := _new_words(base, adapted, material):
        yield _named("new words", words)
    for number, (old, new) in enumerate(zip(base.levels, adapted.levels, strict=True)):
        tags = [new.tags[tag] for tag in range(len(old.tags), len(new.tags))]
        if number == base.sense_level:
            title = "new senses"
        else:
            title, known = f"new tags at level {number + 1}", old.tags.tolist()
            tags = [tag for tag in tags if not tag.endswith((STEM_SUFFIX, ENDING_SUFFIX))]
            tags[:_MOST_NAMED] = [
                f"{tag} (did you mean {meant}?)" if (meant := misspelt(tag, known)) else tag
                for tag in tags[:_MOST_NAMED]
            ]
        if tags:
            yield _named(title, tags)


def _new_words(base: Model, adapted: Model, material: Material) -> list[str]:
    """As the labels spell them, so a verb's other forms are left out."""
    lines = [*material.entries, *(without_stem_cuts(base, line) for line in material.lines)]
    words = list(dict.fromkeys(line.text[word.start : word.end] for line in lines for word in line.words))
    keys = WordKeys.of(words, base.alphabet).keys
    is_new = (base.vocabulary.index.find(keys) == 0) & (adapted.vocabulary.index.find(keys) != 0)
    return [word for word, new in zip(words, is_new.tolist(), strict=True) if new]


def _named(title: str, names: list[str]) -> str:
    shown = (name if name.isprintable() else repr(name) for name in names[:_MOST_NAMED])
    return f"{title} ({len(names):,}): {', '.join(shown)}" + ", ..." * (len(names) > _MOST_NAMED)
