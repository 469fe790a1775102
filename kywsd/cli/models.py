"""The model that a command's -model and -userdict name."""

from __future__ import annotations

from kywsd.cli.flags import Arguments, Flag
from kywsd.formats.lines import PathLike
from kywsd.storage.model_file import model_path
from kywsd.tagger.tagger import Tagger, load
from kywsd.tagger.user_dictionary import with_user_dictionary

USERDICT_FLAG = Flag(
    "-userdict", "F", "words that stay whole and take this file's tags; repeatable", repeats=True
)


def model_files(arguments: Arguments) -> list[PathLike]:
    return [model_path(arguments.model), *arguments.userdict]


def load_tagger(arguments: Arguments) -> Tagger:
    tagger = load(arguments.model)
    if not arguments.userdict:
        return tagger
    return Tagger(with_user_dictionary(tagger.model, arguments.userdict, arguments.encode or "utf-8"))
