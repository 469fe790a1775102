"""Adaptation: a base model and some labels give a new model. The base's weights stay as they are."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from kywsd.engine.model import Model
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.glosses import Glosses
from kywsd.formats.lines import Paths
from kywsd.tagger.tagger import Tagger
from kywsd.text.annotation import UNKNOWN, Annotation
from kywsd.training.adapt_choices import with_glosses
from kywsd.training.adapt_cuts import with_cuts
from kywsd.training.adapt_sources import Material, read_material
from kywsd.training.adapt_tags import with_entries, with_labels
from kywsd.training.adapt_verbs import with_new_verbs, without_stem_cuts
from kywsd.training.adapt_words import with_words


def adapt(
    tagger: Tagger,
    *,
    full: Paths = (),
    part: Paths = (),
    jsonl: Paths = (),
    sheets: Paths = (),
    dictionaries: Paths = (),
    annotations: Iterable[Annotation] = (),
    glosses: Glosses | None = None,
    encoding: str = "utf-8",
    delimiters: Delimiters = Delimiters(),  # noqa: B008
) -> Tagger:
    """A new tagger that has learnt the words, cuts and tags in some files, each a path or a list of paths.

    `sheets` are tables from `kywsd active -out tsv`, filled in.
    `glosses` describe senses: a mapping from their tags, a table of those two columns, or a list of either.
    JSON Lines are always UTF-8; the other files are in `encoding`. `tagger` itself does not change.
    """
    material = read_material(
        tagger.model,
        full=full,
        part=part,
        jsonl=jsonl,
        sheets=sheets,
        dictionaries=dictionaries,
        annotations=annotations,
        glosses=glosses,
        encoding=encoding,
        delimiters=delimiters,
    )
    return Tagger(adapted_model(tagger.model, material))


def adapted_model(base: Model, material: Material) -> Model:
    lines, entries, glosses = material
    model = replace(base, user_words=None, card=_card(base, lines, entries))
    if base.segmenter is not None and base.segmenter.digest is not None:
        model = replace(model, segmenter=replace(base.segmenter, digest=None))  # It would go stale.
    model, entries = with_new_verbs(model, lines, entries)
    lines = [without_stem_cuts(model, line) for line in lines]
    model = with_entries(with_words(model, lines, entries), entries)
    model = with_labels(with_cuts(model, lines), lines)
    return replace(with_glosses(model, glosses), user_words=base.user_words)


def _card(base: Model, lines: list[Annotation], entries: list[Annotation]) -> dict[str, object]:
    record = {
        "lines": len(lines),
        "tagged words": sum(any(word.tags) for line in lines for word in line.words),
        "marked gaps": sum(len(line.gaps) - line.gaps.count(UNKNOWN) for line in lines),
        "dictionary entries": len(entries),
    }
    return {**base.card, "adaptations": [*base.card.get("adaptations", []), record]}
