"""`kywsd train`, also installed as `train-kywsd`."""

from __future__ import annotations

import os

from kywsd.cli.flags import (
    DELIMITER_FLAGS,
    ENCODE_FLAG,
    Flag,
    delimiters_of,
    parse_flags,
    positive_number,
    refuse_overwriting,
    valid_text,
    whole_number,
)
from kywsd.errors import UsageError
from kywsd.storage.atomic import check_writable
from kywsd.training.progress import Progress
from kywsd.training.settings import L2_LOGISTIC_COST, MAX_LEVELS, RANGES, Settings
from kywsd.training.sources import CORPUS_KINDS, Sources
from kywsd.training.trainer import train_from

USAGE = """
usage: kywsd train -full F [-part F] [-dict F] ... -model OUT
Train a model. Flags that name a corpus, a dictionary or a list may be repeated.
"""


def _files(names: str, meaning: str) -> Flag:
    return Flag(names, "F", meaning, repeats=True)


def _number(names: str, meaning: str) -> Flag:
    name = names.split()[0][1:]
    return Flag(names, "N", meaning, getattr(Settings, name), whole_number(*RANGES[name]))


FLAGS = [
    Flag("-model", "F", "where to write the model"),
    _files("-full", "a fully annotated corpus: word/tag/tag"),
    _files("-part", "a partly annotated corpus"),
    _files("-tok", "a corpus that is cut into words, without tags"),
    _files("-conf -prob", "a corpus with confidences, as -out conf writes it"),
    _files("-conllu", "a treebank in CoNLL-U"),
    _files("-kaf", "a corpus in KAF, such as Japanese SemCor"),
    _files("-senseval", "a Senseval lexical sample in XML"),
    Flag("-senseval-key", "F", "its answers, if they are not in the XML"),
    _files("-jsonl", "labelled spans or gaps in JSON Lines"),
    _files("-examples", "the Tanaka corpus's examples.utf; needs -jmdict"),
    _files("-tatoeba", "Tatoeba's jpn_indices.csv; needs -jmdict and -tatoeba-sentences"),
    Flag("-tatoeba-sentences", "F", "Tatoeba's jpn_sentences.tsv"),
    _files("-dict", "a dictionary, one word/tag/tag a line; at most 8"),
    Flag("-jmdict", "F", "JMdict's XML, as a dictionary of senses, glosses and readings"),
    _files("-glosses", "glosses for your own senses: tag, tab, gloss"),
    _files("-subword", "pieces of words with pieces of tags, for guessing readings"),
    _files("-feat", "a feature file to take examples and words from"),
    Flag("-featout", "F", "also write the examples and words as a feature file"),
    Flag("-inventory", "S", "the name of the sense inventory, for the model's card", parse=valid_text),
    Flag("-licence -license", "S", "the model's licence, for its card", parse=valid_text),
    ENCODE_FLAG,
    Flag("-nows", "", "do not learn to cut words"),
    Flag("-notags", "", "do not learn tags"),
    Flag("-global", "N", "one classifier for all words at level N", None, whole_number(1, MAX_LEVELS), True),
    _number("-numtags", "the least number of levels"),
    Flag("-noguess", "", "do not guess the first tag of unknown words"),
    Flag("-nocontext", "", "use only KyTea's features: no neighbouring words, first tags or corpus words"),
    Flag(
        "-phrase", "", "tags also use the words of the bunsetsu that modify, and are modified by, their own"
    ),
    Flag("-thesaurus", "F", "for -phrase: a table of words and their class numbers"),
    Flag("-template", "S", "a further feature for tags, such as 'word-2 word-1'", repeats=True),
    _number("-charw", "characters seen on each side"),
    _number("-charn", "longest character n-gram"),
    _number("-typew", "character types seen on each side"),
    _number("-typen", "longest type n-gram"),
    _number("-dictn -dicn", "dictionary words of this length or more share features"),
    _number("-unkn", "order of the subword language model"),
    _number("-solver", "LIBLINEAR's: 0, 6 and 7 are logistic regression, 1 to 5 SVMs"),
    Flag(
        "-cost",
        "C",
        f"LIBLINEAR's C (default: {L2_LOGISTIC_COST:g} for solvers 0 and 7, else 1)",
        None,
        positive_number,
    ),
    Flag("-eps", "E", "stopping tolerance (default: the solver's)", None, positive_number),
    Flag("-nobias", "", "no bias feature"),
    Flag("-debug", "N", "0 hides the progress bars", 1, whole_number()),
    Flag("-modtext", "", "not supported; see kywsd explain and kywsd info"),
    *DELIMITER_FLAGS,
]
_NAMED_ALIKE = (*RANGES, "cost", "eps", "nobias", "nows", "notags", "noguess", "nocontext", "phrase")


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS)
    if arguments.modtext:
        raise UsageError(
            "-modtext is not supported, as kywsd writes its own model format; "
            "`kywsd explain` shows a model's weights and `kywsd info` its settings"
        )
    settings = Settings(
        global_levels=getattr(arguments, "global"),
        templates=arguments.template,
        **{name: getattr(arguments, name) for name in _NAMED_ALIKE},
    )
    sources = Sources(
        corpora=[(kind, path) for kind, path in arguments.given if kind in CORPUS_KINDS],
        dictionaries=arguments.dict,
        subwords=arguments.subword,
        features=arguments.feat,
        glosses=arguments.glosses,
        jmdict=arguments.jmdict,
        thesaurus=arguments.thesaurus,
        senseval_key=arguments.senseval_key,
        tatoeba_sentences=arguments.tatoeba_sentences,
        encoding=arguments.encode or "utf-8",
        delimiters=delimiters_of(arguments),
    )
    sources.check()
    if arguments.model in (None, "", "-"):
        raise UsageError("name the file to write with -model")
    if arguments.featout and os.path.realpath(arguments.featout) == os.path.realpath(arguments.model):
        raise UsageError("-model and -featout name the same file")
    refuse_overwriting(arguments.model, sources.paths())
    check_writable(arguments.model)
    card = {"inventory": arguments.inventory, "licence": arguments.licence}
    train_from(sources, settings, card, arguments.featout, Progress(arguments.debug > 0)).save(
        arguments.model
    )
