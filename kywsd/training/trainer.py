"""`kywsd.train`: from corpora and dictionaries to a model."""

from __future__ import annotations

import os
from dataclasses import asdict, fields, replace
from typing import Any

from kywsd.errors import UsageError
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.glosses import Glosses, gloss_sources
from kywsd.formats.lines import PathLike, Paths, codec_name, listed_paths
from kywsd.storage.atomic import check_writable
from kywsd.tagger.tagger import Tagger
from kywsd.training.feature_writer import write_features
from kywsd.training.labels import check_templates
from kywsd.training.progress import Progress
from kywsd.training.settings import Settings
from kywsd.training.solver import liblinear
from kywsd.training.sources import CORPUS_KINDS, Sources
from kywsd.training.stages import Training


def train(
    *,
    full: Paths = (),
    part: Paths = (),
    tok: Paths = (),
    conf: Paths = (),
    conllu: Paths = (),
    kaf: Paths = (),
    senseval: Paths = (),
    jsonl: Paths = (),
    examples: Paths = (),
    tatoeba: Paths = (),
    dictionaries: Paths = (),
    subwords: Paths = (),
    feat: Paths = (),
    glosses: Glosses = (),
    jmdict: PathLike | None = None,
    thesaurus: PathLike | None = None,
    senseval_key: PathLike | None = None,
    tatoeba_sentences: PathLike | None = None,
    encoding: str = "utf-8",
    delimiters: Delimiters = Delimiters(),  # noqa: B008
    featout: PathLike | None = None,
    inventory: str | None = None,
    licence: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Tagger:
    """Train a model; `save` writes it. Keywords are as the flags of `kywsd train`; see `Settings` too.

    A list of paths may be a single path. Progress is shown only on a terminal.
    """
    if unknown := settings.keys() - {field.name for field in fields(Settings)}:
        raise TypeError(f"train() got an unexpected keyword argument {min(unknown)!r}")
    corpora = (full, part, tok, conf, conllu, kaf, senseval, jsonl, examples, tatoeba)
    sources = Sources(
        corpora=[
            (kind, path)
            for kind, paths in zip(CORPUS_KINDS, corpora, strict=True)
            for path in listed_paths(paths)
        ],
        dictionaries=listed_paths(dictionaries),
        subwords=listed_paths(subwords),
        features=listed_paths(feat),
        glosses=gloss_sources(glosses),
        jmdict=jmdict,
        thesaurus=thesaurus,
        senseval_key=senseval_key,
        tatoeba_sentences=tatoeba_sentences,
        encoding=encoding,
        delimiters=delimiters,
    )
    card = {"inventory": inventory, "licence": licence}
    return train_from(sources, Settings(**settings), card, featout, Progress(progress))


def train_from(
    sources: Sources, settings: Settings, card: dict[str, Any], featout: PathLike | None, progress: Progress
) -> Tagger:
    """`card` is what to record besides sources and settings; a value of None is left out."""
    encoding = codec_name(sources.encoding)
    sources.check()
    check_templates(settings)
    if sources.thesaurus and not settings.phrase:
        raise UsageError("only the phrase features use -thesaurus; add -phrase")
    if featout is not None:
        check_writable(featout)
        if os.path.isfile(featout) and any(os.path.samefile(featout, path) for path in sources.paths()):
            raise UsageError(f"{featout} is also an input, and would be overwritten; name another file")
    liblinear()
    training = Training(sources, settings, progress)
    model = training.run()
    if featout is not None:
        write_features(featout, encoding, training)
    card = {name: value for name, value in card.items() if value is not None}
    if sources.jmdict:
        card.setdefault("inventory", "JMdict")
        card["credit"] = "JMdict: Electronic Dictionary Research and Development Group, CC BY-SA"
    if model.vocabulary.phraser is not None:
        card["phrase parser"] = "{credit}; {licence}".format_map(model.vocabulary.phraser.card)
    chosen = asdict(settings) | {"cost": settings.chosen_cost}
    card |= {
        "confidences": "probabilities" if settings.gives_probabilities else "margins of an SVM",
        "sources": sources.read,
        "settings": {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in chosen.items()
            if value is not False and value not in (None, ())
        },
    }
    return Tagger(replace(model, card=card, encoding=encoding))
